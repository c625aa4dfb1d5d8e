/* The forms of the pair forces that each family of force fields was fitted with. */
#ifndef TS_IO_SETTINGS_PRESETS_H
#define TS_IO_SETTINGS_PRESETS_H

#include "io/settings/entries.h"

typedef enum {
    TS_NO_FAMILY,
    TS_FAMILY_AMBER,
    TS_FAMILY_CHARMM,
    TS_FAMILY_CHARMM_IN_GROMACS,
    TS_FAMILY_GROMOS,
    TS_FAMILY_MARTINI,
    TS_FAMILY_POLARIZABLE_MARTINI,
    TS_FAMILIES
} ts_family;

/* The family's value of a key as a run file would give it, or null. */
const char *ts_family_default(ts_family family, const ts_key *key);

/* The family that forces.preset names. */
ts_family ts_preset_family(const ts_entries *entries);

/* Offers the preset's keys, and those that `eam` and `table` imply. */
ts_status ts_offer_preset(ts_entries *entries, ts_error *err);

/* Whether the entries name a preset that is not the record's, and that has a say in the key. */
bool ts_new_preset_sets(const ts_entries *entries, const json_t *record, const ts_key *key);

#endif
