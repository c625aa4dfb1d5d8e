/* Pair forces, restraints, fixed atoms and the electric field. NAMD's constants are in kcal/mol and A, and its harmonic
 * energies have no half. */
#include "io/control/namd/namd.h"

#include "io/formats/pdb.h"

#include <math.h>

static void emit_lennard_jones(const ts_namd *namd)
{
    ts_control *control = namd->control;
    ts_namd_requires(namd, "cutoff", "12");
    const double cutoff = ts_namd_positive(namd, "cutoff");
    const bool is_switching = ts_control_yes(control, "switching") && ts_namd_requires(namd, "switchdist", "10");
    const double switch_from = is_switching ? ts_namd_positive(namd, "switchdist") : cutoff;
    if (switch_from > cutoff)
        ts_control_refuse(control, "switchdist", "is past the cutoff; use less than %g", cutoff);
    ts_emit(control, "cutoff", "forces.cutoff", "%.15g A", cutoff);
    ts_emit(control, "switching", "forces.lj",
            switch_from == cutoff                          ? "truncate"
            : ts_control_yes(control, "vdwForceSwitching") ? "charmm-force-switch"
                                                           : "charmm-switch");
    if (switch_from < cutoff)
        ts_emit(control, "switchdist", "forces.switch_from", "%.15g A", switch_from);
    const bool has_tail = ts_control_yes(control, "LJcorrection");
    ts_emit(control, "LJcorrection", "forces.tail_correction", has_tail ? "yes" : "no");
    if (has_tail)
        ts_control_stand_in(control, "the tail correction of the r^-6 term for LJcorrection");
}

static void emit_coulomb(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const bool has_pme = ts_control_yes(control, "PME");
    if (has_pme && !namd->is_periodic)
        ts_control_refuse(control, "PME",
                          "needs a cell; add cellBasisVector1, 2 and 3, or an extendedSystem that has them");
    if (!has_pme && ts_control_yes(control, "switching") && !ts_control_setting(control, "forces.coulomb"))
        ts_control_refuse(
            control, "PME",
            "asks under switching for NAMD's shifted Coulomb form, which is not built; write PME on, or in "
            "vacuum switching off with a cutoff past the molecule's size");
    ts_emit(control, "PME", "forces.coulomb", has_pme ? "pme" : "truncate");
    ts_emit(control, "dielectric", "forces.epsilon_r", "%.15g", ts_namd_positive(namd, "dielectric"));
}

/* NAMD takes these from its configuration, whatever the parameter files or the prmtop say. */
static void emit_near_pairs(const ts_namd *namd)
{
    enum { SCALED = 5 };
    ts_control *control = namd->control;
    ts_namd_requires(namd, "exclude", "scaled1-4");
    const int nbxmod = 1 + ts_control_word(control, "exclude", TS_WORDS("none", "1-2", "1-3", "1-4", "scaled1-4"));
    if (nbxmod == SCALED)
        ts_emit(control, "1-4scaling", "forces.coulomb_14_scale", "%.15g", ts_namd_positive(namd, "1-4scaling"));
    if (!ts_control_yes(control, "amber")) {
        ts_emit(control, "exclude", "forces.nbxmod", "%d", nbxmod);
        ts_emit(control, "vdwGeometricSigma", "forces.radius_mixing",
                ts_control_yes(control, "vdwGeometricSigma") ? "geometric" : "arithmetic");
        return;
    }
    if (nbxmod != SCALED)
        ts_control_refuse(control, "exclude", "is not built for Amber's files; write exclude scaled1-4");
    if (!ts_control_yes(control, "readexclusions"))
        ts_control_stand_in(control, "the prmtop's exclusions for readexclusions off");
    ts_emit(control, "scnb", "forces.lj_14_scale", "%.15g", 1 / ts_namd_positive(namd, "scnb"));
}

static void emit_column(ts_control *control, const char *name, const char *key)
{
    ts_emit(control, name, key, "%s", ts_pdb_column_names[ts_control_word(control, name, ts_pdb_column_names)]);
}

static void emit_restrained_axes(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const int held[3] = {ts_control_yes(control, "selectConstrX"), ts_control_yes(control, "selectConstrY"),
                         ts_control_yes(control, "selectConstrZ")};
    if (!held[0] && !held[1] && !held[2])
        ts_control_refuse(control, "selectConstraints", "selects no axis; add a line such as: selectConstrZ on");
    ts_namd_check_axes(namd, "selectConstraints", held);
    ts_emit(control, "selectConstraints", "restraints.axes", "%s%s%s", held[0] ? "x " : "", held[1] ? "y " : "",
            held[2] ? "z" : "");
}

static void emit_restraints(const ts_namd *namd)
{
    ts_control *control = namd->control;
    if (ts_control_real(control, "constraintScaling") == 0)
        return;
    if (ts_control_integer(control, "consexp") != 2)
        ts_control_refuse(control, "consexp", "is not built; write consexp 2, for harmonic restraints");
    if (!ts_control_setting(control, "restraints.reference") && ts_namd_requires(namd, "consref", "system.pdb"))
        ts_namd_emit_positions(namd, "consref", "restraints.reference");
    ts_namd_requires(namd, "conskfile", "system.pdb");
    ts_namd_requires(namd, "conskcol", "B");
    ts_emit(control, "constraints", "restraints.atoms", "all");
    ts_emit(control, "constraintScaling", "restraints.k", "%.15g kcal/mol/A^2",
            2 * ts_namd_positive(namd, "constraintScaling"));
    ts_namd_emit_path(namd, "conskfile", "restraints.weights");
    emit_column(control, "conskcol", "restraints.weight_column");
    if (ts_control_yes(control, "selectConstraints"))
        emit_restrained_axes(namd);
    ts_emit(control, "constraints", "dynamics.held_atoms", "stay");
}

static void emit_fixed_atoms(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const bool has_own_file = ts_control_has(control, "fixedAtomsFile") || !ts_control_has(control, "coordinates");
    if (has_own_file)
        ts_namd_requires(namd, "fixedAtomsFile", "fixed.pdb");
    ts_emit(control, "fixedAtoms", "dynamics.frozen", "all");
    ts_namd_emit_path(namd, has_own_file ? "fixedAtomsFile" : "coordinates", "dynamics.frozen_marks");
    emit_column(control, "fixedAtomsCol", "dynamics.frozen_column");
}

static void emit_extra_bonds(const ts_namd *namd)
{
    ts_control *control = namd->control;
    ts_namd_requires(namd, "extraBondsFile", "extra.txt");
    ts_namd_emit_paths(namd, "extraBondsFile", "system.extra_bonds");
    ts_emit(control, "extraBondsCosAngles", "system.extra_angles",
            ts_control_yes(control, "extraBondsCosAngles") ? "cosine" : "harmonic");
}

/* E cos(2 pi frequency t - phase), in kcal/mol/A/e, with t from NAMD's step 0. */
static void emit_field(const ts_namd *namd)
{
    ts_control *control = namd->control;
    if (ts_control_yes(control, "eFieldNormalized"))
        ts_control_refuse(control, "eFieldNormalized",
                          "is not built; remove it, and divide each part of eField by the cell's length along it");
    double field[3];
    ts_namd_requires(namd, "eField", "0 0 0.1");
    ts_namd_vector(namd, "eField", field);
    ts_xsc_turn(&namd->cell, field);
    const double per_ps = namd->has_dynamics ? ts_control_real(control, "eFieldFreq") : 0;
    const double degrees = ts_control_real(control, "eFieldPhase");
    const double to_v_a = TS_KJ_PER_KCAL / TS_KJ_MOL_PER_EV * (per_ps == 0 ? ts_cosine_of_degrees(degrees) : 1);
    ts_emit(control, "eField", "forces.electric_field", "%.15g %.15g %.15g V/A", to_v_a * field[0], to_v_a * field[1],
            to_v_a * field[2]);
    if (per_ps == 0)
        return;
    const double first_ps = (double)namd->first_step * ts_namd_timestep_ps(namd);
    const double periods = (degrees / 360 / per_ps - first_ps) * fabs(per_ps);
    ts_emit(control, "eFieldFreq", "forces.electric_field_period", "%.15g ps", 1 / fabs(per_ps));
    ts_emit(control, "eFieldPhase", "forces.electric_field_peak", "%.15g ps",
            (periods - floor(periods)) / fabs(per_ps));
}

void ts_namd_forces(const ts_namd *namd)
{
    ts_control *control = namd->control;
    emit_lennard_jones(namd);
    emit_coulomb(namd);
    emit_near_pairs(namd);
    if (ts_control_yes(control, "constraints"))
        emit_restraints(namd);
    if (ts_control_yes(control, "fixedAtoms"))
        emit_fixed_atoms(namd);
    if (ts_control_yes(control, "extraBonds"))
        emit_extra_bonds(namd);
    if (ts_control_yes(control, "eFieldOn"))
        emit_field(namd);
}
