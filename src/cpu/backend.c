/* The CPU back end's table, and its memory and streams. Every call does its work before it returns. */
#include "src/cpu/device.h"
#include "src/cpu/transform.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release_worker(ts_worker *worker)
{
    ts_zeros_release(&worker->slot_sums);
    for (int work = 0; work < TS_SLOT_WORKS; work++)
        ts_buffer_release(&worker->reach[work].blocks);
    ts_buffer_release(&worker->block_flags);
    ts_buffer_release(&worker->patch);
    ts_zeros_release(&worker->brick);
    ts_buffer_release(&worker->touched_bands);
    ts_buffer_release(&worker->terms.words);
    ts_search_scratch_release(&worker->search);
}

static void close_device(ts_device **handle)
{
    ts_device *device = *handle;
    if (!device)
        return;
    for (int w = 0; device->workers && w < device->n_workers; w++)
        release_worker(&device->workers[w]);
    for (int region = 0; region < TS_REGIONS; region++)
        ts_pair_list_release(&device->pairs[region]);
    ts_buffer_release(&device->sort_scratch);
    ts_buffer_release(&device->padded_potential);
    ts_buffer_release(&device->search_slots);
    ts_buffer_release(&device->type_pairs[0]);
    ts_buffer_release(&device->type_pairs[1]);
    ts_buffer_release(&device->link_starts);
    ts_buffer_release(&device->patch_order);
    free(device->workers);
    free(device);
    *handle = NULL;
}

static ts_status open_device(int index, ts_device **out, ts_error *err)
{
    (void)index;
    const ts_simd_form *simd = NULL;
    TS_TRY(ts_choose_simd_form(&simd, err));
    ts_device *device = calloc(1, sizeof *device);
    if (device) {
        device->simd = simd;
        device->n_workers = omp_get_max_threads();
        device->workers = ts_allocate_aligned((size_t)device->n_workers * sizeof *device->workers);
    }
    if (!device || !device->workers) {
        close_device(&device);
        return ts_out_of_memory(err, "the CPU back end");
    }
    *out = device;
    return TS_OK;
}

static void describe(const ts_device *device, char *text, size_t size)
{
    snprintf(text, size, "CPU, %s kernels, %d thread%s", device->simd->name, device->n_workers,
             device->n_workers == 1 ? "" : "s");
}

static ts_status check(ts_device *device, ts_error *err)
{
    if (has_failed(device))
        ts_fail_as(err, &device->failure);
    return device->failure.status;
}

static bool note_shortage(ts_device *device, const char *what)
{
#pragma omp critical(ts_cpu_failure)
    if (!has_failed(device))
        ts_out_of_memory(&device->failure, what);
    return false;
}

bool ts_cpu_reserve(ts_device *device, ts_buffer *buffer, size_t bytes, const char *what)
{
    return ts_buffer_reserve(buffer, bytes) || note_shortage(device, what);
}

bool ts_cpu_reserve_zeros(ts_device *device, ts_zeros *zeros, size_t bytes, const char *what)
{
    return ts_zeros_reserve(zeros, bytes) || note_shortage(device, what);
}

void ts_cpu_collect_sums(ts_device *device, const ts_domain *domain, int first, int n)
{
    for (int w = 0; w < device->n_workers; w++)
        for (int word = 0; word < TS_SUM_WORDS; word++)
            for (int k = first; k < first + n; k++) {
                double *own = &device->workers[w].sum[word * TS_SUMS + k];
                add_to_sum(&domain->live->sum[k], *own);
                *own = 0;
            }
}

/* Less than this is not worth a thread. */
enum { PIECE_BYTES = 1 << 16 };

static size_t piece_bytes(size_t first, size_t bytes)
{
    return bytes - first < PIECE_BYTES ? bytes - first : PIECE_BYTES;
}

static void copy(ts_device *device, ts_stream stream, void *to, const void *from, size_t bytes)
{
    (void)stream;
#pragma omp parallel for schedule(static) num_threads(device->n_workers) if (bytes > PIECE_BYTES)
    for (size_t first = 0; first < bytes; first += PIECE_BYTES)
        memmove((char *)to + first, (const char *)from + first, piece_bytes(first, bytes));
}

static void fill(ts_device *device, ts_stream stream, void *memory, int byte, size_t bytes)
{
    (void)stream;
#pragma omp parallel for schedule(static) num_threads(device->n_workers) if (bytes > PIECE_BYTES)
    for (size_t first = 0; first < bytes; first += PIECE_BYTES)
        memset((char *)memory + first, byte, piece_bytes(first, bytes));
}

/* A page lies near the core that first writes it, so all the threads do the zeroing. */
static void *allocate(ts_device *device, size_t bytes)
{
    void *memory = ts_allocate_unwritten(bytes);
    if (memory)
        fill(device, TS_MAIN_STREAM, memory, 0, round_up(bytes, TS_CACHE_LINE));
    return memory;
}

static void release(ts_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static void wait_for(ts_device *device, ts_stream stream)
{
    (void)device, (void)stream;
}

static void follow(ts_device *device, ts_stream follower, ts_stream leader)
{
    (void)device, (void)follower, (void)leader;
}

const ts_backend ts_cpu_backend = {
    .name = "cpu",
    .shares_host_memory = true,
    .costs = &ts_cpu_costs,
    .open = open_device,
    .close = close_device,
    .describe = describe,
    .check = check,
    .allocate = allocate,
    .release = release,
    .allocate_staging = allocate,
    .release_staging = release,
    .copy = copy,
    .fill = fill,
    .wait = wait_for,
    .follow = follow,
    .rebuild_kernel = ts_cpu_rebuild_kernel,
    .step_kernel = ts_cpu_step_kernel,
    .module_kernel = ts_cpu_module_kernel,
    .sort = ts_cpu_sort,
    .scan = ts_cpu_scan,
    .search = ts_cpu_search,
    .pair_forces = ts_cpu_pair_forces,
    .all_pairs_forces = ts_cpu_all_pairs_forces,
    .bonded_forces = ts_cpu_bonded_forces,
    .work_on_patches = ts_cpu_work_on_patches,
    .spread = ts_cpu_spread,
    .gather = ts_cpu_gather,
    .create_transform = ts_cpu_create_transform,
    .destroy_transform = ts_cpu_destroy_transform,
    .transform = ts_cpu_transform,
    .move_blocks = ts_cpu_move_blocks,
};
