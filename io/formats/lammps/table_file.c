#include "io/formats/lammps/table_file.h"

#include "io/formats/lammps/potential_text.h"
#include "src/model/unit_systems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER_FORM "N rows, and then perhaps R low high or RSQ low high, and FPRIME low high"

enum { MOST_ROWS = 100000000 };

typedef enum { AS_LISTED, EVEN_IN_R, EVEN_IN_R_SQUARED } spacing_rule;

typedef struct {
    int32_t n_rows;
    spacing_rule rule;
    double low, high;
} header;

static ts_status refuse_header(const ts_words *words, const ts_table_section *section, ts_error *err)
{
    return TS_REFUSE(err, &words->origin, "cannot read the header of the table %s; write " HEADER_FORM,
                     section->keyword);
}

static ts_status read_range(const ts_potential_text *text, int first, spacing_rule rule, header *head, ts_error *err)
{
    head->rule = rule;
    TS_TRY(ts_potential_number(text, first, "the header", &head->low, err));
    TS_TRY(ts_potential_number(text, first + 1, "the header", &head->high, err));
    if (head->low >= 0 && head->high > head->low)
        return TS_OK;
    return TS_REFUSE(err, &text->words.origin, "r cannot run from %g to %g; give 0 <= low < high", head->low,
                     head->high);
}

static ts_status read_header(ts_potential_text *text, const ts_table_section *section, header *head, ts_error *err)
{
    const ts_words *words = &text->words;
    TS_TRY(ts_potential_next(text, err));
    *head = (header){0};
    for (int w = 0; w < words->count;) {
        const char *name = words->word[w];
        const int values = ts_same_word(name, "N") ? 1 : 2;
        if (w + values >= words->count)
            return refuse_header(words, section, err);
        if (values == 1)
            TS_TRY(ts_words_integer(words, w + 1, "the number of rows", 2, MOST_ROWS, &head->n_rows, err));
        else if (ts_same_word(name, "R") || ts_same_word(name, "RSQ"))
            TS_TRY(read_range(text, w + 1, ts_same_word(name, "R") ? EVEN_IN_R : EVEN_IN_R_SQUARED, head, err));
        else if (ts_same_word(name, "BITMAP"))
            return TS_REFUSE(err, &words->origin, "BITMAP tables are not built; write the table with R or RSQ");
        else if (!ts_same_word(name, "FPRIME")) /* The forces alone give a Hermite spline all its slopes. */
            return refuse_header(words, section, err);
        w += 1 + values;
    }
    return head->n_rows > 0 ? TS_OK : refuse_header(words, section, err);
}

static double ruled_distance(const header *head, int32_t row)
{
    const double fraction = (double)row / (head->n_rows - 1), low = head->low, high = head->high;
    return head->rule == EVEN_IN_R ? low + fraction * (high - low)
                                   : sqrt(low * low + fraction * (high * high - low * low));
}

/* What the rows' own r has shown so far. */
typedef struct {
    double last;
    bool rises;
} listed_distances;

static void compare_distances(double r, double listed, long line, bool is_first, listed_distances *seen,
                              ts_table_section *section)
{
    const double difference = fabs(r - listed), step = is_first ? INFINITY : listed - seen->last;
    *seen = (listed_distances){listed, is_first || (seen->rises && step > 0)};
    if (section->moved_row == 0 && difference > 1e-3 * r)
        section->moved_row = line;
    if (section->contradicting_row == 0 && difference > fmax(1e-3 * r, step * 0.75))
        section->contradicting_row = line;
    if (!seen->rises)
        section->contradicting_row = 0;
}

static ts_status read_row(ts_potential_text *text, const header *head, int32_t row, listed_distances *seen,
                          ts_table_section *section, ts_error *err)
{
    const ts_words *words = &text->words;
    const int32_t kept = section->rows.count;
    TS_TRY(ts_potential_next(text, err));
    if (words->count <= 1)
        return TS_REFUSE(err, &words->origin, "the table %s ends after %d of its %d rows; complete it, or correct N",
                         section->keyword, row, head->n_rows);
    TS_TRY(ts_words_expect(words, 4, 4, "index r energy force", err));
    /* A table of a singular potential begins at its first finite row. */
    if (kept == 0 && row + 2 < head->n_rows && (ts_is_not_finite(words->word[2]) || ts_is_not_finite(words->word[3])))
        return TS_OK;
    double column[4];
    for (int c = 0; c < 4; c++)
        TS_TRY(ts_potential_number(text, c, "the table", &column[c], err));

    const double r = head->rule == AS_LISTED ? column[1] : ruled_distance(head, row);
    if (!(r <= TS_WIDEST_GRID))
        return TS_REFUSE(err, &words->origin, "r = %g is too far; end the table before %g", r, TS_WIDEST_GRID);
    compare_distances(r, column[1], words->origin.line, kept == 0, seen, section);
    const ts_table_row read = {r * ts_unit_factor(text->units, TS_LENGTH),
                               column[2] * ts_unit_factor(text->units, TS_ENERGY),
                               column[3] * ts_unit_factor(text->units, TS_FORCE)};
    const ts_table_row *earlier = section->rows.items;
    if (kept == 0 ? r < 0 : read.r_nm - earlier[kept - 1].r_nm < TS_FINEST_GRID)
        return TS_REFUSE(err, &words->origin, "r = %g is out of order; list the rows by rising r, from 0 or more", r);
    return TS_LIST_PUSH(&section->rows, read, err);
}

/* The keyword's line has been read. */
static ts_status read_section(ts_potential_text *text, ts_list *sections, ts_error *err)
{
    const ts_words *words = &text->words;
    double number;
    if (words->count == 4 && ts_parse_real(words->word[0], &number))
        return TS_REFUSE(
            err, &words->origin,
            "this row belongs to no table; correct N in the header above it, or begin a table with its keyword");
    ts_table_section started = {.origin = words->origin};
    snprintf(started.keyword, sizeof started.keyword, "%s", words->word[0]);
    TS_TRY(TS_LIST_PUSH(sections, started, err));
    ts_table_section *section = (ts_table_section *)sections->items + sections->count - 1;

    header head;
    TS_TRY(read_header(text, section, &head, err));
    section->is_even = head.rule == EVEN_IN_R;
    listed_distances seen = {0};
    for (int32_t row = 0; row < head.n_rows; row++)
        TS_TRY(read_row(text, &head, row, &seen, section, err));
    return TS_OK;
}

static ts_status read_sections(ts_potential_text *text, const ts_settings *settings, ts_list *sections, ts_error *err)
{
    TS_TRY(ts_potential_open(text, settings->table, settings, "forces.table", err));
    TS_TRY(ts_potential_next(text, err));
    if (text->words.count == 0)
        return TS_REFUSE(err, &text->words.origin, "the file holds no table; check the path");
    while (text->words.count > 0) {
        TS_TRY(read_section(text, sections, err));
        TS_TRY(ts_potential_next(text, err));
    }
    return TS_OK;
}

ts_status ts_table_file_read(const ts_settings *settings, bool warns, ts_list *sections, ts_error *err)
{
    ts_potential_text text;
    const ts_status status = read_sections(&text, settings, sections, err);
    if (status == TS_OK && warns)
        ts_lines_warn_if_cut(&text.lines);
    ts_potential_close(&text);
    return status;
}

void ts_table_file_clear(ts_list *sections)
{
    for (int32_t s = 0; s < sections->count; s++)
        free(((ts_table_section *)sections->items)[s].rows.items);
    free(sections->items);
    *sections = (ts_list){0};
}
