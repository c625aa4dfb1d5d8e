/* How the atoms and the box of an mdin move. */
#include "io/control/mdin/mdin.h"

#include "io/control/motion.h"
#include "io/control/schedule.h"
#include "io/formats/extensions.h"

#include <inttypes.h>

enum { NO_THERMOSTAT = 0, BERENDSEN = 1, ANDERSEN = 2, LANGEVIN = 3, BUSSI = 11 };

double ts_mdin_timestep_ps(ts_control *control)
{
    return ts_timestep_in_force_ps(control, ts_control_real(control, "dt"));
}

/* ntf leaves out the forces of bonds, which is harmless only where ntc fixes them. */
static void emit_constraints(ts_control *control)
{
    static const char *const words[] = {"none", "h-bonds", "all-bonds"};
    const int ntc = ts_mdin_choice(control, "ntc", 1, 3);
    if (ts_mdin_choice(control, "ntf", 1, 8) > ntc)
        ts_control_refuse(control, "ntf", "leaves out terms that ntc does not fix, which is not built; set it to %d",
                          ntc);
    ts_emit(control, "ntc", "dynamics.constraints", "%s", words[ntc - 1]);
}

static void emit_minimisation(ts_control *control)
{
    ts_emit(control, "imin", "dynamics.method", "minimize");
    ts_emit(control, "maxcyc", "dynamics.steps", "%" PRId64, ts_control_integer(control, "maxcyc"));
    const double drms = ts_control_real(control, "drms");
    ts_emit(control, "drms", "dynamics.force_tolerance", "%.15g kcal/mol/A", drms > 0 ? drms : 1e-4);
    ts_control_stand_in(control, "FIRE for ntmin = %" PRId64, ts_control_integer(control, "ntmin"));
}

/* Gives whether each atom gets its own noise. Without friction there is no thermostat. */
static bool emit_thermostat(ts_control *control)
{
    const int64_t ntt = ts_control_integer(control, "ntt");
    const int middle = ts_mdin_choice(control, "ischeme", 0, 1) ? ts_mdin_choice(control, "ithermostat", 0, 2) : 0;
    const char *name = middle ? "therm_par" : ntt == LANGEVIN ? "gamma_ln" : ntt == ANDERSEN ? "vrand" : "tautp";
    if (ntt != BUSSI && (ntt < NO_THERMOSTAT || ntt > LANGEVIN))
        ts_control_refuse(control, "ntt", "is not built; use 0, 1, 2, 3 or 11");
    if (middle && ntt != NO_THERMOSTAT)
        ts_control_refuse(control, "ntt", "is a second thermostat beside ithermostat; set ntt = 0");
    const double value = middle || ntt != NO_THERMOSTAT ? ts_control_real(control, name) : 0;
    const bool is_local = middle || ntt == LANGEVIN || ntt == ANDERSEN;
    if (value < 0 || (value == 0 && ntt != NO_THERMOSTAT && !is_local))
        ts_control_refuse(control, name, "is out of range; give a number above 0");
    if (value == 0) {
        ts_emit(control, "ntt", "dynamics.thermostat", "none");
        return false;
    }
    const double time_ps = ntt == ANDERSEN ? value * ts_mdin_timestep_ps(control) : is_local ? 1 / value : value;
    ts_emit(control, "ntt", "dynamics.thermostat", is_local ? "langevin" : "bussi");
    ts_emit(control, name, "dynamics.thermostat_time", "%.15g ps", time_ps);
    if (ntt == BERENDSEN)
        ts_control_stand_in(control, "bussi for Berendsen's thermostat");
    if (ntt == ANDERSEN || middle == 2)
        ts_control_stand_in(control, "langevin for Andersen's thermostat");
    return is_local;
}

static void emit_barostat_axes(ts_control *control, int ntp)
{
    const int normal = ts_mdin_choice(control, "csurften", 0, 3);
    const int only = ntp == 2 ? ts_mdin_choice(control, "baroscalingdir", 0, 3) : 0;
    const double tension = normal ? ts_control_real(control, "gamma_ten") : 0;
    if (ntp == 3 && !normal)
        ts_control_refuse(control, "ntp", "needs the plane that scales together; add csurften = 3 for x and y");
    if (tension != 0 && ntp != 3)
        ts_control_refuse(control, "gamma_ten", "is built only for a plane that scales together; set ntp = 3");
    ts_emit(control, "ntp", "dynamics.barostat", ntp == 1 ? "isotropic" : ntp == 2 ? "anisotropic" : "semi-isotropic");
    const double bar = ts_control_real(control, "pres0");
    const bool is_fixed[3] = {only && only != 1, only && only != 2, only && only != 3};
    ts_emit_by_axis(control, "pres0", "dynamics.pressure", (double[]){bar, bar, bar}, is_fixed, "bar");
    if (ntp == 3 && (normal == 1 || normal == 2))
        ts_emit(control, "csurften", "dynamics.normal_axis", normal == 1 ? "x" : "y");
    if (tension != 0)
        ts_emit(control, "gamma_ten", "dynamics.surface_tension", "%.15g dyn/cm",
                tension * (double)ts_control_integer(control, "ninterface"));
}

/* Gives whether it makes Monte Carlo moves, which have no coupling time. */
static bool emit_barostat(ts_control *control, int ntp)
{
    emit_barostat_axes(control, ntp);
    if (ts_mdin_choice(control, "barostat", 1, 2) == 2) {
        ts_control_stand_in(control, "stochastic cell rescaling for the Monte Carlo barostat");
        return true;
    }
    ts_control_stand_in(control, "stochastic cell rescaling for Berendsen's barostat");
    ts_emit(control, "taup", "dynamics.barostat_time", "%.15g ps", ts_control_real(control, "taup"));
    ts_emit(control, "comp", "dynamics.compressibility", "%.15g /bar", 1e-6 * ts_control_real(control, "comp"));
    return false;
}

/* As in sander, ntx alone decides whether they are read. They lag half a step under irest = 1, and are otherwise those
 * at the time of the positions, as a checkpoint's always are. */
static void emit_velocities(ts_control *control)
{
    const bool are_read = ts_mdin_choice(control, "ntx", 1, 7) >= 4, lag = ts_mdin_choice(control, "irest", 0, 1);
    if (lag && !are_read)
        ts_control_refuse(control, "irest", "needs the file's velocities; add ntx = 5");
    if (!are_read) {
        ts_emit_drawn_velocities(control, "tempi", ts_control_real(control, "tempi"));
        return;
    }
    ts_emit(control, "ntx", "dynamics.velocities", "file");
    const char *coordinates = ts_control_setting(control, "system.coordinates");
    if (!lag && coordinates && !ts_is_checkpoint(coordinates))
        ts_emit(control, "ntx", "system.velocity_file", "%s", coordinates);
}

/* Berendsen's methods draw nothing, so their files may keep one ig for all stages. Those that stand in for them would
 * then repeat their noise in each. */
static void emit_seed(ts_control *control, bool draws_noise)
{
    if (!draws_noise && !ts_control_says(control, "dynamics.velocities", "random"))
        return;
    const int64_t seed = ts_control_integer(control, "ig");
    if (seed >= 0)
        ts_emit(control, "ig", "dynamics.seed", "%" PRId64, seed);
}

static void emit_dynamics(ts_control *control, const ts_mdin *mdin)
{
    ts_emit(control, "dt", "dynamics.timestep", "%.15g ps", ts_control_real(control, "dt"));
    ts_emit(control, "dt", "dynamics.kinetic_energy", "full-steps");
    ts_emit(control, "nstlim", "dynamics.steps", "%" PRId64, ts_control_integer(control, "nstlim"));
    emit_velocities(control);
    const bool has_noise = emit_thermostat(control);
    const int ntp = ts_mdin_choice(control, "ntp", 0, 3);
    const bool is_monte_carlo = ntp > 0 && emit_barostat(control, ntp);
    const int64_t ntt = ts_control_integer(control, "ntt");
    if (!ts_control_says(control, "dynamics.thermostat", "none") || is_monte_carlo)
        ts_mdin_temperature(control, mdin);
    else if (ntp > 0)
        ts_emit_barostat_without_noise(control, "ntp");
    emit_seed(control, has_noise || ntt == BUSSI || is_monte_carlo);
    /* Amber leaves the centre's velocity alone where the momentum is not conserved anyway. */
    if (!has_noise && !ts_control_integer(control, "ntr") && !ts_control_integer(control, "ibelly"))
        ts_emit(control, "nscm", "dynamics.com_motion", ts_control_integer(control, "nscm") > 0 ? "remove" : "keep");
}

void ts_mdin_dynamics(ts_control *control, const ts_mdin *mdin)
{
    const int64_t imin = ts_control_integer(control, "imin");
    if (imin != 0 && imin != 1)
        ts_control_refuse(control, "imin", "is not built; use 0 or 1, or `tessera rerun` for a trajectory's energies");
    if (imin == 1)
        emit_minimisation(control);
    else
        emit_dynamics(control, mdin);
    emit_constraints(control);
}
