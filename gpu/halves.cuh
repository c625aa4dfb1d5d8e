/* A third of a row's images, or more, are near only one half of the cluster: its first four slots or its last four.
 * Pruning puts these last, by turns one for the first half and one for the second. So a lane's parity tells its half,
 * and it meets four atoms in place of eight. */
#ifndef TS_GPU_HALVES_CUH
#define TS_GPU_HALVES_CUH

#include "gpu/pair_list.cuh"

/* The part of the buffer by which the other half must be further still. Without it more pairs would be missed than the
 * lists' schedule expects of whole clusters. */
constexpr float HALF_MARGIN_IN_BUFFERS = 0.5F;

/* A row's images for each half while it is being pruned, in shared memory. */
template <int LANES> struct half_images {
    static constexpr int ROOM = 6 * LANES;
    ts_image image[2 * ROOM + 1]; /* the last takes what is not kept, which spares a branch */
};

/* Takes the image if one half is within `radius2` and the other beyond `out_of_reach2`, while there is room. */
template <int LANES>
PHYSICS bool keep_for_half(half_images<LANES> &halves, int count[2], ts_image image, half_distances2 to, float radius2,
                           float out_of_reach2)
{
    const bool is_second = to.half[1] < to.half[0];
    const bool is_taken = least_of(to) < radius2 && fmaxf(to.half[0], to.half[1]) > out_of_reach2 &&
                          max(count[0], count[1]) <= halves.ROOM - LANES;
    const unsigned first = row_ballot<LANES>(is_taken && !is_second), second = row_ballot<LANES>(is_taken && is_second);
    const int place = (is_second ? halves.ROOM + count[1] : count[0]) + lanes_before<LANES>(is_second ? second : first);
    halves.image[is_taken ? place : 2 * halves.ROOM] = image;
    count[0] += __popc(first);
    count[1] += __popc(second);
    return is_taken;
}

/* Ends a row that has no plain part. The images that one half has more than the other go first, and meet the whole
 * cluster. */
template <int LANES>
PHYSICS void append_halves(const half_images<LANES> &halves, const int count[2], ts_image *row, row_counts &kept)
{
    const int lane = threadIdx.x % LANES, paired = min(count[0], count[1]), unpaired = abs(count[0] - count[1]);
    __syncwarp();
    for (int i = lane; i < unpaired; i += LANES)
        row[kept.all + i] = halves.image[(count[1] > count[0]) * halves.ROOM + paired + i];
    kept.with_lj = kept.all + unpaired;
    for (int i = lane; i < 2 * paired; i += LANES)
        row[kept.with_lj + i] = halves.image[(kept.with_lj + lane) % 2U * halves.ROOM + i / 2U];
    kept.all = kept.with_lj + 2 * paired;
}

#endif
