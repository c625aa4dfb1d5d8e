/* The state of the CPU back end, and the entries of its table.
 *
 * Work that adds up floating-point numbers is dealt to a fixed number of workers by a fixed rule, and their results are
 * combined in order. So the bits of a result depend on the number of workers, but never on how threads are scheduled.
 */
#ifndef TS_CPU_DEVICE_H
#define TS_CPU_DEVICE_H

#include "src/cpu/buffer.h"
#include "src/cpu/pair_list.h"
#include "src/cpu/simd/form.h"
#include "src/device/backend.h"
#include "src/device/item_loop.h"

/* The kinds of work that add to slots. Those of pairs are numbered as their regions. */
typedef enum {
    TS_ON_HOME_PAIRS = TS_HOME_PAIRS,
    TS_ON_HALO_PAIRS = TS_HALO_PAIRS,
    TS_ON_TERMS,
    TS_SLOT_WORKS
} ts_slot_work;

typedef struct {
    ts_buffer blocks; /* of uint32_t, ascending */
    int32_t count;
} ts_reach;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what a worker writes has cache lines of its own. */
typedef struct {
    /* Other workers read these as they merge; see slot_sums.h and mesh.c. */
    ts_zeros slot_sums, brick;
    ts_reach reach[TS_SLOT_WORKS];
    ts_buffer touched_bands;

    _Alignas(TS_CACHE_LINE) double sum[TS_SUM_WORDS * TS_SUMS];
    ts_buffer block_flags, patch;
    ts_search_scratch search;
    ts_term_list terms;
    ts_span patches; /* in the device's patch_order */
} ts_worker;

struct ts_device {
    const ts_simd_form *simd;
    int n_workers;
    ts_worker *workers;
    ts_error failure;
    bool has_listed_terms, has_dealt_patches; /* since the last rebuild */

    ts_buffer sort_scratch, padded_potential, search_slots, link_starts, patch_order;
    ts_buffer type_pairs[2]; /* of Lennard-Jones, and of curves */
    bool has_type_pairs[2];
    ts_pair_list pairs[TS_REGIONS];
};

/* Runs the next statement once for each worker, on a thread each. `device` must be in scope. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
#define FOR_EACH_WORKER(w)                                                                         \
    _Pragma("omp parallel for schedule(static, 1) num_threads(device->n_workers)") for (int w = 0; \
                                                                                        w < device->n_workers; w++)
// NOLINTEND(bugprone-macro-parentheses)

/* A worker's even share of n items. */
static inline ts_span range_of_worker(const ts_device *device, int worker, int32_t n)
{
    return (ts_span){(int32_t)((int64_t)n * worker / device->n_workers),
                     (int32_t)((int64_t)n * (worker + 1) / device->n_workers)};
}

static inline bool has_failed(const ts_device *device)
{
    return device->failure.status != TS_OK;
}

/* As in buffer.h, but a failure is also kept for `check`. Any thread may call them. */
bool ts_cpu_reserve(ts_device *, ts_buffer *, size_t bytes, const char *what);
bool ts_cpu_reserve_zeros(ts_device *, ts_zeros *, size_t bytes, const char *what);

/* Moves n of the workers' sums, from `first` on, into the domain's. */
void ts_cpu_collect_sums(ts_device *, const ts_domain *, int first, int n);

/* The kernel terms_by_atom, for all records. */
void ts_cpu_terms_by_atom(ts_device *, const ts_domain *, const ts_launch *);

void ts_cpu_rebuild_kernel(ts_device *, ts_rebuild_kernel, const ts_domain *, const ts_layout *, int32_t n);
void ts_cpu_step_kernel(ts_device *, ts_stream, ts_step_kernel, const ts_domain *, const ts_launch *, int32_t n);
void ts_cpu_module_kernel(ts_device *, ts_stream, const ts_module_kernel *, const ts_domain *, const ts_launch *,
                          int32_t n);
void ts_cpu_sort(ts_device *, const ts_layout *, int32_t n, int bits);
void ts_cpu_scan(ts_device *, int32_t *values, int32_t n);
int64_t ts_cpu_search(ts_device *, const ts_domain *, const ts_layout *);
void ts_cpu_pair_forces(ts_device *, ts_stream, const ts_domain *, ts_region, ts_pair_pass, bool prune, ts_tally);
void ts_cpu_all_pairs_forces(ts_device *, ts_stream, const ts_domain *, bool tally);
void ts_cpu_bonded_forces(ts_device *, ts_stream, const ts_domain *, bool tally);
void ts_cpu_work_on_patches(ts_device *, ts_network_task, const ts_domain *, const ts_launch *);
void ts_cpu_spread(ts_device *, ts_stream, const ts_domain *);
void ts_cpu_gather(ts_device *, ts_stream, const ts_domain *);
void ts_cpu_move_blocks(ts_device *, ts_stream, const ts_block_list *);

#endif
