/* From a NAMD configuration to a run file: the steps and the output. */
#include "io/control/namd/namd.h"

#include "io/control/trajectories.h"
#include "io/formats/extensions.h"
#include "io/formats/text.h"

#include <inttypes.h>
#include <stdlib.h>

static void emit_steps(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const char *const *constraints = TS_WORDS("none", "water", "h-bonds");
    const char *command = !namd->has_commands ? "numsteps" : namd->has_dynamics ? "run" : "minimize";
    ts_emit(control, command, "dynamics.method", namd->has_dynamics ? "dynamics" : "minimize");
    ts_emit(control, command, "dynamics.steps", "%" PRId64,
            namd->has_dynamics ? namd->run_steps : namd->minimize_steps);
    if (namd->has_dynamics && namd->minimize_steps > 0)
        ts_emit(control, "minimize", "dynamics.minimize_steps", "%" PRId64, namd->minimize_steps);
    if (namd->minimize_steps > 0)
        ts_control_stand_in(control, "FIRE for NAMD's minimiser");
    if (namd->first_step > namd->minimize_steps || namd->lacks_first_step)
        ts_control_stand_in(control, "steps counted from 0 for firsttimestep");
    ts_emit(control, "timestep", "dynamics.timestep", "%.15g fs", ts_namd_positive(namd, "timestep"));
    ts_emit(control, "timestep", "dynamics.kinetic_energy", "full-steps");
    ts_emit(control, "rigidBonds", "dynamics.constraints", "%s",
            constraints[ts_control_word(control, "rigidBonds", TS_WORDS("none", "water", "all"))]);
}

/* The extension tells the format, so a name that lacks it gets it. */
static void emit_dcd(ts_control *control, ts_asked_frames asked, const char *file_option, const char *name,
                     const char *extension)
{
    if (asked.every == 0)
        return;
    const bool is_named = ts_control_has(control, file_option);
    name = is_named ? ts_base_name(ts_control_text(control, file_option)) : name;
    char file[TS_PATH_BYTES];
    snprintf(file, sizeof file, "%s%s", name, is_named && ts_has_extension(name, extension) ? "" : extension);
    ts_emit_trajectory(control, file, (ts_asked_frames[]){asked, {0}});
}

static void emit_trajectories(ts_control *control, const char *name)
{
    const ts_asked_frames positions = ts_frames_of_option(control, "DCDfreq", NULL);
    const ts_asked_frames velocities = ts_frames_of_option(control, "velDCDfreq", "velocity");
    const ts_asked_frames forces = ts_frames_of_option(control, "forceDCDfreq", "force");
    emit_dcd(control, positions, "DCDfile", name, ".dcd");
    if ((positions.every > 0) + (velocities.every > 0) + (forces.every > 0) <= TS_TRAJECTORIES) {
        emit_dcd(control, velocities, "velDCDfile", name, ".veldcd");
        emit_dcd(control, forces, "forceDCDfile", name, ".forcedcd");
        return;
    }
    char file[TS_PATH_BYTES];
    snprintf(file, sizeof file, "%s.nc", name);
    ts_emit_trajectory(control, file, (ts_asked_frames[]){velocities, forces, {0}});
    ts_control_stand_in(control, "%.200s for the DCD files of velocities and forces", file);
}

/* Every output goes into the run's folder, so only the last part of its name counts. */
static void emit_output(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const char *name = ts_base_name(ts_control_text(control, "outputName"));
    name = *name ? name : "output";
    ts_emit(control, "outputName", "output.final", "%s.%s", name,
            ts_control_yes(control, "binaryOutput") ? "coor" : "pdb");
    ts_emit(control, "outputEnergies", "output.energy_every", "%" PRId64,
            ts_control_integer(control, "outputEnergies"));
    if (ts_control_integer(control, "restartFreq") != 0)
        ts_emit(control, "restartFreq", "output.checkpoint_every", "%" PRId64,
                ts_control_integer(control, "restartFreq"));
    emit_trajectories(control, name);
    const bool wraps_all = ts_control_yes(control, "wrapAll"), wraps_water = ts_control_yes(control, "wrapWater");
    ts_emit(control, "wrapAll", "output.wrap", wraps_all || wraps_water ? "molecules" : "none");
    if (wraps_water && !wraps_all)
        ts_control_stand_in(control, "wrapping all molecules for wrapWater");
}

static ts_status translate(ts_control *control)
{
    ts_namd namd = {.control = control};
    if (ts_namd_read_script(&namd) == TS_OK) {
        ts_namd_system(&namd);
        ts_namd_forces(&namd);
        emit_steps(&namd);
        if (namd.has_dynamics)
            ts_namd_baths(&namd);
        emit_output(&namd);
    }
    free(namd.levels.items);
    return control->err->status;
}

const ts_control_format ts_namd_format = {
    .engine = "NAMD",
    .extensions = TS_WORDS(".namd", ".conf"),
    .pattern = "(^|\n)[[:blank:]]*((structure|parmfile|paraTypeCharmm|outputName)[[:blank:]=]|(set|source)[[:"
               "blank:]]+[^=[:blank:]])",
    .options = ts_namd_options,
    .last_wins = true, /* script.c says where it may */
    .translate = translate,
};
