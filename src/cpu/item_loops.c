/* Threaded loops over the kernels of kernel_list.h. */
#include "src/cpu/device.h"
#include "src/kernels/all.h"

/* Workers take blocks of items in turn. Even shares would not balance, since items past the live count are free. Blocks
 * are whole vectors, and as long as still gives each worker some turns. */
enum { LONGEST_BLOCK = 256, LEAST_TURNS = 8 };

typedef void rebuild_loop(const ts_domain *, const ts_layout *, int32_t first, int32_t end);

#define DEFINE_REBUILD_LOOP(name)                                                                         \
    static void loop_##name(const ts_domain *domain, const ts_layout *layout, int32_t first, int32_t end) \
    {                                                                                                     \
        for (int32_t item = first; item < end; item++)                                                    \
            name(domain, layout, item);                                                                   \
    }
TS_REBUILD_KERNELS(DEFINE_REBUILD_LOOP)

TS_STEP_KERNELS(TS_DEFINE_ITEM_LOOP)

#define REBUILD_ROW(name) loop_##name,
static rebuild_loop *const rebuild_loops[] = {TS_REBUILD_KERNELS(REBUILD_ROW)};

/* The SIMD form's move_groups stands in for these, so their scalar loops are left out. */
#define HAS_SIMD_LOOP(kernel)                                                                 \
    ((kernel) == TS_KERNEL_leapfrog || (kernel) == TS_KERNEL_leapfrog_langevin ||             \
     (kernel) == TS_KERNEL_rigid_leapfrog || (kernel) == TS_KERNEL_rigid_leapfrog_langevin || \
     (kernel) == TS_KERNEL_free_leapfrog_langevin)

#define STEP_ROW(name, first_sum, sums, ordered) \
    {HAS_SIMD_LOOP(TS_KERNEL_##name) ? NULL : loop_##name, first_sum, sums, ordered},
static const struct {
    ts_item_loop *loop;
    int first_sum, n_sums;
    bool is_ordered;
} step_loops[] = {TS_STEP_KERNELS(STEP_ROW)};

static int32_t block_length(const ts_device *device, int32_t n)
{
    const int32_t vectors = n / (LEAST_TURNS * device->n_workers * TS_MAX_LANES);
    return clamped(vectors * TS_MAX_LANES, TS_MAX_LANES, LONGEST_BLOCK);
}

static int32_t block_end(int64_t first, int32_t length, int32_t end)
{
    return first + length < end ? (int32_t)first + length : end;
}

/* No atom is sent twice over one link, so threads can share each link's entries. */
static void keep_link_starts(ts_device *device, const ts_layout *layout)
{
    const size_t bytes = ((size_t)layout->n_links + 1) * sizeof *layout->borders;
    if (ts_cpu_reserve(device, &device->link_starts, bytes, "the halo"))
        memcpy(device->link_starts.data, layout->borders, bytes);
}

void ts_cpu_rebuild_kernel(ts_device *device, ts_rebuild_kernel kernel, const ts_domain *domain,
                           const ts_layout *layout, int32_t n)
{
    device->has_listed_terms = device->has_dealt_patches = false;
    if (has_failed(device))
        return;
    const int32_t length = block_length(device, n);
#pragma omp parallel for schedule(static, 1) num_threads(device->n_workers) if (n > LONGEST_BLOCK)
    for (int64_t first = 0; first < n; first += length)
        rebuild_loops[kernel](domain, layout, (int32_t)first, block_end(first, length, n));
    if (kernel == TS_KERNEL_find_link_borders)
        keep_link_starts(device, layout);
}

/* The end of the groups that have the shape of the `first`. */
static int32_t end_of_shape(const ts_domain *domain, int32_t first)
{
    int32_t low = first, high = domain->live->n_groups;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (domain->groups[middle].shape == domain->groups[first].shape)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Groups are listed by shape, and then by place. So a worker's even share of each shape costs the same as another's,
 * and is mostly what its pairs have left in its cache. */
static void distribute_groups(const ts_device *device, ts_item_loop *loop, const ts_domain *domain,
                              const ts_launch *launch)
{
    FOR_EACH_WORKER (w)
        for (int32_t first = 0, end; first < domain->live->n_groups; first = end) {
            end = end_of_shape(domain, first);
            const ts_span own = range_of_worker(device, w, end - first);
            loop(domain, launch, first + own.first, first + own.end, device->workers[w].sum);
        }
}

static void distribute_items(const ts_device *device, ts_item_loop *loop, const ts_domain *domain,
                             const ts_launch *launch, int32_t start, int32_t end)
{
    if (end - start <= LONGEST_BLOCK) {
        loop(domain, launch, start, end, device->workers[0].sum);
        return;
    }
    if (launch->is_on_groups) {
        distribute_groups(device, loop, domain, launch);
        return;
    }
    const int32_t length = block_length(device, end - start);
    const int64_t turn = (int64_t)length * device->n_workers;
    FOR_EACH_WORKER (w)
        for (int64_t first = start + (int64_t)length * w; first < end; first += turn)
            loop(domain, launch, (int32_t)first, block_end(first, length, end), device->workers[w].sum);
}

void ts_cpu_step_kernel(ts_device *device, ts_stream stream, ts_step_kernel kernel, const ts_domain *domain,
                        const ts_launch *launch, int32_t n)
{
    (void)stream;
    if (has_failed(device))
        return;
    if (HAS_SIMD_LOOP(kernel))
        distribute_items(device, device->simd->items->move_groups, domain, launch, 0, n);
    else if (!step_loops[kernel].is_ordered)
        distribute_items(device, step_loops[kernel].loop, domain, launch, 0, n);
    else if (kernel == TS_KERNEL_terms_by_atom)
        ts_cpu_terms_by_atom(device, domain, launch);
    else /* The other ordered kernels unpack the halo. */
        for (const int32_t *start = device->link_starts.data; *start < domain->live->n_sent; start++)
            distribute_items(device, step_loops[kernel].loop, domain, launch, start[0], start[1]);
    if (step_loops[kernel].n_sums)
        ts_cpu_collect_sums(device, domain, step_loops[kernel].first_sum, step_loops[kernel].n_sums);
}

void ts_cpu_module_kernel(ts_device *device, ts_stream stream, const ts_module_kernel *kernel, const ts_domain *domain,
                          const ts_launch *launch, int32_t n)
{
    (void)stream;
    if (has_failed(device))
        return;
    distribute_items(device, kernel->cpu_loop, domain, launch, 0, n);
    ts_cpu_collect_sums(device, domain, launch->first_sum, kernel->n_sums);
}
