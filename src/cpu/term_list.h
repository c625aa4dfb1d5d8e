/* A worker's bonded terms, as the SIMD kernels take them: without those of other ranks, and in batches of one class.
 *
 * A batch is rows of TS_MAX_LANES words: the terms' parameters, their shifts, and a row for each of their atoms.
 * Parameters and atoms are offsets in bytes. The lanes after a class's last term repeat it. */
#ifndef TS_CPU_TERM_LIST_H
#define TS_CPU_TERM_LIST_H

#include "src/cpu/pair_list.h"
#include "src/device/backend.h"

enum { TS_TERM_SHIFTS = TS_MAX_LANES, TS_TERM_OFFSETS = 2 * TS_MAX_LANES };

/* One word has the shifts of all atoms but the first. */
enum { TS_TERM_SHIFT_BITS = 5, TS_NO_TERM_SHIFTS = TS_NO_SHIFT * (1 + (1 << 5) + (1 << 10) + (1 << 15)) };

typedef struct {
    ts_span records[TS_TERM_CLASSES][TS_REGIONS]; /* the source records, by their first atom's region */
    ts_buffer words;
    int64_t first_word[TS_TERM_CLASSES];
    int32_t count[TS_TERM_CLASSES];
} ts_term_list;

/* Where a term's first word is, among those of its class. */
PHYSICS int64_t term_word(ts_term_class term_class, int32_t term)
{
    return (int64_t)(term - term % TS_MAX_LANES) * (2 + TS_CLASS_ATOMS(term_class)) + term % TS_MAX_LANES;
}

#endif
