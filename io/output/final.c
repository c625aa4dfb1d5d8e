#include "io/output/final.h"

#include "io/file_stamps.h"
#include "io/formats/extensions.h"
#include "io/output/files.h"
#include "io/output/shared_file.h"
#include "io/output/wrapping.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *extension;
    void (*print)(ts_structure *);
    double widest_nm; /* that its columns hold */
} format;

static const format *format_of(const char *name)
{
    static const format formats[] = {{".gro", ts_print_gro, 9999},       {".pdb", ts_print_pdb, 999.9},
                                     {".rst7", ts_print_rst7, 999.9},    {".data", ts_print_data, INFINITY},
                                     {".coor", ts_print_coor, INFINITY}, {".vel", ts_print_vel, INFINITY},
                                     {".xsc", ts_print_xsc, INFINITY}};
    for (size_t f = 0; f < sizeof formats / sizeof *formats; f++)
        if (ts_has_extension(name, formats[f].extension))
            return &formats[f];
    return NULL;
}

bool ts_is_final_format(const char *name)
{
    return format_of(name);
}

ts_final_files ts_final_files_of(const ts_settings *settings)
{
    const char *name = settings->final;
    ts_final_files files = {.count = *name != '\0'};
    memcpy(files.name[0], name, sizeof settings->final);
    if (!ts_has_extension(name, ".coor"))
        return files;
    const int stem = (int)(strlen(name) - strlen(".coor"));
    snprintf(files.name[files.count++], TS_PATH_BYTES, "%.*s.vel", stem, name);
    snprintf(files.name[files.count++], TS_PATH_BYTES, "%.*s.xsc", stem, name);
    return files;
}

ts_status ts_final_spare_inputs(const ts_settings *settings, const ts_folder *folder, ts_error *err)
{
    const ts_final_files files = ts_final_files_of(settings);
    for (int f = 0; f < files.count; f++) {
        char path[TS_PATH_BYTES];
        ts_path_in(folder->name, files.name[f], path);
        if (ts_is_named_input(settings, path))
            return TS_REFUSE(err, ts_setting_origin(settings, "output.final"),
                             "output.final would replace %s, which the run reads; choose another name", path);
    }
    return TS_OK;
}

static ts_status check(ts_structure *structure, const ts_box *box, const ts_folder *folder, ts_error *err)
{
    const ts_settings *settings = structure->settings;
    const ts_origin *origin = ts_setting_origin(settings, "output.final");
    const format *kind = format_of(settings->final);
    if (folder)
        TS_TRY(ts_final_spare_inputs(settings, folder, err));
    for (int d = 0; d < 3; d++)
        if (settings->periodic[d] && ts_box_edge(box, d) > kind->widest_nm)
            return TS_REFUSE(err, origin, "a box of %g nm does not fit the columns of a %s file; write a .data file",
                             ts_box_edge(box, d), kind->extension);
    if (kind->print != ts_print_data || structure->data.source->atoms.count > 0)
        return TS_OK;
    return ts_data_model_list_types(settings, structure->topology, &structure->data, err);
}

ts_status ts_final_prepare(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                           const ts_data_source *source, const ts_box *box, const ts_folder *folder,
                           ts_structure *structure, ts_error *err)
{
    /* A minimum has no velocities, and zeros would start the next stage at 0 K. */
    *structure = (ts_structure){.comm = comm,
                                .settings = settings,
                                .topology = topology,
                                .data.source = source,
                                .has_velocities = settings->method != TS_MINIMIZE};
    if (*settings->final && comm->rank == 0)
        check(structure, box, folder, err);
    return ts_agree(comm, err);
}

void ts_final_release(ts_structure *structure)
{
    free(structure->data.types.items);
    free(structure->rows.values);
}

/* LAMMPS wants its atoms in the box, and has image flags to keep molecules whole. Amber cannot mend a broken one. */
static ts_wrap wrap_for(const ts_settings *settings)
{
    const format *kind = format_of(settings->final);
    if (kind->print == ts_print_data)
        return TS_WRAP_ATOMS;
    return kind->print == ts_print_rst7 && settings->wrap == TS_WRAP_ATOMS ? TS_WRAP_MOLECULES : settings->wrap;
}

/* Amber's restarts hold the velocities of half a step before their positions, and so do those of GROMACS's leapfrog. */
static const double *velocities_for(const ts_settings *settings, const ts_slice *slice)
{
    const bool lag = format_of(settings->final)->print == ts_print_rst7 ||
                     (settings->gro_velocities_lag && ts_has_extension(settings->final, ".gro"));
    return lag ? slice->half_velocity_nm_ps : slice->velocity_nm_ps;
}

static void fill_rows(const ts_slice *slice, const double *velocity_nm_ps, ts_wrapper *wrapper, ts_frame_atom *atoms,
                      double *row)
{
    for (int64_t i = 0; i < slice->count; i++)
        for (int k = 0; k < 3; k++) {
            atoms[i].position_nm[k] = (float)slice->position_nm[3 * i + k];
            atoms[i].image[k] = slice->image[3 * i + k];
        }
    ts_wrap_atoms(wrapper, &slice->box, slice->first_id, slice->count, atoms);
    double corner_nm[3];
    ts_box_point(&slice->box, slice->corner, corner_nm);
    for (int64_t i = 0; i < slice->count; i++, row += TS_ROW_COLUMNS)
        for (int k = 0; k < 3; k++) {
            row[TS_ROW_POSITION + k] =
                slice->position_nm[3 * i + k] + ts_image_offset(&slice->box, atoms[i].image, k) + corner_nm[k];
            row[TS_ROW_VELOCITY + k] = velocity_nm_ps[3 * i + k];
            row[TS_ROW_IMAGE + k] = slice->image[3 * i + k] - atoms[i].image[k];
        }
}

static void take_atoms(ts_structure *structure, const ts_slice *slice, ts_error *err)
{
    const ts_settings *settings = structure->settings;
    ts_frame_atom *atoms = calloc((size_t)slice->count + 1, sizeof *atoms);
    double *values = calloc((size_t)slice->count + 1, TS_ROW_COLUMNS * sizeof *values);
    ts_wrapper *wrapper = NULL;
    if (!atoms || !values)
        ts_out_of_memory(err, "the final structure");
    else if (ts_wrapper_create(structure->topology, settings->periodic, wrap_for(settings), &wrapper, err) == TS_OK)
        fill_rows(slice, velocities_for(settings, slice), wrapper, atoms, values);
    free(structure->rows.values);
    structure->rows = (ts_atom_rows){values, slice->count, TS_ROW_COLUMNS, 1};
    ts_wrapper_destroy(&wrapper);
    free(atoms);
}

/* Rank 0 tells the others whether it wants their atoms once more. */
static bool is_wanted(const ts_comm *comm, bool wanted)
{
    ts_comm_broadcast(comm, &wanted, sizeof wanted);
    return wanted;
}

void ts_each_atom(const ts_structure *structure, ts_row_visitor *visit, void *context)
{
    is_wanted(structure->comm, true);
    ts_visit_atom_rows(structure->comm, structure->rows, visit, context);
}

static ts_status install(const ts_folder *folder, const char *path, uint64_t *stamp, ts_error *err)
{
    const char *scratch = folder->path[TS_NEW_FINAL];
    TS_TRY(ts_sync_path(scratch, err));
    ts_forget_cached(path);
    /* A run that was killed just after this has left the same file, and no stamp of it. */
    const uint64_t found = ts_file_stamp(path), written = ts_file_stamp(scratch);
    if (!found || (found != *stamp && found != written))
        TS_TRY(
            ts_move_aside(folder->name, path, *stamp ? "has been edited" : "is not known to be this run's", NULL, err));
    TS_TRY(ts_rename_if_present(scratch, path, err));
    *stamp = written;
    return ts_sync_path(folder->name, err);
}

static ts_status print_and_install(ts_structure *structure, const ts_folder *folder, const char *name, uint64_t *stamp,
                                   ts_error *err)
{
    const char *scratch = folder->path[TS_NEW_FINAL];
    char path[TS_PATH_BYTES];
    ts_path_in(folder->name, name, path);
    structure->file = fopen(scratch, "w");
    if (!structure->file)
        return ts_fail_on_file(err, TS_FAILED, "create", scratch);
    format_of(path)->print(structure);
    TS_TRY(ts_close_written(structure->file, path, err));
    if (structure->misfit) {
        const ts_origin origin = ts_origin_at(path, 0);
        ts_fail(err, TS_FAILED, &origin, "the position or velocity of atom %" PRId64 " does not fit the file's columns",
                structure->misfit);
        return ts_advise(err, "the run itself is complete, so use --restart auto with another output.final or wrap");
    }
    return install(folder, path, stamp, err);
}

ts_status ts_final_write(ts_structure *structure, const ts_folder *folder, const char *name, const ts_slice *slice,
                         int64_t step, double time_ps, uint64_t *stamp, ts_error *err)
{
    const ts_comm *comm = structure->comm;
    structure->step = step;
    structure->time_ps = time_ps;
    structure->box = slice->box;
    memcpy(structure->corner, slice->corner, sizeof structure->corner);
    take_atoms(structure, slice, err);
    TS_TRY(ts_agree(comm, err));
    if (comm->rank == 0 && print_and_install(structure, folder, name, stamp, err) != TS_OK)
        remove(folder->path[TS_NEW_FINAL]);
    while (is_wanted(comm, false))
        ts_visit_atom_rows(comm, structure->rows, NULL, NULL);
    return ts_agree(comm, err);
}
