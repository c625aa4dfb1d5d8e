/* One pair table as a curve of r times the energy, on an even grid. */
#ifndef TS_IO_FORMATS_LAMMPS_TABLE_CURVE_H
#define TS_IO_FORMATS_LAMMPS_TABLE_CURVE_H

#include "io/formats/curve_set.h"
#include "io/formats/lammps/table_file.h"

/* The curve ends with the table, or at `cutoff_nm` if that comes first. Refuses a table whose forces are not the slopes
 * of its energies. */
ts_status ts_table_add_curve(const ts_table_section *section, double cutoff_nm, ts_curve_set *curves, int32_t *number,
                             ts_error *err);

#endif
