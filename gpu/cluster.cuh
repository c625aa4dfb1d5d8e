/* What the pair kernels share. A warp's lanes share one row or several. Each lane takes one image at
 * a time against the cluster's atoms, so the loop has no shuffles, and one atomic for each image. */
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
#define RESIDENT_WARPS BY_PRECISION(16, 12)
#endif

#define TALLYING_WARPS (SUMS_INTEGERS ? RESIDENT_WARPS / 2 : BY_PRECISION(RESIDENT_WARPS * 3 / 4, 8))

/* Of a block. Their clusters are neighbours, and find each other's images in the cache. */
enum { NEIGHBOURING_WARPS = 4 };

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
    row_counts longest;  /* of the warp's rows */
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

PHYSICS int half_of_lane()
{
    return threadIdx.x % 2;
}

/* From a lane's values for an atom of either half, the sum of two lanes' for that of its own half. */
template <typename T> PHYSICS T folded(T of_first, T of_second)
{
    return (half_of_lane() ? of_second : of_first) +
           __shfl_xor_sync(ALL_LANES, half_of_lane() ? of_first : of_second, 1);
}

PHYSICS force32 folded(force32 of_first, force32 of_second)
{
    return {folded(of_first.x, of_second.x), folded(of_first.y, of_second.y), folded(of_first.z, of_second.z)};
}

/* Which atom a lane gets from sum_by_atom. */
template <int LANES> PHYSICS int atom_of_lane()
{
    return half_of_lane() * HALF_CLUSTER + threadIdx.x % LANES / (LANES / HALF_CLUSTER);
}

/* Among the lanes that get the same atom. */
template <int LANES> PHYSICS int rank_of_lane()
{
    return threadIdx.x % (LANES / HALF_CLUSTER) / 2;
}

/* Sums the values of each atom of a half over the row's lanes that have that half. */
template <int LANES, typename F> PHYSICS auto sum_by_atom(F value_of)
{
    decltype(value_of(0)) value[HALF_CLUSTER];
#pragma unroll
    for (int a = 0; a < HALF_CLUSTER; a++)
        value[a] = value_of(a);
    return sum_over_lanes<LANES, 2>(value);
}

/* Takes the forces on the lane's half. `slot` is that of atom_of_lane, whose force it returns. */
template <int LANES> PHYSICS force32 add_cluster_forces(const ts_domain &d, int32_t slot, const force32 *force)
{
    const force32 f = {sum_by_atom<LANES>([&](int a) { return force[a].x; }),
                       sum_by_atom<LANES>([&](int a) { return force[a].y; }),
                       sum_by_atom<LANES>([&](int a) { return force[a].z; })};
#if SUMS_INTEGERS
    const int part = rank_of_lane<LANES>();
    if (part < 2)
        add_force32_word(d, slot, part, part ? f.z : f.x, part ? 0 : f.y);
#else
    if (rank_of_lane<LANES>() == 0)
        add_force32(d, slot, f);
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

/* Calls walk(row, cursor, tally) for the warp's rows. That ends in tally(sums), of
 * which those from FIRST_SUM on count. */
template <int LANES, int WARPS, bool TALLY, int FIRST_SUM, typename F>
PHYSICS void for_each_row(const ts_domain &d, const pair_list &list, F walk)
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
        row_view row = {max(listed, 0), complete_row(d, list, max(listed, 0), shifts), row_in_block<LANES, WARPS>()};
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
            row.counts = {};
        /* Even of one row, since the reduction frees a register in each lane. */
        row.longest = {most_of_rows<1>(row.counts.masked), most_of_rows<1>(row.counts.with_lj),
                       most_of_rows<1>(MAY_HAVE_HALVES ? row.counts.whole : row.counts.all),
                       most_of_rows<1>(row.counts.all)};
        if (ROWS == 1)
            row.counts = row.longest;
        row_cursor cursor = {lane, lane < row.counts.all ? unchecked[0] : 0,
                             lane + LANES < row.counts.all ? unchecked[1] : 0};
        cursor.xyzq = load_xyzq(d, image_slot(cursor.image));
        if (ROWS > 1 || row.longest.all > 0)
            walk(row, cursor, [&](const auto *sum) {
                if (TALLY)
                    totals.add(sum + FIRST_SUM);
            });
        if (TALLY)
            __syncwarp(); /* before the next row overwrites this one's tables */
    } while (TALLY && (first += gridDim.x * WARPS * ROWS) < list.launched_rows);
    if (TALLY)
        totals.add_to(d.live->sum + FIRST_SUM);
}

#endif
