/* Arithmetic on indices. */
#ifndef TS_CPU_INDICES_H
#define TS_CPU_INDICES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t first, end;
} ts_span;

static inline int32_t clamped(int32_t value, int32_t least, int32_t most)
{
    return value < least ? least : value > most ? most : value;
}

static inline size_t round_up(size_t n, size_t multiple)
{
    return (n + multiple - 1) / multiple * multiple;
}

#endif
