/* HDF5 prints its errors unless told not to, and that switch belongs to the whole process. */
#ifndef TS_IO_HDF5_ERRORS_H
#define TS_IO_HDF5_ERRORS_H

#include <hdf5.h>

typedef struct {
    H5E_auto2_t print; /* null where there is nothing to put back */
    void *context;
} ts_hdf5_printer;

static inline ts_hdf5_printer ts_silence_hdf5(void)
{
    ts_hdf5_printer before = {0};
    H5Eget_auto2(H5E_DEFAULT, &before.print, &before.context);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return before;
}

static inline void ts_restore_hdf5(ts_hdf5_printer before)
{
    if (before.print)
        H5Eset_auto2(H5E_DEFAULT, before.print, before.context);
}

#endif
