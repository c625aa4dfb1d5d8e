/* CHARMM's card coordinates, and NAMD's binary ones. */
#ifndef TS_IO_FORMATS_CHARMM_COORDINATES_H
#define TS_IO_FORMATS_CHARMM_COORDINATES_H

#include "io/formats/coordinate_reader.h"

extern const ts_coordinate_reader ts_charmm_crd_reader, ts_namd_coor_reader;

#endif
