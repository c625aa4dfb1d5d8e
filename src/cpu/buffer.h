/* Memory that grows on demand, and ranges of indices into it. */
#ifndef TS_CPU_BUFFER_H
#define TS_CPU_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TS_CACHE_LINE = 64 };

typedef struct {
    void *data;
    size_t bytes;
} ts_buffer;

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

/* Whole cache lines, or null. Release them with free. The second zeroes them. */
void *ts_allocate_unwritten(size_t bytes);
void *ts_allocate_aligned(size_t bytes);

/* Makes room for `bytes`, keeping the contents and zeroing what is new. On failure the buffer stays as it was. */
bool ts_buffer_reserve(ts_buffer *buffer, size_t bytes);

void ts_buffer_release(ts_buffer *buffer);

/* An array that is all zeros between its uses. Only the pages that get written take memory, near the writer's core. */
typedef struct {
    void *data;
    size_t bytes;
} ts_zeros;

bool ts_zeros_reserve(ts_zeros *zeros, size_t bytes);
void ts_zeros_release(ts_zeros *zeros);

#endif
