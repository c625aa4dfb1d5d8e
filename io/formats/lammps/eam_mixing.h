/* Makes one alloy from single-element .eam files. */
#ifndef TS_IO_FORMATS_LAMMPS_EAM_MIXING_H
#define TS_IO_FORMATS_LAMMPS_EAM_MIXING_H

#include "io/formats/lammps/eam_file.h"

/* Element k of `alloy` is files[k]. The files share their units. The caller clears `alloy`. */
ts_status ts_eam_mix(const ts_eam_file *files, int32_t n_files, ts_eam_file *alloy, ts_error *err);

#endif
