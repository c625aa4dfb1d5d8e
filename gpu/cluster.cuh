/* What the pair kernels share. A block is one warp with one cluster: each lane takes one image at a time against all
 * eight atoms, so the loop has no shuffles, and one atomic for each image. */
#ifndef TS_GPU_CLUSTER_CUH
#define TS_GPU_CLUSTER_CUH

#include "gpu/force_parts.cuh"
#include "gpu/shells.cuh"
#include "src/kernels/general_pairs.h"

/* Many warps with few registers hide latency better than few with many. Some GPUs hold only 16 blocks an SM. */
#if (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000) && !defined(TS_DOUBLE)
#define RESIDENT_BLOCKS (SUMS_INTEGERS ? 24 : 32)
#else
#define RESIDENT_BLOCKS BY_PRECISION(16, 8)
#endif

/* A position relative to the cluster's first atom. Floats are rounded beyond 1 nm, which would make a separation depend
 * on the cluster, so reproducible runs keep integers. */
typedef struct {
    std::conditional_t<SUMS_INTEGERS, ts_word, ts_real> x, y, z;
} cluster_place;

typedef struct ALIGNED_16 {
    cluster_place place;
    union {
        ts_real charge;
        ts_real embedding_slope; /* in the force pass of a pure metal */
    };
} cluster_atom;

#if SUMS_INTEGERS
/* Beyond the cutoff of every image, including the far-away image that pads a row. */
#define FILLER_PLACE          \
    cluster_place             \
    {                         \
        0, 1U << 31, 1U << 31 \
    }

PHYSICS cluster_place atom_place(const ts_xyzq &own, const ts_xyzq &origin)
{
    return {own.x[0] - origin.x[0], own.x[1] - origin.x[1], own.x[2] - origin.x[2]};
}

PHYSICS cluster_place image_place(const ts_xyzq *shifts, ts_image image, const ts_xyzq &xyzq)
{
    const ts_xyzq shifted = shifted_xyzq(shifts, image, xyzq);
    return {shifted.x[0], shifted.x[1], shifted.x[2]};
}

PHYSICS vec3 separation(cluster_place atom, cluster_place image)
{
    return vec((int32_t)(image.x - atom.x), (int32_t)(image.y - atom.y), (int32_t)(image.z - atom.z));
}
#else
#define FILLER_PLACE \
    cluster_place    \
    {                \
        1000, 0, 0   \
    }

PHYSICS cluster_place atom_place(const ts_xyzq &own, const ts_xyzq &origin)
{
    return {xyz_distance(own.x[0], origin.x[0]), xyz_distance(own.x[1], origin.x[1]),
            xyz_distance(own.x[2], origin.x[2])};
}

PHYSICS cluster_place image_place(const ts_xyzq *shifts, ts_image image, const ts_xyzq &xyzq)
{
    const vec3 r = image_displacement(shifts, image, xyzq);
    return {r.x, r.y, r.z};
}

PHYSICS vec3 separation(cluster_place atom, cluster_place image)
{
    return plus_times(vec(-atom.x, -atom.y, -atom.z), 1 / TS_XYZ_PER_NM, vec(image.x, image.y, image.z));
}
#endif

typedef struct {
    cluster_atom atom[TS_CLUSTER];
    ts_xyzq shifts[WARP];
} cluster_tables;

/* Returns the type of atom lane % TS_CLUSTER, or 0 for a filler, which is put out of reach. */
PHYSICS int32_t load_cluster(const ts_domain &d, int32_t first_slot, cluster_tables &tables)
{
    const int atom = threadIdx.x % TS_CLUSTER;
    const ts_xyzq origin = load_xyzq(d, first_slot), own = load_xyzq(d, first_slot + atom);
    const int32_t lj_type = __ldg(d.lj_type + first_slot + atom);
    tabulate_shifts(d, origin, tables.shifts);
    if (threadIdx.x < TS_CLUSTER)
        tables.atom[atom] = {lj_type == TS_FILLER ? FILLER_PLACE : atom_place(own, origin), {own.charge}};
    return max(lj_type, 0);
}

/* Reads the atom from shared memory at each use. Keeping the cluster in registers would take 32 of them. */
PHYSICS cluster_atom reload(const cluster_atom *shared)
{
#ifdef TS_DOUBLE
    return *shared;
#else
    uint4 bits;
    asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                 : "r"((unsigned)__cvta_generic_to_shared(shared)));
    cluster_atom atom;
    memcpy(&atom, &bits, sizeof atom);
    return atom;
#endif
}

enum { LANES_AN_ATOM = WARP / TS_CLUSTER };

/* Sums each atom's values over the warp. A lane gets the sum of atom lane / LANES_AN_ATOM. Each shuffle round halves
 * the atoms that a lane holds, so that eight sums cost little more than three. */
template <typename F> PHYSICS auto sum_by_atom(F value_of)
{
    decltype(value_of(0)) value[TS_CLUSTER];
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++)
        value[a] = value_of(a);
#pragma unroll
    for (int distance = WARP / 2; distance; distance /= 2) {
        const int atoms = distance / LANES_AN_ATOM;
        const bool upper = threadIdx.x & distance;
#pragma unroll
        for (int a = 0; a < (atoms ? atoms : 1); a++)
            value[a] = (upper ? value[a + atoms] : value[a]) +
                       __shfl_xor_sync(ALL_LANES, upper ? value[a] : value[a + atoms], distance);
    }
    return value[0];
}

PHYSICS void add_cluster_forces(const ts_domain &d, int cluster, const force32 *force)
{
    const force_part x = sum_by_atom([&](int a) { return force[a].x; }),
                     y = sum_by_atom([&](int a) { return force[a].y; }),
                     z = sum_by_atom([&](int a) { return force[a].z; });
    const int32_t slot = cluster * TS_CLUSTER + threadIdx.x / LANES_AN_ATOM, part = threadIdx.x % LANES_AN_ATOM;
#if SUMS_INTEGERS
    if (part < 2)
        add_force32_word(d, slot, part, part ? z : x, part ? 0 : y);
#else
    if (part == 0)
        add_summed_slot_force(&d, slot, x, y, z);
#endif
}

#endif
