/* Memory that grows on demand. */
#ifndef TS_CPU_BUFFER_H
#define TS_CPU_BUFFER_H

#include "src/cpu/indices.h"

#include <stdbool.h>
#include <stddef.h>

enum { TS_CACHE_LINE = 64 };

typedef struct {
    void *data;
    size_t bytes;
} ts_buffer;

/* Return whole cache lines, or null; release them with free. ts_allocate_aligned also zeroes them. */
void *ts_allocate_unwritten(size_t bytes);
void *ts_allocate_aligned(size_t bytes);

/* Makes room for `bytes`, keeping the contents and zeroing what is new. On failure the buffer stays as it was. */
bool ts_buffer_reserve(ts_buffer *buffer, size_t bytes);

void ts_buffer_release(ts_buffer *buffer);

/* An array that is all zeros between its uses. Only the pages that are written take memory, near the writer's core. */
typedef struct {
    void *data;
    size_t bytes;
} ts_zeros;

bool ts_zeros_reserve(ts_zeros *zeros, size_t bytes);
void ts_zeros_release(ts_zeros *zeros);

#endif
