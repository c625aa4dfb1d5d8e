/* Copies, adds and transposes blocks of the mesh. A tile is transposed in shared memory, so that reads and writes are
 * both contiguous; scattered writes to another GPU are slow. */
#include "gpu/device.cuh"

enum { TILE = TS_BLOCK_TILE, ROWS = 4, TURNS = TILE / ROWS, MOST_BLOCKS_A_GRID = 65535 };

template <typename T, bool ADDS> PHYSICS void put(T *place, T value)
{
    if constexpr (!ADDS)
        *place = value;
    else if (value != 0)
        atomicAdd(place, value);
}

template <typename T, bool ADDS>
static __global__ void __launch_bounds__(TILE *ROWS) move_kernel(const ts_block *blocks)
{
    __shared__ T tile[TILE][TILE + 1];
    const ts_block b = blocks[blockIdx.y];
    const unsigned across = (b.count[0] + TILE - 1) / TILE, down = (b.count[1] + TILE - 1) / TILE;
    const int i0 = blockIdx.x % across * TILE, j0 = blockIdx.x / across % down * TILE,
              plane = blockIdx.x / across / down;
    if (plane >= b.count[2])
        return;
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
    for (int first = 0; first < list->n_blocks; first += MOST_BLOCKS_A_GRID)
        kernel<<<dim3(list->most_tiles, min(list->n_blocks - first, (int)MOST_BLOCKS_A_GRID)), dim3(TILE, ROWS), 0,
                 device->stream[stream]>>>(list->blocks + first);
}
