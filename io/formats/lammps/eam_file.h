/* One EAM file in a DYNAMO format, with its numbers as they stand. */
#ifndef TS_IO_FORMATS_LAMMPS_EAM_FILE_H
#define TS_IO_FORMATS_LAMMPS_EAM_FILE_H

#include "io/formats/list.h"
#include "src/model/settings.h"
#include "src/model/topology.h"

typedef enum {
    TS_EAM_FUNCFL, /* .eam: one element, whose pair function is an effective charge Z */
    TS_EAM_ALLOY,  /* .eam.alloy: a density for each element, and r times the energy for each pair */
    TS_EAM_FS      /* .eam.fs: the same, with a density for each ordered pair */
} ts_eam_format;

/* Points at 0, spacing, 2 spacing and so on. */
typedef struct {
    int32_t n;
    double spacing;
} ts_eam_grid;

typedef struct {
    char name[TS_NAME_BYTES]; /* in a .eam file, from its atomic number */
    double mass;
} ts_eam_element;

/* It starts as zeros. */
typedef struct {
    ts_eam_format format;
    ts_unit_system units;
    bool states_units;
    ts_eam_grid rho, r;
    double cutoff;
    double level_for; /* of the embedding energies, as in ts_curve */
    int32_t n_elements;
    ts_eam_element *element;
    ts_list embedding, density, pair; /* of doubles: the arrays of each kind, in the file's order */
} ts_eam_file;

/* Prints any warnings if `warns` is set. */
ts_status ts_eam_file_read(const char *path, const ts_settings *settings, bool warns, ts_eam_file *file, ts_error *err);
ts_status ts_eam_file_make_elements(ts_eam_file *file, int32_t count, ts_error *err);
void ts_eam_file_clear(ts_eam_file *file);

const double *ts_eam_embedding(const ts_eam_file *file, int32_t element);
const double *ts_eam_density(const ts_eam_file *file, int32_t giver, int32_t taker);
const double *ts_eam_pair(const ts_eam_file *file, int32_t a, int32_t b);

#endif
