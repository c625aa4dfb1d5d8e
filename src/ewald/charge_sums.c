#include "src/ewald/ewald.h"

static void add_atoms(const ts_molecule_type *type, double molecules, ts_charge_sums *sums)
{
    for (int i = 0; i < type->n_atoms; i++) {
        const double q = type->atoms[i].charge_e;
        sums->atoms += molecules;
        sums->sum += molecules * q;
        sums->sum_squares += molecules * q * q;
        sums->sum_fourth_powers += molecules * q * q * q * q;
    }
}

static void set_water(const ts_molecule_type *type, double molecules, ts_charge_sums *sums)
{
    const ts_rigid_group *water = type->groups;
    double q[3];
    for (int i = 0; i < 3; i++)
        q[i] = type->atoms[water->atom[i]].charge_e;
    double to_hydrogen_nm = water->length_nm[0];
    const ts_term *site = type->terms[TS_VIRTUAL_SITE];
    if (q[0] == 0 && type->n_terms[TS_VIRTUAL_SITE] == 1 && site->atom[1] == water->atom[0]) {
        /* A four-site water has the oxygen's charge on the bisector. */
        const double half_hh = water->length_nm[2] / 2, height = sqrt(pow(to_hydrogen_nm, 2) - half_hh * half_hh);
        q[0] = type->atoms[site->atom[0]].charge_e;
        to_hydrogen_nm = hypot(height - (site->p[3] != 0 ? site->p[3] : (site->p[0] + site->p[1]) * height), half_hh);
    }
    sums->water[0] = (ts_rigid_pairs){molecules * q[0] * (q[1] + q[2]), to_hydrogen_nm};
    sums->water[1] = (ts_rigid_pairs){molecules * q[1] * q[2], water->length_nm[2]};
}

/* Of several kinds of water only the commonest is treated as rigid water, which errs towards a finer mesh. */
ts_charge_sums ts_charge_sums_of(const ts_topology *topology)
{
    ts_charge_sums sums = {0};
    double most_waters = 0;
    for (int32_t t = 0; t < topology->n_types; t++) {
        const ts_molecule_type *type = topology->types + t;
        const double molecules = (double)ts_topology_molecules(topology, t);
        add_atoms(type, molecules, &sums);
        if (type->n_groups > 0 && type->groups[0].is_water && molecules > most_waters) {
            most_waters = molecules;
            set_water(type, molecules, &sums);
        }
    }
    return sums;
}
