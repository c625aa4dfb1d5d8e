#include "io/formats/charmm/sections.h"

#include <string.h>

typedef struct {
    const char *keywords;
    ts_charmm_row_reader *read;
    const char *unbuilt;
} section;

static const section *find_section(const char *word)
{
    static const section sections[] = {
        {" ATOM ", ts_charmm_read_mass, NULL},
        {" BOND ", ts_charmm_read_bond, NULL},
        {" ANGL THET ", ts_charmm_read_angle, NULL},
        {" DIHE PHI ", ts_charmm_read_dihedral, NULL},
        {" IMPR IMPH ", ts_charmm_read_improper, NULL},
        {" CMAP ", ts_charmm_read_map, NULL},
        {" NONB NBON ", ts_charmm_read_well, NULL},
        {" NBFI ", ts_charmm_read_fix, NULL},
        {" HBON ", ts_charmm_read_hydrogen_bond, NULL},
        {" THOL NBTH ", NULL, "the Drude polarizable model"},
        {" FLUC ", NULL, "the fluctuating charge model"},
        {" EQUI ", NULL, "equivalence groups"},
    };
    for (size_t s = 0; s < sizeof sections / sizeof *sections; s++)
        if (ts_is_keyword(word, sections[s].keywords))
            return &sections[s];
    return NULL;
}

bool ts_charmm_starts_section(const char *word)
{
    return find_section(word) != NULL;
}

static ts_status read_heading(const ts_words *words, const section *part, ts_charmm_parameters *parameters,
                              ts_error *err)
{
    if (part->unbuilt)
        return TS_REFUSE(err, &words->origin, "the section %.40s (%s) is not built; use a force field without it",
                         words->word[0], part->unbuilt);
    if (part->read == ts_charmm_read_well)
        return ts_charmm_read_options(words, parameters, err);
    if (words->count > 2 && part->read != ts_charmm_read_hydrogen_bond)
        return TS_REFUSE(err, &words->origin,
                         "data follow %.40s on its line, as in X-PLOR's format, which is not built; use parameters in "
                         "CHARMM's format",
                         words->word[0]);
    return TS_OK;
}

/* Gives the next card, unless the data end there. */
static ts_status next_datum(ts_cards *cards, bool *ended, ts_error *err)
{
    TS_TRY(ts_cards_next(cards, err));
    const char *first = cards->words.count > 0 ? cards->words.word[0] : "END";
    cards->held = ts_is_keyword(first, " READ RETU ");
    *ended = cards->held || strcmp(first, "END") == 0;
    return TS_OK;
}

/* A line that starts with * is a title, unless it is a row whose first type is a pattern. */
static bool is_remark(const ts_words *words, const section *part)
{
    double value;
    const bool has_patterns = part && (part->read == ts_charmm_read_fix || part->read == ts_charmm_read_well);
    if (*words->word[0] == '*')
        return !has_patterns || words->count < 4 || !ts_parse_real(words->word[2], &value);
    return ts_is_keyword(words->word[0], " PRIN REMA ");
}

/* NAMD needs no END. A copy that is cut short nearly always ends within a line, and may have lost its NBFIX rows. */
static ts_status check_open_end(const ts_lines *lines, ts_error *err)
{
    if (lines->ends_within_line)
        return TS_REFUSE(err, &lines->origin,
                         "the parameters stop within a line and have no END, so the file seems cut short; use a "
                         "complete copy, or add a line with END");
    ts_warn(err->listener, NULL, "%s: the parameters have no END; check that the file is complete, and add that line",
            lines->origin.file);
    return TS_OK;
}

ts_status ts_charmm_read_parameters(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    const ts_words *words = &cards->words;
    parameters->reading++;
    for (const section *part = NULL;;) {
        bool ended;
        TS_TRY(next_datum(cards, &ended, err));
        if (words->count == 0)
            return check_open_end(&cards->lines, err);
        if (ended)
            return TS_OK;
        if (is_remark(words, part))
            continue;
        const section *next = find_section(words->word[0]);
        part = next ? next : part;
        if (next)
            TS_TRY(read_heading(words, next, parameters, err));
        else
            TS_TRY((part ? part->read : ts_charmm_read_mass)(cards, parameters, err));
    }
}

ts_status ts_charmm_read_residues(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    for (;;) {
        bool ended;
        TS_TRY(next_datum(cards, &ended, err));
        if (ended)
            return TS_OK;
        const char *first = cards->words.word[0];
        if (ts_is_keyword(first, " NONB NBON NBFI "))
            return TS_REFUSE(err, &cards->words.origin,
                             "parameters follow residues with no END between them; add that line");
        if (strcmp(first, "MASS") == 0)
            TS_TRY(ts_charmm_read_mass(cards, parameters, err));
    }
}
