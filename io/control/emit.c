/* What a reader makes of its options: keys of the run file, and notes. */
#include "io/control/control.h"

#include "io/formats/text.h"
#include "io/settings/groups.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_LABEL = 31 };

const char *ts_control_setting(const ts_control *control, const char *key)
{
    return ts_key_named(control->entries->settings, key) ? ts_entries_text(control->entries, key) : NULL;
}

bool ts_control_says(const ts_control *control, const char *key, const char *pattern)
{
    const char *setting = ts_control_setting(control, key);
    char text[TS_VALUE_BYTES];
    snprintf(text, sizeof text, "%s", setting ? setting : "");
    ts_to_lower_case(text);
    for (char *letter = text; (letter = strchr(letter, '_'));)
        *letter = '-';
    return setting && fnmatch(pattern, text, 0) == 0;
}

bool ts_control_is_overridden(const ts_control *control, const char *key)
{
    const ts_settings *settings = control->entries->settings;
    const int group = ts_group_name_in(key) ? ts_find_group(settings, ts_group_name_in(key)) : -1;
    if (group >= 0)
        return ts_is_command_line(&settings->groups[group].origin);
    return ts_control_setting(control, key) &&
           ts_is_command_line(&control->entries->origin[ts_key_named(settings, key) - settings->keys]);
}

static void emit(ts_control *control, const ts_origin *origin, const char *key, const char *format, va_list arguments)
{
    if (control->err->status != TS_OK || ts_control_is_overridden(control, key))
        return;
    char text[TS_VALUE_BYTES];
    if (vsnprintf(text, sizeof text, format, arguments) < (int)sizeof text)
        ts_entries_assign(control->entries, key, text, origin, control->err);
    else
        ts_fail(control->err, TS_BAD_INPUT, origin, "this makes %s too long; use fewer than %zu characters", key,
                sizeof text);
}

void ts_emit(ts_control *control, const char *name, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit(control, ts_control_origin(control, name), key, format, arguments);
    va_end(arguments);
}

void ts_emit_at(ts_control *control, const ts_origin *origin, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit(control, origin, key, format, arguments);
    va_end(arguments);
}

ts_section_key ts_key_in_section(const char *module, const char *label, const char *option)
{
    char mended[LONGEST_LABEL + 1] = "";
    for (int i = 0; i < LONGEST_LABEL && label[i]; i++)
        mended[i] = isalnum((unsigned char)label[i]) ? ts_fold(label[i]) : (char)'_';
    ts_section_key key;
    snprintf(key.text, sizeof key.text, "%s %s.%s", module, mended, option);
    return key;
}

void ts_extend_selection(ts_control *control, const ts_origin *origin, char text[TS_SELECTION_BYTES],
                         const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    const size_t added = (size_t)vsnprintf(text + used, TS_SELECTION_BYTES - used, format, arguments);
    va_end(arguments);
    if (used + added >= TS_SELECTION_BYTES)
        ts_control_refuse_at(control, origin,
                             "these atoms make a selection of over %d characters; list fewer ranges, names or groups",
                             TS_SELECTION_BYTES - 1);
}

void ts_control_pass_over(ts_control *control, const char *what)
{
    if (control->err->status == TS_OK)
        ts_list_add_text_once(&control->passed_over, what, control->err);
}

void ts_control_stand_in(ts_control *control, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (control->err->status == TS_OK)
        ts_list_add_text_once(&control->stand_ins, text, control->err);
}
