/* The thermostat and the first velocities. */
#include "io/control/namd/namd.h"

#include "io/control/motion.h"
#include "io/control/schedule.h"
#include "src/base/divisor.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Zero where the option is off. */
static double interval_ps(const ts_namd *namd, const char *name)
{
    return (double)ts_control_steps(namd->control, name) * ts_namd_timestep_ps(namd);
}

/* The first thermostat acts. A further one must have its temperature, `held_k`, and then changes no ensemble. */
static void add_thermostat(const ts_namd *namd, const char *name, const char *method, double time_ps, double kelvin,
                           double *held_k)
{
    ts_control *control = namd->control;
    if (*held_k == TS_NO_TEMPERATURE) {
        ts_emit(control, name, "dynamics.thermostat", "%s", method);
        ts_emit(control, name, "dynamics.thermostat_time", "%.15g ps", time_ps);
        ts_emit(control, name, "dynamics.temperature", "%.15g K", *held_k = kelvin);
    } else if (namd->levels.count > 1) {
        ts_control_refuse(control, name, "holds a temperature while langevinTemp changes; keep one of the two");
    } else if (kelvin != *held_k) {
        ts_control_refuse(control, name, "works towards %g K, and another thermostat towards %g K; keep one of the two",
                          kelvin, *held_k);
    }
}

/* Stairs whose length divides all the runs, so that an even climb takes two points. */
static void emit_levels(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const ts_target_point *levels = namd->levels.items;
    ts_target_point *points = calloc(2 * (size_t)namd->levels.count, sizeof *points);
    if (!points) {
        ts_out_of_memory(control->err, "a control file");
        return;
    }
    ts_target_schedule schedule = {points, .timestep_ps = ts_namd_timestep_ps(namd)};
    for (int k = 1; k < namd->levels.count; k++)
        schedule.stair_steps = ts_common_divisor(schedule.stair_steps, levels[k].step);
    for (int k = 0; k < namd->levels.count; k++) {
        if (k > 0 && levels[k].step - schedule.stair_steps > levels[k - 1].step)
            points[schedule.count++] = (ts_target_point){levels[k].step - schedule.stair_steps, levels[k - 1].kelvin};
        points[schedule.count++] = levels[k];
    }
    ts_emit_schedule(control, ts_control_origin(control, "langevinTemp"), "langevinTemp", &schedule);
    free(points);
}

static void add_langevin(const ts_namd *namd, double *held_k)
{
    ts_control *control = namd->control;
    for (const char *const *name = TS_WORDS("langevinFile", "langevinCol"); *name; name++)
        if (ts_control_has(control, *name))
            ts_control_refuse(control, *name, "is not built; give all atoms one friction, such as: langevinDamping 1");
    ts_namd_requires(namd, "langevinDamping", "1");
    const double time_ps = 1 / ts_namd_positive(namd, "langevinDamping");
    const double last_k = ts_namd_temperature(namd, "langevinTemp", false);
    const ts_target_point *first = namd->levels.items;
    add_thermostat(namd, "langevin", "langevin", time_ps, first ? first->kelvin : last_k, held_k);
    if (first && namd->levels.count > 1)
        emit_levels(namd);
    if (!ts_control_yes(control, "langevinHydrogen"))
        ts_control_stand_in(control, "friction on all atoms for langevinHydrogen off");
}

/* At step n, NAMD draws velocities at reassignTemp + floor(n / reassignFreq) reassignIncr, up to reassignHold. Gives
 * the temperature at the first step. */
static double add_reassignment(const ts_namd *namd, double every_ps, double *held_k)
{
    ts_control *control = namd->control;
    const double increment = ts_control_real(control, "reassignIncr"), hold = ts_control_real(control, "reassignHold");
    const double limit = increment > 0 && hold <= 0 ? INFINITY : hold;
    const double draws_before = floor((double)namd->first_step / (double)ts_control_integer(control, "reassignFreq"));
    const double unheld = ts_namd_temperature(namd, "reassignTemp", true) + draws_before * increment;
    const double first_k = increment > 0 ? fmin(unheld, limit) : fmax(unheld, limit);
    const bool is_alone = *held_k == TS_NO_TEMPERATURE, changes = increment != 0 && first_k != limit;
    if (changes && !is_alone)
        ts_control_refuse(control, "reassignIncr",
                          "changes a temperature that another thermostat holds; switch that off");
    add_thermostat(namd, "reassignFreq", "langevin", every_ps, first_k, held_k);
    ts_control_stand_in(control,
                        is_alone ? "Langevin dynamics for reassignFreq" : "the other thermostat for reassignFreq");
    if (!changes)
        return first_k;
    const double last_k = isinf(limit) ? 1e6 : limit; /* where no run gets to */
    ts_emit(control, "reassignIncr", "dynamics.temperature", "%.15g K at 0 ps, %.15g K at %.15g ps, every %.15g ps",
            first_k, last_k, (last_k - first_k) / increment * every_ps, every_ps);
    return first_k;
}

/* Gives the temperature that it holds, and sets that of the first reassignment if there is one. */
static double emit_thermostat(const ts_namd *namd, double *reassigned_k)
{
    ts_control *control = namd->control;
    double held_k = TS_NO_TEMPERATURE;
    if (ts_control_yes(control, "langevin"))
        add_langevin(namd, &held_k);
    if (ts_control_yes(control, "stochRescale") && ts_namd_requires(namd, "stochRescalePeriod", "1")) {
        const double time_ps = ts_namd_positive(namd, "stochRescalePeriod");
        add_thermostat(namd, "stochRescale", "bussi", time_ps, ts_namd_temperature(namd, "stochRescaleTemp", false),
                       &held_k);
    }
    const double rescale_ps = interval_ps(namd, "rescaleFreq"), reassign_ps = interval_ps(namd, "reassignFreq");
    if (rescale_ps > 0) {
        ts_control_stand_in(control, "%s for rescaleFreq",
                            held_k == TS_NO_TEMPERATURE ? "bussi" : "the other thermostat");
        add_thermostat(namd, "rescaleFreq", "bussi", rescale_ps, ts_namd_temperature(namd, "rescaleTemp", true),
                       &held_k);
    }
    if (reassign_ps > 0)
        *reassigned_k = add_reassignment(namd, reassign_ps, &held_k);
    if (held_k == TS_NO_TEMPERATURE)
        ts_emit(control, NULL, "dynamics.thermostat", "none");
    return held_k;
}

/* NAMD's minimiser leaves the atoms at rest. A reassignment that is due at the first step replaces any velocities, and
 * one that is due later warms atoms that have none. */
static void emit_velocities(const ts_namd *namd, double reassigned_k)
{
    ts_control *control = namd->control;
    const char *file = ts_control_has(control, "binVelocities") ? "binVelocities" : "velocities";
    const bool has_file = ts_control_has(control, file), reassigns = reassigned_k != TS_NO_TEMPERATURE;
    if (has_file && ts_control_has(control, "temperature"))
        ts_control_refuse(control, "temperature", "would draw the velocities that %s gives; keep one of the two", file);
    const int64_t between = ts_control_steps(control, "reassignFreq");
    const bool ends_with_drawing = namd->draws_anew && namd->run_steps == 0;
    if (between > 0 && namd->first_step % between == 0 && !ends_with_drawing) {
        ts_emit_drawn_velocities(control, "reassignFreq", reassigned_k);
    } else if (namd->draws_anew) {
        ts_emit_drawn_velocities(control, "reinitvels", ts_namd_temperature(namd, "reinitvels", false));
    } else if (namd->minimize_steps > 0) {
        ts_emit_drawn_velocities(control, "minimize", reassigns ? reassigned_k : 0);
    } else if (!has_file) {
        ts_emit_drawn_velocities(control, "temperature", ts_namd_temperature(namd, "temperature", false));
    } else {
        if (!namd->is_stage)
            ts_namd_emit_path(namd, file, "system.velocity_file");
        ts_emit_given_velocities(control, file, reassigns ? reassigned_k : 0);
    }
}

/* Where NAMD draws nothing, a file may keep one seed for all stages. The methods that stand in would then repeat their
 * noise in each. */
static void emit_seed(ts_control *control)
{
    bool draws =
        ts_control_says(control, "dynamics.velocities", "random") || ts_control_steps(control, "reassignFreq") > 0;
    for (const char *const *name = TS_WORDS("langevin", "stochRescale", "langevinPiston", "monteCarloPressure"); *name;
         name++)
        draws |= ts_control_yes(control, *name);
    if (draws && ts_control_has(control, "seed"))
        ts_emit(control, "seed", "dynamics.seed", "%" PRId64, ts_control_integer(control, "seed"));
}

/* NAMD takes the centre's motion out at the start, which lasts where the momentum is conserved. zeroMomentum
 * goes on taking it out. */
static void emit_com_motion(const ts_namd *namd, double held_k)
{
    ts_control *control = namd->control;
    if (ts_control_yes(control, "zeroMomentum"))
        ts_emit(control, "zeroMomentum", "dynamics.com_motion", "remove");
    else if (ts_control_yes(control, "COMmotion"))
        ts_emit(control, "COMmotion", "dynamics.com_motion", "keep");
    else if (held_k == TS_NO_TEMPERATURE && !ts_control_yes(control, "constraints") &&
             !ts_control_yes(control, "fixedAtoms") && !ts_control_yes(control, "eFieldOn") &&
             !ts_control_is_overridden(control, "dynamics.thermostat"))
        ts_emit(control, "COMmotion", "dynamics.com_motion", "remove");
}

void ts_namd_baths(const ts_namd *namd)
{
    double reassigned_k = TS_NO_TEMPERATURE;
    const double held_k = emit_thermostat(namd, &reassigned_k);
    emit_velocities(namd, reassigned_k);
    emit_seed(namd->control);
    emit_com_motion(namd, held_k);
    ts_namd_barostat(namd, held_k);
}
