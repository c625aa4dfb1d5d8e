#include "src/cpu/slot_sums.h"

#include "src/kernels/coordinates.h"

#include <string.h>

static int32_t count_blocks(int32_t n_slots)
{
    return (n_slots + TS_BLOCK_SLOTS - 1) / TS_BLOCK_SLOTS;
}

bool *ts_cpu_block_flags(ts_device *device, int worker, int32_t n_slots)
{
    ts_buffer *flags = &device->workers[worker].block_flags;
    return ts_cpu_reserve(device, flags, (size_t)count_blocks(n_slots), "the threads' forces") ? flags->data : NULL;
}

void ts_cpu_set_reach(ts_device *device, int worker, int32_t n_slots, ts_slot_work work)
{
    bool *flags = device->workers[worker].block_flags.data, *end = flags + count_blocks(n_slots);
    ts_reach *reach = &device->workers[worker].reach[work];
    reach->count = 0;
    for (bool *flag = flags; (flag = memchr(flag, true, (size_t)(end - flag))); *flag++ = false) {
        if (!ts_cpu_reserve(device, &reach->blocks, ((size_t)reach->count + 1) * sizeof(uint32_t),
                            "the threads' forces"))
            return;
        ((uint32_t *)reach->blocks.data)[reach->count++] = (uint32_t)(flag - flags);
    }
}

static size_t slot_bytes(ts_slot_array array)
{
    return array == TS_SLOT_FORCES      ? sizeof(ts_force)
           : array == TS_SLOT_DENSITIES ? sizeof(ts_accumulator)
                                        : TS_PER_ATOM * sizeof(double);
}

static void run_task(ts_device *device, int w, ts_domain view, ts_slot_array array, ts_slot_task *task,
                     const void *context)
{
    ts_worker *worker = &device->workers[w];
    if (w > 0) {
        if (!ts_cpu_reserve_zeros(device, &worker->slot_sums, (size_t)view.live->n_slots * slot_bytes(array),
                                  "the threads' forces"))
            return;
        if (array == TS_SLOT_FORCES)
            view.force = worker->slot_sums.data;
        else if (array == TS_SLOT_DENSITIES)
            view.density = worker->slot_sums.data;
        else
            view.by_atom = worker->slot_sums.data;
    }
    ts_force_job job = {.domain = &view, .sum = worker->sum};
    for (int s = 0; s < TS_SHIFTS; s++)
        for (int d = 0; d < 3; d++)
            job.shift[d][s] = view.shift[s].x[d];
    task(device, w, &job, context);
}

static void merge_block(const ts_domain *domain, ts_slot_array array, uint32_t block, char *own)
{
    const size_t left = (size_t)domain->live->n_slots - (size_t)block * TS_BLOCK_SLOTS;
    const size_t start = (size_t)block * TS_BLOCK_SLOTS * slot_bytes(array);
    const size_t bytes = (left < TS_BLOCK_SLOTS ? left : TS_BLOCK_SLOTS) * slot_bytes(array);
    if (array == TS_SLOT_BY_ATOM) {
        for (size_t i = start / sizeof(double); i < (start + bytes) / sizeof(double); i++)
            domain->by_atom[i] += ((const double *)own)[i];
    } else {
        ts_accumulator *restrict total = array == TS_SLOT_FORCES ? (ts_accumulator *)domain->force : domain->density;
        for (size_t i = start / sizeof *total; i < (start + bytes) / sizeof *total; i++)
            total[i] += ((const ts_accumulator *)own)[i];
    }
    memset(own + start, 0, bytes);
}

static void merge_blocks(const ts_device *device, const ts_domain *domain, ts_slot_array array, ts_slot_work work,
                         ts_span range)
{
    for (const ts_worker *source = device->workers + 1; source < device->workers + device->n_workers; source++) {
        const uint32_t *blocks = source->reach[work].blocks.data;
        const int32_t n = source->reach[work].count;
        for (int32_t k = count_below(blocks, n, (uint32_t)range.first); k < n && blocks[k] < (uint32_t)range.end; k++)
            merge_block(domain, array, blocks[k], source->slot_sums.data);
    }
}

void ts_cpu_sum_by_slot(ts_device *device, const ts_domain *domain, ts_slot_array array, ts_slot_work work,
                        ts_slot_task *task, const void *context)
{
    if (has_failed(device))
        return;
    FOR_EACH_WORKER (w)
        run_task(device, w, *domain, array, task, context);
    if (has_failed(device))
        return;
    FOR_EACH_WORKER (w)
        merge_blocks(device, domain, array, work, range_of_worker(device, w, count_blocks(domain->live->n_slots)));
}
