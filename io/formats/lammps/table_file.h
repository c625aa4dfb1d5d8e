/* A file of LAMMPS pair tables, in the engine's units. */
#ifndef TS_IO_FORMATS_LAMMPS_TABLE_FILE_H
#define TS_IO_FORMATS_LAMMPS_TABLE_FILE_H

#include "io/formats/list.h"
#include "src/model/settings.h"

typedef struct {
    double r_nm, energy, force; /* the force is -dU/dr */
} ts_table_row;

typedef struct {
    char keyword[128];
    ts_origin origin;
    bool is_even;           /* the header gave R */
    long moved_row;         /* the line of the first row whose r is not the one that the header gives it, or 0 */
    long contradicting_row; /* likewise, where the rows' r is no placeholder and the difference is more than rounding */
    ts_list rows;           /* two or more, with r rising */
} ts_table_section;

/* Reads the settings' table into a list of ts_table_section, which starts as zeros. The caller clears it. */
ts_status ts_table_file_read(const ts_settings *settings, bool warns, ts_list *sections, ts_error *err);
void ts_table_file_clear(ts_list *sections);

#endif
