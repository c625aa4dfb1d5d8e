/* From a data file's flat lists to molecule types and blocks. */
#ifndef TS_IO_FORMATS_LAMMPS_DATA_MOLECULES_H
#define TS_IO_FORMATS_LAMMPS_DATA_MOLECULES_H

#include "io/formats/lammps/data_file.h"

/* Consecutive atoms that no term joins to any others, and their terms. */
typedef struct {
    int32_t first_atom, n_atoms;
    int32_t first_term[TS_DATA_TERM_FAMILIES], n_terms[TS_DATA_TERM_FAMILIES];
} ts_data_molecule;

static inline const ts_data_term *ts_data_term_at(const ts_data_file *file, const ts_data_molecule *molecule,
                                                  ts_data_family family, int32_t index)
{
    return (const ts_data_term *)file->terms[family].items + molecule->first_term[family] + index;
}

/* Sorts the file's terms, and fills the topology's types and blocks. */
ts_status ts_data_find_molecules(ts_data_file *file, ts_topology *topology, ts_error *err);

/* Fills a zeroed type, whose arrays the caller owns after a failure too. */
ts_status ts_data_build_type(const ts_data_file *file, const ts_data_molecule *molecule, ts_molecule_type *type,
                             ts_error *err);

#endif
