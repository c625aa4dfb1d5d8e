/* Copies, adds and transposes blocks of the mesh. A tile is transposed in shared memory, so that reads and writes are
 * both contiguous; scattered writes to another GPU are slow. */
#include "gpu/device.cuh"

enum { TILE = TS_BLOCK_TILE, ROWS = 4, TURNS = TILE / ROWS };

template <typename T, bool ADDS> PHYSICS void put(T *place, T value)
{
    if constexpr (!ADDS)
        *place = value;
    else if (value != 0)
        atomicAdd(place, value);
}

/* Each lane looks at one block at a time. */
PHYSICS int block_of_tile(const ts_block *blocks, int n_blocks)
{
    int begun = 0;
    for (int i = threadIdx.x; begun == i - (int)threadIdx.x && begun < n_blocks; i += WARP)
        begun += __popc(__ballot_sync(ALL_LANES, i < n_blocks && __ldg(&blocks[i].first_tile) <= (int)blockIdx.x));
    return begun - 1;
}

template <typename T, bool ADDS>
static __global__ void __launch_bounds__(TILE *ROWS) move_kernel(const ts_block *blocks, int n_blocks)
{
    __shared__ T tile[TILE][TILE + 1];
    const ts_block b = blocks[block_of_tile(blocks, n_blocks)];
    const unsigned across = (b.count[0] + TILE - 1) / TILE, down = (b.count[1] + TILE - 1) / TILE;
    const unsigned own = blockIdx.x - b.first_tile;
    const int i0 = own % across * TILE, j0 = own / across % down * TILE, plane = own / across / down;
    const int width = b.count[0] - i0, height = b.count[1] - j0, x = threadIdx.x;
    const T *from = (const T *)b.from + i0 + j0 * b.from_stride[1] + plane * b.from_stride[2];
    T *to = (T *)b.to + i0 * b.to_stride[0] + j0 * b.to_stride[1] + plane * b.to_stride[2];
    T value[TURNS];
#pragma unroll
    for (int turn = 0, y = threadIdx.y; turn < TURNS; turn++, y += ROWS)
        value[turn] = x < width && y < height ? from[x + y * b.from_stride[1]] : T{};
    if (b.to_stride[0] == 1) {
#pragma unroll
        for (int turn = 0, y = threadIdx.y; turn < TURNS; turn++, y += ROWS)
            if (x < width && y < height)
                put<T, ADDS>(&to[x + y * b.to_stride[1]], value[turn]);
        return;
    }
#pragma unroll
    for (int turn = 0, y = threadIdx.y; turn < TURNS; turn++, y += ROWS)
        tile[y][x] = value[turn];
    __syncthreads();
#pragma unroll
    for (int turn = 0, y = threadIdx.y; turn < TURNS; turn++, y += ROWS)
        if (x < height && y < width)
            put<T, ADDS>(&to[x + y * b.to_stride[0]], tile[x][y]);
}

void move_blocks(ts_device *device, ts_stream stream, const ts_block_list *list)
{
    const auto kernel = list->element_reals == 2 ? move_kernel<complex_number, false>
                        : list->adds             ? move_kernel<ts_real, true>
                                                 : move_kernel<ts_real, false>;
    kernel<<<list->n_tiles, dim3(TILE, ROWS), 0, device->stream[stream]>>>(list->blocks, list->n_blocks);
}
