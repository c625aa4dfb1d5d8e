#include "io/formats/lammps/table.h"

#include "io/formats/lammps/table_curve.h"
#include "io/formats/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_TABLE = -1, NOT_LISTED = -2, EVERY_TYPE = -1 };

typedef struct {
    const ts_settings *settings;
    const ts_origin *origin; /* of table_pairs */
    int32_t n_types;
    ts_list sections;
    ts_words words;
    ts_error *err;
} chooser;

static const ts_table_section *section_at(const chooser *in, int32_t position)
{
    return (const ts_table_section *)in->sections.items + position;
}

static ts_status refuse_keyword(const chooser *in, const char *keyword)
{
    char known[256] = "";
    for (int32_t s = 0; s < in->sections.count; s++)
        ts_append_text(known, sizeof known, " %s", section_at(in, s)->keyword);
    return TS_REFUSE(in->err, in->origin, "%s has no table %s; use none, or one of%s", in->settings->table, keyword,
                     known);
}

/* Letter case counts, since files tell tables such as Aa and AA apart by it. */
static ts_status find_section(const chooser *in, const char *keyword, int32_t *found)
{
    *found = NO_TABLE;
    for (int32_t s = 0; s < in->sections.count; s++) {
        if (strcmp(section_at(in, s)->keyword, keyword) != 0)
            continue;
        if (*found != NO_TABLE)
            return TS_REFUSE(in->err, &section_at(in, s)->origin,
                             "the table %s is also on line %ld; keep one of the two", keyword,
                             section_at(in, *found)->origin.line);
        *found = s;
    }
    return *found != NO_TABLE || ts_same_word(keyword, "none") ? TS_OK : refuse_keyword(in, keyword);
}

static ts_status read_type(const chooser *in, int index, int32_t *type)
{
    *type = EVERY_TYPE;
    if (strcmp(in->words.word[index], "*") == 0)
        return TS_OK;
    TS_TRY(ts_words_integer(&in->words, index, "an atom type in forces.table_pairs", 1, in->n_types, type, in->err));
    --*type;
    return TS_OK;
}

/* An entry with a * takes the pairs that are still free, so those without one are applied first. */
static ts_status apply_entry(const chooser *in, int first_word, int stars, int32_t *pair)
{
    int32_t a, b, section;
    TS_TRY(read_type(in, first_word, &a));
    TS_TRY(read_type(in, first_word + 1, &b));
    TS_TRY(find_section(in, in->words.word[first_word + 2], &section));
    if ((a == EVERY_TYPE) + (b == EVERY_TYPE) != stars)
        return TS_OK;
    const int32_t n = in->n_types;
    if (stars == 0 && pair[a * n + b] != NOT_LISTED && pair[a * n + b] != section)
        return TS_REFUSE(in->err, in->origin, "forces.table_pairs gives the types %d %d two tables; keep one", a + 1,
                         b + 1);
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = 0; j < n; j++)
            if ((a == i || a == EVERY_TYPE) && (b == j || b == EVERY_TYPE) && pair[i * n + j] == NOT_LISTED)
                pair[i * n + j] = pair[j * n + i] = section;
    return TS_OK;
}

/* Gives each pair the position of its section. */
static ts_status choose_sections(chooser *in, int32_t *pair)
{
    char entries[sizeof in->settings->table_pairs];
    memcpy(entries, in->settings->table_pairs, sizeof entries);
    for (char *comma = strchr(entries, ','); comma; comma = strchr(comma, ','))
        *comma = ' ';
    in->words.origin = *in->origin;
    TS_TRY(ts_words_split(&in->words, entries, in->err));
    if (in->words.count % 3 != 0)
        return TS_REFUSE(in->err, in->origin,
                         "forces.table_pairs cannot be read; give two atom types and a keyword for each pair, such as "
                         "1 1 AA, 1 2 AB");
    for (int32_t ij = 0; ij < in->n_types * in->n_types; ij++)
        pair[ij] = NOT_LISTED;
    for (int stars = 0; stars <= 2; stars++)
        for (int w = 0; w < in->words.count; w += 3)
            TS_TRY(apply_entry(in, w, stars, pair));
    return TS_OK;
}

/* With Lennard-Jones on, tables may cover only some pairs. With it off, an unlisted pair would let atoms overlap. */
static ts_status resolve_unlisted(const chooser *in, int32_t *pair)
{
    for (int32_t ij = 0; ij < in->n_types * in->n_types; ij++) {
        if (pair[ij] != NOT_LISTED)
            continue;
        const int32_t i = ij / in->n_types + 1, j = ij % in->n_types + 1;
        if (in->settings->lj == TS_LJ_NONE)
            return TS_REFUSE(in->err, in->origin,
                             "forces.table_pairs leaves out the types %d %d; add their table, or \"%d %d none\" if "
                             "they are not to interact",
                             i, j, i, j);
        pair[ij] = NO_TABLE;
    }
    return TS_OK;
}

static ts_status add_curve(const chooser *in, const ts_table_section *section, bool warns, ts_curve_set *curves,
                           int32_t *number)
{
    const double cutoff_nm = in->settings->cutoff_nm > 0 ? in->settings->cutoff_nm : INFINITY;
    if (section->contradicting_row > 0) {
        const ts_origin origin = ts_origin_at(section->origin.file, section->contradicting_row);
        return TS_REFUSE(in->err, &origin,
                         "this row's r contradicts the range in the header of the table %s; correct the range, or "
                         "remove it so that the rows give r",
                         section->keyword);
    }
    if (cutoff_nm <= ((const ts_table_row *)section->rows.items)->r_nm)
        return TS_REFUSE(in->err, ts_setting_origin(in->settings, "forces.cutoff"),
                         "forces.cutoff ends the table %s before its first row; give a longer one, or remove the key",
                         section->keyword);
    if (warns && section->moved_row > 0)
        ts_warn(in->err->listener, NULL, "%s:%ld: r is rounded or a placeholder, so the header of %s gives it",
                section->origin.file, section->moved_row, section->keyword);
    return ts_table_add_curve(section, cutoff_nm, curves, number, in->err);
}

/* A section's curve is made at its first use. */
static ts_status replace_sections_by_curves(const chooser *in, bool warns, ts_curve_set *curves, int32_t *pair)
{
    int32_t *curve_of = malloc((size_t)in->sections.count * sizeof *curve_of);
    if (!curve_of)
        return ts_out_of_memory(in->err, "the pair tables");
    for (int32_t s = 0; s < in->sections.count; s++)
        curve_of[s] = NO_TABLE;
    ts_status status = TS_OK;
    for (int32_t ij = 0; ij < in->n_types * in->n_types && status == TS_OK; ij++) {
        if (pair[ij] == NO_TABLE)
            continue;
        if (curve_of[pair[ij]] == NO_TABLE)
            status = add_curve(in, section_at(in, pair[ij]), warns, curves, &curve_of[pair[ij]]);
        pair[ij] = curve_of[pair[ij]];
    }
    free(curve_of);
    return status;
}

static ts_status read_and_convert(chooser *in, bool warns, ts_curve_set *curves, int32_t *pair)
{
    TS_TRY(ts_table_file_read(in->settings, warns, &in->sections, in->err));
    TS_TRY(choose_sections(in, pair));
    TS_TRY(resolve_unlisted(in, pair));
    return replace_sections_by_curves(in, warns, curves, pair);
}

ts_status ts_read_pair_tables(const ts_settings *settings, int32_t n_types, bool warns, ts_curve_set *curves,
                              int32_t *pair, ts_error *err)
{
    chooser in = {.settings = settings,
                  .origin = ts_setting_origin(settings, "forces.table_pairs"),
                  .n_types = n_types,
                  .err = err};
    const ts_status status = read_and_convert(&in, warns, curves, pair);
    ts_table_file_clear(&in.sections);
    free(in.words.storage.items);
    return status;
}
