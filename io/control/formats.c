#include "io/control/formats.h"

#include "io/control/mdin/mdin.h"
#include "io/control/mdp/mdp.h"
#include "io/control/namd/namd.h"
#include "io/formats/extensions.h"
#include "io/formats/text.h"

#include <stdlib.h>
#include <string.h>

/* Their patterns are tried in this order. */
static const ts_control_format *const formats[] = {
    &ts_mdin_format,
    &ts_mdp_format,
    &ts_namd_format,
    NULL,
};

static const ts_control_format *by_extension(const char *path)
{
    for (const ts_control_format *const *format = formats; *format; format++)
        for (const char *const *extension = (*format)->extensions; extension && *extension; extension++)
            if (ts_has_extension(path, *extension))
                return *format;
    return NULL;
}

/* Names such as .in, .inp and .conf are used for any of these files, so the content comes first. */
const ts_control_format *ts_control_format_of(const char *path)
{
    if (ts_has_extension(path, ".mdp"))
        return by_extension(path);
    if (ts_has_extension(path, ".ini") || ts_is_checkpoint(path) ||
        ts_start_matches(path, "(^|\n)[[:blank:]]*\\[[[:blank:]]*(system|forces|dynamics|output)[[:blank:]]*]"))
        return NULL;
    for (const ts_control_format *const *format = formats; *format; format++)
        if (ts_start_matches(path, (*format)->pattern))
            return *format;
    return by_extension(path);
}

static void join(const ts_list *notes, const char *heading, char *line, size_t bytes)
{
    const char *texts = notes->items;
    for (size_t at = 0; at < (size_t)notes->count; at += strlen(texts + at) + 1)
        ts_append_text(line, bytes, "%s%s%s", at > 0 ? ", " : *line ? "; " : "", at > 0 ? "" : heading, texts + at);
}

static ts_status keep_notes(ts_control *control)
{
    ts_control_note_unread(control);
    TS_TRY(control->err->status);
    const size_t bytes = 2 * ((size_t)control->stand_ins.count + (size_t)control->passed_over.count) + 64;
    char *line = control->entries->notes = calloc(bytes, 1);
    if (!line)
        return ts_out_of_memory(control->err, "a control file");
    join(&control->stand_ins, "standing in: ", line, bytes);
    join(&control->passed_over, "passed over: ", line, bytes);
    return TS_OK;
}

ts_status ts_read_control_file(ts_entries *entries, const ts_control_format *format, const char *path, ts_error *err)
{
    ts_control control = {
        .path = path, .format = format, .entries = entries, .err = err, .whole_file = ts_origin_at(path, 0)};
    ts_emit(&control, NULL, "system.idle_keys", "allow");
    ts_emit(&control, NULL, "system.inherit_forces", "no");
    if (err->status == TS_OK && format->translate(&control) == TS_OK && err->status == TS_OK)
        keep_notes(&control);
    ts_control_release(&control);
    return err->status;
}
