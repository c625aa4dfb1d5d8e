/* How 1/r is divided between the pairs and the mesh, in units of the cutoff: x = r / rc and kappa = k rc.
 *
 * An even function chi with unit integral over x > 0 defines the split. The mesh takes the potential Phi(x) / r, where
 * Phi is the running integral of chi. Its transform is 4 pi s(kappa) / k^2, with s the cosine transform of chi. */
#ifndef TS_EWALD_SPLIT_H
#define TS_EWALD_SPLIT_H

#include "src/ewald/ewald.h"
#include "src/ewald/wide.h"

enum { TS_SPLIT_SERIES = TS_EWALD_LONG + 1 };

/* The midpoint rule with this step is exact for a product of two transforms, since chi vanishes beyond a few cutoffs.
 */
#define TS_KAPPA_STEP 0.5

/* The range of alpha rc in which that holds for the Gaussian, and in which a polynomial can follow it. */
#define TS_LEAST_ALPHA_CUTOFF 1.0
#define TS_MOST_ALPHA_CUTOFF 8.0

typedef struct {
    ts_wide alpha_cutoff; /* of the Gaussian split, or 0 */
    int terms;
    /* The pair kernel's chi is the sum of legendre[n] P_2n(x) for n <= terms: a fit to the Gaussian, or the prolate
     * split's definition. */
    ts_wide legendre[TS_SPLIT_SERIES];
} ts_split;

typedef struct {
    ts_wide value, slope; /* s and its derivative by kappa */
} ts_split_transform;

ts_split ts_split_of(const ts_ewald_plan *plan);

ts_split_transform ts_split_transform_at(const ts_split *split, ts_wide kappa);

/* The pair kernel's chi as the sum of power[n] x^2n. */
void ts_split_powers(const ts_split *split, ts_wide power[TS_SPLIT_SERIES]);

/* Of the mesh's chi: its value at 0, and the integrals of x^2 chi and of chi^2 over x > 0. */
ts_wide ts_split_peak(const ts_split *split);
ts_wide ts_split_second_moment(const ts_split *split);
ts_wide ts_split_square(const ts_split *split);

/* The integral over x of the squared force that the pair kernel misses, times x^2. It is 0 for the prolate split. */
ts_wide ts_split_pair_residue(const ts_split *split);

#endif
