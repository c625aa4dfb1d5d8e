/* Bonded terms and special pairs, one thread for each. The slowest class comes first. */
#include "gpu/sums.cuh"
#include "src/kernels/bonded.h"

enum { THREADS = 128 };

/* For a record of this class or an earlier one. */
template <ts_term_class CLASS, bool TALLY>
static __device__ __forceinline__ void add_term(const ts_domain &d, int32_t record, double *sum)
{
    if constexpr (CLASS > 0)
        if (record < d.live->term_start[CLASS])
            return add_term<(ts_term_class)(CLASS - 1), TALLY>(d, record, sum);
    const int32_t *start = d.live->term_start;
    term_forces term;
    if (record >= start[CLASS + 1] || !evaluate_term(&d, CLASS, record - start[CLASS], TALLY, &term, sum))
        return;
#pragma unroll
    for (int k = 0; k < TS_CLASS_ATOMS(CLASS); k++)
        add_force(&d.force[term.slot[k]], term.f[k][0], term.f[k][1], term.f[k][2]);
}

template <bool TALLY>
static __global__ void __launch_bounds__(THREADS) bonded_kernel(const __grid_constant__ ts_domain d)
{
    const int32_t record = blockIdx.x * THREADS + threadIdx.x;
    double sum[TS_FORCE_SUMS] = {0};
    add_term<(ts_term_class)(TS_TERM_CLASSES - 1), TALLY>(d, record, sum);
    if constexpr (TALLY)
        add_block_sums<TS_FORCE_SUMS, THREADS>(sum, d.live->sum);
}

void add_bonded_forces(ts_device *device, ts_stream stream, const ts_domain *domain, bool tally)
{
    if (domain->term_capacity)
        (tally
             ? bonded_kernel<true>
             : bonded_kernel<
                   false>)<<<blocks_for(domain->term_capacity, THREADS), THREADS, 0, device->stream[stream]>>>(*domain);
}
