/* The mesh's force error on a charge depends on the density of q^2 around it. So if cells of volume v hold sums Q of
 * q^2, the system has the error of a uniform one of volume v (sum of Q)^2 / (sum of Q^2). */
#include "decomp/crowding.h"

#include "src/base/vector3.h"
#include "src/model/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The mesh's error reaches about this far. */
static const double CELL_IN_CUTOFFS = 0.7, CELL_WITHOUT_CUTOFF_NM = 0.7;
/* A liquid with its solutes stays below this, and the error model's margin covers it. */
static const double EVEN_ENOUGH = 1.25;
/* Cells that straddle a surface make the matter look thinner than it is. */
static const double SURFACE_ALLOWANCE = 1.5;
/* Squared charges are summed as integers, so that the order does not matter. */
static const double COUNTS_IN_LARGEST_SQUARE = 0x1p24;
/* Where the cells far outnumber the atoms, they share a hash table. The few that collide look denser, which is safe. */
enum { MOST_SUMS = 1 << 22, FEWEST_HASHED_SUMS = 1 << 16, HASHED_SUMS_AN_ATOM = 8, MOST_CELLS_AN_AXIS = 1 << 20 };

typedef struct {
    int64_t atoms, squared_charge;
} cell_sums;

typedef struct {
    ts_box reciprocal; /* of the part of the box that the slices fill */
    int cells[3], n_sums;
    bool is_hashed;
    double cell_nm3, copies; /* of that part in the whole */
} grid;

static grid lay_grid(const ts_settings *settings, ts_box box, int64_t atoms, bool is_first_copy)
{
    grid g = {.copies = 1};
    for (int d = 0; d < 3 && is_first_copy; d++) {
        g.copies *= settings->replicate[d];
        for (int k = 0; k < 3; k++)
            box.vector[d][k] /= settings->replicate[d];
    }
    const double cutoff_nm = settings->cutoff_nm;
    double cell_nm = cutoff_nm > 0 && isfinite(cutoff_nm) ? CELL_IN_CUTOFFS * cutoff_nm : CELL_WITHOUT_CUTOFF_NM;
    const double hashed_sums = fmax(HASHED_SUMS_AN_ATOM * (double)atoms, FEWEST_HASHED_SUMS);
    double n_cells;
    do {
        n_cells = 1;
        for (int d = 0; d < 3; d++) {
            g.cells[d] = (int)fmin(fmax(round(ts_box_width(&box, d) / cell_nm), 1), MOST_CELLS_AN_AXIS);
            n_cells *= g.cells[d];
        }
        cell_nm *= 1.1;
    } while (fmin(n_cells, hashed_sums) > MOST_SUMS);
    g.is_hashed = n_cells > hashed_sums;
    g.n_sums = (int)fmin(n_cells, hashed_sums);
    g.cell_nm3 = ts_box_volume(&box) / n_cells;
    g.reciprocal = ts_box_reciprocal(&box);
    return g;
}

/* The cells are offset from the box's faces by `stagger` cell widths. */
static int cell_at(const grid *g, double stagger, const double r[3])
{
    uint64_t cell = 0;
    for (int d = 0; d < 3; d++) {
        const double fraction = ts_dot3(g->reciprocal.vector[d], r) + stagger / g->cells[d];
        cell =
            cell * (uint64_t)g->cells[d] + (uint64_t)fmin((fraction - floor(fraction)) * g->cells[d], g->cells[d] - 1);
    }
    return (int)(g->is_hashed ? (cell * 0x9E3779B97F4A7C15U >> 32) * (uint64_t)g->n_sums >> 32 : cell);
}

static void count_slice(const grid *g, double stagger, const ts_topology *topology, const ts_slice *slice,
                        cell_sums *sums)
{
    const double largest = ts_topology_totals(topology).largest_charge;
    const double unit = largest > 0 ? COUNTS_IN_LARGEST_SQUARE / (largest * largest) : 0;
    memset(sums, 0, (size_t)g->n_sums * sizeof *sums);
    for (int64_t i = 0; i < slice->count;) {
        const ts_molecule_type *type = &topology->types[ts_topology_molecule_of(topology, slice->first_id + i).type];
        for (const ts_atom_template *atom = type->atoms; atom < type->atoms + type->n_atoms; atom++, i++) {
            cell_sums *cell = &sums[cell_at(g, stagger, &slice->position_nm[3 * i])];
            cell->atoms++;
            cell->squared_charge += (int64_t)(unit * atom->charge_e * atom->charge_e);
        }
    }
}

static void take_worst(const grid *g, const cell_sums *sums, ts_crowding *worst)
{
    double sum = 0, sum_squares = 0;
    for (const cell_sums *cell = sums; cell < sums + g->n_sums; cell++) {
        sum += (double)cell->squared_charge;
        sum_squares += (double)cell->squared_charge * (double)cell->squared_charge;
        worst->most_atoms_per_nm3 = fmax(worst->most_atoms_per_nm3, (double)cell->atoms / g->cell_nm3);
    }
    if (sum > 0)
        worst->charged_nm3 = fmin(worst->charged_nm3, g->copies * g->cell_nm3 * sum * sum / sum_squares);
}

ts_status ts_measure_crowding(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                              const ts_slice *slice, ts_crowding *crowding, ts_error *err)
{
    int64_t atoms = slice->count;
    ts_comm_sum_integers(comm, &atoms, 1);
    const grid g = lay_grid(settings, slice->box, atoms, atoms < ts_topology_atoms(topology));
    const double volume_nm3 = ts_box_volume(&slice->box);
    cell_sums *sums = calloc((size_t)g.n_sums, sizeof *sums);
    if (!sums)
        ts_out_of_memory(err, "the plan");
    *crowding = (ts_crowding){.charged_nm3 = volume_nm3};
    /* A single grid may cut a small cluster into eight, so a staggered one is tried too. */
    for (int half = 0; half < 2 && ts_agree(comm, err) == TS_OK && sums; half++) {
        count_slice(&g, 0.5 * half, topology, slice, sums);
        ts_comm_sum_integers(comm, (int64_t *)sums, 2 * g.n_sums);
        take_worst(&g, sums, crowding);
    }
    free(sums);
    /* A uniform system may later be pulled apart, and its pieces keep their density. */
    const bool is_even = EVEN_ENOUGH * crowding->charged_nm3 > volume_nm3;
    crowding->charged_nm3 = is_even ? EVEN_ENOUGH * volume_nm3 : crowding->charged_nm3 / SURFACE_ALLOWANCE;
    return err->status;
}
