/* All-pairs mode. A block pairs one home atom with all the atoms. */
#include "gpu/launches.cuh"
#include "gpu/sums.cuh"
#include "src/kernels/all_pairs.h"

enum { THREADS = 128 };

PHYSICS ts_real sum_over_warp(ts_real own)
{
    ts_real value[] = {own};
    return sum_over_lanes<WARP>(value);
}

template <bool TALLY>
static __global__ void __launch_bounds__(THREADS) all_pairs_kernel(const __grid_constant__ ts_domain d)
{
    start_after_last_kernel();
    const int32_t atom = blockIdx.x;
    if (atom >= d.live->n_home)
        return;
    all_pairs_walk walk = start_all_pairs_walk(&d, atom);
    for (int32_t id = threadIdx.x; id < d.n_all_atoms; id += THREADS)
        meet_all_pairs_atom(&d, &walk, id, d.all_atoms[id], TALLY);
    walk.force = vec(sum_over_warp(walk.force.x), sum_over_warp(walk.force.y), sum_over_warp(walk.force.z));
    if (threadIdx.x % WARP == 0)
        add_slot_force(&d, d.slot_of[atom], walk.force.x, walk.force.y, walk.force.z);
    if constexpr (TALLY) {
        double sum[TS_FORCE_SUMS] = {0};
        tally_all_pairs_walk(&d, &walk, atom, sum);
        add_block_sums<TS_FORCE_SUMS, THREADS>(sum, d.live->sum);
    }
}

void add_all_pairs_forces(ts_device *device, ts_stream stream, const ts_domain *d, bool tally)
{
    const auto kernel = tally ? all_pairs_kernel<true> : all_pairs_kernel<false>;
    if (d->atom_capacity)
        launch_early(device, stream, starts_early(device, d), kernel, d->atom_capacity, THREADS, 0, *d);
}
