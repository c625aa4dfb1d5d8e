/* The patches of networks, each by one thread. */
#include "src/cpu/device.h"
#include "src/kernels/patch_tasks.h"

enum { PLACES = 1024 };

static void work_on(ts_network_task task, const ts_domain *d, const ts_launch *launch, ts_patch patch,
                    ts_worker *worker)
{
    patch_work w;
    open_patch(d, patch, (ts_team){.size = 1}, worker->patch.data, &w);
    double sum[TS_TENSOR] = {0};
    work_on_patch(task, d, launch, &w, sum);
    for (int k = 0; k < SUMS_OF_TASK(task); k++)
        add_to_sum(&worker->sum[FIRST_SUM_OF_TASK(task) + k], sum[k]);
}

/* The home atoms lie in the order of their places. */
static int32_t place_of(const ts_domain *d, const ts_patch *patch)
{
    const int32_t atom = d->networks.places[patch->first_source].atom;
    return atom > 0 ? (int32_t)((int64_t)atom * PLACES / d->live->n_home) : 0;
}

static int32_t cost_of(const ts_patch *patch)
{
    return patch->runs.n_atoms + 3 * patch->runs.n_constraints + patch->runs.n_sites;
}

/* Each worker gets an even share, of patches that lie together, so that it mostly has their atoms in its cache. */
static void deal_patches(ts_device *device, const ts_domain *d)
{
    const ts_patch *patches = d->networks.patches;
    const int32_t room = d->networks.capacity[0] + d->networks.capacity[1];
    if (!ts_cpu_reserve(device, &device->patch_order, (size_t)room * sizeof(int32_t), "the constraints"))
        return;
    int32_t *order = device->patch_order.data, next[PLACES + 1] = {0};
    int64_t total_cost = 0, dealt_cost = 0;
    for (int32_t p = 0; p < room; p++)
        if (patches[p].kind != TS_NO_PATCH) {
            next[place_of(d, &patches[p]) + 1]++;
            total_cost += cost_of(&patches[p]);
        }
    for (int place = 0; place < PLACES; place++)
        next[place + 1] += next[place];
    for (int32_t p = 0; p < room; p++)
        if (patches[p].kind != TS_NO_PATCH)
            order[next[place_of(d, &patches[p])]++] = p;
    for (int32_t w = 0, end = 0; w < device->n_workers; w++) {
        const int32_t first = end;
        while (dealt_cost * device->n_workers < total_cost * (w + 1))
            dealt_cost += cost_of(&patches[order[end++]]);
        device->workers[w].patches = (ts_span){first, end};
    }
    device->has_dealt_patches = true;
}

void ts_cpu_work_on_patches(ts_device *device, ts_network_task task, const ts_domain *d, const ts_launch *launch)
{
    const ts_networks *n = &d->networks;
    const size_t large = PATCH_BYTES(n->largest[0]), small = PATCH_BYTES(n->largest[1]);
    if (!has_failed(device) && !device->has_dealt_patches)
        deal_patches(device, d);
    if (has_failed(device))
        return;
    const int32_t *order = device->patch_order.data;
    FOR_EACH_WORKER (w) {
        ts_worker *worker = &device->workers[w];
        if (!ts_cpu_reserve(device, &worker->patch, large > small ? large : small, "the constraints"))
            continue;
        for (int32_t k = worker->patches.first; k < worker->patches.end; k++)
            work_on(task, d, launch, n->patches[order[k]], worker);
    }
    ts_cpu_collect_sums(device, d, FIRST_SUM_OF_TASK(task), SUMS_OF_TASK(task));
}
