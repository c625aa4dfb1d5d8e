/* Most listed pairs are beyond the cutoff, so a SIMD kernel selects the others first, and the scalar potential is
 * evaluated only for those. This file is compiled without fused multiply-adds, so both values of `tally` round the
 * forces alike. */
#include "src/cpu/general_pairs.h"

#include "src/device/item_loop.h"
#include "src/kernels/general_pairs.h"
#include "src/kernels/slot_forces.h"

static void add_pair(bool tally, const ts_force_job *job, int32_t a, int32_t b, vec3 r)
{
    const ts_domain *domain = job->domain;
    const pair_result result =
        analytic_pair(domain, load_pair_atom(TS_ANALYTIC_PAIRS, domain, a, domain->xyzq[a].charge),
                      load_pair_atom(TS_ANALYTIC_PAIRS, domain, b, domain->xyzq[b].charge), dot(r, r));
    const vec3 force = times(result.force_over_r, r);
    add_slot_force(domain, a, -force.x, -force.y, -force.z);
    add_slot_force(domain, b, force.x, force.y, force.z);
    if (tally)
        TALLY_ITEM(job->sum, TS_FORCE_SUMS, tally_pair(TS_ANALYTIC_PAIRS, result, r, sum));
}

static void meet_close_pairs(ts_pair_pass pass, bool tally, const ts_force_job *job,
                             const ts_close_pairs *restrict pairs)
{
    for (int32_t p = 0; p < pairs->count; p++) {
        const int32_t a = (int32_t)pairs->first[p], b = (int32_t)pairs->second[p];
        const vec3 r = vec(pairs->r[0][p], pairs->r[1][p], pairs->r[2][p]);
        if (pass == TS_PAIRS_BY_ATOM)
            pair_by_atom(job->domain, a, b, r);
        else
            add_pair(tally, job, a, b, r);
    }
}

void ts_meet_general_pairs(const ts_simd_form *simd, const ts_force_job *job, const ts_list_chunk *chunk,
                           const ts_cluster_list *list, ts_pair_pass pass, bool tally)
{
    const ts_real reach2 = pass_reach2(pass, job->domain);
    for (int32_t e = 0; e < list->pruned.end; e += TS_STRETCH_ENTRIES) {
        const int32_t left = list->pruned.end - e;
        ts_close_pairs pairs;
        simd->find_close_pairs(job, list, entries_from(&chunk->pruned, list->pruned.first + e),
                               left < TS_STRETCH_ENTRIES ? left : TS_STRETCH_ENTRIES, reach2, &pairs);
        meet_close_pairs(pass, tally, job, &pairs);
    }
}
