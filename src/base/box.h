/* The periodic cell. Its vectors are lower triangular: a lies along x, and b in the xy plane. */
#ifndef TS_BASE_BOX_H
#define TS_BASE_BOX_H

#include <stdbool.h>

typedef struct {
    double vector[3][3]; /* rows a, b and c, in nm */
} ts_box;

/* Rows a*, b* and c*, without the 2 pi: fractional coordinate d of r is vector[d] . r. */
ts_box ts_box_reciprocal(const ts_box *box);

double ts_box_volume(const ts_box *box);

/* The point that lies at these fractions of the three vectors. */
void ts_box_point(const ts_box *box, const double fraction[3], double point_nm[3]);

/* The length of one of the three vectors. */
double ts_box_edge(const ts_box *box, int axis);

/* The distance between the two faces that vector `axis` joins. */
double ts_box_width(const ts_box *box, int axis);

/* Exactly zero for a right angle, so that a cuboid stays one. */
double ts_cosine_of_degrees(double degrees);

/* The angles are alpha, beta and gamma. False where these make no cell. */
bool ts_box_from_edges(const double edges_nm[3], const double angles_degrees[3], ts_box *box);

void ts_box_angles(const ts_box *box, double angles_degrees[3]);

static inline bool ts_any_periodic(const bool periodic[3])
{
    return periodic[0] || periodic[1] || periodic[2];
}

#endif
