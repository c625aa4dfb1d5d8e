/* The embedded-atom potential that the settings name, as curves for each atom type. */
#ifndef TS_IO_FORMATS_LAMMPS_EAM_H
#define TS_IO_FORMATS_LAMMPS_EAM_H

#include "io/formats/curve_set.h"
#include "src/model/settings.h"
#include "src/model/topology.h"

/* Adds to `curves`, fills the three index arrays that the topology already has, and gives the atoms their
 * elements' masses. Prints warnings if `warns` is set. */
ts_status ts_read_eam(const ts_settings *settings, bool warns, ts_curve_set *curves, ts_topology *topology,
                      ts_error *err);

#endif
