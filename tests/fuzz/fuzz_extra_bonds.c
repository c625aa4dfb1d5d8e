/* NAMD's extraBonds, in a system of a hundred atoms. */
#include "io/formats/charmm/extra_bonds.h"
#include "tests/fuzz/harness.h"

#include <string.h>

ts_status read_input(ts_error *err)
{
    ts_molecule_type type = {.n_atoms = 100};
    ts_molecule_block block = {.count = 1};
    ts_topology topology = {.n_types = 1, .n_blocks = 1, .copies = 1, .types = &type, .blocks = &block};
    ts_topology_index(&topology);
    strcpy(settings.extra_bonds, "extra");
    const ts_status status = ts_read_extra_bonds(&settings, &topology, err);
    ts_molecule_type_clear(&topology.ties);
    return status;
}
