/* The values and the paths of NAMD's options. */
#include "io/control/namd/namd.h"

#include "io/control/schedule.h"
#include "io/formats/text.h"

#include <math.h>
#include <string.h>

bool ts_namd_requires(const ts_namd *namd, const char *name, const char *example)
{
    ts_control *control = namd->control;
    if (!ts_control_has(control, name))
        ts_control_refuse_at(control, &control->whole_file,
                             "%s is needed with these options, and has no default; add a line such as: %s %s", name,
                             name, example);
    return control->err->status == TS_OK;
}

double ts_namd_positive(const ts_namd *namd, const char *name)
{
    const double value = ts_control_real(namd->control, name);
    if (value > 0)
        return value;
    ts_control_refuse(namd->control, name, "is out of range; give a number above zero");
    return 1;
}

double ts_namd_timestep_ps(const ts_namd *namd)
{
    return ts_timestep_in_force_ps(namd->control, ts_namd_positive(namd, "timestep") / 1000);
}

double ts_namd_temperature(const ts_namd *namd, const char *name, bool has_default)
{
    ts_control *control = namd->control;
    if (has_default && !ts_control_has(control, name) && ts_control_has(control, "temperature"))
        name = "temperature";
    ts_namd_requires(namd, name, "300");
    const double kelvin = ts_control_real(control, name);
    if (kelvin < 0)
        ts_control_refuse(control, name, "is below zero; give a temperature in K");
    return kelvin;
}

void ts_namd_vector(const ts_namd *namd, const char *name, double vector[3])
{
    if (ts_control_reals(namd->control, name, vector, 3) != 3)
        ts_control_refuse(namd->control, name, "cannot be read; give three numbers");
}

void ts_namd_path(const ts_namd *namd, const char *name, const char *written, char path[TS_PATH_BYTES])
{
    if (!ts_path_beside(namd->control->path, written, path))
        ts_control_refuse(namd->control, name, "is too long a path; use a shorter one");
    else if (strchr(path, '"') || *path == '\'')
        ts_control_refuse(namd->control, name, "has a quotation mark in its path; remove that");
}

void ts_namd_emit_path(const ts_namd *namd, const char *name, const char *key)
{
    char path[TS_PATH_BYTES];
    ts_namd_path(namd, name, ts_control_text(namd->control, name), path);
    ts_emit(namd->control, name, key, "%s", path);
}

void ts_namd_emit_paths(const ts_namd *namd, const char *name, const char *key)
{
    char list[2 * TS_VALUE_BYTES] = "", path[TS_PATH_BYTES];
    for (const ts_given_option *line = NULL; (line = ts_control_next(namd->control, name, line));) {
        ts_namd_path(namd, name, line->value, path);
        ts_append_text(list, sizeof list, " \"%s\"", path);
    }
    ts_emit(namd->control, name, key, "%s", list);
}

void ts_namd_check_axes(const ts_namd *namd, const char *name, const int of_axis[3])
{
    for (int d = 0; namd->cell.is_turned && d < 3; d++)
        for (int k = 0; k < 3; k++)
            if (of_axis[d] != of_axis[k] && fabs(namd->cell.axes[d][k]) > 1e-6)
                ts_control_refuse(namd->control, name,
                                  "tells apart axes that are mixed as the cell is turned; give a system whose first "
                                  "cell vector lies along x, and its second in the xy plane");
}
