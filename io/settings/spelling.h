/* How near a misspelt word is to a known one. */
#ifndef TS_IO_SETTINGS_SPELLING_H
#define TS_IO_SETTINGS_SPELLING_H

/* The Levenshtein distance, ignoring case and taking - for _. */
int ts_edit_distance(const char *written, const char *known);

#endif
