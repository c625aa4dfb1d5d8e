#ifndef TS_BASE_DIVISOR_H
#define TS_BASE_DIVISOR_H

#include <stdint.h>

/* The longest interval that divides both, of which either may be 0. */
static inline int64_t ts_common_divisor(int64_t a, int64_t b)
{
    while (b > 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
