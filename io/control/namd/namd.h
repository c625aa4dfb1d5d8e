/* NAMD's configuration files: what the parts of their reader share. */
#ifndef TS_IO_CONTROL_NAMD_NAMD_H
#define TS_IO_CONTROL_NAMD_NAMD_H

#include "io/control/control.h"
#include "io/formats/charmm/xsc.h"
#include "io/formats/tcl/tcl.h"

extern const ts_control_format ts_namd_format;
extern const ts_control_option ts_namd_options[];

typedef struct {
    ts_control *control;

    /* What the script's commands come to: a minimisation, then dynamics, of which either may be missing. */
    int64_t minimize_steps, run_steps;
    int64_t first_step;    /* of the dynamics, as NAMD counts */
    bool lacks_first_step; /* it was read from the .xsc of a stage whose steps count from 0 */
    bool has_commands;     /* a run or a minimize has come, so numsteps does not count */
    bool has_dynamics;
    bool draws_anew; /* a reinitvels has come, and no minimize after it */
    ts_list levels;  /* of ts_target_point: langevinTemp from the first step on, and from each run that changes it */

    bool is_periodic;
    bool is_stage; /* the coordinates are a checkpoint, which has its own box and velocities */
    ts_xsc cell;   /* only how it is turned counts */
} ts_namd;

/* Hands the options to the control, and notes the commands. */
ts_status ts_namd_read_script(ts_namd *namd);

ts_status ts_namd_refuse_exec(const ts_tcl_command *command, ts_error *err);

/* Each emits its keys, in this order. */
void ts_namd_system(ts_namd *namd);
void ts_namd_forces(const ts_namd *namd);
void ts_namd_baths(const ts_namd *namd);

#define TS_NO_TEMPERATURE (-1.0)

/* `held_k` is the thermostat's temperature. */
void ts_namd_barostat(const ts_namd *namd, double held_k);

/* Whether the file gives the option. If not, that is refused, with `example` as its value. */
bool ts_namd_requires(const ts_namd *namd, const char *name, const char *example);

double ts_namd_positive(const ts_namd *namd, const char *name);
double ts_namd_timestep_ps(const ts_namd *namd); /* the one in force */
/* One that `has_default` falls back on the option `temperature`. */
double ts_namd_temperature(const ts_namd *namd, const char *name, bool has_default);
void ts_namd_vector(const ts_namd *namd, const char *name, double vector[3]);

/* From the configuration's folder, of what the option `name` has. */
void ts_namd_path(const ts_namd *namd, const char *name, const char *written, char path[TS_PATH_BYTES]);

/* Each emits what an option names, from the configuration's folder: a file, one of positions, or all its files. */
void ts_namd_emit_path(const ts_namd *namd, const char *name, const char *key);
void ts_namd_emit_positions(const ts_namd *namd, const char *name, const char *key);
void ts_namd_emit_paths(const ts_namd *namd, const char *name, const char *key);

/* Where a checkpoint gives the coordinates, each refuses an option that names another stage's file, or another cell. */
void ts_namd_check_file_of_stage(const ts_namd *namd, const char *name, const char *extension);
void ts_namd_check_cell_of_stage(const ts_namd *namd, const char *name, const ts_box *box);

/* Whether Tessera wrote that file, or a checkpoint stands in for it. */
bool ts_namd_is_own_xsc(const ts_namd *namd, const char *written);

/* Refuses an option that treats the axes as `of_axis` says, unless turning the cell mixes only axes treated alike. */
void ts_namd_check_axes(const ts_namd *namd, const char *name, const int of_axis[3]);

#endif
