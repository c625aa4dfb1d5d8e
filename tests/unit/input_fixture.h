/* For tests of the readers: a scratch folder as the working directory, and files written into it. */
#ifndef TS_TESTS_INPUT_FIXTURE_H
#define TS_TESTS_INPUT_FIXTURE_H

#include "io/input.h"
#include "tests/unit/read_settings.h"
#include "tests/unit/samples.h"

#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define assert_near(value, expected) assert_true(fabs((value) - (expected)) <= 1e-12 * fabs((double)(expected)))

static ts_comm comm;
static ts_error error;
static ts_settings settings;
static ts_topology *topology;
static char scratch_folder[] = "input-test-XXXXXX";

static inline int enter_scratch_folder(void **state)
{
    (void)state;
    comm = ts_comm_start(NULL, NULL);
    return !mkdtemp(scratch_folder) || chdir(scratch_folder) != 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline int remove_scratch_folder(void **state)
{
    (void)state;
    ts_topology_destroy(&topology);
    ts_comm_stop();
    return chdir("..") != 0 || nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

/* Gzipped if the name says so. */
static inline void write_file(const char *path, const char *text)
{
    gzFile file = gzopen(path, strstr(path, ".gz") ? "wb" : "wbT");
    assert_non_null(file);
    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
}

static inline void assert_read(ts_status status)
{
    keep_sample(&settings);
    if (status != TS_OK)
        fail_msg("%s", error.message);
}

/* Every refusal has a remedy, after a semicolon. */
static inline void assert_refused(ts_status status, const char *expected)
{
    keep_sample(&settings);
    if (status != TS_BAD_INPUT || !strstr(error.message, expected) || !strstr(error.message, "; "))
        fail_msg("expected \"%s\", but got status %d and \"%s\"", expected, status, error.message);
}

static inline void assert_vector(const double *vectors, int64_t index, double x, double y, double z)
{
    const double *v = &vectors[3 * index];
    if (!(fabs(v[0] - x) + fabs(v[1] - y) + fabs(v[2] - z) <= 1e-10))
        fail_msg("got %g %g %g for %g %g %g", v[0], v[1], v[2], x, y, z);
}

/* Reads `text` as a.top, under up to one --set. */
static inline ts_status read_topology(const char *text, const char *override)
{
    const char *overrides[] = {"system.topology=a.top", "system.coordinates=a.gro", "forces.cutoff=1 nm", override};
    error = (ts_error){0};
    write_file("a.top", text);
    assert_read(ts_read_settings(&comm, NULL, overrides, override ? 4 : 3, &settings, &error));
    ts_topology_destroy(&topology);
    return ts_read_topology(&comm, &settings, &topology, &error);
}

/* Six lines. */
#define FORCE_FIELD                                                      \
    "[ defaults ]\n1 2 yes 0.5 0.8\n[ atomtypes ]\nC 6 12 0 A 0.3 0.4\n" \
    "H 1 1 0.25 A 0.1 0.1\nO 8 16 -0.5 A 0.2 0.9\n"

/* Seven lines: the start of a molecule M of four atoms. */
#define FOUR_ATOMS                                                   \
    "[ moleculetype ]\nM 1\n[ atoms ]\n1 H 1 R H1 1\n2 C 1 R C1 1\n" \
    "3 C 1 R C2 1\n4 O 1 R O1 1\n"

#define WATER_ATOMS "[ moleculetype ]\nM 2\n[ atoms ]\n1 O 1 W OW 1\n2 H 1 W HW1 1\n3 H 1 W HW2 1\n"
#define ONE_MOLECULE "[ system ]\nA test\n[ molecules ]\nM 1\n"

#endif
