/* Runs the pair kernels over each worker's lists. */
#include "src/cpu/worker_forces.h"

#include <string.h>

/* Splits the table of type pairs into the rows that SIMD lanes look up. */
static bool split_lj_table(ts_device *device, const ts_templates *templates, ts_lj_rows *rows)
{
    const size_t n = (size_t)templates->n_lj_types, stride = round_up(n, TS_ROW_MULTIPLE);
    if (!ts_cpu_reserve(device, &device->lj_rows, 2 * n * stride * sizeof(ts_real), "the Lennard-Jones table"))
        return false;
    ts_real *six_c6 = device->lj_rows.data, *twelve_c12 = six_c6 + n * stride;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            six_c6[i * stride + j] = templates->lj[i * n + j].six_c6;
            twelve_c12[i * stride + j] = templates->lj[i * n + j].twelve_c12;
        }
    *rows = (ts_lj_rows){six_c6, twelve_c12, stride, templates->n_lj_types};
    return true;
}

static void run_chunk(const ts_simd_form *simd, const ts_pair_job *job, ts_list_chunk *chunk, bool prune, bool tally)
{
    for (int32_t k = 0; k < chunk->n_clusters; k++) {
        if (prune)
            simd->prune(job, chunk, &chunk->clusters[k]);
        simd->add_pair_forces(job, chunk, &chunk->clusters[k]);
        /* A pass of its own, because a compiler may fuse products differently once energies share them. */
        if (tally)
            simd->tally_pairs(job, chunk, &chunk->clusters[k]);
    }
}

void ts_cpu_pair_forces(ts_device *device, ts_stream stream, const ts_domain *domain, ts_region region, bool prune,
                        bool tally)
{
    (void)stream;
    const ts_pair_list *list = &device->pairs[region];
    ts_pair_job shared = {.domain = domain};
    if (list->n_chunks == 0 || !ts_cpu_reserve_worker_forces(device, domain) ||
        !split_lj_table(device, &domain->templates, &shared.lj))
        return;
    for (int s = 0; s < TS_SHIFTS; s++)
        for (int d = 0; d < 3; d++)
            shared.shift[d][s] = domain->shift[s].x[d];
    const int32_t *first_chunk = list->first_chunk.data;
    const size_t n_blocks = (size_t)list->n_blocks;
    FOR_EACH_WORKER (w) {
        ts_worker *worker = &device->workers[w];
        ts_pair_job job = shared;
        job.force = worker_forces(device, domain, w);
        job.sum = worker->sum;
        for (int32_t c = first_chunk[w]; c < first_chunk[w + 1]; c++)
            run_chunk(device->simd, &job, (ts_list_chunk *)list->chunks.data + c, prune, tally);
        memcpy(worker->touched_blocks.data, (const bool *)list->reach.data + w * n_blocks, n_blocks * sizeof(bool));
    }
    ts_cpu_merge_worker_forces(device, domain);
    if (tally)
        ts_cpu_collect_sums(device, domain);
}
