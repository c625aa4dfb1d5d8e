/* Between its rows a table is the cubic Hermite spline of the energy U, with slopes from the forces. That is sampled
 * as r U on an even grid, the coarsest that gives back the force of every row. */
#include "io/formats/lammps/table_curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Relative to the row's force plus the table's median force, so that neither the core nor the force's zeros
 * dominate. */
#define FORCE_TOLERANCE 2e-6

/* Rounded columns are rough at any scale, so refining has to stop somewhere. */
enum { LEAST_PIECES = 64, MOST_REFINED_PIECES = 16384 };

typedef struct {
    ts_table_row *rows;
    int32_t n_rows;
    double median_force;
} table;

/* The energy and its slope by r, from the piece that begins at `row`. */
static ts_knot energy_at(const ts_table_row *row, double r)
{
    const double width = row[1].r_nm - row[0].r_nm;
    const ts_cubic piece = ts_cubic_between((ts_knot){row[0].energy, -row[0].force * width},
                                            (ts_knot){row[1].energy, -row[1].force * width});
    const ts_knot energy = ts_cubic_at(&piece, (r - row->r_nm) / width);
    return (ts_knot){energy.value, energy.slope / width};
}

/* Whether a column with these last two values, extrapolated linearly by `steps` of their spacing, is still well short
 * of zero. One that goes smoothly to zero is not. */
static bool stops_short_of_zero(double earlier, double last, double steps)
{
    return last != 0 && (last + (last - earlier) * steps) / last > 0.25;
}

/* pair_write gives zeros from the cutoff on. Where the potential jumps there, the first such row only marks its end: a
 * spline through that row would turn the jump into a spike of force. So the last piece is extrapolated to that row. */
static void end_at_a_jump_to_zeros(table *in)
{
    int32_t n = in->n_rows;
    while (n > 0 && in->rows[n - 1].energy == 0 && in->rows[n - 1].force == 0)
        n--;
    if (n < 2 || n == in->n_rows)
        return;
    ts_table_row *end = &in->rows[n];
    const double steps = (end->r_nm - end[-1].r_nm) / (end[-1].r_nm - end[-2].r_nm);
    if (!stops_short_of_zero(end[-2].energy, end[-1].energy, steps) &&
        !stops_short_of_zero(end[-2].force, end[-1].force, steps))
        return;
    const ts_knot energy = energy_at(end - 2, end->r_nm);
    *end = (ts_table_row){end->r_nm, energy.value, -energy.slope};
    in->n_rows = n + 1;
}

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

/* The force that the spline would need between two rows, beyond what they list. */
static double missing_force(const ts_table_row *row)
{
    return fabs((row[0].energy - row[1].energy) / (row[1].r_nm - row[0].r_nm) - (row[0].force + row[1].force) / 2);
}

/* The row before a step in the energy, such as two potentials with different cutoffs give, or null. Unlike the steps of
 * rounded columns and steep cores, a real step is isolated, and its spike is far above the listed forces. */
static const ts_table_row *find_step(const table *in, double cutoff_nm)
{
    for (const ts_table_row *row = in->rows + 1; row < in->rows + in->n_rows - 2 && row->r_nm < cutoff_nm; row++) {
        const double forces = fmax(fmax(fabs(row[0].force), fabs(row[1].force)), in->median_force);
        const double rounding = fmax(missing_force(row - 1), missing_force(row + 1));
        if (row[-1].energy != row[0].energy && row[1].energy != row[2].energy &&
            missing_force(row) > 10 * fmax(forces, 10 * rounding))
            return row;
    }
    return NULL;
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
    const ts_knot energy = energy_at(row_before(in, r), r);
    return (ts_knot){r * energy.value, (energy.value + r * energy.slope) * grid->spacing};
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

/* An evenly spaced table's own grid has a knot at each row, so a finer one adds nothing. */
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

static ts_status add_curve(table *in, const ts_table_section *section, double cutoff_nm, ts_curve_set *curves,
                           int32_t *number, ts_error *err)
{
    end_at_a_jump_to_zeros(in);
    if (!forces_match_energies(in))
        return TS_REFUSE(
            err, &section->origin,
            "the forces of the table %s are not the slopes of its energies; give -dU/dr in the last column",
            section->keyword);
    TS_TRY(find_median_force(in, err));
    const ts_table_row *step = find_step(in, cutoff_nm);
    if (step)
        return TS_REFUSE(err, &section->origin,
                         "the energy of the table %s has a step after its row %d that its forces lack, which would "
                         "heat the system; shift the energies up to that row to close it, or end the table there",
                         section->keyword, (int)(step - in->rows) + 1);
    ts_curve grid = grid_of(in, choose_pieces(in, section->is_even));
    grid.cutoff_nm = fmin(grid.cutoff_nm, cutoff_nm);
    ts_knot *knots = malloc(((size_t)grid.n_pieces + 1) * sizeof *knots);
    if (!knots)
        return ts_out_of_memory(err, "a pair table");
    for (int32_t k = 0; k <= grid.n_pieces; k++)
        knots[k] = knot_at(in, &grid, k);
    const ts_status status = ts_curve_set_add(curves, grid, knots, number, err);
    free(knots);
    return status;
}

ts_status ts_table_add_curve(const ts_table_section *section, double cutoff_nm, ts_curve_set *curves, int32_t *number,
                             ts_error *err)
{
    const size_t bytes = (size_t)section->rows.count * sizeof(ts_table_row);
    table in = {.rows = malloc(bytes), .n_rows = section->rows.count};
    if (!in.rows)
        return ts_out_of_memory(err, "a pair table");
    memcpy(in.rows, section->rows.items, bytes);
    const ts_status status = add_curve(&in, section, cutoff_nm, curves, number, err);
    free(in.rows);
    return status;
}
