/* The lines of a CHARMM file as its parser sees them: without comments, with continuations joined, cut into words. */
#ifndef TS_IO_FORMATS_CHARMM_CARDS_H
#define TS_IO_FORMATS_CHARMM_CARDS_H

#include "io/formats/lines.h"
#include "io/formats/text.h"

typedef struct {
    ts_lines lines;
    ts_words words;  /* in upper case; none at the end of the file */
    ts_list text;    /* that they point into */
    ts_list written; /* the same text in its own letter case */
    bool held;       /* the next call returns this card again */
} ts_cards;

/* Close it whether or not it opened. */
ts_status ts_cards_open(ts_cards *cards, const char *path, const ts_origin *named_at, ts_error *err);
void ts_cards_close(ts_cards *cards);

/* Passes over blank lines. */
ts_status ts_cards_next(ts_cards *cards, ts_error *err);

/* One of the words, before it was put in upper case. */
const char *ts_cards_as_written(const ts_cards *cards, int word);

/* CHARMM reads four letters of a keyword. `keywords` has a blank before and after each. */
bool ts_is_keyword(const char *word, const char *keywords);

#endif
