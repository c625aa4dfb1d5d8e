#include "io/formats/lammps/eam_file.h"

#include "io/formats/lammps/potential_text.h"
#include "io/output/files.h"
#include "src/model/elements.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The slopes take five points. */
enum { LEAST_POINTS = 5, MOST_POINTS = 10000000, MOST_ELEMENTS = 1000, WHAT_BYTES = 96 };

#define CHECK_THE_FORMAT \
    "check the counts in the header, and that the extension (.eam, .eam.alloy or .eam.fs) names the file's format"

typedef struct {
    ts_potential_text text;
    ts_eam_file *file;
    long first_surplus_line;   /* 0 while no array had spare values */
    bool has_short_first_line; /* in some array */
    ts_error *err;
} reader;

static ts_status next_line(reader *in, const char *what)
{
    TS_TRY(ts_potential_next(&in->text, in->err));
    if (in->text.words.count > 0)
        return TS_OK;
    return TS_REFUSE(in->err, &in->text.words.origin, "the file ends before %s is complete; " CHECK_THE_FORMAT, what);
}

static ts_status refuse_line(const reader *in, const char *form)
{
    return TS_REFUSE(in->err, &in->text.words.origin, "expected \"%s\" on this line; " CHECK_THE_FORMAT, form);
}

/* Many functions are singular at 0, which no pair reaches. A huge value counts too, since it overflows single
 * precision. */
static bool is_singular(const char *word)
{
    double value;
    return ts_parse_real(word, &value) ? fabs(value) > 1e30 : ts_is_not_finite(word);
}

/* Each array starts on a new line, so spare values on its last line belong to nothing. */
static ts_status read_array(reader *in, int32_t n, const char *function, const char *element, ts_list *into)
{
    const ts_words *words = &in->text.words;
    char what[WHAT_BYTES];
    snprintf(what, sizeof what, "the %s of %s", function, element);
    int32_t seen = 0, singular = 0;
    for (int line = 0; seen < n; line++) {
        TS_TRY(next_line(in, what));
        in->has_short_first_line |= line == 1 && seen < words->count;
        for (int w = 0; w < words->count; w++) {
            double value = 0;
            if (seen == singular && seen <= n / 5 && is_singular(words->word[w]))
                singular++;
            else
                TS_TRY(ts_potential_number(&in->text, w, what, &value, in->err));
            if (seen++ < n)
                TS_TRY(TS_LIST_PUSH(into, value, in->err));
        }
    }
    double *values = (double *)into->items + into->count - n;
    for (int32_t k = singular - 1; k >= 0; k--)
        values[k] = 2 * values[k + 1] - values[k + 2];
    if (seen > n && in->first_surplus_line == 0)
        in->first_surplus_line = words->origin.line;
    return TS_OK;
}

static ts_status read_element_line(reader *in, ts_eam_element *element)
{
    const ts_words *words = &in->text.words;
    TS_TRY(next_line(in, "the list of elements"));
    double number, other;
    const bool is_array_line = words->count > 4 && ts_parse_real(words->word[3], &other);
    if (words->count < 2 || is_array_line || !ts_parse_real(words->word[0], &number) ||
        !ts_parse_real(words->word[1], &element->mass))
        return refuse_line(in, "atomic number, mass, lattice constant, lattice");
    if (in->file->format == TS_EAM_FUNCFL) {
        const char *symbol = ts_element_symbol(fabs(number) < INT32_MAX ? (int32_t)number : 0);
        if (*symbol)
            snprintf(element->name, sizeof element->name, "%s", symbol);
        else
            snprintf(element->name, sizeof element->name, "%.4g amu", element->mass);
    }
    return TS_OK;
}

static ts_status read_positive(const reader *in, int index, const char *what, double *value)
{
    TS_TRY(ts_potential_number(&in->text, index, "the header", value, in->err));
    if (*value >= TS_FINEST_GRID && *value <= TS_WIDEST_GRID)
        return TS_OK;
    return TS_REFUSE(in->err, &in->text.words.origin, "%s is %g; give a positive number, from %g to %g", what, *value,
                     TS_FINEST_GRID, TS_WIDEST_GRID);
}

static ts_status read_grids(reader *in)
{
    const ts_words *words = &in->text.words;
    ts_eam_file *file = in->file;
    TS_TRY(next_line(in, "the header"));
    if (words->count < 5)
        return refuse_line(in, "Nrho drho Nr dr cutoff");
    TS_TRY(ts_words_integer(words, 0, "Nrho", LEAST_POINTS, MOST_POINTS, &file->rho.n, in->err));
    TS_TRY(read_positive(in, 1, "drho", &file->rho.spacing));
    TS_TRY(ts_words_integer(words, 2, "Nr", LEAST_POINTS, MOST_POINTS, &file->r.n, in->err));
    TS_TRY(read_positive(in, 3, "dr", &file->r.spacing));
    return read_positive(in, 4, "the cutoff", &file->cutoff);
}

static ts_status read_funcfl(reader *in)
{
    static const char element[] = "the element";
    ts_eam_file *file = in->file;
    TS_TRY(ts_eam_file_make_elements(file, 1, in->err));
    TS_TRY(ts_potential_skip(&in->text, 1, in->err));
    TS_TRY(read_element_line(in, file->element));
    TS_TRY(read_grids(in));
    TS_TRY(read_array(in, file->rho.n, "embedding function", element, &file->embedding));
    TS_TRY(read_array(in, file->r.n, "effective charge", element, &file->pair));
    return read_array(in, file->r.n, "density", element, &file->density);
}

static ts_status read_element_names(reader *in)
{
    const ts_words *words = &in->text.words;
    ts_eam_file *file = in->file;
    TS_TRY(next_line(in, "the header"));
    int64_t count;
    if (!ts_parse_integer(words->word[0], &count) || count < 1 || count > MOST_ELEMENTS || count != words->count - 1)
        return refuse_line(in, "the number of elements, and the name of each");
    TS_TRY(ts_eam_file_make_elements(file, (int32_t)count, in->err));
    for (int32_t e = 0; e < count; e++)
        snprintf(file->element[e].name, TS_NAME_BYTES, "%s", words->word[e + 1]);
    return TS_OK;
}

static ts_status read_setfl(reader *in)
{
    ts_eam_file *file = in->file;
    TS_TRY(ts_potential_skip(&in->text, 3, in->err));
    TS_TRY(read_element_names(in));
    TS_TRY(read_grids(in));
    for (int32_t e = 0; e < file->n_elements; e++) {
        TS_TRY(read_element_line(in, &file->element[e]));
        TS_TRY(read_array(in, file->rho.n, "embedding function", file->element[e].name, &file->embedding));
        for (int32_t taker = 0; taker < (file->format == TS_EAM_FS ? file->n_elements : 1); taker++)
            TS_TRY(read_array(in, file->r.n, "density", file->element[e].name, &file->density));
    }
    for (int32_t a = 0; a < file->n_elements; a++)
        for (int32_t b = 0; b <= a; b++) {
            char pair[2 * TS_NAME_BYTES];
            snprintf(pair, sizeof pair, "%s-%s", file->element[a].name, file->element[b].name);
            TS_TRY(read_array(in, file->r.n, "pair function", pair, &file->pair));
        }
    return TS_OK;
}

/* LAMMPS ignores whatever follows. Many spare numbers mean a wrong count or format, or terms that would be lost. So do
 * a few, if an earlier array's spare line was taken for the start of the next. */
static ts_status check_end(reader *in)
{
    const ts_words *words = &in->text.words;
    double value;
    TS_TRY(ts_potential_next(&in->text, in->err));
    const ts_origin first = words->origin;
    for (int64_t spare = 0; words->count > 0 && ts_parse_real(words->word[0], &value);) {
        spare += words->count;
        if (in->has_short_first_line || spare >= in->file->r.n / (spare > words->count ? 4 : 1))
            return TS_REFUSE(in->err, &first, "numbers follow the last array; " CHECK_THE_FORMAT);
        if (in->first_surplus_line == 0)
            in->first_surplus_line = first.line;
        TS_TRY(ts_potential_next(&in->text, in->err));
    }
    return TS_OK;
}

/* The last extension that names a format counts, so .gz or a browser's .txt may follow. */
static bool find_named_format(const char *path, ts_eam_format *format)
{
    static const struct {
        const char *extension;
        ts_eam_format format;
    } known[] = {{"eam", TS_EAM_FUNCFL}, {"alloy", TS_EAM_ALLOY}, {"setfl", TS_EAM_ALLOY}, {"fs", TS_EAM_FS}};
    char name[TS_PATH_BYTES];
    snprintf(name, sizeof name, "%s", path);
    for (char *dot; (dot = strrchr(name, '.')) && !strchr(dot, '/'); *dot = '\0')
        for (size_t k = 0; k < sizeof known / sizeof *known; k++)
            if (ts_same_word(dot + 1, known[k].extension)) {
                *format = known[k].format;
                return true;
            }
    return false;
}

static void give_warnings(const reader *in, const char *path)
{
    ts_lines_warn_if_cut(&in->text.lines);
    if (in->first_surplus_line > 0)
        ts_warn(in->err->listener, NULL,
                "%s:%ld: an array has more values than the header says, and the spare ones are dropped", path,
                in->first_surplus_line);
}

static ts_status read_file(reader *in, const char *path, const ts_settings *settings)
{
    ts_eam_file *file = in->file;
    TS_TRY(ts_potential_open(&in->text, path, settings, "forces.eam", in->err));
    TS_TRY(file->format == TS_EAM_FUNCFL ? read_funcfl(in) : read_setfl(in));
    file->states_units = in->text.states_units;
    file->units = in->text.states_units || settings->units == TS_UNITS_LJ ? in->text.units : TS_UNITS_METAL;
    return check_end(in);
}

static ts_status read_as(ts_eam_format format, const char *path, const ts_settings *settings, bool warns,
                         ts_eam_file *file, ts_error *err)
{
    ts_eam_file_clear(file);
    file->format = format;
    reader in = {.file = file, .err = err};
    const ts_status status = read_file(&in, path, settings);
    if (status == TS_OK && warns)
        give_warnings(&in, path);
    ts_potential_close(&in.text);
    return status;
}

/* Many alloy files are published as .eam or .set. No file fits two formats with different meanings, so the name only
 * decides which is tried first, and which one's fault is reported. */
ts_status ts_eam_file_read(const char *path, const ts_settings *settings, bool warns, ts_eam_file *file, ts_error *err)
{
    ts_eam_format named = TS_EAM_ALLOY;
    const bool is_named = find_named_format(path, &named);
    if (read_as(named, path, settings, warns, file, err) != TS_BAD_INPUT)
        return err->status;
    for (ts_eam_format format = TS_EAM_FUNCFL; format <= TS_EAM_FS && ts_is_regular_file(path); format++)
        if (format != named &&
            read_as(format, path, settings, warns, file, &(ts_error){.listener = err->listener}) == TS_OK) {
            ts_error_clear(err);
            return TS_OK;
        }
    if (is_named)
        return err->status;
    return TS_REFUSE(err, ts_setting_origin(settings, "forces.eam"),
                     "%s is absent or fits no EAM format; quote a path that has blanks, or name the file .eam, "
                     ".eam.alloy or .eam.fs to learn which line is wrong",
                     path);
}

ts_status ts_eam_file_make_elements(ts_eam_file *file, int32_t count, ts_error *err)
{
    file->n_elements = count;
    file->element = calloc((size_t)count, sizeof *file->element);
    return file->element ? TS_OK : ts_out_of_memory(err, "the EAM file");
}

void ts_eam_file_clear(ts_eam_file *file)
{
    free(file->element);
    free(file->embedding.items);
    free(file->density.items);
    free(file->pair.items);
    *file = (ts_eam_file){0};
}

static const double *nth_array(const ts_list *arrays, int32_t position, ts_eam_grid grid)
{
    return (const double *)arrays->items + (int64_t)position * grid.n;
}

const double *ts_eam_embedding(const ts_eam_file *file, int32_t element)
{
    return nth_array(&file->embedding, element, file->rho);
}

const double *ts_eam_density(const ts_eam_file *file, int32_t giver, int32_t taker)
{
    return nth_array(&file->density, file->format == TS_EAM_FS ? giver * file->n_elements + taker : giver, file->r);
}

const double *ts_eam_pair(const ts_eam_file *file, int32_t a, int32_t b)
{
    const int32_t high = a > b ? a : b, low = a + b - high;
    return nth_array(&file->pair, high * (high + 1) / 2 + low, file->r);
}
