/* The box, the pair forces and the field of an mdin. */
#include "io/control/mdin/mdin.h"

#include "src/model/unit_systems.h"

/* A cutoff from here on is Amber's way to ask for all pairs in vacuum. */
static const double NO_CUTOFF_ANGSTROM = 500;
/* sander stops below this without a box, but for igb = 6. */
static const double SHORTEST_OPEN_CUTOFF_ANGSTROM = 8.05;
enum { VACUUM_IGB = 6 };

static bool has_box(ts_control *control, bool is_vacuum_model)
{
    const bool has_barostat = ts_control_integer(control, "ntp") > 0;
    if (!ts_control_has(control, "ntb"))
        return !is_vacuum_model;
    const int ntb = ts_mdin_choice(control, "ntb", 0, 2);
    if (is_vacuum_model && ntb > 0)
        ts_control_refuse(control, "ntb", "contradicts igb = 6, which has no box; set ntb = 0");
    if (ts_control_integer(control, "imin") == 0 && has_barostat != (ntb == 2))
        ts_control_refuse(control, "ntb", "contradicts ntp; constant pressure has ntb = 2 and ntp above 0");
    return ntb > 0;
}

/* 0 stands for the default. */
static double cutoff_of(ts_control *control, const char *name, double usual_angstrom)
{
    const double given = ts_control_real(control, name);
    return given != 0 ? given : usual_angstrom;
}

static void emit_cutoffs(ts_control *control, bool is_periodic, bool is_vacuum_model)
{
    const double cut = cutoff_of(control, "cut", is_vacuum_model ? 9999 : 8);
    const double lj = cutoff_of(control, "vdw_cutoff", cut), coulomb = cutoff_of(control, "es_cutoff", cut);
    if (!is_periodic && !is_vacuum_model && cut < SHORTEST_OPEN_CUTOFF_ANGSTROM &&
        !ts_control_is_overridden(control, "forces.cutoff"))
        ts_control_refuse_at(control, ts_control_origin(control, ts_control_has(control, "cut") ? "cut" : "ntb"),
                             "a cut of %g A is too short for ntb = 0, as in sander; write cut = 999 for all pairs",
                             cut);
    if (!is_periodic && cut >= NO_CUTOFF_ANGSTROM) {
        ts_emit(control, "cut", "forces.cutoff", "none");
        return;
    }
    ts_emit(control, lj != cut ? "vdw_cutoff" : "cut", "forces.cutoff", "%.15g A", lj);
    /* Under PME a shorter one only moves work to the mesh. */
    if (coulomb > lj || (coulomb < lj && !is_periodic))
        ts_emit(control, "es_cutoff", "forces.coulomb_cutoff", "%.15g A", coulomb);
    else if (coulomb < lj)
        ts_control_pass_over(control, "es_cutoff");
}

static void emit_lennard_jones(ts_control *control, bool is_periodic, bool is_vacuum_model)
{
    const double fswitch = ts_control_real(control, "fswitch");
    if (fswitch > 0 && !is_periodic)
        ts_control_refuse(control, "fswitch", "needs a box; remove it");
    ts_emit(control, "fswitch", "forces.lj", fswitch > 0 ? "charmm-force-switch" : "truncate");
    if (fswitch > 0) {
        ts_emit(control, "fswitch", "forces.switch_from", "%.15g A", fswitch);
        ts_emit(control, "fswitch", "forces.shift_14", "no");
    }
    const bool has_tail = is_periodic && fswitch <= 0 && ts_mdin_choice(control, "vdwmeth", 0, 1);
    ts_emit(control, "vdwmeth", "forces.tail_correction", has_tail ? "yes" : "no");
    /* Left out, the topology decides. sander's vacuum model has no such terms. */
    const bool has_c4 = !is_vacuum_model && ts_mdin_choice(control, "lj1264", -1, 1) != 0;
    ts_emit(control, "lj1264", "forces.c4_terms", has_c4 ? "yes" : "no");
}

static void emit_field(ts_control *control)
{
    const double volts_per_nm = TS_KJ_PER_KCAL / TS_NM_PER_ANGSTROM / TS_KJ_MOL_PER_EV; /* of 1 kcal/mol/A/e */
    const double x = ts_control_real(control, "efx"), y = ts_control_real(control, "efy"),
                 z = ts_control_real(control, "efz");
    if (x != 0 || y != 0 || z != 0)
        ts_emit(control,
                z != 0   ? "efz"
                : y != 0 ? "efy"
                         : "efx",
                "forces.electric_field", "%.15g %.15g %.15g V/nm", x * volts_per_nm, y * volts_per_nm,
                z * volts_per_nm);
}

void ts_mdin_forces(ts_control *control)
{
    const int64_t igb = ts_control_integer(control, "igb");
    if (igb != 0 && igb != VACUUM_IGB)
        ts_control_refuse(control, "igb", "asks for implicit solvent, which is not built; solvate the system");
    const bool is_vacuum_model = igb == VACUUM_IGB, is_periodic = has_box(control, is_vacuum_model);
    ts_emit(control, "ntb", "system.periodic", is_periodic ? "x y z" : "none");
    emit_cutoffs(control, is_periodic, is_vacuum_model);
    emit_lennard_jones(control, is_periodic, is_vacuum_model);
    ts_emit(control, "ntb", "forces.coulomb", is_periodic ? "pme" : "truncate");
    if (is_periodic && ts_control_integer(control, "use_pme") != 1)
        ts_control_refuse(control, "use_pme", "drops the reciprocal sum, which is not built; remove it");
    const int64_t eedmeth = ts_control_integer(control, "eedmeth");
    if (ts_control_has(control, "eedmeth") && (is_periodic ? eedmeth < 1 || eedmeth > 3 : eedmeth != 4))
        ts_control_refuse(control, "eedmeth", "asks for a form of Coulomb's law that is not built; remove it");
    const char *dielectric = is_vacuum_model ? "intdiel" : "dielc";
    const double epsilon = ts_control_real(control, dielectric);
    ts_emit(control, dielectric, "forces.epsilon_r", "%.15g", epsilon > 0 ? epsilon : 1);
    emit_field(control);
}
