/* The defaults that follow from the input files. */
#ifndef TS_IO_SETTINGS_FILE_DEFAULTS_H
#define TS_IO_SETTINGS_FILE_DEFAULTS_H

#include "io/settings/input_survey.h"
#include "src/model/topology.h"

/* As a run file would give it, or null where the files do not say. */
const char *ts_file_default(const ts_entries *entries, const ts_input_survey *survey, const ts_key *key);

/* Offers them all, and refuses to go without a key that the files need and do not tell. */
ts_status ts_offer_file_defaults(ts_entries *entries, const ts_input_survey *survey, ts_error *err);

/* Likewise for the Coulomb form and the special weights, which only some topologies need. */
ts_status ts_require_lammps_keys(const ts_entries *entries, const ts_topology *topology, ts_error *err);

#endif
