/* Between its rows a table is the cubic Hermite spline of the energy U, with slopes from the forces. That is sampled
 * as r U on an even grid, the coarsest that gives back the force of every row. */
#include "io/formats/lammps/table_curve.h"

#include <math.h>
#include <stdlib.h>

/* Of the row's force plus the table's median force, so that neither the core nor the zeros of the force decide. */
#define FORCE_TOLERANCE 2e-6

/* Rounded columns are rough at any scale, so refining has to stop somewhere. */
enum { LEAST_PIECES = 64, MOST_REFINED_PIECES = 16384 };

typedef struct {
    const ts_table_row *rows;
    int32_t n_rows;
    double median_force;
} table;

/* A wrong sign, or F / r in the place of F, spoils most intervals; rounding and kinks spoil a few. */
static bool forces_match_energies(const table *in)
{
    int32_t agreement = 0;
    for (const ts_table_row *row = in->rows; row < in->rows + in->n_rows - 1; row++) {
        const double drop = row[0].energy - row[1].energy;
        const double work = (row[0].force + row[1].force) / 2 * (row[1].r_nm - row[0].r_nm);
        if (drop != 0)
            agreement += fabs(drop - work) <= fmax(fabs(drop), fabs(work)) / 2 ? 1 : -1;
    }
    return agreement >= 0;
}

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Without the zeros that pad a short-ranged table. */
static ts_status find_median_force(table *in, ts_error *err)
{
    double *sizes = calloc((size_t)in->n_rows, sizeof *sizes);
    if (!sizes)
        return ts_out_of_memory(err, "a pair table");
    size_t count = 0;
    for (int32_t k = 0; k < in->n_rows; k++)
        if (in->rows[k].force != 0)
            sizes[count++] = fabs(in->rows[k].force);
    qsort(sizes, count, sizeof *sizes, compare_doubles);
    in->median_force = sizes[count / 2];
    free(sizes);
    return TS_OK;
}

static ts_curve grid_of(const table *in, int32_t n_pieces)
{
    const double first = in->rows[0].r_nm, last = in->rows[in->n_rows - 1].r_nm;
    return (ts_curve){.first = first, .spacing = (last - first) / n_pieces, .cutoff_nm = last, .n_pieces = n_pieces};
}

/* The row that begins the interval of `r`. */
static const ts_table_row *row_before(const table *in, double r)
{
    int32_t low = 0, high = in->n_rows - 1;
    while (high - low > 1) {
        const int32_t middle = (low + high) / 2;
        *(in->rows[middle].r_nm <= r ? &low : &high) = middle;
    }
    return &in->rows[low];
}

static ts_knot knot_at(const table *in, const ts_curve *grid, int32_t k)
{
    const double r = grid->first + k * grid->spacing;
    const ts_table_row *row = row_before(in, r);
    const double width = row[1].r_nm - row[0].r_nm;
    const ts_cubic piece = ts_cubic_between((ts_knot){row[0].energy, -row[0].force * width},
                                            (ts_knot){row[1].energy, -row[1].force * width});
    const ts_knot energy = ts_cubic_at(&piece, (r - row->r_nm) / width);
    return (ts_knot){r * energy.value, (energy.value + r * energy.slope / width) * grid->spacing};
}

static bool is_fine_enough(const table *in, int32_t n_pieces)
{
    const ts_curve grid = grid_of(in, n_pieces);
    for (const ts_table_row *row = in->rows + 1; row < in->rows + in->n_rows - 1; row++) {
        const double r = row->r_nm, place = (r - grid.first) / grid.spacing;
        const int32_t k = (int32_t)place;
        const ts_cubic piece = ts_cubic_between(knot_at(in, &grid, k), knot_at(in, &grid, k + 1));
        const ts_knot at = ts_cubic_at(&piece, place - k);
        const double force = (at.value / r - at.slope / grid.spacing) / r;
        if (fabs(force - row->force) > FORCE_TOLERANCE * (fabs(row->force) + in->median_force))
            return false;
    }
    return true;
}

/* An even table's own grid has a knot at each row, so no finer one knows more. */
static int32_t choose_pieces(const table *in, bool is_even)
{
    int32_t n_pieces = in->n_rows - 1;
    while (n_pieces < LEAST_PIECES)
        n_pieces *= 2;
    while (n_pieces / 2 >= LEAST_PIECES && is_fine_enough(in, n_pieces / 2))
        n_pieces /= 2;
    while (!is_even && 2 * n_pieces <= MOST_REFINED_PIECES && !is_fine_enough(in, n_pieces))
        n_pieces *= 2;
    return n_pieces;
}

ts_status ts_table_add_curve(const ts_table_section *section, ts_curve_set *curves, int32_t *number, ts_error *err)
{
    table in = {.rows = section->rows.items, .n_rows = section->rows.count};
    if (!forces_match_energies(&in))
        return TS_REFUSE(
            err, &section->origin,
            "the forces of the table %s are not the slopes of its energies; give -dU/dr in the last column",
            section->keyword);
    TS_TRY(find_median_force(&in, err));
    const ts_curve grid = grid_of(&in, choose_pieces(&in, section->is_even));
    ts_knot *knots = malloc(((size_t)grid.n_pieces + 1) * sizeof *knots);
    if (!knots)
        return ts_out_of_memory(err, "a pair table");
    for (int32_t k = 0; k <= grid.n_pieces; k++)
        knots[k] = knot_at(&in, &grid, k);
    const ts_status status = ts_curve_set_add(curves, grid, knots, number, err);
    free(knots);
    return status;
}
