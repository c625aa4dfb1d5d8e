/* All-pairs mode. A thread pairs one home atom with a range of all the atoms, which its block reads in tiles. */
#include "gpu/sums.cuh"
#include "src/kernels/all_pairs.h"

enum { THREADS = 64, BLOCKS_TO_FILL_A_GPU = 2048 };

template <bool TALLY>
static __global__ void __launch_bounds__(THREADS) all_pairs_kernel(const __grid_constant__ ts_domain d)
{
    __shared__ ts_all_pairs_atom tile[THREADS];
    const int32_t atom = blockIdx.x * THREADS + threadIdx.x;
    const bool exists = atom < d.live->n_home;
    all_pairs_walk walk = exists ? start_all_pairs_walk(&d, atom) : all_pairs_walk{};
    for (int32_t first = blockIdx.y * THREADS; first < d.n_all_atoms; first += gridDim.y * THREADS) {
        const int count = min((int)THREADS, d.n_all_atoms - first);
        __syncthreads();
        if (threadIdx.x < count)
            tile[threadIdx.x] = d.all_atoms[first + threadIdx.x];
        __syncthreads();
        for (int k = 0; exists && k < count; k++)
            meet_all_pairs_atom(&d, &walk, first + k, tile[k], TALLY);
    }
    double sum[TS_FORCE_SUMS] = {0};
    if (exists)
        finish_all_pairs_walk(&d, &walk, atom, TALLY, sum);
    if constexpr (TALLY)
        add_block_sums<TS_FORCE_SUMS, THREADS>(sum, d.live->sum);
}

void add_all_pairs_forces(ts_device *device, ts_stream stream, const ts_domain *d, bool tally)
{
    const unsigned blocks = blocks_for(d->atom_capacity, THREADS);
    if (blocks == 0)
        return;
    /* Few atoms would not fill the GPU, so each atom's partners are split over several blocks. The split affects the
     * rounding, so a reproducible run bases it on the whole system. */
    const unsigned tiles = blocks_for(d->n_all_atoms, THREADS);
    const unsigned stretches = min(tiles, blocks_for(BLOCKS_TO_FILL_A_GPU, TS_IS_REPRODUCIBLE ? tiles : blocks));
    (tally ? all_pairs_kernel<true>
           : all_pairs_kernel<false>)<<<dim3(blocks, stretches), THREADS, 0, device->stream[stream]>>>(*d);
}
