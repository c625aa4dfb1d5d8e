#include "io/formats/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>

int64_t ts_most_text_from(int64_t bytes)
{
    return TS_MOST_ADDED_TEXT + TS_MOST_TEXT_FOR_A_BYTE * bytes;
}

ts_status ts_check_line_length(int64_t length, const ts_origin *origin, ts_error *err)
{
    if (length <= TS_LONGEST_LINE)
        return TS_OK;
    return TS_REFUSE(err, origin, "this line is longer than %d MiB; check that the file is the right one, or break it",
                     TS_LONGEST_LINE / TS_MIB);
}

/* What a regular file can hold, by its size alone. */
static int64_t most_bytes_in(const char *path, const struct stat *about)
{
    enum { BEST_DEFLATE_RATIO = 1032 };
    gzFile file = gzopen(path, "rb");
    if (!file)
        return about->st_size;
    const bool is_plain = gzdirect(file);
    gzclose(file);
    const int64_t possible = BEST_DEFLATE_RATIO * about->st_size, allowed = ts_most_text_from(about->st_size);
    return is_plain ? about->st_size : possible < allowed ? possible : allowed;
}

/* The size of a file's text. Stops counting past the limit on repeats. Unpacking costs far less than the parsing that
 * it may save. */
static int64_t text_bytes_in(const char *path, const struct stat *about)
{
    gzFile file = S_ISREG(about->st_mode) ? gzopen(path, "rb") : NULL;
    if (!file)
        return about->st_size;
    char piece[16384];
    while (!gzdirect(file) && gztell(file) <= TS_MOST_ADDED_TEXT && gzread(file, piece, sizeof piece) > 0)
        continue;
    const int64_t unpacked = gztell(file);
    gzclose(file);
    return unpacked > about->st_size ? unpacked : about->st_size;
}

ts_status ts_count_reading(ts_readings *readings, const char *path, const ts_origin *named_at, ts_error *err)
{
    enum { LEAST_BYTES = 4096 /* for the work of opening it */ };
    struct stat about;
    if (stat(path, &about) != 0) /* which its reader will report */
        return TS_OK;
    char identity[48];
    snprintf(identity, sizeof identity, "%jx %jx", (uintmax_t)about.st_dev, (uintmax_t)about.st_ino);
    if (ts_names_find(&readings->seen, identity) < 0) {
        readings->distinct_bytes += about.st_size;
        return ts_names_set(&readings->seen, identity, 0, err);
    }
    const int64_t bytes = text_bytes_in(path, &about);
    readings->repeated_bytes += bytes > LEAST_BYTES ? bytes : LEAST_BYTES;
    if (readings->repeated_bytes <= TS_MOST_ADDED_TEXT)
        return TS_OK;
    return TS_REFUSE(err, named_at, "files such as %s are read again for more than %d MiB in all; read each once", path,
                     TS_MOST_ADDED_TEXT / TS_MIB);
}

/* A small system is left to the reader, which finds where the file falls short and gives a better message. */
ts_status ts_check_room_for_atoms(const char *path, int64_t n_atoms, ts_error *err)
{
    enum { FEW_ATOMS = 65536, LEAST_BYTES_AN_ATOM = sizeof "0 0 0" };
    struct stat about;
    if (n_atoms <= FEW_ATOMS || stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        n_atoms <= most_bytes_in(path, &about) / LEAST_BYTES_AN_ATOM)
        return TS_OK;
    const ts_origin whole = ts_origin_at(path, 0);
    return TS_REFUSE(err, &whole,
                     "the file is too small for the topology's %" PRId64 " atoms; use whole files of one system",
                     n_atoms);
}
