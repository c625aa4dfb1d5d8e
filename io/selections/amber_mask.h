/* The spelling of Amber's masks. */
#ifndef TS_IO_SELECTIONS_AMBER_MASK_H
#define TS_IO_SELECTIONS_AMBER_MASK_H

#include "src/model/settings.h"

#define TS_AFTER_A_MASK_LIST ":@&|!()<>"

/* Copies as much as fits, without the blanks. */
void ts_compact_mask(const char *written, char mask[TS_SELECTION_BYTES]);

/* Whether an item of a list stands for numbers, and not for a name. */
bool ts_is_mask_range(const char *item);

#endif
