/* Most listed pairs are beyond the cutoff, so a SIMD kernel selects the others first, and the scalar potential is
 * evaluated only for those. */
#include "src/cpu/pairs_by_atom.h"

#include "src/kernels/general_pairs.h"

void ts_add_pairs_by_atom(const ts_simd_form *simd, const ts_force_job *job, const ts_list_chunk *chunk,
                          const ts_cluster_list *list)
{
    const ts_real reach2 = pass_reach2(TS_PAIRS_BY_ATOM, job->domain);
    for (int32_t e = 0; e < list->pruned.end; e += TS_STRETCH_ENTRIES) {
        const int32_t left = list->pruned.end - e;
        ts_close_pairs pairs;
        simd->find_close_pairs(job, list, entries_from(&chunk->pruned, list->pruned.first + e),
                               left < TS_STRETCH_ENTRIES ? left : TS_STRETCH_ENTRIES, reach2, &pairs);
        for (int32_t p = 0; p < pairs.count; p++)
            pair_by_atom(job->domain, (int32_t)pairs.first[p], (int32_t)pairs.second[p],
                         vec(pairs.r[0][p], pairs.r[1][p], pairs.r[2][p]));
    }
}
