/* Amber's mdin as a run file. */
#include "io/control/mdin/mdin.h"

#include "io/control/trajectories.h"

#include <inttypes.h>
#include <stdlib.h>

int ts_mdin_choice(ts_control *control, const char *name, int least, int most)
{
    const int64_t value = ts_control_integer(control, name);
    if (value >= least && value <= most)
        return (int)value;
    ts_control_refuse(control, name, "is not built; give %d %s %d", least, most == least + 1 ? "or" : "to", most);
    return least;
}

static void emit_file(ts_control *control, const char *file, const ts_asked_frames *asked)
{
    const ts_trajectory_names *keys = ts_emit_trajectory(control, file, asked);
    const int64_t atoms = keys ? ts_control_integer(control, "ntwprt") : 0;
    if (atoms > 0)
        ts_emit(control, "ntwprt", keys->atoms_key, "index 1 to %" PRId64, atoms);
}

/* -1 puts velocities or forces beside the positions, and a period into a file of their own. */
static void emit_trajectories(ts_control *control)
{
    const int64_t ntwx = ts_control_steps(control, "ntwx");
    const int64_t ntwv = ts_control_integer(control, "ntwv"), ntwf = ts_control_integer(control, "ntwf");
    emit_file(control, "trajectory.nc",
              (ts_asked_frames[]){{"ntwx", ntwx, NULL},
                                  {"ntwv", ntwv < 0 ? ntwx : 0, "velocity"},
                                  {"ntwf", ntwf < 0 ? ntwx : 0, "force"},
                                  {0}});
    emit_file(
        control,
        ntwf <= 0   ? "velocities.nc"
        : ntwv <= 0 ? "forces.nc"
                    : "velocities_forces.nc",
        (ts_asked_frames[]){{"ntwv", ntwv > 0 ? ntwv : 0, "velocity"}, {"ntwf", ntwf > 0 ? ntwf : 0, "force"}, {0}});
    if (ntwv > 0 && ntwf > 0)
        ts_control_stand_in(control, "velocities_forces.nc for mdvel and mdfrc");
    if (ntwx == 0 && (ntwv < 0 || ntwf < 0))
        ts_control_pass_over(control, ntwv < 0 ? "ntwv" : "ntwf");
}

static void emit_output(ts_control *control)
{
    const int64_t ntpr = ts_control_integer(control, "ntpr"), ntwr = ts_control_integer(control, "ntwr");
    if (ntpr > 0)
        ts_emit(control, "ntpr", "output.energy_every", "%" PRId64, ntpr);
    if (ntwr < 0)
        ts_control_refuse(control, "ntwr",
                          "asks for numbered restart files, which are not built; remove the minus, and keep positions "
                          "and velocities in the trajectory with ntwx and ntwv = -1");
    if (ntwr > 0)
        ts_emit(control, "ntwr", "output.checkpoint_every", "%" PRId64, ntwr);
    emit_trajectories(control);
    const int iwrap = ts_mdin_choice(control, "iwrap", 0, 2);
    if (iwrap == 2)
        ts_control_stand_in(control, "wrapping into the box for iwrap = 2");
    ts_emit(control, "iwrap", "output.wrap", iwrap ? "molecules" : "none");
    ts_emit(control, NULL, "output.final", "final.rst7");
}

static ts_status translate(ts_control *control)
{
    ts_mdin mdin = {0};
    if (ts_read_mdin(control, &mdin) == TS_OK) {
        ts_mdin_forces(control);
        ts_check_weight_changes(control, &mdin);
        ts_mdin_dynamics(control, &mdin);
        ts_mdin_held_atoms(control, &mdin);
        emit_output(control);
    }
    free(mdin.changes.items);
    free(mdin.cards.items);
    return control->err->status;
}

const ts_control_format ts_mdin_format = {
    .engine = "Amber",
    .extensions = (const char *const[]){".mdin", NULL},
    .pattern = "(^|\n)[[:blank:]]*(&[[:alpha:]]|[$]cntrl)", /* any namelist, in case &cntrl is misspelt */
    .options = ts_mdin_options,
    .last_wins = true,
    .translate = translate,
};
