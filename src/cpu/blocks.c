/* Copies 3D blocks between strided arrays. */
#include "src/cpu/device.h"

/* Rows of the source that are read side by side, so that a transposed target gets whole cache lines. */
enum { BAND = 8 };

/* `reals` and `adds` are constants. The first loop keeps the fastest axis, and the second transposes. */
PHYSICS void move_band(const ts_block *block, int reals, bool adds, int64_t first, int64_t rows, int64_t plane)
{
    const int64_t *from_stride = block->from_stride, *to_stride = block->to_stride;
    const ts_real *restrict from = block->from + reals * (first * from_stride[1] + plane * from_stride[2]);
    ts_real *restrict to = block->to + reals * (first * to_stride[1] + plane * to_stride[2]);
    if (to_stride[0] == 1) {
        for (int64_t j = 0; j < rows; j++, from += reals * from_stride[1], to += reals * to_stride[1])
            for (int64_t i = 0; i < (int64_t)reals * block->count[0]; i++)
                to[i] = adds ? to[i] + from[i] : from[i];
        return;
    }
    for (int64_t i = 0; i < block->count[0]; i++, from += reals, to += reals * to_stride[0])
        for (int64_t j = 0; j < rows; j++)
            for (int part = 0; part < reals; part++) {
                const ts_real value = from[reals * j * from_stride[1] + part];
                to[reals * j + part] = adds ? to[reals * j + part] + value : value;
            }
}

/* Divides the bands among the threads of the enclosing team, and does not wait for them. */
static void move_block(const ts_block_list *list, const ts_block *block)
{
#pragma omp for collapse(2) schedule(static) nowait
    for (int64_t plane = 0; plane < block->count[2]; plane++)
        for (int64_t first = 0; first < block->count[1]; first += BAND) {
            const int64_t rows = block->count[1] - first < BAND ? block->count[1] - first : BAND;
            if (list->element_reals == 2)
                move_band(block, 2, false, first, rows, plane);
            else if (list->adds)
                move_band(block, 1, true, first, rows, plane);
            else
                move_band(block, 1, false, first, rows, plane);
        }
}

void ts_cpu_move_blocks(ts_device *device, ts_stream stream, const ts_block_list *list)
{
    (void)stream;
#pragma omp parallel num_threads(device->n_workers)
    for (int b = 0; b < list->n_blocks; b++) {
        move_block(list, &list->blocks[b]);
        if (list->adds) { /* the next block may overlap this one */
#pragma omp barrier
        }
    }
}
