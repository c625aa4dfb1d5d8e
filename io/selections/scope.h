/* What the parts of the selection language share. A mask has a byte, 0 or 1, for each atom of the slice. */
#ifndef TS_IO_SELECTIONS_SCOPE_H
#define TS_IO_SELECTIONS_SCOPE_H

#include "io/selections/selections.h"

struct ts_scope {
    const ts_selectable *system;
    ts_atom_data *data;
    bool folds;                    /* positions count at their images in the box around `centre` */
    double centre[3];              /* fractional */
    uint8_t *group[TS_MAX_GROUPS]; /* null until the group is first named */
    bool is_open[TS_MAX_GROUPS];   /* being evaluated, so that naming it would never end */
    bool differs_by_copy;          /* an index, an index file or a position has been named */
    int depth;
    ts_error *err;
};

/* A selection, and how far it has been read. */
typedef struct {
    ts_scope *scope;
    const char *key, *rest;
    const ts_origin *origin;
    char word[TS_SELECTION_BYTES]; /* the next to be taken; empty at the end */
    bool is_quoted;
} ts_phrase;

/* Evaluates the text given for `key` into a new mask, which the caller frees even after a failure. Not collective. */
ts_status ts_evaluate_selection(ts_scope *scope, const char *key, const char *text, const ts_origin *origin,
                                uint8_t **mask);

/* Fills in the scope's mask of a group, unless it has it. */
ts_status ts_evaluate_group(ts_scope *scope, int group);

void ts_next_word(ts_phrase *phrase);
bool ts_word_is(const ts_phrase *phrase, const char *keyword);

/* Takes the word if it is that one. */
bool ts_take_word(ts_phrase *phrase, const char *keyword);

/* Whether the word cannot be a further value of a list. */
bool ts_word_ends_list(const ts_phrase *phrase);

/* Refuses the word, where `expected` should have stood. */
ts_status ts_refuse_word(const ts_phrase *phrase, const char *expected);

/* Each takes the values after its keyword, and sets the bytes of the atoms that match in a mask of zeros. */
ts_status ts_select_by_label(ts_phrase *phrase, size_t offset_in_atom, uint8_t *mask);
ts_status ts_select_by_residue_number(ts_phrase *phrase, uint8_t *mask);
ts_status ts_select_by_index(ts_phrase *phrase, uint8_t *mask);
ts_status ts_select_by_position(ts_phrase *phrase, int axis, uint8_t *mask);
ts_status ts_select_from_index_file(ts_phrase *phrase, uint8_t *mask);

/* Takes the word if it is all, protein, water or hydrogen. */
bool ts_select_class(ts_phrase *phrase, uint8_t *mask);

#endif
