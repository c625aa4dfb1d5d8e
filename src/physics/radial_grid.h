/* The layout of the tables in radial_tables.h. Each octave of r^2 is cut into equal cubic pieces, so the bits of r^2
 * give the piece and the offset in it, and the relative error is the same at every distance. */
#ifndef TS_PHYSICS_RADIAL_GRID_H
#define TS_PHYSICS_RADIAL_GRID_H

#include "src/physics/portable.h"

typedef enum {
    TS_SCREENED_COULOMB,
    TS_SHAPED_R6,
    TS_SHAPED_R12,
    TS_COULOMB_14,
    TS_R6_14,
    TS_R12_14,
    TS_EXCLUDED_FRACTION,
    TS_RADIAL_TABLES
} ts_radial_table;

/* From 0.004 nm, where r^-14 nearly overflows, to beyond the widest term. */
enum {
    TS_FIRST_OCTAVE = -16,
    TS_OCTAVES = 30,
    TS_PIECE_BITS = BY_PRECISION(6, 9),
    TS_RADIAL_PIECES = TS_OCTAVES << TS_PIECE_BITS,
    TS_MANTISSA_BITS = BY_PRECISION(23, 52),
    TS_BITS_IN_A_PIECE = TS_MANTISSA_BITS - TS_PIECE_BITS
};

#define TS_MOST_TABULATED_R2 ((ts_real)(1 << (TS_FIRST_OCTAVE + TS_OCTAVES)))
#define TS_LEAST_TABULATED_R2 ((ts_real)1 / (1 << -TS_FIRST_OCTAVE))

/* The bits of the first and the last r^2 in the tables. */
#define TS_FIRST_RADIAL_BITS ((ts_word)(BY_PRECISION(127, 1023) + TS_FIRST_OCTAVE) << TS_MANTISSA_BITS)
#define TS_LAST_RADIAL_BITS (TS_FIRST_RADIAL_BITS + ((ts_word)TS_OCTAVES << TS_MANTISSA_BITS) - 1)

/* A table's forces come first, and then its energies. */
PHYSICS int32_t first_radial_piece(ts_radial_table table, bool of_energies)
{
    return (2 * (int)table + of_energies) * TS_RADIAL_PIECES;
}

#endif
