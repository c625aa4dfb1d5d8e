/* Where TESSERA_SAMPLES names a folder, the tests of the readers leave their files there, as seeds for tests/fuzz. */
#ifndef TS_TESTS_SAMPLES_H
#define TS_TESTS_SAMPLES_H

#include "io/settings/key_table.h"
#include "io/settings/values.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* The keys that were given, and the small files of the working directory. */
static inline void keep_sample(const ts_settings *given)
{
    static char text[TS_VALUE_BYTES];
    glob_t files;
    if (!getenv("TESSERA_SAMPLES") || glob("*", 0, NULL, &files) != 0)
        return;
    snprintf(text, sizeof text, "%s/XXXXXX", getenv("TESSERA_SAMPLES"));
    FILE *sample = fdopen(mkstemp(text), "w");
    fputs("\n==> given <==\n", sample);
    for (int k = 0; k < given->n_given; k++) {
        ts_print_value(ts_key_named(given, given->given[k].key), given, text);
        fprintf(sample, "%s=%s\n", given->given[k].key, text);
    }
    for (size_t f = 0; f < files.gl_pathc; f++) {
        FILE *file = fopen(files.gl_pathv[f], "rb");
        if (!file)
            continue;
        const size_t bytes = fread(text, 1, sizeof text, file);
        if (feof(file)) {
            fprintf(sample, "\n==> %s <==\n", files.gl_pathv[f]);
            fwrite(text, 1, bytes, sample);
        }
        fclose(file);
    }
    fclose(sample);
    globfree(&files);
}

#endif
