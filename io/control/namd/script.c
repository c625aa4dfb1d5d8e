/* A configuration is a Tcl script, in which each option is a command, and `minimize` and `run` take steps with the
 * options so far. One run has one set of options, so after those two only what has not yet acted may change, and
 * the temperature of Langevin's thermostat, which may follow a schedule. */
#include "io/control/namd/namd.h"

#include "io/control/schedule.h"
#include "io/formats/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define MOST_STEPS 4000000000000000000

enum { NAME_BYTES = 128 };

/* Tessera counts each stage's steps from 0, so what NAMD would have written in the .xsc is not known. */
#define SIX_UNKNOWNS \
    " " TS_TCL_UNKNOWN " " TS_TCL_UNKNOWN " " TS_TCL_UNKNOWN " " TS_TCL_UNKNOWN " " TS_TCL_UNKNOWN " " TS_TCL_UNKNOWN
static const char OWN_XSC[] = "\n" TS_OWN_XSC_TITLE "\n#$LABELS step\n" TS_TCL_UNKNOWN SIX_UNKNOWNS SIX_UNKNOWNS;

static const char NEW_STAGE[] =
    "move it and the rest to another file, and run that with --coordinates DIR/checkpoint.h5";

/* NAMD lets a number carry its unit, as in `temperature 300K`. Any but the option's own is left to be refused. */
static void cut_unit(const char *name, char *value)
{
    static const char *const units[][2] = {{"temperature", "K"},
                                           {"*temp", "K"},
                                           {"reassign[ih]*", "K"},
                                           {"timestep", "fs"},
                                           {"langevinpistonperiod", "fs"},
                                           {"*relaxationtime", "fs"},
                                           {"cutoff", "A"},
                                           {"switchdist", "A"}};
    char lower[NAME_BYTES], *end = value + strspn(value, "+-.0123456789eE");
    snprintf(lower, sizeof lower, "%s", name);
    ts_to_lower_case(lower);
    for (size_t u = 0; u < sizeof units / sizeof *units; u++)
        if (end > value && fnmatch(units[u][0], lower, 0) == 0 &&
            strcasecmp(end + strspn(end, TS_BLANKS), units[u][1]) == 0)
            *end = '\0';
}

/* NAMD takes a = between an option and its value, and a # as the start of a comment. */
static ts_status split_option(const ts_tcl_command *command, char name[NAME_BYTES], char *room, size_t bytes,
                              const char **value, ts_error *err)
{
    *room = '\0';
    for (int w = 0; w < command->count && !strchr(room, '#'); w++)
        ts_append_text(room, bytes, "%s%s", w > 0 ? " " : "", command->word[w]);
    room[strcspn(room, "#")] = '\0';
    for (char *end = strchr(room, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    TS_TRY(ts_refuse_look_alikes(room, &command->origin, err));
    const size_t length = strcspn(room, TS_BLANKS "=");
    snprintf(name, NAME_BYTES, "%.*s", (int)length, room);
    char *rest = ts_trim(room + length);
    *value = rest = ts_trim(rest + (*rest == '='));
    cut_unit(name, rest);
    return TS_OK;
}

static bool acts_in_dynamics_alone(const char *name)
{
    for (const char *const *start =
             TS_WORDS("langevin", "stochRescale", "rescale", "reassign", "Berendsen", "monteCarlo", "useFlexibleCell",
                      "useConstant", "fixCellDim", "surfaceTensionTarget", "timestep", "firsttimestep", "output", "DCD",
                      "restart");
         *start; start++)
        if (ts_starts_with(name, *start))
            return true;
    return false;
}

static bool is_repeated(const ts_given_option *earlier, const char *value)
{
    double before, now;
    return !earlier->row->repeats &&
           (ts_parse_real(earlier->value, &before) && ts_parse_real(value, &now) ? before == now
                                                                                 : strcmp(earlier->value, value) == 0);
}

/* The barostat follows the thermostat's temperature. */
static bool may_follow_schedule(ts_control *control, const char *name)
{
    return strcasecmp(name, "langevinTemp") == 0 ||
           (strcasecmp(name, "langevinPistonTemp") == 0 && ts_control_yes(control, "langevin"));
}

static ts_status take_first_step(ts_namd *namd)
{
    ts_control *control = namd->control;
    namd->lacks_first_step = strcmp(ts_control_text(control, "firsttimestep"), TS_TCL_UNKNOWN) == 0;
    namd->first_step = namd->lacks_first_step ? 0 : ts_control_integer(control, "firsttimestep");
    if (namd->first_step < 0 || namd->first_step > MOST_STEPS)
        return ts_control_refuse(control, "firsttimestep", "is out of range; give a step from 0");
    return control->err->status;
}

static ts_status take_option(ts_namd *namd, const char *name, const char *value, const ts_tcl_command *command)
{
    ts_control *control = namd->control;
    const ts_origin *origin = &command->origin;
    const bool is_scheduled = (namd->has_commands || command->is_in_loop) && may_follow_schedule(control, name);
    const ts_given_option *earlier = ts_control_given(control, name);
    const bool restarts_count = namd->has_commands && !namd->has_dynamics && strcasecmp(name, "firsttimestep") == 0;
    if (earlier && !restarts_count && (earlier->row->treatment == TS_PASSED_OVER || is_repeated(earlier, value)))
        return TS_OK;
    if (earlier && !earlier->row->repeats && !namd->has_commands && !is_scheduled)
        return TS_REFUSE(control->err, origin, "%s is already set, in %s on line %ld; keep one of the two", name,
                         earlier->origin.file, earlier->origin.line);
    TS_TRY(ts_control_take(control, name, value, origin));
    const ts_control_option *row = ts_control_given(control, name)->row;
    if (!*value && row->treatment != TS_PASSED_OVER)
        return TS_REFUSE(control->err, origin, "%s has no value; write one after it", name);
    if (strcasecmp(name, "firsttimestep") == 0)
        TS_TRY(take_first_step(namd));
    if (!namd->has_commands || is_scheduled || row->treatment != TS_BUILT || strcasecmp(name, "numsteps") == 0 ||
        strcasecmp(name, "minimization") == 0 || (!namd->has_dynamics && acts_in_dynamics_alone(name)))
        return control->err->status;
    return TS_REFUSE(control->err, origin, "%s changes after %s, and a run has one value of it; %s", name,
                     namd->has_dynamics ? "run" : "minimize", NEW_STAGE);
}

static bool is_minimizing(ts_control *control)
{
    return ts_control_yes(control, "minimization") || ts_control_yes(control, "velocityQuenching");
}

static ts_status note_level(ts_namd *namd)
{
    if (!ts_control_yes(namd->control, "langevin"))
        return namd->control->err->status;
    const ts_target_point level = {namd->run_steps, ts_namd_temperature(namd, "langevinTemp", false)};
    const ts_target_point *levels = namd->levels.items;
    TS_TRY(namd->control->err->status);
    if (namd->levels.count > 0 && levels[namd->levels.count - 1].kelvin == level.kelvin)
        return TS_OK;
    return TS_LIST_PUSH(&namd->levels, level, namd->control->err);
}

/* `name` is the command or the option that gave the steps. */
static ts_status add_steps(ts_namd *namd, const char *name, int64_t steps, bool minimizes)
{
    ts_control *control = namd->control;
    int64_t *total = minimizes ? &namd->minimize_steps : &namd->run_steps;
    if (steps < 0 || steps > MOST_STEPS - *total)
        return ts_control_refuse(control, name, "makes %" PRId64 " steps; give a positive number of them", steps);
    if (minimizes && namd->run_steps > 0)
        return ts_control_refuse(control, name, "minimises after dynamics, which is a new stage; %s", NEW_STAGE);
    if (!minimizes && steps > 0)
        TS_TRY(note_level(namd));
    *total += steps;
    namd->draws_anew &= !minimizes || steps == 0;
    namd->first_step += minimizes && namd->first_step <= MOST_STEPS - steps ? steps : 0;
    namd->has_dynamics = namd->run_steps > 0 || (!minimizes && namd->minimize_steps == 0);
    return control->err->status;
}

static ts_status take_steps(ts_namd *namd, const char *name, const char *value, const ts_origin *origin)
{
    ts_control *control = namd->control;
    TS_TRY(ts_control_take(control, name, ts_starts_with(value, "norepeat ") ? strchr(value, ' ') + 1 : value, origin));
    namd->has_commands = true;
    const int64_t steps = ts_control_integer(control, name);
    return add_steps(namd, name, steps, strcasecmp(name, "minimize") == 0 || is_minimizing(control));
}

static ts_status obey(void *context, const ts_tcl_command *command, const char **result, ts_error *err)
{
    ts_namd *namd = context;
    const ts_origin *origin = &command->origin;
    if (strcmp(command->word[0], "exec") == 0)
        return ts_namd_refuse_exec(command, err);
    if (strcmp(command->word[0], "print") == 0 || strcmp(command->word[0], "puts") == 0)
        return take_option(namd, command->word[0], "", command);
    if (strcasecmp(command->word[0], "open") == 0 && command->count > 1) {
        *result = ts_namd_is_own_xsc(namd, command->word[1]) ? OWN_XSC : "";
        return TS_OK;
    }
    char name[NAME_BYTES], room[TS_LONGEST_CONTROL_VALUE + 2 * NAME_BYTES];
    const char *value;
    TS_TRY(split_option(command, name, room, sizeof room, &value, err));
    const ts_given_option *earlier = ts_control_given(namd->control, name);
    if (!*value && earlier) { /* as in [timestep] */
        *result = earlier->value;
        return TS_OK;
    }
    if (strcasecmp(name, "firsttimestep") != 0)
        TS_TRY(ts_tcl_refuse_unknown(value, origin, err));
    if (strcasecmp(name, "run") == 0 || strcasecmp(name, "minimize") == 0)
        return take_steps(namd, name, value, origin);
    if (strcasecmp(name, "reinitvels") != 0)
        return take_option(namd, name, value, command);
    if (namd->run_steps > 0)
        return TS_REFUSE(err, origin, "reinitvels after run begins a new stage; %s", NEW_STAGE);
    namd->draws_anew = true;
    return ts_control_take(namd->control, name, value, origin);
}

static ts_status refuse_what_needs_first_step(const ts_namd *namd)
{
    ts_control *control = namd->control;
    for (const char *const *name = TS_WORDS("numsteps", "reassignFreq", "eFieldFreq"); *name; name++)
        if (ts_control_has(control, *name) && !(namd->has_commands && strcmp(*name, "numsteps") == 0) &&
            ts_control_real(control, *name) != 0)
            ts_control_refuse(
                control, *name,
                "depends on firsttimestep, which is read from a stage that Tessera ran, whose steps count "
                "from 0; write firsttimestep as a number");
    return control->err->status;
}

ts_status ts_namd_read_script(ts_namd *namd)
{
    ts_control *control = namd->control;
    TS_TRY(ts_tcl_run_file(control->path, obey, namd, control->err));
    if (namd->lacks_first_step)
        TS_TRY(refuse_what_needs_first_step(namd));
    /* Velocities that are drawn after the last step are the next stage's, and only dynamics keep any. */
    namd->has_dynamics |= namd->draws_anew;
    if (namd->has_commands)
        return control->err->status;
    const int64_t last_step = ts_control_integer(control, "numsteps");
    if (ts_control_has(control, "numsteps") && last_step < namd->first_step)
        return ts_control_refuse(control, "numsteps", "is the last step, and comes before firsttimestep; raise it");
    return add_steps(namd, "numsteps", last_step > 0 ? last_step - namd->first_step : 0, is_minimizing(control));
}
