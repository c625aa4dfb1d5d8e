#include "io/lattice.h"

#include "io/formats/extensions.h"
#include "src/model/unit_systems.h"

#include <stdlib.h>

static const struct {
    int n_atoms;
    double fraction[TS_MAX_CELL_ATOMS][3];
} cells[] = {
    [TS_SC] = {1, {{0, 0, 0}}},
    [TS_BCC] = {2, {{0, 0, 0}, {0.5, 0.5, 0.5}}},
    [TS_FCC] = {4, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
};

static ts_status check_settings(const ts_settings *settings, ts_error *err)
{
    const ts_origin *origin = ts_setting_origin(settings, "system.lattice");
    if (*settings->topology || (*settings->coordinates && !ts_is_checkpoint(settings->coordinates)))
        return TS_REFUSE(err, origin, "a lattice stands in for system.topology and coordinates; give it or them");
    if (settings->lattice_mass_amu == 0 && !*settings->eam)
        return TS_REFUSE(err, origin, "the lattice's atoms have no mass; set system.mass");
    if (settings->lj != TS_LJ_NONE && settings->units != TS_UNITS_LJ)
        return TS_REFUSE(err, origin,
                         "a lattice has Lennard-Jones coefficients only under units = lj; use those units, or give "
                         "forces.eam, or forces.table with lj = none");
    return TS_OK;
}

ts_status ts_lattice_topology(const ts_settings *settings, ts_topology *topology, ts_error *err)
{
    TS_TRY(check_settings(settings, err));
    ts_atom_template *atom = malloc(sizeof *atom);
    topology->types = calloc(1, sizeof *topology->types);
    topology->blocks = calloc(1, sizeof *topology->blocks);
    topology->lj = calloc(1, sizeof *topology->lj);
    if (!atom || !topology->types || !topology->blocks || !topology->lj) {
        free(atom);
        return ts_out_of_memory(err, "the topology");
    }
    topology->n_types = topology->n_blocks = topology->n_lj_types = 1;
    *atom = (ts_atom_template){
        .mass_amu = settings->lattice_mass_amu, .residue_number = 1, .name = "1", .residue = "MOL", .type = "1"};
    *topology->types = (ts_molecule_type){.name = "type-1", .n_atoms = 1, .atoms = atom};
    topology->blocks->count = cells[settings->lattice].n_atoms;
    if (settings->lj != TS_LJ_NONE)
        *topology->lj = ts_lj_from_well(ts_unit_factor(TS_UNITS_LJ, TS_ENERGY), ts_unit_factor(TS_UNITS_LJ, TS_LENGTH));
    return TS_OK;
}

ts_box ts_lattice_cell(const ts_settings *settings, double position_nm[TS_MAX_CELL_ATOMS][3])
{
    const double edge_nm = settings->lattice_nm;
    for (int i = 0; i < cells[settings->lattice].n_atoms; i++)
        for (int d = 0; d < 3; d++)
            position_nm[i][d] = cells[settings->lattice].fraction[i][d] * edge_nm;
    return (ts_box){{{edge_nm, 0, 0}, {0, edge_nm, 0}, {0, 0, edge_nm}}};
}
