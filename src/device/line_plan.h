/* Fourier transforms of a pencil's lines, for a back end that writes each point straight to where the next transpose
 * would take it. A line's bits depend on nothing but the line.
 *
 * Forward stages work in place by decimation in frequency, and backward ones undo them in reverse. */
#ifndef TS_DEVICE_LINE_PLAN_H
#define TS_DEVICE_LINE_PLAN_H

#include "src/base/error.h"
#include "src/physics/portable.h"

struct ts_settings; /* Kernels do not include the settings, so that a new key recompiles none. */

/* Two copies of the longest line fill a GPU's shared memory. */
enum { TS_LONGEST_MESH_LINE = BY_PRECISION(3072, 1536), TS_MOST_LINE_RADICES = 8 };

/* X(radix) for those that have a butterfly. What they leave of a length is a last level of plain sums. */
#define TS_BUTTERFLIES(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10)

typedef struct {
    int length, n_radices, radix[TS_MOST_LINE_RADICES];
    bool ends_in_sums;
    const ts_real *roots;     /* complex: exp(-2 pi i k / length) */
    const int32_t *frequency; /* of the first point of each of the last level's butterflies */
} ts_line_plan;

/* TS_CONVOLVE goes forward, multiplies by the weights, and goes back. Real lines have half a spectrum. Those before
 * it only go forward, and those after it only back. */
typedef enum { TS_FROM_REALS, TS_FORWARD, TS_CONVOLVE, TS_BACKWARD, TS_TO_REALS } ts_line_work;

/* Where one point of the first line lies, and the strides of the two other axes there, in complex numbers. */
typedef struct ALIGNED_16 {
    ts_real *place;
    int32_t stride[2];
} ts_line_target;

/* Its pointers, and the plan's, are into the device's memory. */
typedef struct {
    ts_line_plan plan;
    ts_line_work work;
    int count[2]; /* of lines along the two other axes, the faster first */
    bool clears;  /* the real lines that it has read */
    const ts_real *weight;
    const ts_line_target *targets; /* for each point, or null for contiguous lines at `to` */
    const ts_line_target *sources; /* likewise, in place of `from` */
    ts_real *from, *to;
} ts_line_pass;

/* False for a line that is too long, or that would end in long sums. */
bool ts_line_is_quick(int length);

/* Refuses a mesh with a line that is too long, for a run that has no other transforms. */
ts_status ts_check_line_lengths(const int grid[3], const struct ts_settings *settings, ts_error *err);

/* A plan without its tables. */
ts_line_plan ts_factorise_line(int length);

/* Fills the host's `roots` and `frequency`, which have room for `length` entries. */
ts_line_plan ts_plan_line(int length, ts_real *roots, int32_t *frequency);

#endif
