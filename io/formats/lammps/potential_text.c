#include "io/formats/lammps/potential_text.h"

#include "src/model/unit_systems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNITS_TAG "UNITS:"

ts_status ts_potential_open(ts_potential_text *text, const char *path, const ts_settings *settings, const char *key,
                            ts_error *err)
{
    *text = (ts_potential_text){.units = settings->units};
    return ts_lines_open(&text->lines, path, ts_setting_origin(settings, key), err);
}

void ts_potential_close(ts_potential_text *text)
{
    ts_lines_close(&text->lines);
    free(text->words.storage.items);
}

static ts_status read_units_tag(ts_potential_text *text, const char *line, ts_error *err)
{
    const char *tag = strstr(line, UNITS_TAG);
    char name[16];
    if (!tag || sscanf(tag + strlen(UNITS_TAG), " %15[A-Za-z]", name) != 1)
        return TS_OK;
    ts_unit_system stated;
    if (!ts_find_unit_system(name, &stated))
        return TS_REFUSE(err, &text->lines.origin,
                         "the units '%s' are not built; convert the file to real, metal or lj", name);
    if ((stated == TS_UNITS_LJ) != (text->units == TS_UNITS_LJ))
        return TS_REFUSE(err, &text->lines.origin,
                         "the file is in %s units, which do not convert to the run's %s; set system.units = %s", name,
                         ts_unit_system_name(text->units), name);
    text->units = stated;
    text->states_units = true;
    return TS_OK;
}

static ts_status next_line(ts_potential_text *text, char **line, ts_error *err)
{
    TS_TRY(ts_lines_next(&text->lines, line, err));
    text->words.origin = text->lines.origin;
    text->words.count = 0;
    return *line && text->lines.origin.line == 1 ? read_units_tag(text, *line, err) : TS_OK;
}

ts_status ts_potential_skip(ts_potential_text *text, int lines, ts_error *err)
{
    for (char *line; lines > 0; lines--)
        TS_TRY(next_line(text, &line, err));
    return TS_OK;
}

ts_status ts_potential_next(ts_potential_text *text, ts_error *err)
{
    do {
        char *line;
        TS_TRY(next_line(text, &line, err));
        if (!line)
            break;
        line[strcspn(line, "#")] = '\0';
        TS_TRY(ts_refuse_look_alikes(line, &text->words.origin, err));
        TS_TRY(ts_words_split(&text->words, line, err));
    } while (text->words.count == 0);
    return TS_OK;
}

bool ts_is_not_finite(const char *word)
{
    char *end;
    const double value = strtod(word, &end);
    return !*end && !isfinite(value);
}

ts_status ts_potential_number(const ts_potential_text *text, int index, const char *what, double *value, ts_error *err)
{
    if (ts_parse_real(text->words.word[index], value))
        return TS_OK;
    return TS_REFUSE(
        err, &text->words.origin,
        "'%s' in %s is not a finite number; write numbers like 0.15 or 1.5e-1, and as many as the header says",
        text->words.word[index], what);
}
