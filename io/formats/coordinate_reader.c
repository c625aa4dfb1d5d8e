#include "io/formats/coordinate_reader.h"

#include "src/model/unit_systems.h"

#include <inttypes.h>

ts_status ts_refuse_atom_count(const ts_origin *origin, int64_t found, int64_t n_atoms, ts_error *err)
{
    return TS_REFUSE(err, origin,
                     "the file has %" PRId64 " atoms, but the topology has %" PRId64 "; use whole files of one system",
                     found, n_atoms);
}

void ts_place_in_angstrom(ts_atom_record *atom, const double position_angstrom[3])
{
    atom->is_unplaced = true;
    for (int d = 0; d < 3; d++) {
        atom->position_nm[d] = position_angstrom[d] * TS_NM_PER_ANGSTROM;
        atom->is_unplaced &= position_angstrom[d] >= 9999 && position_angstrom[d] < 10000;
    }
}
