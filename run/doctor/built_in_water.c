#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memfd_create */
#include "run/doctor/built_in_water.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* One rank must be able to run the copies for any number of ranks. */
enum { EDGE_MOLECULES = 3, CELL_MOLECULES = 27, FEWEST_COPIES = 3, MOST_COPIES = 12 };
static const double SPACING_NM = 0.31;

static const char *const SETTINGS[] = {"forces.cutoff=0.9 nm",       "forces.coulomb=pme", "dynamics.timestep=1 fs",
                                       "dynamics.temperature=300 K", "dynamics.seed=1",    "dynamics.steps=1000"};

/* SPC/E. */
static void write_topology(FILE *file)
{
    fprintf(file,
            "[ defaults ]\n1 2\n"
            "[ atomtypes ]\nOW 8 15.9994 0 A 0.316557 0.650194\nHW 1 1.008 0 A 0 0\n"
            "[ moleculetype ]\nSOL 2\n"
            "[ atoms ]\n1 OW 1 SOL OW 1 -0.8476\n2 HW 1 SOL HW1 1 0.4238\n3 HW 1 SOL HW2 1 0.4238\n"
            "[ settles ]\n1 1 0.1 0.1633\n"
            "[ exclusions ]\n1 2 3\n2 1 3\n3 1 2\n"
            "[ system ]\nwater\n"
            "[ molecules ]\nSOL %d\n",
            CELL_MOLECULES);
}

/* A lattice has molecules on the domains' borders, so they change ranks at once. Each is turned its own way. */
static void write_coordinates(FILE *file)
{
    static const char *const NAMES[3] = {"OW", "HW1", "HW2"};
    static const double ALONG_NM[3] = {0, 0.0577, 0.0577}, ACROSS_NM[3] = {0, 0.0816, -0.0816};
    fprintf(file, "water\n%d\n", 3 * CELL_MOLECULES);
    for (int m = 0; m < CELL_MOLECULES; m++) {
        const int site[3] = {m % EDGE_MOLECULES, m / EDGE_MOLECULES % EDGE_MOLECULES,
                             m / (EDGE_MOLECULES * EDGE_MOLECULES)};
        const double theta = 1.1 * m, phi = 2.4 * m;
        const double along[3] = {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)};
        const double across[3] = {-sin(phi), cos(phi), 0};
        for (int atom = 0; atom < 3; atom++) {
            fprintf(file, "%5d%-5s%5s%5d", m + 1, "SOL", NAMES[atom], 3 * m + atom + 1);
            for (int d = 0; d < 3; d++)
                fprintf(file, "%8.3f", SPACING_NM * site[d] + ALONG_NM[atom] * along[d] + ACROSS_NM[atom] * across[d]);
            fputc('\n', file);
        }
    }
    const double edge_nm = EDGE_MOLECULES * SPACING_NM;
    fprintf(file, "%10.5f%10.5f%10.5f\n", edge_nm, edge_nm, edge_nm);
}

/* The readers take paths. A file in memory needs no folder, and leaves nothing after a crash. */
static ts_status make_file(ts_built_in_water *water, int index, const char *key, void (*write_text)(FILE *),
                           ts_error *err)
{
    const int descriptor = memfd_create(key, MFD_CLOEXEC);
    FILE *file = water->files[index] = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file)
        write_text(file);
    else if (descriptor >= 0)
        close(descriptor);
    if (!file || fflush(file) != 0)
        return ts_fail(err, TS_FAILED, NULL, "cannot make the built-in system: %s; give a run file", strerror(errno));
    snprintf(water->texts[index], sizeof *water->texts, "%s=/proc/self/fd/%d", key, descriptor);
    return TS_OK;
}

static ts_status make_request(int ranks, ts_built_in_water *water, ts_job_request *request, ts_error *err)
{
    enum { N_SETTINGS = sizeof SETTINGS / sizeof *SETTINGS, N_TEXTS = sizeof water->texts / sizeof *water->texts };
    TS_TRY(make_file(water, 0, "system.topology", write_topology, err));
    TS_TRY(make_file(water, 1, "system.coordinates", write_coordinates, err));
    const int copies = (int)fmin(fmax(round(2 * cbrt(ranks)), FEWEST_COPIES), MOST_COPIES);
    snprintf(water->texts[2], sizeof *water->texts, "system.replicate=%d %d %d", copies, copies, copies);
    water->overrides = (const char **)calloc((size_t)request->n_overrides + N_SETTINGS + N_TEXTS, sizeof(char *));
    if (!water->overrides)
        return ts_out_of_memory(err, "the settings");
    int n = 0;
    for (int k = 0; k < N_TEXTS; k++)
        water->overrides[n++] = water->texts[k];
    for (int k = 0; k < N_SETTINGS; k++)
        water->overrides[n++] = SETTINGS[k];
    for (int k = 0; k < request->n_overrides; k++)
        water->overrides[n++] = request->overrides[k];
    request->overrides = water->overrides;
    request->n_overrides = n;
    return TS_OK;
}

ts_status ts_request_water(const ts_comm *comm, ts_built_in_water *water, ts_job_request *request, ts_error *err)
{
    *water = (ts_built_in_water){0};
    make_request(comm->size, water, request, err);
    return ts_agree(comm, err);
}

void ts_release_water(ts_built_in_water *water)
{
    for (int k = 0; k < 2; k++)
        if (water->files[k])
            fclose(water->files[k]);
    free((void *)water->overrides);
}
