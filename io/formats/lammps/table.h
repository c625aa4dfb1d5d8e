/* The pair tables that the settings name, as a curve for each pair of atom types. */
#ifndef TS_IO_FORMATS_LAMMPS_TABLE_H
#define TS_IO_FORMATS_LAMMPS_TABLE_H

#include "io/formats/curve_set.h"
#include "src/model/settings.h"

/* Adds to `curves`, and fills the n_types x n_types numbers of `pair`. Prints warnings if `warns` is set. */
ts_status ts_read_pair_tables(const ts_settings *settings, int32_t n_types, bool warns, ts_curve_set *curves,
                              int32_t *pair, ts_error *err);

#endif
