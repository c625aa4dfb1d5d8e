/* Where the atoms lie along each box vector, from one copy of the system. */
#ifndef TS_MODEL_DENSITY_PROFILE_H
#define TS_MODEL_DENSITY_PROFILE_H

#include "src/model/settings.h"
#include "src/model/slice.h"

enum { TS_PROFILE_BINS = 2048 };

typedef struct {
    double atoms[3][TS_PROFILE_BINS + 1]; /* in each bin of a copy; once finished, the fraction below it */
    int copies[3];
    bool periodic[3];
} ts_density_profile;

/* Counts a slice of the first copy into a zeroed profile. The counts of several slices may then be added up. */
void ts_profile_count(ts_density_profile *profile, const ts_settings *settings, const ts_slice *slice);
void ts_profile_finish(ts_density_profile *profile, const ts_box *box, double all_atoms);

/* The fraction of all atoms between two fractional coordinates from 0 to 1. A null profile is uniform. */
double ts_profile_fraction(const ts_density_profile *profile, int axis, double from, double to);

#endif
