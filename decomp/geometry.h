/* Where domains lie, which of them exchange halos, and what each covers of the mesh. None of it needs atoms or MPI. */
#ifndef TS_DECOMP_GEOMETRY_H
#define TS_DECOMP_GEOMETRY_H

#include "src/base/box.h"

enum { TS_MAX_LINKS = 1000, TS_NO_DOMAIN = -1 };

/* A halo is at least this deep, for the bonded terms. */
#define TS_FIRST_BONDED_REACH_NM 0.2

/* Borders are planes across the whole box, in fractional coordinates. */
typedef struct {
    int count[3];
    const double *borders; /* count + 1 from 0 to 1 for each axis in turn, or NULL where they are evenly spaced */
} ts_domain_grid;

/* Where an axis starts in `borders`. For axis 3 it is their number. */
int ts_first_border(const int count[3], int axis);

/* The lower face of domain `index`. An index outside the grid names a periodic image. */
double ts_border(const ts_domain_grid *grid, int axis, int index);

/* What all the domains' halos have in common. Depths are fractions of the box. */
typedef struct {
    ts_domain_grid grid;
    bool periodic[3];
    bool wraps[3];         /* the axes along which images are shifts, not halo atoms */
    double depth[3];       /* how far up a domain needs atoms */
    double owner_depth[3]; /* the same for their owners, since update groups stick out of their domains */
    int shells[3];         /* the most that any domain needs */
    int n_links;           /* TS_MAX_LINKS + 1 stands for any more */
} ts_halo_shape;

ts_halo_shape ts_shape_halo(const ts_domain_grid *grid, const ts_box *box, const bool periodic[3], double reach_nm,
                            double group_radius_nm, bool loopback);

/* One link of a domain. It sends to a domain below, and receives from the one as far above. */
typedef struct {
    int to, from;    /* ranks, or TS_NO_DOMAIN */
    int zone;        /* the zone of the atoms on the receiving rank */
    int boxes[3];    /* the lattice vectors by which they are shifted */
    double limit[3]; /* atoms are sent if their fractional coordinates are all below it */
} ts_link;

ts_link ts_link_of(const ts_halo_shape *halo, int rank, int index);

/* The mesh points that a domain's atoms can touch if they stay within `margin_nm` of it. They may run past the end of
 * an axis and wrap. */
typedef struct {
    int first[3], count[3];
} ts_brick;

ts_brick ts_brick_of(const ts_domain_grid *grid, const ts_box *box, const int mesh[3], int order, double margin_nm,
                     int rank);

/* For atoms that move no further than the limit between two rebuilds. */
double ts_brick_margin_nm(double displacement_limit_nm, double group_radius_nm);

#endif
