/* The pair lists. Each cluster has a row of single images, which its lanes take in turn: a warp, or a part of one where
 * the rows are short.
 *
 * A row has three parts: masked images, which some of the cluster's atoms must skip; those that may have
 * Lennard-Jones; and the plain ones of plain_atoms.h. In the searched list the plain part runs backwards from the row's
 * end. In the pruned list it follows at once, and images near only half of the cluster come last; see halves.cuh. */
#ifndef TS_GPU_PAIR_LIST_CUH
#define TS_GPU_PAIR_LIST_CUH

#include "gpu/device.cuh"
#include "src/kernels/images.h"

extern "C" {
#include "src/lists/reach.h"
}

/* Running counts: each includes those before it. `whole` ends the images that meet the whole cluster. */
typedef struct ALIGNED_16 {
    int masked, with_lj, whole, all;
} row_counts;

/* A shell's images join a row at any step, and would have to join its halves too. */
constexpr bool MAY_HAVE_HALVES = !TS_IS_REPRODUCIBLE;
enum { HALF_CLUSTER = TS_CLUSTER / 2 };

/* Shells need a whole warp, and double precision gains little from fewer lanes. */
enum { SHELL_BANDS = 8, FEW_LANES = TS_IS_REPRODUCIBLE ? 32 : BY_PRECISION(8, 32) };

/* See shells.cuh. */
typedef struct {
    ts_xyzq pruned_at[TS_CLUSTER];
    int band_end[SHELL_BANDS];
} shell_index;

typedef struct {
    ts_image *searched, *pruned, *shell;
    uint8_t *searched_masks, *masks; /* bit a: atom a skips the image. The two differ in short rows alone */
    row_counts *searched_counts, *pruned_counts;
    shell_index *shell_indexes;
    const int *order; /* of the rows in a launch; null for their own */
    int row_length, mask_row_length, launched_rows;
    int lanes;      /* that suit a row: WARP or FEW_LANES */
    float inner_nm; /* where the shells begin */
    bool is_halo, has_halves;
    bool admits;                                /* whether this pass moves images from the shells into the rows */
    unsigned lj_types, kept_types, type_places; /* all, and in a row's shared memory; see pair_kernel.cuh */
} pair_list;

/* Which of its warp's rows a lane has. */
template <int LANES> PHYSICS int row_of_lane()
{
    return LANES == WARP ? 0 : threadIdx.x % WARP / LANES;
}

/* The largest of a number that each of the warp's rows has. */
template <int LANES> PHYSICS int most_of_rows(int value)
{
#if __CUDA_ARCH__ >= 800
    return LANES == WARP ? value : __reduce_max_sync(ALL_LANES, value);
#else
#pragma unroll
    for (int distance = LANES; distance < WARP; distance *= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

/* The lane's row, or -1, in a warp that has those of a launch from number `first` on. */
template <int LANES> PHYSICS int row_at(const pair_list &list, int first)
{
    const int index = first + row_of_lane<LANES>();
    return index >= list.launched_rows ? -1 : list.order ? __ldg(list.order + index) : index;
}

/* The reduction tells the compiler that all lanes agree. */
template <int WARPS> PHYSICS int warp_in_block()
{
    return WARPS == 1 ? 0 : most_of_rows<1>(threadIdx.y);
}

/* No load moves across it. The compiler would otherwise put off those for later turns, which need the time, and keep
 * a cluster in 32 registers. */
PHYSICS void fence_loads()
{
    __syncwarp();
}

/* A row is read once a pass, and its next images are soon needed. */
PHYSICS ts_image load_image(const ts_image *from)
{
    ts_image image;
    asm volatile("ld.global.cs.L2::128B.u32 %0, [%1];" : "=r"(image) : "l"(from));
    return image;
}

/* Halves scatter the images' atomics, and so pay only where pairs are costly: in long rows without a plain part, and in
 * short rows of tabulated pairs. */
static inline bool gains_from_halves(const ts_domain *d, bool is_short)
{
    const ts_pair_potential &p = d->potential;
    const bool is_all_with_lj = !d->templates.has_plain_atoms && p.has_one_cutoff && !TS_COULOMB_IS_LONGER(p);
    return MAY_HAVE_HALVES && (is_short ? p.analytic_reach2 == 0 : !p.ewald_terms || is_all_with_lj);
}

static inline pair_list list_of(const ts_device *device, const ts_domain *d, ts_region region)
{
    const list_storage *s = &device->lists[region];
    const bool is_short = FEW_LANES < 32 && s->has_short_rows && !TS_COULOMB_IS_LONGER(d->potential);
    return {(ts_image *)s->searched.memory,
            (ts_image *)s->pruned.memory,
            (ts_image *)s->shell.memory,
            (uint8_t *)s->masks.memory,
            (uint8_t *)s->masks.memory + (is_short ? s->masks.bytes / 2 : 0),
            (row_counts *)s->searched_counts.memory,
            (row_counts *)s->pruned_counts.memory,
            (shell_index *)s->shell_indexes.memory,
            region == TS_HALO_PAIRS || s->has_long_rows ? (int *)s->order.memory : NULL,
            s->row_length,
            s->mask_row_length,
            s->launched_rows,
            is_short ? (int)FEW_LANES : WARP,
            (float)(ts_list_cutoff(&d->potential) + TS_THINNEST_BUFFER_NM),
            region == TS_HALO_PAIRS,
            gains_from_halves(d, is_short),
            false,
            (unsigned)d->templates.n_lj_types};
}

void prune_pairs(ts_device *device, ts_stream stream, const ts_domain *domain, const pair_list &list);

typedef struct {
    void (*function)(ts_domain, pair_list);
    int lanes, warps;    /* of a row, and of a block */
    size_t bytes_a_type; /* of shared memory, for each row */
} row_kernel;

row_kernel pick_general_kernel(const ts_domain *domain, const pair_list &list, ts_pair_pass pass, bool tally);

/* Rows past the last cluster are empty. */
static inline unsigned list_rows(const ts_domain *domain)
{
    return domain->slot_capacity / TS_CLUSTER;
}

/* The votes of the lane's own row. */
template <int LANES> PHYSICS unsigned row_ballot(bool is_true)
{
    const unsigned vote = __ballot_sync(ALL_LANES, is_true);
    return LANES == WARP ? vote : vote >> row_of_lane<LANES>() * LANES & ((1U << LANES % WARP) - 1);
}

template <int LANES = WARP> PHYSICS int lanes_before(unsigned vote)
{
    return __popc(vote & ((1U << threadIdx.x % LANES) - 1));
}

/* A cluster's atoms as (-2 x, |x|^2), which takes three multiply-adds an atom to find a point's least distance. */
typedef struct {
    float4 atom[TS_CLUSTER];
} cluster_probe;

/* Each lane passes the position of its row's atom lane % TS_CLUSTER. */
template <int LANES = WARP> PHYSICS cluster_probe make_probe(float x, float y, float z)
{
    cluster_probe probe;
    const float norm = x * x + y * y + z * z;
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++)
        probe.atom[a] = make_float4(__shfl_sync(ALL_LANES, -2 * x, a, LANES), __shfl_sync(ALL_LANES, -2 * y, a, LANES),
                                    __shfl_sync(ALL_LANES, -2 * z, a, LANES), __shfl_sync(ALL_LANES, norm, a, LANES));
    return probe;
}

typedef struct {
    float half[2];
} half_distances2;

/* To the atoms that the mask does not skip. */
PHYSICS half_distances2 distances2_to_halves(const cluster_probe &probe, float x, float y, float z, unsigned mask = 0)
{
    float least[2] = {INFINITY, INFINITY};
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++) {
        const float4 atom = probe.atom[a];
        const float part = mask & 1U << a ? INFINITY : fmaf(atom.x, x, fmaf(atom.y, y, fmaf(atom.z, z, atom.w)));
        least[a / HALF_CLUSTER] = a % HALF_CLUSTER ? fminf(least[a / HALF_CLUSTER], part) : part;
    }
    const float norm = fmaf(x, x, fmaf(y, y, z * z));
    return {{least[0] + norm, least[1] + norm}};
}

PHYSICS float least_of(half_distances2 to)
{
    return fminf(to.half[0], to.half[1]);
}

PHYSICS ts_xyzq load_xyzq(const ts_domain &d, int32_t slot)
{
    return load_read_only(element(d.xyzq, slot));
}

/* Fills a warp's table of what to add to an xyzq under each shift. With one row, that takes its `origin` off too. */
template <int LANES> PHYSICS void tabulate_shifts(const ts_domain &d, const ts_xyzq &origin, ts_xyzq *table)
{
    const int lane = threadIdx.x % WARP;
    ts_xyzq shift = load_read_only(d.shift + min(lane, (int)TS_FAR_SHIFT));
#pragma unroll
    for (int k = 0; k < 3; k++)
        shift.x[k] -= LANES == WARP ? origin.x[k] : 0;
    table[lane] = shift;
}

template <int LANES>
PHYSICS ts_xyzq from_origin(const ts_xyzq *table, const ts_xyzq &origin, ts_image image, ts_xyzq xyzq)
{
    const ts_xyzq shift = table[image_shift(image)];
#pragma unroll
    for (int k = 0; k < 3; k++)
        xyzq.x[k] += shift.x[k] - (LANES == WARP ? 0 : origin.x[k]);
    return xyzq;
}

#endif
