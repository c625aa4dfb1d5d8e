/* A rank's block of the transformed mesh. */
#ifndef TS_EWALD_SPECTRUM_H
#define TS_EWALD_SPECTRUM_H

enum { TS_MIN_PME_ORDER = 4, TS_MAX_PME_ORDER = 8 };

/* Frequency indices run over 0..grid/2 along x, the axis of the real transform, and 0..grid-1 along y and z.
 * Each array is in storage order, fastest first: `axis` is {0, 1, 2} for (X,Y,Z) and {2, 0, 1} for (Z,X,Y). */
typedef struct {
    int axis[3], first[3], count[3];
} ts_spectrum;

#endif
