#include "src/model/slice.h"

#include <stdlib.h>

ts_status ts_slice_create(const ts_topology *topology, int rank, int ranks, ts_slice **out, ts_error *err)
{
    ts_slice *slice = calloc(1, sizeof *slice);
    if (slice) {
        slice->first_id = ts_topology_slice_start(topology, rank, ranks);
        slice->count = ts_topology_slice_start(topology, rank + 1, ranks) - slice->first_id;
        const size_t numbers = 3 * (size_t)slice->count + 1;
        slice->position_nm = calloc(numbers, sizeof(double));
        slice->velocity_nm_ps = calloc(numbers, sizeof(double));
        slice->half_velocity_nm_ps = calloc(numbers, sizeof(double));
        slice->image = calloc(numbers, sizeof(int32_t));
    }
    if (!slice || !slice->position_nm || !slice->velocity_nm_ps || !slice->half_velocity_nm_ps || !slice->image) {
        ts_slice_destroy(&slice);
        return ts_out_of_memory(err, "the atoms");
    }
    *out = slice;
    return TS_OK;
}

void ts_slice_destroy(ts_slice **slice)
{
    if (!*slice)
        return;
    free((*slice)->position_nm);
    free((*slice)->velocity_nm_ps);
    free((*slice)->half_velocity_nm_ps);
    free((*slice)->image);
    free(*slice);
    *slice = NULL;
}
