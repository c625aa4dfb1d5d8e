/* The atom types of a system against the elements that an EAM potential gives them. */
#ifndef TS_IO_FORMATS_LAMMPS_EAM_MASSES_H
#define TS_IO_FORMATS_LAMMPS_EAM_MASSES_H

#include "io/formats/lammps/eam_file.h"

/* Gives the atoms of type t the mass of the alloy's `element[t]`, as LAMMPS does, unless the run file sets masses.
 * Refuses a type whose label or mass shows it to be another element. */
ts_status ts_eam_set_masses(const ts_settings *settings, const ts_eam_file *alloy, const int32_t *element, bool warns,
                            ts_topology *topology, ts_error *err);

#endif
