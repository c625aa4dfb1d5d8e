/* Lennard-Jones coefficients: Pair Coeffs has a row for each type, which are mixed, and PairIJ Coeffs one for each
 * pair. After the types come epsilon and sigma, and then either a cutoff or CHARMM's epsilon and sigma for 1-4 pairs.
 */
#include "io/formats/lammps/data_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *prefix, *form;
    bool has_cutoff, has_one_four, cuts_coulomb;
} pair_style;

static const pair_style styles[] = {
    {"", "epsilon sigma [cutoff | epsilon14 sigma14]", true, true, false},
    {"lj/cut/coul/cut", "epsilon sigma [cutoff]", true, false, true},
    {"lj/cut", "epsilon sigma [cutoff]", true, false, false},
    {"lj/charmm", "epsilon sigma [epsilon14 sigma14]", false, true, false},
    {"lj/charmmfsw", "epsilon sigma [epsilon14 sigma14]", false, true, false},
};

/* These differ only in how the Coulomb energy is summed, which the run file decides. */
static bool is_plain_coulomb(const char *suffix)
{
    static const char *const suffixes[] = {"",          "/coul/long",   "/coul/msm",
                                           "/coul/cut", "/coul/charmm", "/coul/charmmfsh"};
    for (size_t s = 0; s < sizeof suffixes / sizeof *suffixes; s++)
        if (ts_same_word(suffix, suffixes[s]))
            return true;
    return false;
}

static ts_status find_style(ts_data_rows *rows, const pair_style **style, ts_error *err)
{
    const char *name;
    TS_TRY(ts_data_style(rows, "pair", "", &name, err));
    for (*style = styles; *style < styles + sizeof styles / sizeof *styles; ++*style) {
        const size_t length = strlen((*style)->prefix);
        if (strncasecmp(name, (*style)->prefix, length) == 0 && is_plain_coulomb(name + length))
            return TS_OK;
    }
    return TS_REFUSE(err, &rows->words.origin,
                     "the pair style '%.40s' is not built; use lj/cut or lj/charmm, or a table with lj = none", name);
}

static ts_status read_coefficients(const ts_data_file *file, const pair_style *style, int first, ts_data_pair *pair,
                                   ts_error *err)
{
    const ts_words *words = &file->rows.words;
    const int n = words->count - first;
    double c[4] = {0};
    if (n != 2 && !(n == 3 && style->has_cutoff) && !(n == 4 && style->has_one_four))
        return TS_REFUSE(err, &words->origin, "this row has %d fields; write it as \"%s %s\"", words->count,
                         first == 1 ? "type" : "type type", style->form);
    TS_TRY(ts_words_reals(&file->rows.words, first, n, c, err));
    if (c[0] < 0 || c[1] < 0 || c[2] < 0 || c[3] < 0)
        return TS_REFUSE(err, &words->origin, "a pair coefficient is negative; give epsilon as the depth of the well");
    const ts_data_units *units = &file->units;
    pair->ordinary = (ts_data_well){c[0] * units->energy, c[1] * units->length};
    pair->one_four = n == 4 ? (ts_data_well){c[2] * units->energy, c[3] * units->length} : pair->ordinary;
    pair->cutoff_nm = n == 3 ? c[2] * units->length : 0;
    if (n == 3 && c[2] == 0) /* a common way to switch a pair off */
        pair->ordinary.epsilon = pair->one_four.epsilon = 0;
    return TS_OK;
}

/* What ts_data_check_pairs needs to know of a row with `n` coefficients. */
static void note_columns(ts_data_file *file, const pair_style *style, int n, const ts_data_pair *pair)
{
    const bool has_other_cutoff =
        n == 3 && fabs(pair->cutoff_nm - ts_asked_coulomb_cutoff(file->settings)) > 1e-5 * pair->cutoff_nm;
    long *line = NULL;
    if (!*style->prefix && n > 2)
        line = n == 3 ? &file->unlabelled_cutoff_line : &file->unlabelled_one_four_line;
    else if (style->cuts_coulomb && has_other_cutoff)
        line = &file->coulomb_cutoff_line;
    if (line && *line == 0)
        *line = pair->line;
}

static ts_status read_pair(ts_data_file *file, const pair_style *style, int type_columns, ts_error *err)
{
    ts_data_pair pair = {.line = file->rows.words.origin.line};
    int32_t a, b;
    TS_TRY(read_coefficients(file, style, type_columns, &pair, err));
    TS_TRY(ts_data_type(file, TS_DATA_ATOMS, 0, &a, err));
    TS_TRY(ts_data_type(file, TS_DATA_ATOMS, type_columns - 1, &b, err));
    note_columns(file, style, file->rows.words.count - type_columns, &pair);
    pair.type[0] = a < b ? a : b;
    pair.type[1] = a < b ? b : a;
    return TS_LIST_PUSH(&file->pairs, pair, err);
}

static int compare_types(const void *left, const void *right)
{
    const int32_t *a = ((const ts_data_pair *)left)->type, *b = ((const ts_data_pair *)right)->type;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

static ts_status sort_pairs(ts_data_file *file, ts_error *err)
{
    ts_data_pair *pairs = file->pairs.items;
    qsort(pairs, (size_t)file->pairs.count, sizeof *pairs, compare_types);
    for (int32_t p = 1; p < file->pairs.count; p++)
        if (compare_types(&pairs[p], &pairs[p - 1]) == 0) {
            const ts_origin origin = ts_origin_at(file->rows.words.origin.file, pairs[p].line);
            return TS_REFUSE(err, &origin, "the pair of types %d and %d is also on line %ld; give each pair once",
                             pairs[p].type[0] + 1, pairs[p].type[1] + 1, pairs[p - 1].line);
        }
    return TS_OK;
}

static ts_status read_section(ts_data_file *file, int type_columns, int32_t n_rows, ts_error *err)
{
    const pair_style *style;
    TS_TRY(find_style(&file->rows, &style, err));
    for (int32_t row = 0; row < n_rows; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, n_rows, err));
        TS_TRY(read_pair(file, style, type_columns, err));
    }
    return sort_pairs(file, err);
}

ts_status ts_data_read_pairs(ts_data_file *file, ts_data_family family, ts_error *err)
{
    return read_section(file, 1, file->header.n_types[family], err);
}

ts_status ts_data_read_pairs_ij(ts_data_file *file, ts_data_family family, ts_error *err)
{
    const int32_t n_types = file->header.n_types[family];
    return read_section(file, 2, n_types * (n_types + 1) / 2, err);
}

static bool has_charges(const ts_data_file *file)
{
    const ts_data_atom *atoms = file->atoms.items;
    for (int32_t i = 0; i < file->atoms.count; i++)
        if (atoms[i].charge_e != 0)
            return true;
    return false;
}

ts_status ts_data_check_pairs(const ts_data_file *file, ts_error *err)
{
    const ts_settings *settings = file->settings;
    const bool is_charmm =
        file->has_charmm_terms || settings->lj == TS_LJ_CHARMM_SWITCH || settings->lj == TS_LJ_CHARMM_FORCE_SWITCH;
    ts_origin origin = file->rows.words.origin;
    origin.line = file->unlabelled_cutoff_line ? file->unlabelled_cutoff_line
                  : is_charmm                  ? 0
                                               : file->unlabelled_one_four_line;
    if (origin.line > 0)
        return TS_REFUSE(err, &origin,
                         "nothing says what these pair coefficients are, and Morse's or Buckingham's look the same; "
                         "name the style in the heading: 'Pair Coeffs # lj/cut' for epsilon, sigma and a cutoff, or "
                         "'# lj/charmm/coul/long' for 1-4 values");
    origin.line = file->coulomb_cutoff_line;
    if (origin.line > 0 && settings->coulomb == TS_COULOMB_TRUNCATE && has_charges(file))
        return TS_REFUSE(
            err, &origin,
            "under lj/cut/coul/cut this cutoff ends the pair's Coulomb energy too, which is not built; set "
            "%s to it, or label the section lj/cut if it is for Lennard-Jones alone",
            ts_coulomb_cutoff_key(file->settings));
    return TS_OK;
}

static const ts_data_pair *given_pair(const ts_data_file *file, int32_t a, int32_t b)
{
    const ts_data_pair *pairs = file->pairs.items;
    if (file->pairs.count == file->header.n_types[TS_DATA_ATOMS]) /* a row for each type, in order */
        return a == b ? &pairs[a] : NULL;
    const ts_data_pair key = {.type = {a < b ? a : b, a < b ? b : a}};
    return bsearch(&key, pairs, (size_t)file->pairs.count, sizeof key, compare_types);
}

static double mix_lengths(ts_mixing mixing, double a, double b)
{
    return mixing == TS_MIXING_GEOMETRIC ? sqrt(a * b) : (a + b) / 2;
}

static ts_data_well mix_wells(ts_mixing mixing, ts_data_well a, ts_data_well b)
{
    return (ts_data_well){sqrt(a.epsilon * b.epsilon), mix_lengths(mixing, a.sigma, b.sigma)};
}

static ts_data_pair mix(const ts_settings *settings, const ts_data_pair *a, const ts_data_pair *b)
{
    ts_data_pair mixed = {.ordinary = mix_wells(settings->mixing, a->ordinary, b->ordinary),
                          .one_four = mix_wells(settings->mixing, a->one_four, b->one_four)};
    const double run_nm = settings->cutoff_nm;
    if ((a->cutoff_nm > 0 && b->cutoff_nm > 0) || (a->cutoff_nm != b->cutoff_nm && isfinite(run_nm)))
        mixed.cutoff_nm = mix_lengths(settings->mixing, a->cutoff_nm > 0 ? a->cutoff_nm : run_nm,
                                      b->cutoff_nm > 0 ? b->cutoff_nm : run_nm);
    return mixed;
}

ts_lj_pair ts_data_lj_between(const ts_data_file *file, int32_t a, int32_t b, bool one_four)
{
    if (file->pairs.count == 0)
        return (ts_lj_pair){0};
    const ts_data_pair *given = given_pair(file, a, b);
    const ts_data_pair pair = given ? *given : mix(file->settings, given_pair(file, a, a), given_pair(file, b, b));
    const ts_data_well well = one_four ? pair.one_four : pair.ordinary;
    ts_lj_pair lj = ts_lj_from_well(well.epsilon, well.sigma);
    lj.cutoff_nm = pair.cutoff_nm;
    return lj;
}
