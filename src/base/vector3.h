/* Products of vectors on the host, in double precision. */
#ifndef TS_BASE_VECTOR3_H
#define TS_BASE_VECTOR3_H

static inline double ts_dot3(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void ts_cross3(const double a[3], const double b[3], double product[3])
{
    for (int k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

#endif
