#include "src/model/density_profile.h"

#include <math.h>

/* Twice the Lindemann ratio. */
static const double BLUR_IN_SPACINGS = 0.2;
enum { BLUR_SAMPLES = 8 };

void ts_profile_count(ts_density_profile *profile, const ts_settings *settings, const ts_slice *slice)
{
    const ts_box reciprocal = ts_box_reciprocal(&slice->box);
    for (int axis = 0; axis < 3; axis++) {
        profile->copies[axis] = settings->replicate[axis];
        profile->periodic[axis] = settings->periodic[axis];
        for (int64_t i = 0; i < slice->count; i++) {
            double place = 0;
            for (int k = 0; k < 3; k++)
                place += profile->copies[axis] * reciprocal.vector[axis][k] * slice->position_nm[3 * i + k];
            place -= profile->periodic[axis] ? floor(place) : 0;
            profile->atoms[axis][(int)fmin(fmax(place * TS_PROFILE_BINS, 0), TS_PROFILE_BINS - 1)]++;
        }
    }
}

/* `place` is in copies, and may lie outside the first. */
static double copies_below(const double below[TS_PROFILE_BINS + 1], double place)
{
    const double copy = floor(place), bins = (place - copy) * TS_PROFILE_BINS;
    const int bin = bins < TS_PROFILE_BINS ? (int)bins : TS_PROFILE_BINS - 1;
    return copy + below[bin] + (bins - bin) * (below[bin + 1] - below[bin]);
}

/* Thermal motion moves atoms off their lattice planes, so a border on a plane gets half of its atoms on either side. */
static void blur(const double *sharp, double reach_in_copies, double *blurred)
{
    for (int bin = 0; bin <= TS_PROFILE_BINS; bin++) {
        blurred[bin] = 0;
        for (int i = 0; i < BLUR_SAMPLES; i++) {
            const double shift = reach_in_copies * ((2.0 * i + 1) / BLUR_SAMPLES - 1);
            blurred[bin] += copies_below(sharp, (double)bin / TS_PROFILE_BINS + shift) / BLUR_SAMPLES;
        }
    }
}

void ts_profile_finish(ts_density_profile *profile, const ts_box *box, double all_atoms)
{
    const double reach_nm = BLUR_IN_SPACINGS * cbrt(ts_box_volume(box) / all_atoms);
    for (int axis = 0; axis < 3; axis++) {
        double below[TS_PROFILE_BINS + 1] = {0};
        for (int bin = 0; bin < TS_PROFILE_BINS; bin++)
            below[bin + 1] = below[bin] + profile->atoms[axis][bin];
        for (int bin = 0; bin <= TS_PROFILE_BINS; bin++)
            below[bin] /= below[TS_PROFILE_BINS];
        blur(below, reach_nm * profile->copies[axis] / ts_box_width(box, axis), profile->atoms[axis]);
    }
}

/* Along an open axis, the domains at the ends keep what lies beyond them. */
static double fraction_below(const ts_density_profile *profile, int axis, double fraction)
{
    if (!profile->periodic[axis] && (fraction <= 0 || fraction >= 1))
        return fraction >= 1;
    const double below = copies_below(profile->atoms[axis], profile->copies[axis] * fraction) / profile->copies[axis];
    return profile->periodic[axis] ? below : fmin(fmax(below, 0), 1);
}

double ts_profile_fraction(const ts_density_profile *profile, int axis, double from, double to)
{
    if (to <= from)
        return 0;
    return profile ? fraction_below(profile, axis, to) - fraction_below(profile, axis, from) : to - from;
}
