#include "src/cpu/buffer.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *map_zeros(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* OpenMP, MPI and FFTW end the program if they find no memory, so the last of it is left to them. Trials take a lock
 * that all threads share, so small requests, of which a run makes few, have none. */
static bool leaves_room(size_t bytes)
{
    enum { SPARE_BYTES = 9 << 20, UNTRIED_BYTES = 4 << 10 };
    if (bytes < UNTRIED_BYTES)
        return true;
    const size_t with_spare = bytes + SPARE_BYTES;
    void *trial = map_zeros(with_spare);
    return trial && munmap(trial, with_spare) == 0;
}

void *ts_allocate_unwritten(size_t bytes)
{
    if (bytes > PTRDIFF_MAX - TS_CACHE_LINE || !leaves_room(bytes))
        return NULL;
    return aligned_alloc(TS_CACHE_LINE, round_up(bytes ? bytes : 1, TS_CACHE_LINE));
}

void *ts_allocate_aligned(size_t bytes)
{
    void *memory = ts_allocate_unwritten(bytes);
    return memory ? memset(memory, 0, round_up(bytes, TS_CACHE_LINE)) : NULL;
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

bool ts_zeros_reserve(ts_zeros *zeros, size_t bytes)
{
    if (zeros->data && bytes <= zeros->bytes)
        return true;
    ts_zeros_release(zeros);
    const size_t larger = bytes + bytes / 4 + 1;
    zeros->data = leaves_room(larger) ? map_zeros(larger) : NULL;
    zeros->bytes = zeros->data ? larger : 0;
    if (zeros->data) /* With huge pages, a few scattered writes would take memory for all of it. */
        madvise(zeros->data, larger, MADV_NOHUGEPAGE);
    return zeros->data;
}

void ts_zeros_release(ts_zeros *zeros)
{
    if (zeros->data)
        munmap(zeros->data, zeros->bytes);
    *zeros = (ts_zeros){0};
}
