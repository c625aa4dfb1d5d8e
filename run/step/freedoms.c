#include "run/step/freedoms.h"

#include "decomp/slices.h"

/* A constraint between two frozen atoms takes no freedom away. */
static int acting_constraints(const ts_rigid_group *rigid, const uint32_t *mask, uint32_t frozen_group)
{
    int frozen = 0;
    for (int i = 0; i < rigid->n_atoms; i++)
        frozen += (mask[rigid->atom[i]] & frozen_group) != 0;
    const int idle = rigid->is_water ? frozen * (frozen - 1) / 2 : mask[rigid->atom[0]] & frozen_group ? frozen - 1 : 0;
    return ts_group_constraints(rigid) - idle;
}

/* A coupled constraint takes half a freedom from each of its atoms, or a whole one if the other is frozen. */
static int halves_in_group(const int32_t atom[2], const uint32_t *mask, uint32_t group, uint32_t frozen_group)
{
    int halves = 0;
    for (int end = 0; end < 2; end++)
        if (!(mask[atom[end]] & frozen_group) && (!group || mask[atom[end]] & group))
            halves += mask[atom[1 - end]] & frozen_group ? 2 : 1;
    return halves;
}

ts_group_totals ts_total_over_group(const ts_simulation *sim, uint32_t group)
{
    const ts_totals *all = &sim->dd.totals;
    const ts_topology *topology = sim->dd.topology;
    const uint32_t frozen_group = sim->dd.domain.frozen_group;
    if (!group && !frozen_group)
        return (ts_group_totals){3 * (all->atoms - all->sites) - all->constraints, all->mass_amu};

    const ts_id_range ids = ts_ids_of_slice(&sim->dd);
    enum { FREEDOMS, HALF_CONSTRAINTS, MASS, SUMS };
    int64_t sums[SUMS] = {0};
    for (int64_t i = 0; i < ids.count;) {
        const ts_molecule_type *type = &topology->types[ts_topology_molecule_of(topology, ids.first + i).type];
        const uint32_t *mask = sim->atom_data->mask + i;
        for (const ts_rigid_group *rigid = type->groups; rigid < type->groups + type->n_groups; rigid++)
            if (!group || mask[rigid->atom[0]] & group)
                sums[FREEDOMS] -= acting_constraints(rigid, mask, frozen_group);
        for (int32_t c = 0; c < type->n_terms[TS_CONSTRAINT]; c++)
            sums[HALF_CONSTRAINTS] += halves_in_group(type->terms[TS_CONSTRAINT][c].atom, mask, group, frozen_group);
        for (int32_t a = 0; a < type->n_atoms; a++, i++) {
            const bool moves = (!group || mask[a] & group) && type->atoms[a].mass_amu > 0 && !(mask[a] & frozen_group);
            sums[FREEDOMS] += moves ? 3 : 0;
            sums[MASS] += moves ? llround(type->atoms[a].mass_amu / TS_MASS_QUANTUM_AMU) : 0;
        }
    }
    ts_comm_sum_integers(sim->comm, sums, SUMS);
    return (ts_group_totals){(double)sums[FREEDOMS] - (double)sums[HALF_CONSTRAINTS] / 2,
                             (double)sums[MASS] * TS_MASS_QUANTUM_AMU};
}
