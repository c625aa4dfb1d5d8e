#include "src/model/share.h"

#include <stdlib.h>

ts_status ts_share_create(const ts_topology *topology, int rank, int ranks, ts_share **out, ts_error *err)
{
    ts_share *share = calloc(1, sizeof *share);
    if (share) {
        share->first_id = ts_topology_share_start(topology, rank, ranks);
        share->count = ts_topology_share_start(topology, rank + 1, ranks) - share->first_id;
        const size_t numbers = 3 * (size_t)share->count + 1;
        share->position_nm = calloc(numbers, sizeof(double));
        share->velocity_nm_ps = calloc(numbers, sizeof(double));
        share->half_velocity_nm_ps = calloc(numbers, sizeof(double));
        share->image = calloc(numbers, sizeof(int32_t));
    }
    if (!share || !share->position_nm || !share->velocity_nm_ps || !share->half_velocity_nm_ps || !share->image) {
        ts_share_destroy(&share);
        return ts_out_of_memory(err, "the atoms");
    }
    *out = share;
    return TS_OK;
}

void ts_share_destroy(ts_share **share)
{
    if (!*share)
        return;
    free((*share)->position_nm);
    free((*share)->velocity_nm_ps);
    free((*share)->half_velocity_nm_ps);
    free((*share)->image);
    free(*share);
    *share = NULL;
}
