/* Lengths that are a tenth of what was meant, as 0.9 A is of 0.9 nm. */
#include "io/settings/reconcile.h"

#include "src/model/totals.h"
#include "src/model/unit_systems.h"

#include <math.h>

/* A purely repulsive liquid's cutoff is 1.12 diameters. */
#define SHORTEST_CUTOFF_IN_DIAMETERS 0.8
#define SMALLEST_DIAMETER_NM 0.2
/* Diamond has 0.0057 nm^3. */
#define LEAST_VOLUME_OF_AN_ATOM_NM3 0.001

/* The mean sigma of the atoms that have one and go by the run's cutoff, or 0. It is weighted by mass, since hydrogens
 * may have next to none. */
static double mean_diameter_nm(const ts_topology *topology)
{
    double sum_nm = 0, weights = 0;
    for (const ts_molecule_type *type = topology->types; type < topology->types + topology->n_types; type++)
        for (int32_t i = 0; i < type->n_atoms; i++) {
            const ts_lj_pair *pair = &topology->lj[(int64_t)type->atoms[i].lj_type * (topology->n_lj_types + 1)];
            if (pair->c6 <= 0 || pair->c12 <= 0 || pair->cutoff_nm > 0)
                continue;
            const double weight = (double)type->in_a_copy * type->atoms[i].mass_amu;
            sum_nm += weight * pow(pair->c12 / pair->c6, 1.0 / 6);
            weights += weight;
        }
    return weights > 0 ? sum_nm / weights : 0;
}

static ts_status check_length(const ts_settings *settings, const char *key, double length_nm, double diameter_nm,
                              ts_error *err)
{
    const ts_unit_system units = settings->units;
    const char *unit = ts_unit_name(units, TS_LENGTH);
    if (length_nm == 0 || length_nm >= SHORTEST_CUTOFF_IN_DIAMETERS * diameter_nm)
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s is %g %s, far inside the atoms' diameter of about %.2g %s; check its unit", key,
                     ts_in_units(units, TS_LENGTH, length_nm), unit, ts_in_units(units, TS_LENGTH, diameter_nm), unit);
}

static ts_status check_density(const ts_settings *settings, const ts_topology *topology, const ts_box *box,
                               ts_error *err)
{
    const char *key = settings->lattice != TS_NO_LATTICE ? "system.lattice"
                      : settings->box_nm[0] > 0          ? "system.box"
                      : settings->takes_lammps_keys      ? "system.units"
                                                         : NULL;
    const double volume_nm3 = ts_box_volume(box) / (double)ts_topology_atoms(topology);
    if (!key || settings->units == TS_UNITS_LJ || !ts_is_fully_periodic(settings) ||
        volume_nm3 >= LEAST_VOLUME_OF_AN_ATOM_NM3)
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s leaves each atom %.2g cubic angstroms, far less than any solid does; check the unit", key,
                     1000 * volume_nm3);
}

ts_status ts_refuse_unit_slips(const ts_settings *settings, const ts_topology *topology, const ts_box *box,
                               ts_error *err)
{
    const bool has_lj = settings->lj != TS_LJ_NONE;
    const bool has_coulomb = settings->coulomb != TS_COULOMB_NONE && ts_topology_totals(topology).largest_charge > 0;
    double diameter_nm = has_lj ? mean_diameter_nm(topology) : 0;
    if (diameter_nm == 0 && settings->units != TS_UNITS_LJ && (has_coulomb || *settings->table))
        diameter_nm = SMALLEST_DIAMETER_NM;
    TS_TRY(check_length(settings, "forces.cutoff", settings->cutoff_nm, diameter_nm, err));
    TS_TRY(check_length(settings, "forces.switch_from", has_lj ? settings->switch_from_nm : 0, diameter_nm, err));
    return check_density(settings, topology, box, err);
}
