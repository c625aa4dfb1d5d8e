/* The input files and the cell. */
#include "io/control/namd/namd.h"

#include "io/checkpoint/checkpoint.h"
#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/settings/record.h"
#include "src/base/vector3.h"

#include <stdlib.h>
#include <string.h>

static const char *const VECTOR_OPTIONS[] = {"cellBasisVector1", "cellBasisVector2", "cellBasisVector3"};
static const char *const VECTOR_KEYS[] = {"system.box_a", "system.box_b", "system.box_c"};

static void emit_topology(const ts_namd *namd)
{
    ts_control *control = namd->control;
    const bool is_amber = ts_control_yes(control, "amber");
    const char *name = is_amber ? "parmfile" : "structure";
    if (!ts_control_setting(control, "system.topology") &&
        ts_namd_requires(namd, name, is_amber ? "system.parm7" : "system.psf"))
        ts_namd_emit_path(namd, name, "system.topology");
    if (is_amber)
        return;
    if (!ts_control_yes(control, "paraTypeCharmm"))
        ts_control_refuse(
            control, "paraTypeCharmm",
            "asks for parameters in X-PLOR's format, which is not built; write paraTypeCharmm on, and name "
            "CHARMM's own files");
    if (!ts_control_setting(control, "system.parameters") &&
        ts_namd_requires(namd, "parameters", "par_all36m_prot.prm"))
        ts_namd_emit_paths(namd, "parameters", "system.parameters");
}

static void emit_coordinates(ts_namd *namd)
{
    ts_control *control = namd->control;
    const char *name = ts_control_has(control, "binCoordinates") ? "binCoordinates"
                       : ts_control_has(control, "ambercoor")    ? "ambercoor"
                                                                 : "coordinates";
    if (!ts_control_setting(control, "system.coordinates") && ts_namd_requires(namd, name, "system.pdb"))
        ts_namd_emit_positions(namd, name, "system.coordinates");
    const char *path = ts_control_setting(control, "system.coordinates");
    namd->is_stage = path && ts_is_checkpoint(path);
}

static void emit_vector(ts_control *control, const char *name, const char *key, const double vector_nm[3])
{
    ts_emit(control, name, key, "%.15g %.15g %.15g A", TS_ANGSTROMS_PER_NM * vector_nm[0],
            TS_ANGSTROMS_PER_NM * vector_nm[1], TS_ANGSTROMS_PER_NM * vector_nm[2]);
}

static void read_vector_nm(const ts_namd *namd, const char *name, double vector_nm[3])
{
    ts_namd_vector(namd, name, vector_nm);
    for (int k = 0; k < 3; k++)
        vector_nm[k] *= TS_NM_PER_ANGSTROM;
}

static void read_basis_vectors(const ts_namd *namd, double v[3][3], ts_xsc *cell)
{
    ts_control *control = namd->control;
    for (int d = 0; d < 3; d++) {
        read_vector_nm(namd, VECTOR_OPTIONS[d], v[d]);
        if (ts_dot3(v[d], v[d]) == 0)
            ts_control_refuse(control, VECTOR_OPTIONS[d],
                              "leaves an axis open, and PME needs three periodic ones; give all three vectors");
    }
    if (control->err->status == TS_OK)
        ts_cell_from_vectors((double *)v, ts_control_origin(control, *VECTOR_OPTIONS), cell, control->err);
}

static void emit_basis_vectors(ts_namd *namd)
{
    ts_control *control = namd->control;
    double v[3][3], centre_nm[3];
    read_basis_vectors(namd, v, &namd->cell);
    read_vector_nm(namd, "cellOrigin", centre_nm);
    if (!namd->cell.is_turned && v[1][0] == 0 && v[2][0] == 0 && v[2][1] == 0) {
        const ts_box *box = &namd->cell.box;
        emit_vector(control, *VECTOR_OPTIONS, "system.box",
                    (double[]){box->vector[0][0], box->vector[1][1], box->vector[2][2]});
    } else {
        for (int d = 0; d < 3; d++)
            emit_vector(control, VECTOR_OPTIONS[d], VECTOR_KEYS[d], v[d]);
    }
    emit_vector(control, "cellOrigin", "system.box_centre", centre_nm);
}

/* A restart needs no such file, so one that cannot be read is left for the run to refuse. A cell that is turned goes
 * by its vectors, which later stages keep, and which a PDB file's own box does not make ambiguous. */
static void emit_extended_system(ts_namd *namd)
{
    ts_control *control = namd->control;
    const char *name = "extendedSystem";
    char path[TS_PATH_BYTES];
    ts_xsc *cell = &namd->cell;
    if (ts_path_beside(control->path, ts_control_text(control, name), path) &&
        ts_read_xsc(path, NULL, cell, &(ts_error){0}) == TS_OK)
        emit_vector(control, name, "system.box_centre", cell->centre_nm);
    else
        *cell = (ts_xsc){0};
    if (!cell->is_turned && ts_has_extension(path, ".xsc")) {
        ts_namd_emit_path(namd, name, "system.box");
        return;
    }
    if (control->err->status != TS_OK ||
        ts_read_xsc(path, ts_control_origin(control, name), cell, control->err) != TS_OK)
        return;
    for (int d = 0; d < 3; d++)
        emit_vector(control, name, VECTOR_KEYS[d], cell->vectors_nm[d]);
}

/* A checkpoint's atoms have been turned already, but a field or an axis is still given in the files' frame. */
static void recall_turn(ts_namd *namd)
{
    json_t *record = NULL;
    double v[3][3] = {0};
    ts_checkpoint_read_settings(ts_control_setting(namd->control, "system.coordinates"), &record, &(ts_error){0});
    for (int d = 0; d < 3; d++) {
        const char *text = ts_recorded_setting(record, VECTOR_KEYS[d]);
        for (int k = 0; k < 3; k++) {
            char *unit;
            v[d][k] = strtod(text, &unit);
            text = unit + strcspn(unit, "+-.0123456789");
        }
    }
    json_decref(record);
    if (ts_cell_from_vectors((double *)v, NULL, &namd->cell, &(ts_error){0}) != TS_OK)
        namd->cell = (ts_xsc){0};
}

static void take_cell_of_stage(ts_namd *namd, bool has_vectors)
{
    recall_turn(namd);
    if (!has_vectors)
        return;
    double v[3][3];
    ts_xsc given = {0};
    read_basis_vectors(namd, v, &given);
    ts_namd_check_cell_of_stage(namd, *VECTOR_OPTIONS, &given.box);
}

/* NAMD writes such a file in vacuum too. It then has no vectors, and those of the configuration count. */
static bool has_file_of_cell(const ts_namd *namd)
{
    if (!ts_control_has(namd->control, "extendedSystem"))
        return false;
    char path[TS_PATH_BYTES];
    const char *written = ts_control_given(namd->control, "extendedSystem")->value;
    return namd->is_stage || !ts_path_beside(namd->control->path, written, path) || !ts_xsc_lacks_cell(path);
}

void ts_namd_system(ts_namd *namd)
{
    ts_control *control = namd->control;
    emit_topology(namd);
    emit_coordinates(namd);
    ts_namd_check_file_of_stage(namd, "binVelocities", ".vel");
    ts_namd_check_file_of_stage(namd, "velocities", ".vel");
    ts_namd_check_file_of_stage(namd, "extendedSystem", ".xsc");
    const bool has_file = has_file_of_cell(namd);
    const bool has_own_box = ts_control_setting(control, "system.box") || ts_control_setting(control, *VECTOR_KEYS);
    bool has_vectors = false;
    for (int d = 0; d < 3; d++)
        has_vectors |= ts_control_has(control, VECTOR_OPTIONS[d]);
    namd->is_periodic = has_file || has_own_box || has_vectors;
    /* A checkpoint in the file's place says which axes are periodic. */
    if (!(has_file && namd->is_stage))
        ts_emit(control, NULL, "system.periodic", namd->is_periodic ? "x y z" : "none");
    if (!namd->is_periodic || has_own_box)
        return;
    if (namd->is_stage)
        take_cell_of_stage(namd, has_vectors);
    else if (has_file)
        emit_extended_system(namd);
    else
        emit_basis_vectors(namd);
}
