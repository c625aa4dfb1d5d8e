/* Fills the tables of `pair_kernel = table` from the formulas. */
#include "src/physics/radial_tables.h"

#include "src/tables/tables.h"

#include <stdlib.h>

static pair_term exact_term(const ts_pair_potential *potential, ts_radial_table table, ts_real r2)
{
    const ts_real inv_r = (ts_real)(1 / sqrt((double)r2));
    const ts_real is_r6 = table == TS_SHAPED_R6 || table == TS_R6_14;
    switch (table) {
    case TS_SCREENED_COULOMB:
        return screened_coulomb(potential, TS_EWALD_LONG, r2, inv_r, 1);
    case TS_SHAPED_R6:
    case TS_SHAPED_R12:
        return shaped_lennard_jones(potential->lj_form, &potential->lj_shape, r2, inv_r, 1 / r2, is_r6, 1 - is_r6);
    case TS_COULOMB_14:
        return (pair_term){inv_r, inv_r / r2};
    case TS_EXCLUDED_FRACTION:
        return mesh_part(potential, TS_EWALD_LONG, r2);
    default:
        return lennard_jones_14(potential, 1 / r2, is_r6, 1 - is_r6);
    }
}

/* Chebyshev's extrema, which keep the error low and let neighbouring pieces meet. */
static const double NODES[4] = {0, 0.25, 0.75, 1};

static ts_piece cubic_through(const double y[4])
{
    const double b = y[1] - y[0], c = y[2] - y[0], d = y[3] - y[0];
    return (ts_piece){{(ts_real)y[0], (ts_real)(8 * b - 8 * c / 3 + d), (ts_real)((40 * c - 56 * b - 16 * d) / 3),
                       (ts_real)((32 * (b - c) + 16 * d) / 3)}};
}

static void fill_table(const ts_pair_potential *potential, ts_radial_table table, ts_piece *forces, ts_piece *energies)
{
    const int an_octave = 1 << TS_PIECE_BITS;
    const bool has_cutoff = table < TS_COULOMB_14 || table == TS_EXCLUDED_FRACTION;
    for (int piece = 0; piece < TS_RADIAL_PIECES; piece++) {
        double force[4], energy[4];
        for (int node = 0; node < 4; node++) {
            const double r2 =
                ldexp(an_octave + piece % an_octave + NODES[node], TS_FIRST_OCTAVE + piece / an_octave - TS_PIECE_BITS);
            if (node == 0 && has_cutoff && r2 > potential->cutoff2)
                return;
            const pair_term term = exact_term(potential, table, (ts_real)r2);
            force[node] = term.force_over_r;
            energy[node] = term.energy;
        }
        forces[piece] = cubic_through(force);
        energies[piece] = cubic_through(energy);
    }
}

void ts_upload_radial_tables(const ts_pair_potential *potential, ts_processor *processor, ts_templates *templates)
{
    const size_t n_pieces = 2 * (size_t)TS_RADIAL_TABLES * TS_RADIAL_PIECES;
    ts_piece *pieces = calloc(n_pieces, sizeof *pieces);
    processor->out_of_memory = processor->out_of_memory || !pieces;
    for (int64_t table = 0; pieces && table < TS_RADIAL_TABLES; table++)
        fill_table(potential, (ts_radial_table)table, pieces + 2 * table * TS_RADIAL_PIECES,
                   pieces + (2 * table + 1) * TS_RADIAL_PIECES);
    ts_upload(processor, &templates->radial_tables, pieces, n_pieces * sizeof *pieces);
    free(pieces);
}
