#include "src/tables/plain_atoms.h"

/* Fewer atoms without Lennard-Jones are not worth a part of each row. If nearly all of them have one charge, as in
 * three-site waters, only those are plain. */
static const double LEAST_PLAIN_FRACTION = 0.2, NEARLY_ALL = 0.9;

/* By a vote, which finds a charge that most of those atoms have if there is one. */
static ts_real leading_charge(const ts_tables *tables, const ts_topology *topology)
{
    ts_real charge = 0;
    int64_t lead = 0;
    for (int32_t t = 0; t < topology->n_types; t++) {
        const ts_atom_kind *atoms = tables->atoms + tables->first_kind[t];
        const int64_t molecules = ts_topology_molecules(topology, t);
        for (const ts_atom_kind *atom = atoms; atom < atoms + topology->types[t].n_atoms; atom++) {
            lead += atom->lj_type ? 0 : atom->charge == charge ? molecules : -molecules;
            if (lead < 0) {
                charge = atom->charge;
                lead = -lead;
            }
        }
    }
    return charge;
}

static double fraction_with(ts_real charge, const ts_tables *tables, const ts_topology *topology)
{
    int64_t count = 0;
    for (int32_t t = 0; t < topology->n_types; t++) {
        const ts_atom_kind *atoms = tables->atoms + tables->first_kind[t];
        const int64_t molecules = ts_topology_molecules(topology, t);
        for (const ts_atom_kind *atom = atoms; atom < atoms + topology->types[t].n_atoms; atom++)
            count += atom->lj_type == 0 && atom->charge == charge ? molecules : 0;
    }
    return (double)count / (double)ts_topology_atoms(topology);
}

void ts_choose_plain_atoms(ts_tables *tables, const ts_topology *topology)
{
    const double without_lj = tables->type_fraction[0];
    tables->has_plain_atoms = without_lj > LEAST_PLAIN_FRACTION;
    if (!tables->has_plain_atoms)
        return;
    const ts_real charge = leading_charge(tables, topology);
    tables->plain_charge = fraction_with(charge, tables, topology) > NEARLY_ALL * without_lj ? charge : 0;
}
