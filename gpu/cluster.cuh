/* What the pair kernels share. A warp's lanes share one row or several. Each lane takes one image at
 * a time against all eight atoms, so the loop has no shuffles, and one atomic for each image. */
#ifndef TS_GPU_CLUSTER_CUH
#define TS_GPU_CLUSTER_CUH

#include "gpu/force_parts.cuh"
#include "gpu/shells.cuh"
#include "gpu/sums.cuh"
#include "src/kernels/general_pairs.h"

/* Many warps with few registers hide latency better than few with many. Some GPUs hold only 16 blocks an SM. */
#if (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000) && !defined(TS_DOUBLE)
#define RESIDENT_WARPS (SUMS_INTEGERS ? 24 : 32)
#else
#define RESIDENT_WARPS BY_PRECISION(16, 8)
#endif

#define TALLYING_WARPS (TS_IS_REPRODUCIBLE ? RESIDENT_WARPS / 2 : BY_PRECISION(RESIDENT_WARPS * 3 / 4, RESIDENT_WARPS))

/* Of a block. Their clusters are neighbours, and find each other's images in the cache. Shells need a block each. */
enum { NEIGHBOURING_WARPS = TS_IS_REPRODUCIBLE ? 1 : 4 };

/* Each warp of a tallying pass adds to the same totals, which take one at a time. So a warp takes several rows. */
constexpr unsigned MOST_TALLYING_WARPS = 16384;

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
/* Beyond the cutoff of every image, including those past a row's end. */
#define FILLER_PLACE          \
    cluster_place             \
    {                         \
        0, 1U << 31, 1U << 31 \
    }

PHYSICS cluster_place atom_place(const ts_xyzq &own, const ts_xyzq &origin)
{
    return {own.x[0] - origin.x[0], own.x[1] - origin.x[1], own.x[2] - origin.x[2]};
}

PHYSICS cluster_place place_at(const ts_xyzq &from_origin)
{
    return {from_origin.x[0], from_origin.x[1], from_origin.x[2]};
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

PHYSICS cluster_place place_at(const ts_xyzq &from_origin)
{
    return {(ts_real)(ts_signed_word)from_origin.x[0], (ts_real)(ts_signed_word)from_origin.x[1],
            (ts_real)(ts_signed_word)from_origin.x[2]};
}

PHYSICS vec3 separation(cluster_place atom, cluster_place image)
{
    return plus_times(vec(-atom.x, -atom.y, -atom.z), 1 / TS_XYZ_PER_NM, vec(image.x, image.y, image.z));
}
#endif

template <int LANES, int WARPS> PHYSICS int row_in_block()
{
    return warp_in_block<WARPS>() * (WARP / LANES) + row_of_lane<LANES>();
}

/* A row as one of its lanes sees it. */
typedef struct {
    int cluster;
    row_counts counts;
    int in_block;
    const ts_image *images;
    int longest;         /* of the warp's rows */
    ts_xyzq origin, own; /* the latter of atom lane % TS_CLUSTER, as is the type */
    int32_t own_type;
    const ts_xyzq *shifts;
} row_view;

/* A lane's way along a row. Images are loaded two turns ahead, and their coordinates one. Past the row's end it keeps
 * its last image, out of reach. */
typedef struct {
    int index; /* of `image` in the row */
    ts_image image, next_image;
    ts_xyzq xyzq;
} row_cursor;

/* Moves the cursor on, and returns the place of the image that it was at. */
template <int LANES> PHYSICS cluster_place take_image(const ts_domain &d, const row_view &row, row_cursor &c)
{
    ts_xyzq r = from_origin<LANES>(row.shifts, row.origin, c.image, c.xyzq);
    r.x[1] = c.index < row.counts.all ? r.x[1] : (ts_word)128 << TS_XYZ_BITS;
    c.image = c.next_image;
    c.xyzq = *element(d.xyzq, image_slot(c.image));
    c.index += LANES;
    if (c.index < row.counts.all - LANES)
        c.next_image = load_image(element(row.images, c.index) + LANES);
    return place_at(r);
}

PHYSICS unsigned mask_at(const pair_list &list, const row_view &row, int index)
{
    return index < row.counts.masked ? list.masks[(size_t)row.cluster * list.mask_row_length + index] : 0;
}

PHYSICS cluster_atom own_atom(const row_view &row, bool acts)
{
    return {acts ? atom_place(row.own, row.origin) : FILLER_PLACE, {row.own.charge}};
}

template <int LANES> PHYSICS int atom_of_lane()
{
    return threadIdx.x % LANES / (LANES / TS_CLUSTER);
}

template <int LANES> PHYSICS bool is_first_of_atom()
{
    return threadIdx.x % (LANES / TS_CLUSTER) == 0;
}

/* Sums each atom's values over the row's lanes. A lane gets the sum of atom_of_lane. */
template <int LANES, typename F> PHYSICS auto sum_by_atom(F value_of)
{
    decltype(value_of(0)) value[TS_CLUSTER];
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++)
        value[a] = value_of(a);
    return sum_over_lanes<LANES>(value);
}

/* `slot` is that of atom_of_lane, whose force it returns. */
template <int LANES> PHYSICS force32 add_cluster_forces(const ts_domain &d, int32_t slot, const force32 *force)
{
    const force32 f = {sum_by_atom<LANES>([&](int a) { return force[a].x; }),
                       sum_by_atom<LANES>([&](int a) { return force[a].y; }),
                       sum_by_atom<LANES>([&](int a) { return force[a].z; })};
#if SUMS_INTEGERS
    const int part = threadIdx.x % (LANES / TS_CLUSTER);
    if (part < 2)
        add_force32_word(d, slot, part, part ? f.z : f.x, part ? 0 : f.y);
#else
    if (is_first_of_atom<LANES>())
        add_forces32<WARP>(d, slot, f);
#endif
    return f;
}

/* A row's virial is summed over its images and atoms, which are fewer than its pairs. But that depends on the cluster
 * in its last bits, so a reproducible instance takes the pairs. */
PHYSICS void tally_pair_virial(ts_accumulator *sum, vec3 r, ts_real force_over_r)
{
    if (TS_IS_REPRODUCIBLE)
        ADD_OUTER_PRODUCT(sum + TS_SUM_VIRIAL, r, times(force_over_r, r));
}

PHYSICS void tally_atom_virial(ts_accumulator *sum, cluster_place place, force32 f)
{
    if (!TS_IS_REPRODUCIBLE)
        ADD_OUTER_PRODUCT(sum + TS_SUM_VIRIAL, vec(place.x, place.y, place.z), vec(f.x, f.y, f.z));
}

PHYSICS void tally_image_virial(ts_accumulator *sum, cluster_place place, force32 f)
{
    if (!TS_IS_REPRODUCIBLE)
        ADD_OUTER_PRODUCT(sum + TS_SUM_VIRIAL, separation({0, 0, 0}, place), vec(f.x, f.y, f.z));
}

/* Calls walk(row, cursor, tally) for the warp's rows, with their plain parts or without. That ends in tally(sums), of
 * which those from FIRST_SUM on count. */
template <int LANES, int WARPS, bool TALLY, int FIRST_SUM, typename F>
PHYSICS void for_each_row(const ts_domain &d, const pair_list &list, bool has_plain_part, F walk)
{
    constexpr int ROWS = WARP / LANES, SUMS = TS_FORCE_SUMS - FIRST_SUM;
    __shared__ ts_xyzq shifts_by_warp[WARPS][WARP];
    ts_xyzq *shifts = shifts_by_warp[warp_in_block<WARPS>()];
    warp_sums<SUMS> totals = {};
    int first = (blockIdx.x * WARPS + warp_in_block<WARPS>()) * ROWS;
    do {
        const int listed = row_at<LANES>(list, first), lane = threadIdx.x % LANES;
        if (ROWS == 1 && listed < 0)
            break;
        row_view row = {max(listed, 0), complete_row(d, list, max(listed, 0)), row_in_block<LANES, WARPS>()};
        row.images = list.pruned + (size_t)row.cluster * list.row_length;
        const ts_image unchecked[2] = {load_image(row.images + lane), load_image(row.images + lane + LANES)};
        row.origin = load_xyzq(d, row.cluster * TS_CLUSTER);
        row.own = d.xyzq[row.cluster * TS_CLUSTER + lane % TS_CLUSTER];
        row.own_type = d.lj_type[row.cluster * TS_CLUSTER + lane % TS_CLUSTER];
        asm volatile("prefetch.global.L1 [%0];" ::"l"(list.masks + (size_t)row.cluster * list.mask_row_length));
        row.shifts = shifts;
        fence_loads();
        tabulate_shifts<LANES>(d, row.origin, shifts);
        if (listed < 0)
            row.counts = {0, 0, 0};
        row.counts.all = has_plain_part ? row.counts.all : row.counts.with_lj;
        row.longest = most_of_rows<LANES>(row.counts.all);
        row_cursor cursor = {lane, lane < row.counts.all ? unchecked[0] : 0,
                             lane + LANES < row.counts.all ? unchecked[1] : 0};
        cursor.xyzq = load_xyzq(d, image_slot(cursor.image));
        if (ROWS > 1 || row.longest > 0)
            walk(row, cursor, [&](const auto *sum) {
                if (TALLY)
                    totals.add(sum + FIRST_SUM);
            });
    } while (TALLY && (first += gridDim.x * WARPS * ROWS) < list.launched_rows);
    if (TALLY)
        totals.add_to(d.live->sum + FIRST_SUM);
}

#endif
