/* Pair forces in 8 x 1 tiles. A block is one warp with one cluster: each lane takes one image at a time against all
 * eight atoms, so the loop has no shuffles, and one vector atomic for each image. */
#include "gpu/pair_list.cuh"
#include "gpu/sums.cuh"
#include "src/kernels/atomics.h"
#include "src/physics/pair_laws.h"
#include "src/physics/vectors.h"

/* The padding spreads the rows of the Lennard-Jones table over the banks. */
enum { LJ_ROW = TS_CLUSTER + 2, MOST_LJ_TYPES = 550 };

/* Latency is hidden better by many warps with few registers than the other way round. Some cards hold only 16 blocks.
 */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT_BLOCKS 32
#else
#define RESIDENT_BLOCKS 16
#endif

typedef enum { PLAIN, WITH_LJ, MASKED } row_part;

typedef struct {
    float4 atom[TS_CLUSTER]; /* from the first atom, in nm, and the charge */
    uint4 shifts[WARP];
} cluster_tables;

/* What a lane carries along a row. Images are loaded two turns ahead, and their sites one. */
typedef struct {
    const ts_image *next;
    ts_image image, next_image;
    ts_site site;
    int32_t lj_type;
    int done;
    vec3 force[TS_CLUSTER];
    float sum[TS_FORCE_SUMS];
} row_walk;

/* Read anew at each use, which frees 32 registers. */
static __device__ __forceinline__ float4 reload(const float4 *shared)
{
    float4 v;
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
                 : "r"((unsigned)__cvta_generic_to_shared(shared)));
    return v;
}

template <int TERMS, bool TALLY, row_part PART>
static __device__ __forceinline__ vec3 interact(const ts_pair_law &law, float4 atom, float3 image, float charge,
                                                ts_lj_coefficients lj, bool skipped, float *sum)
{
    const float nm = 1 / TS_SITES_PER_NM;
    const vec3 d = vec(fmaf(image.x, nm, -atom.x), fmaf(image.y, nm, -atom.y), fmaf(image.z, nm, -atom.z));
    const float r2 = dot(d, d), inv_r = rsqrtf(r2);
    const bool counts = r2 < law.cutoff2 && !skipped;
    const pair_term coulomb = screened_coulomb(&law, TERMS, r2, inv_r, atom.w * charge);
    const pair_term dispersion = lennard_jones(inv_r * inv_r, lj.six_c6, lj.twelve_c12);
    const float force_over_r = PART == PLAIN ? coulomb.force_over_r : coulomb.force_over_r + dispersion.force_over_r;
    const vec3 f = times(counts ? force_over_r : 0, d);
    if (TALLY && counts) {
        sum[TS_E_COULOMB] += coulomb.energy;
        if (PART != PLAIN)
            sum[TS_E_LJ] += dispersion.energy + lennard_jones_shift(&law, lj.six_c6, lj.twelve_c12);
        ADD_OUTER_PRODUCT(sum + TS_SUM_VIRIAL, d, f);
    }
    return f;
}

template <int TERMS, bool TALLY, row_part PART>
static __device__ __forceinline__ void walk_part(const ts_domain &d, const cluster_tables &tables,
                                                 const ts_lj_coefficients *lj_table, const uint8_t *masks,
                                                 const row_counts &counts, row_walk &w)
{
    const int end = PART == MASKED ? counts.masked : PART == WITH_LJ ? counts.with_lj : counts.all;
#pragma unroll 1
    for (; w.done < end; w.done += WARP) {
        const float3 image = image_displacement(tables.shifts, w.image, w.site);
        const float charge = w.site.charge;
        const ts_lj_coefficients *lj = lj_table + w.lj_type * LJ_ROW;
        ts_force *target = d.force + image_slot(w.image);
        const unsigned mask = PART == MASKED && w.done + (int)threadIdx.x < end ? masks[w.done + threadIdx.x] : 0;
        if (w.done + WARP < counts.all) {
            w.image = w.next_image;
            w.site = load_site(d, image_slot(w.image));
            if (PART != PLAIN)
                w.lj_type = __ldg(d.lj_type + image_slot(w.image));
            w.next_image = __ldcs(w.next + w.done);
        }
        vec3 total = vec(0, 0, 0);
#pragma unroll
        for (int a = 0; a < TS_CLUSTER; a++) {
            const vec3 f =
                interact<TERMS, TALLY, PART>(d.law, reload(&tables.atom[a]), image, charge,
                                             PART == PLAIN ? ts_lj_coefficients{0, 0} : lj[a], mask >> a & 1, w.sum);
            total = a ? plus(total, f) : f;
            w.force[a] = minus(w.force[a], f);
        }
        add_force(target, total.x, total.y, total.z);
    }
}

/* Halves the atoms that a lane holds at each exchange, so that eight sums cost little more than three. */
static __device__ __forceinline__ void add_cluster_forces(vec3 *force, ts_force *target)
{
    const int lane = threadIdx.x;
#pragma unroll
    for (int distance = WARP / 2; distance; distance /= 2) {
        const int atoms = distance * TS_CLUSTER / WARP;
#pragma unroll
        for (int a = 0; a < (atoms ? atoms : 1); a++) {
            const bool upper = lane & distance;
            const vec3 kept = upper ? force[a + atoms] : force[a], given = upper ? force[a] : force[a + atoms];
            force[a] = plus(kept, vec(__shfl_xor_sync(ALL_LANES, given.x, distance),
                                      __shfl_xor_sync(ALL_LANES, given.y, distance),
                                      __shfl_xor_sync(ALL_LANES, given.z, distance)));
        }
    }
    if (lane % (WARP / TS_CLUSTER) == 0)
        add_force(target + lane / (WARP / TS_CLUSTER), force[0].x, force[0].y, force[0].z);
}

static __device__ __forceinline__ void load_cluster(const ts_domain &d, int32_t first_slot, cluster_tables &tables,
                                                    ts_lj_coefficients *lj_table)
{
    const int atom = threadIdx.x % TS_CLUSTER, types = d.templates.n_lj_types;
    const ts_site origin = load_site(d, first_slot), own = load_site(d, first_slot + atom);
    const int32_t lj_type = __ldg(d.lj_type + first_slot + atom);
    const float out_of_reach = 1000;
    tabulate_shifts(d, origin, tables.shifts);
    if (threadIdx.x < TS_CLUSTER)
        tables.atom[atom] =
            make_float4(lj_type == TS_FILLER ? out_of_reach : site_distance(own.x[0], origin.x[0]),
                        site_distance(own.x[1], origin.x[1]), site_distance(own.x[2], origin.x[2]), own.charge);
    const float2 *row = (const float2 *)d.templates.lj + max(lj_type, 0) * types;
#pragma unroll 4
    for (int other = threadIdx.x / TS_CLUSTER; other < types; other += WARP / TS_CLUSTER)
        ((float2 *)lj_table)[other * LJ_ROW + atom] = __ldg(row + other);
    __syncwarp();
}

template <int TERMS, bool TALLY>
static __global__ void __launch_bounds__(WARP, TALLY ? 16 : RESIDENT_BLOCKS)
    pair_kernel(const __grid_constant__ ts_domain d, const pair_list list)
{
    __shared__ cluster_tables tables;
    extern __shared__ ALIGNED_16 ts_lj_coefficients lj_table[]; /* by the image's type, then by atom */
    const ts_image *row = list.pruned + (size_t)blockIdx.x * list.row_length + threadIdx.x;
    const uint8_t *masks = list.masks + (size_t)blockIdx.x * list.mask_row_length;
    const row_counts counts = list.pruned_counts[blockIdx.x];
    row_walk w = {row + 2 * WARP, __ldcs(row), __ldcs(row + WARP)};
    if (counts.all == 0)
        return;
    w.site = load_site(d, image_slot(w.image));
    w.lj_type = __ldg(d.lj_type + image_slot(w.image));
    load_cluster(d, blockIdx.x * TS_CLUSTER, tables, lj_table);

    walk_part<TERMS, TALLY, MASKED>(d, tables, lj_table, masks, counts, w);
    walk_part<TERMS, TALLY, WITH_LJ>(d, tables, lj_table, masks, counts, w);
    walk_part<TERMS, TALLY, PLAIN>(d, tables, lj_table, masks, counts, w);
    add_cluster_forces(w.force, d.force + blockIdx.x * TS_CLUSTER);
    if constexpr (TALLY) {
        double sum[TS_FORCE_SUMS - TS_E_LJ];
#pragma unroll
        for (int k = TS_E_LJ; k < TS_FORCE_SUMS; k++)
            sum[k - TS_E_LJ] = w.sum[k];
        add_block_sums<TS_FORCE_SUMS - TS_E_LJ, WARP>(sum, &d.live->sum[TS_E_LJ]);
    }
}

template <int TERMS> static auto pick_kernel(bool tally)
{
    return tally ? pair_kernel<TERMS, true> : pair_kernel<TERMS, false>;
}

void add_pair_forces(ts_device *device, ts_stream stream, const ts_domain *d, ts_region region, bool prune, bool tally)
{
    if (d->templates.n_lj_types > MOST_LJ_TYPES) {
        ts_fail(&device->error, TS_BAD_INPUT, NULL,
                "the system has %d Lennard-Jones types, and the GPU takes %d at most", d->templates.n_lj_types - 1,
                MOST_LJ_TYPES - 1);
        ts_advise(&device->error, "use --device cpu");
    }
    if (list_rows(d) == 0 || device->error.status != TS_OK)
        return;
    if (prune)
        prune_pairs(device, stream, d, region);
    const auto kernel = d->law.ewald_terms == TS_EWALD_SHORT    ? pick_kernel<TS_EWALD_SHORT>(tally)
                        : d->law.ewald_terms == TS_EWALD_MEDIUM ? pick_kernel<TS_EWALD_MEDIUM>(tally)
                                                                : pick_kernel<TS_EWALD_LONG>(tally);
    kernel<<<list_rows(d), WARP, d->templates.n_lj_types * LJ_ROW * sizeof(ts_lj_coefficients),
             device->stream[stream]>>>(*d, list_of(device, region));
}
