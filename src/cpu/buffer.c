#include "src/cpu/buffer.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *ts_allocate_aligned(size_t bytes)
{
    if (bytes > PTRDIFF_MAX - TS_CACHE_LINE)
        return NULL;
    const size_t whole_lines = round_up(bytes ? bytes : 1, TS_CACHE_LINE);
    void *memory = aligned_alloc(TS_CACHE_LINE, whole_lines);
    return memory ? memset(memory, 0, whole_lines) : NULL;
}

bool ts_buffer_reserve(ts_buffer *buffer, size_t bytes)
{
    if (buffer->data && bytes <= buffer->bytes)
        return true;
    const ts_buffer larger = {ts_allocate_aligned(bytes + bytes / 4), bytes + bytes / 4};
    if (!larger.data)
        return false;
    if (buffer->data)
        memcpy(larger.data, buffer->data, buffer->bytes);
    free(buffer->data);
    *buffer = larger;
    return true;
}

void ts_buffer_release(ts_buffer *buffer)
{
    free(buffer->data);
    *buffer = (ts_buffer){0};
}
