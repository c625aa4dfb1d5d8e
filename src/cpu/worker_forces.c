#include "src/cpu/worker_forces.h"

bool ts_cpu_reserve_worker_forces(ts_device *device, const ts_domain *domain)
{
    const size_t n_blocks = (size_t)force_blocks(domain->live->n_slots);
    for (int w = 0; w < device->n_workers; w++) {
        ts_worker *worker = &device->workers[w];
        ts_cpu_reserve(device, &worker->touched_blocks, n_blocks * sizeof(bool), "the threads' forces");
        if (w > 0)
            ts_cpu_reserve(device, &worker->forces, n_blocks * TS_FORCE_BLOCK * sizeof(ts_force),
                           "the threads' forces");
    }
    return !has_failed(device);
}

static void move_forces(ts_force *restrict to, ts_force *restrict from, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        for (int k = 0; k < 4; k++) {
            to[i].f[k] += from[i].f[k];
            from[i].f[k] = 0;
        }
}

void ts_cpu_merge_worker_forces(ts_device *device, const ts_domain *domain)
{
    const int32_t n_slots = domain->live->n_slots, n_blocks = force_blocks(n_slots);
#pragma omp parallel for schedule(static) num_threads(device->n_workers)
    for (int32_t block = 0; block < n_blocks; block++) {
        const int32_t first = block * TS_FORCE_BLOCK;
        const int32_t count = n_slots - first < TS_FORCE_BLOCK ? n_slots - first : TS_FORCE_BLOCK;
        for (int w = 1; w < device->n_workers; w++) {
            bool *touched = device->workers[w].touched_blocks.data;
            if (touched[block]) {
                move_forces(domain->force + first, worker_forces(device, domain, w) + first, count);
                touched[block] = false;
            }
        }
    }
}
