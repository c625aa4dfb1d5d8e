/* The search for what is behind a blow-up: the atom with the largest force, and then its largest term and pair. */
#ifndef TS_DEVICE_INQUIRY_H
#define TS_DEVICE_INQUIRY_H

#include "src/device/domain.h"

/* All words, so that the one rank that has a finding can hand it round in a sum. */
typedef struct {
    ts_all_pairs_atom atom; /* the suspect, or its partner in a pair */
    int64_t id[TS_MAX_TERM_ATOMS], term_class;
} ts_finding;

/* Each kernel runs twice: to find the largest force, and for one item with that force to leave its finding. */
typedef struct {
    ts_finding suspect, finding;
    const int64_t *slot_id;
    int32_t largest_force; /* the bits of a float */
    int32_t claimed;
} ts_inquiry;

#endif
