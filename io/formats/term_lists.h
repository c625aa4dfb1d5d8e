/* Readers gather a list of ts_term for each kind. */
#ifndef TS_IO_FORMATS_TERM_LISTS_H
#define TS_IO_FORMATS_TERM_LISTS_H

#include "io/formats/list.h"
#include "src/model/topology.h"

/* From now on the molecule owns the terms, and the lists are empty. */
static inline void ts_hand_over_terms(ts_list lists[TS_TERM_KINDS], ts_molecule_type *molecule)
{
    for (int kind = 0; kind < TS_TERM_KINDS; kind++) {
        molecule->terms[kind] = lists[kind].items;
        molecule->n_terms[kind] = lists[kind].count;
        lists[kind] = (ts_list){0};
    }
}

#endif
