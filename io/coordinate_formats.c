#include "io/coordinate_formats.h"

#include "io/checkpoint/as_coordinates.h"
#include "io/formats/amber/restart.h"
#include "io/formats/charmm/coordinates.h"
#include "io/formats/extensions.h"
#include "io/formats/gromacs/gro.h"
#include "io/formats/lammps/data.h"
#include "io/formats/pdb.h"
#include "io/formats/text.h"

#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *extension; /* without a dot for Amber's default names */
    const ts_coordinate_reader *reader;
    bool (*recognises)(const char *path); /* where the next entry has the same extension */
} formats[] = {
    {".gro", &ts_gro_reader, NULL},        {".pdb", &ts_pdb_reader, NULL},
    {".cor", &ts_charmm_crd_reader, NULL}, {".crd", &ts_charmm_crd_reader, ts_is_charmm_crd},
    {".crd", &ts_amber_reader, NULL},      {"inpcrd", &ts_amber_reader, NULL},
    {"restrt", &ts_amber_reader, NULL},    {".rst7", &ts_amber_reader, NULL},
    {".rst", &ts_amber_reader, NULL},      {".ncrst", &ts_amber_reader, NULL},
    {".nc", &ts_amber_reader, NULL},       {".coor", &ts_namd_coor_reader, ts_is_binary_coor},
    {".coor", &ts_pdb_reader, NULL},       {".data", &ts_data_reader, NULL},
    {".lmp", &ts_data_reader, NULL},       {".h5", &ts_checkpoint_reader, NULL},
};

enum { FORMATS = sizeof formats / sizeof *formats };

ts_status ts_check_not_folder(const ts_settings *settings, const char *key, const char *path, ts_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s names a folder; give a file, such as a run's checkpoint, %s%scheckpoint.h5", key, path,
                     path[strlen(path) - 1] == '/' ? "" : "/");
}

static ts_status refuse_extension(const ts_settings *settings, const char *key, const char *path, ts_error *err)
{
    TS_TRY(ts_check_not_folder(settings, key, path, err));
    char known[16 * FORMATS] = "";
    for (size_t f = 0; f < FORMATS; f++)
        if (!formats[f].recognises)
            ts_append_text(known, sizeof known, " %s", formats[f].extension);
    const ts_origin *origin = ts_setting_origin(settings, key);
    if (!*path)
        return TS_REFUSE(err, origin, "%s is not given; set it to a file that ends in one of%s", key, known);
    return TS_REFUSE(err, origin, "%s has the wrong extension for %s; use one of%s", path, key, known);
}

ts_status ts_choose_coordinate_reader(const ts_settings *settings, const char *key, const char *path,
                                      const ts_coordinate_reader **reader, ts_error *err)
{
    for (size_t f = 0; f < FORMATS; f++)
        if (ts_has_extension(path, formats[f].extension) && (!formats[f].recognises || formats[f].recognises(path))) {
            *reader = formats[f].reader;
            return TS_OK;
        }
    return refuse_extension(settings, key, path, err);
}
