/* The type that a split is designed and judged in. Squared errors are found as differences of numbers near 1, so it
 * needs about twice the digits of the errors that it is to resolve. */
#ifndef TS_EWALD_WIDE_H
#define TS_EWALD_WIDE_H

#include "src/physics/portable.h"

#include <float.h>

#ifdef TS_DOUBLE
typedef long double ts_wide;
#define WIDE(function) function##l
#else
typedef double ts_wide;
#define WIDE(function) function
#endif

#define TS_WIDE_EPSILON BY_PRECISION(DBL_EPSILON, LDBL_EPSILON)
#define TS_WIDE_PI WIDE(acos)(-1)

/* For an exponent of 1 or more. */
static inline ts_wide ts_integer_power(ts_wide base, int exponent)
{
    ts_wide product = base;
    for (int i = 1; i < exponent; i++)
        product *= base;
    return product;
}

#endif
