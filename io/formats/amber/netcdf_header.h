/* PnetCDF allocates whatever the counts in a header ask for, so they are checked before it sees them. */
#ifndef TS_IO_FORMATS_AMBER_NETCDF_HEADER_H
#define TS_IO_FORMATS_AMBER_NETCDF_HEADER_H

#include <stdbool.h>
#include <zlib.h>

/* Whether the header is complete and its counts are in range. Starts after the four bytes that give `version`. */
bool ts_netcdf_header_is_whole(gzFile file, int version);

#endif
