#include "src/base/error.h"

#include <stdarg.h>
#include <stdio.h>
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

ts_status ts_fail_as(ts_error *err, const ts_error *other)
{
    const ts_listener *listener = err->listener;
    *err = *other;
    err->listener = listener;
    return err->status;
}

void ts_error_clear(ts_error *err)
{
    *err = (ts_error){.listener = err->listener};
}

void ts_tell(const ts_listener *listener, ts_news kind, const char *text)
{
    if (listener && listener->hear)
        listener->hear(listener->context, kind, text);
}

void ts_warn(const ts_listener *listener, const ts_origin *origin, const char *format, ...)
{
    ts_error place;
    begin_message(&place, origin);
    char text[5 * sizeof place.message]; /* room to quote a failure */
    const size_t used = (size_t)snprintf(text, sizeof text, "%s", place.message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
    ts_tell(listener, TS_WARNING, text);
}
