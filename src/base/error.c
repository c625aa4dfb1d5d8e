#include "src/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ts_origin ts_origin_at(const char *file, long line)
{
    ts_origin origin = {.line = line};
    /* The end of a long path says more than its start. */
    const size_t length = strlen(file);
    const size_t skipped = length < sizeof origin.file ? 0 : length - sizeof origin.file + 1;
    memcpy(origin.file, file + skipped, length - skipped);
    return origin;
}

static void append(ts_error *err, const char *format, va_list arguments)
{
    const size_t used = strlen(err->message);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
}

static void begin_message(ts_error *err, const ts_origin *origin)
{
    err->message[0] = '\0';
    if (origin && origin->file[0] && origin->line > 0)
        snprintf(err->message, sizeof err->message, "%s:%ld: ", origin->file, origin->line);
    else if (origin && origin->file[0])
        snprintf(err->message, sizeof err->message, "%s: ", origin->file);
}

ts_status ts_fail(ts_error *err, ts_status status, const ts_origin *origin, const char *format, ...)
{
    err->status = status;
    err->is_of_resources = false;
    begin_message(err, origin);
    va_list arguments;
    va_start(arguments, format);
    append(err, format, arguments);
    va_end(arguments);
    return status;
}

ts_status ts_advise(ts_error *err, const char *format, ...)
{
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "; ");
    va_list arguments;
    va_start(arguments, format);
    append(err, format, arguments);
    va_end(arguments);
    return err->status;
}

ts_status ts_out_of_memory(ts_error *err, const char *what)
{
    ts_fail(err, TS_FAILED, NULL, "not enough memory for %s", what);
    err->is_of_resources = true;
    return ts_advise(err, "use more ranks or a smaller system");
}

/* Only a rank's main thread warns. */
static struct {
    bool is_wanted;
    char *texts;
    size_t bytes;
} kept;

void ts_keep_warnings(void)
{
    kept.is_wanted = true;
}

const char *ts_kept_warnings(size_t *bytes)
{
    *bytes = kept.bytes;
    return kept.texts;
}

static bool keep_if_new(const char *text)
{
    for (size_t at = 0; at < kept.bytes; at += strlen(kept.texts + at) + 1)
        if (strcmp(kept.texts + at, text) == 0)
            return false;
    const size_t bytes = strlen(text) + 1;
    char *grown = realloc(kept.texts, kept.bytes + bytes);
    if (grown) {
        memcpy(grown + kept.bytes, text, bytes);
        kept.texts = grown;
        kept.bytes += bytes;
    }
    return true;
}

void ts_warn(const ts_origin *origin, const char *format, ...)
{
    ts_error place;
    begin_message(&place, origin);
    char text[5 * sizeof place.message]; /* room to quote a failure */
    const size_t used = (size_t)snprintf(text, sizeof text, "%s", place.message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
    if (!kept.is_wanted || keep_if_new(text))
        fprintf(stderr, "tessera: warning: %s\n", text);
}
