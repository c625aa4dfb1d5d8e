/* CHARMM and NAMD topologies: a .psf, with the parameter files that the run file lists. */
#ifndef TS_IO_FORMATS_CHARMM_PSF_H
#define TS_IO_FORMATS_CHARMM_PSF_H

#include "src/model/settings.h"
#include "src/model/topology.h"

/* Fills a zeroed topology from settings->topology, except for `copies`. Not collective. */
ts_status ts_read_psf_topology(const ts_settings *settings, ts_topology *topology, ts_error *err);

#endif
