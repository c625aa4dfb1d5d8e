/* A stream file is a CHARMM script. The commands that choose and read data are obeyed, since some files hold two
 * models of one molecule; any that could change the system in another way is refused. */
#include "io/formats/charmm/script.h"

#include "io/formats/charmm/sections.h"
#include "io/formats/charmm/variables.h"
#include "io/formats/extensions.h"
#include "io/formats/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_STREAM = 16, DEFAULT_NBXMOD = 5 };

#define HARMLESS_COMMANDS " BOML WRNL PRNL IOFO ECHO LABE ENDI CLOS REMA END "

typedef struct {
    ts_charmm_parameters *parameters;
    ts_charmm_variables variables;
    const char *outermost; /* the file that the run file names, beside which other files are sought */
    ts_names units;        /* to places in `paths` */
    ts_list paths;         /* char */
    ts_cards files[DEEPEST_STREAM];
    int depth;
    ts_readings readings;
} script;

typedef char path_text[TS_PATH_BYTES];

static ts_cards *current(script *run)
{
    return &run->files[run->depth - 1];
}

static ts_status enter_file(script *run, const char *path, const ts_origin *named_at, ts_error *err)
{
    if (run->depth == DEEPEST_STREAM)
        return TS_REFUSE(err, named_at, "files stream each other %d deep; check that none streams itself",
                         DEEPEST_STREAM);
    TS_TRY(ts_count_reading(&run->readings, path, named_at, err));
    return ts_cards_open(&run->files[run->depth++], path, named_at, err);
}

static void leave_file(script *run)
{
    ts_cards_close(&run->files[--run->depth]);
}

/* The place of the word after `keyword`, or 0. */
static int argument_of(const ts_words *words, int at, const char *keyword)
{
    for (int w = at + 1; w + 1 < words->count; w++)
        if (ts_is_keyword(words->word[w], keyword))
            return w + 1;
    return 0;
}

static ts_status find_path(script *run, int word, path_text path, ts_error *err)
{
    char name[TS_CHARMM_VALUE_BYTES];
    TS_TRY(ts_charmm_expand(&run->variables, current(run), word, name, err));
    if (!ts_path_beside(run->outermost, name, path))
        return TS_REFUSE(err, &current(run)->words.origin, "the path of %s is too long; move the files", name);
    return TS_OK;
}

static ts_status open_unit(script *run, int at, ts_error *err)
{
    const ts_words *words = &current(run)->words;
    const int unit = argument_of(words, at, " UNIT "), name = argument_of(words, at, " NAME ");
    if (!unit || !name)
        return TS_REFUSE(err, &words->origin, "this opens no file; write \"open read card unit 10 name FILE\"");
    path_text path = "";
    TS_TRY(find_path(run, name, path, err));
    TS_TRY(ts_names_set(&run->units, words->word[unit], run->paths.count, err));
    return ts_list_append(&run->paths, path, strlen(path) + 1, 1, err);
}

/* The data follow the command, unless it names a unit or a file. */
static ts_status read_data(script *run, int at, ts_error *err)
{
    const ts_words *words = &current(run)->words;
    const char *what = at + 1 < words->count ? words->word[at + 1] : "";
    if (!ts_is_keyword(what, " RTF PARA "))
        return TS_REFUSE(err, &words->origin, "'read %.40s' is not built; keep only 'read rtf' and 'read para'", what);
    const int unit = argument_of(words, at, " UNIT "), name = argument_of(words, at, " NAME ");
    const bool elsewhere = name || (unit && strcmp(words->word[unit], "5") != 0);
    if (name) {
        path_text path;
        TS_TRY(find_path(run, name, path, err));
        TS_TRY(enter_file(run, path, &words->origin, err));
    } else if (elsewhere) {
        const int32_t place = ts_names_find(&run->units, words->word[unit]);
        if (place < 0)
            return TS_REFUSE(err, &words->origin, "unit %.40s is not open; open it first", words->word[unit]);
        TS_TRY(enter_file(run, (char *)run->paths.items + place, &words->origin, err));
    }
    TS_TRY((*what == 'R' ? ts_charmm_read_residues : ts_charmm_read_parameters)(current(run), run->parameters, err));
    if (elsewhere)
        leave_file(run);
    return TS_OK;
}

static ts_status stream_word(script *run, int word, ts_error *err)
{
    path_text path;
    TS_TRY(find_path(run, word, path, err));
    return enter_file(run, path, &current(run)->words.origin, err);
}

/* The toppar.str of CHARMM-GUI's OpenMM folder is not a script, but a list of paths. */
static bool is_path_alone(const ts_words *words)
{
    static const char *const extensions[] = {".rtf", ".prm", ".str", ".par", ".inp"};
    for (size_t e = 0; words->count == 1 && *words->word[0] != '*' && e < sizeof extensions / sizeof *extensions; e++)
        if (ts_has_extension(words->word[0], extensions[e]))
            return true;
    return false;
}

static ts_status stream_file(script *run, int at, ts_error *err)
{
    TS_TRY(ts_words_expect(&current(run)->words, at + 2, at + 2, "stream FILE", err));
    return stream_word(run, at + 1, err);
}

static ts_status go_to_label(ts_cards *cards, int at, ts_error *err)
{
    const ts_words *words = &cards->words;
    const ts_origin origin = words->origin;
    char label[TS_CHARMM_VALUE_BYTES];
    TS_TRY(ts_words_expect(words, at + 2, at + 2, "goto LABEL", err));
    snprintf(label, sizeof label, "%s", words->word[at + 1]);
    do {
        TS_TRY(ts_cards_next(cards, err));
        if (words->count == 0)
            return TS_REFUSE(err, &origin, "no label %s follows, and loops are not built; add the label", label);
    } while (words->count < 2 || !ts_is_keyword(words->word[0], " LABE ") || strcmp(words->word[1], label) != 0);
    return TS_OK;
}

/* Goes to the ELSE or ENDIF of the branch that is not taken. */
static ts_status skip_branch(ts_cards *cards, ts_error *err)
{
    const ts_words *words = &cards->words;
    const ts_origin origin = words->origin;
    for (int open = 1; open > 0;) {
        TS_TRY(ts_cards_next(cards, err));
        if (words->count == 0)
            return TS_REFUSE(err, &origin, "this branch has no end; add an endif");
        open += strcmp(words->word[0], "IF") == 0 && strcmp(words->word[words->count - 1], "THEN") == 0;
        open -= ts_is_keyword(words->word[0], open == 1 ? " ENDI ELSE " : " ENDI ");
    }
    return TS_OK;
}

/* Skips the IF conditions that hold. `at` is left at the command, or beyond the words if there is none to run. */
static ts_status pass_conditions(script *run, int *at, ts_error *err)
{
    ts_cards *cards = current(run);
    const ts_words *words = &cards->words;
    run->variables.n_types = run->parameters->numbered_types.count;
    while (*at < words->count && strcmp(words->word[*at], "IF") == 0) {
        bool holds;
        TS_TRY(ts_charmm_decide(&run->variables, cards, *at, &holds, err));
        *at += 4 + (strcmp(words->word[*at + 4], "THEN") == 0);
        if (!holds) {
            *at = INT32_MAX;
            return strcmp(words->word[words->count - 1], "THEN") == 0 ? skip_branch(cards, err) : TS_OK;
        }
    }
    return TS_OK;
}

/* Plain parameter and residue files have no READ, and files edited for NAMD have lost theirs. */
static ts_status read_bare_data(script *run, ts_error *err)
{
    ts_cards *cards = current(run);
    const char *first = cards->words.word[0];
    if (strcmp(first, "MASS") == 0)
        return ts_charmm_read_mass(cards, run->parameters, err);
    if (isdigit((unsigned char)*first) && cards->words.count <= 2) /* a residue file's version */
        return TS_OK;
    if (ts_is_keyword(first, " RESI PRES DECL DEFA AUTO "))
        return ts_charmm_read_residues(cards, run->parameters, err);
    cards->held = true;
    if (ts_charmm_starts_section(first))
        return ts_charmm_read_parameters(cards, run->parameters, err);
    return TS_REFUSE(err, &cards->words.origin,
                     "'%.40s' is not a section of a CHARMM parameter file, or a command that is built; correct the "
                     "line, or put ! before it if it changes no parameter",
                     ts_cards_as_written(cards, 0));
}

static ts_status obey_card(script *run, ts_error *err)
{
    ts_cards *cards = current(run);
    if (is_path_alone(&cards->words))
        return stream_word(run, 0, err);
    int at = 0;
    TS_TRY(pass_conditions(run, &at, err));
    if (at >= cards->words.count)
        return TS_OK;
    const char *command = cards->words.word[at];
    if (*command == '*' || ts_is_keyword(command, HARMLESS_COMMANDS))
        return TS_OK;
    if (ts_is_keyword(command, " SET "))
        return ts_charmm_set(&run->variables, cards, at, err);
    if (ts_is_keyword(command, " READ "))
        return read_data(run, at, err);
    if (ts_is_keyword(command, " OPEN "))
        return open_unit(run, at, err);
    if (ts_is_keyword(command, " STRE "))
        return stream_file(run, at, err);
    if (ts_is_keyword(command, " GOTO "))
        return go_to_label(cards, at, err);
    if (ts_is_keyword(command, " ELSE "))
        return skip_branch(cards, err);
    if (ts_is_keyword(command, " RETU STOP ")) {
        leave_file(run);
        return TS_OK;
    }
    if (at > 0)
        return TS_REFUSE(err, &cards->words.origin, "the command '%.40s' is not built; remove the line", command);
    return read_bare_data(run, err);
}

static ts_status run_file(script *run, const ts_origin *named_at, ts_error *err)
{
    TS_TRY(enter_file(run, run->outermost, named_at, err));
    while (run->depth > 0) {
        TS_TRY(ts_cards_next(current(run), err));
        if (current(run)->words.count == 0)
            leave_file(run);
        else
            TS_TRY(obey_card(run, err));
    }
    return TS_OK;
}

ts_status ts_charmm_read_files(const ts_settings *settings, ts_charmm_parameters *parameters, ts_error *err)
{
    const ts_origin *named_at = ts_setting_origin(settings, "system.parameters");
    *parameters = (ts_charmm_parameters){.nbxmod = DEFAULT_NBXMOD, .e14fac = 1};
    if (!*settings->parameters)
        return TS_REFUSE(err, named_at,
                         "a .psf holds no force constants; set system.parameters to its .prm and .str files");
    char paths[sizeof settings->parameters], *rest;
    memcpy(paths, settings->parameters, sizeof paths);
    script run = {.parameters = parameters, .outermost = strtok_r(paths, "\n", &rest)};
    ts_status status = TS_OK;
    for (; status == TS_OK && run.outermost; run.outermost = strtok_r(NULL, "\n", &rest))
        status = run_file(&run, named_at, err);
    while (run.depth > 0)
        leave_file(&run);
    ts_charmm_variables_clear(&run.variables);
    ts_names_clear(&run.units);
    ts_names_clear(&run.readings.seen);
    free(run.paths.items);
    return status;
}
