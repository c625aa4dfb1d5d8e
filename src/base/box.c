#include "src/base/box.h"

#include "src/base/constants.h"
#include "src/base/vector3.h"
#include "src/physics/reciprocal.h"

#include <math.h>

ts_box ts_box_reciprocal(const ts_box *box)
{
    return reciprocal_of(box);
}

double ts_box_volume(const ts_box *box)
{
    return volume_of(box);
}

void ts_box_point(const ts_box *box, const double fraction[3], double point_nm[3])
{
    for (int k = 0; k < 3; k++)
        point_nm[k] =
            fraction[0] * box->vector[0][k] + fraction[1] * box->vector[1][k] + fraction[2] * box->vector[2][k];
}

double ts_box_edge(const ts_box *box, int axis)
{
    return sqrt(ts_dot3(box->vector[axis], box->vector[axis]));
}

double ts_box_width(const ts_box *box, int axis)
{
    const ts_box reciprocal = ts_box_reciprocal(box);
    return 1 / ts_box_edge(&reciprocal, axis);
}

double ts_cosine_of_degrees(double degrees)
{
    return sin((90 - degrees) * TS_PI / 180);
}

bool ts_box_from_edges(const double edges_nm[3], const double angles_degrees[3], ts_box *box)
{
    for (int d = 0; d < 3; d++)
        if (!(edges_nm[d] > 0 && angles_degrees[d] > 0 && angles_degrees[d] < 180))
            return false;
    const double bx = ts_cosine_of_degrees(angles_degrees[2]), by = sqrt(1 - bx * bx);
    const double cx = ts_cosine_of_degrees(angles_degrees[1]),
                 cy = (ts_cosine_of_degrees(angles_degrees[0]) - cx * bx) / by;
    const double cz2 = 1 - cx * cx - cy * cy, b = edges_nm[1], c = edges_nm[2];
    *box = (ts_box){{{edges_nm[0], 0, 0}, {b * bx, b * by, 0}, {c * cx, c * cy, c * sqrt(fmax(cz2, 0))}}};
    return cz2 > 1e-12;
}

void ts_box_angles(const ts_box *box, double angles_degrees[3])
{
    for (int d = 0; d < 3; d++) {
        const int i = (d + 1) % 3, j = (d + 2) % 3;
        const double cosine = ts_dot3(box->vector[i], box->vector[j]) / (ts_box_edge(box, i) * ts_box_edge(box, j));
        angles_degrees[d] = 90 - asin(cosine) * 180 / TS_PI;
    }
}
