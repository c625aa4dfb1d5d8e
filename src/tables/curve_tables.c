/* Tabulated potentials for the kernels. All functions of distance are resampled on one grid, the finest among them, so
 * that a pair is located on it once. It runs from 0 to past the cutoff. A curve that is on that grid already is
 * unchanged. The kernels clamp distances at its `n_pieces`, which keeps an EAM file's functions constant past their
 * last point. */
#include "src/tables/tables.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_RADIAL_PIECES = 1 << 17, UNUSED = -1 };

/* An EAM file may have many more points than its curves need, and then they miss the cache. In mixed precision every
 * second point goes, while there are too many and the slopes change by little more than their rounding. They may change
 * more where two formulas were joined, and freely in the core, where files have steps and pairs have hundreds of eV. */
enum { CACHED_PIECES = 3000 };
static const double RMS_SLOPE_ERROR = 1e-5, WORST_SLOPE_ERROR = 5e-4, CORE_NM = 0.06;

typedef struct {
    ts_tables *tables;
    const ts_tabulated *model;
    double first, spacing;
    int32_t n_pieces;
    int32_t *first_piece; /* of each of the model's curves, once it is in the tables */
} curve_compiler;

/* Value and slope at x, by the piece that holds `inside`. */
static void sample(const ts_tabulated *model, const ts_curve *curve, double x, double inside, double out[2])
{
    const double piece = fmin(fmax(floor((inside - curve->first) / curve->spacing), 0), curve->n_pieces - 1);
    const double along = (x - curve->first) / curve->spacing - piece, t = fmin(fmax(along, 0), 1);
    const double *c = model->pieces[curve->first_piece + (int32_t)piece].c;
    const double slope = (3 * c[3] * t + 2 * c[2]) * t + c[1];
    out[0] = ((c[3] * t + c[2]) * t + c[1]) * t + c[0] + slope * (along - t);
    out[1] = slope / curve->spacing;
    if (x < curve->first && curve->first > 0) {
        /* Below a pair table's first row, the energy is extrapolated linearly, not r times the energy. */
        const double energy = c[0] / curve->first, energy_slope = (out[1] - energy) / curve->first;
        out[0] = x * (energy + energy_slope * (x - curve->first));
        out[1] = energy + energy_slope * (2 * x - curve->first);
    }
}

static ts_piece resample(const curve_compiler *c, const ts_curve *curve, int32_t piece)
{
    const double start = c->first + piece * c->spacing, nudge = 1e-6 * c->spacing;
    double a[2], b[2];
    if (start + nudge >= curve->cutoff_nm)
        return (ts_piece){{0, 0, 0, 0}};
    sample(c->model, curve, start, start + nudge, a);
    sample(c->model, curve, start + c->spacing, start + c->spacing - nudge, b);
    const double rise = b[0] - a[0], first = a[1] * c->spacing, last = b[1] * c->spacing;
    return (ts_piece){
        {(ts_real)a[0], (ts_real)first, (ts_real)(3 * rise - 2 * first - last), (ts_real)(first + last - 2 * rise)}};
}

/* The tables start with a curve of zeros, for pairs that have none. */
static int32_t add_radial(curve_compiler *c, int32_t index, double *cutoff_nm)
{
    if (index == UNUSED)
        return 0;
    *cutoff_nm = fmax(*cutoff_nm, c->model->curves[index].cutoff_nm);
    if (c->first_piece[index] == 0) {
        c->first_piece[index] = c->tables->n_pieces;
        for (int32_t piece = 0; piece < c->n_pieces; piece++)
            c->tables->pieces[c->tables->n_pieces++] = resample(c, &c->model->curves[index], piece);
    }
    return c->first_piece[index];
}

static ts_embedding add_embedding(curve_compiler *c, int32_t index)
{
    if (index == UNUSED)
        return (ts_embedding){{0, 0, 1}, 0, 0};
    const ts_curve *curve = &c->model->curves[index];
    if (c->first_piece[index] == 0) {
        c->first_piece[index] = c->tables->n_pieces;
        for (int32_t piece = 0; piece < curve->n_pieces; piece++, c->tables->n_pieces++)
            for (int k = 0; k < 4; k++)
                c->tables->pieces[c->tables->n_pieces].c[k] =
                    (ts_real)c->model->pieces[curve->first_piece + piece].c[k];
    }
    return (ts_embedding){{(ts_real)curve->first, (ts_real)(1 / curve->spacing), (ts_real)curve->n_pieces},
                          c->first_piece[index],
                          (ts_real)curve->level_for};
}

/* An error is taken as a part of the steepest slope that lies further out, or in the curve's outer half. */
static bool follows_curve(const curve_compiler *c, const ts_curve *curve)
{
    double steepest = DBL_MIN, worst = 0, squares = 0, samples = 0;
    for (int32_t piece = curve->n_pieces / 2; piece < curve->n_pieces; piece++)
        steepest = fmax(steepest, fabs(c->model->pieces[curve->first_piece + piece].c[1]) / curve->spacing);
    for (int32_t piece = c->n_pieces - 1; piece >= 0 && c->first + piece * c->spacing > CORE_NM; piece--) {
        const ts_piece p = resample(c, curve, piece);
        for (int quarter = 1; quarter < 4; quarter++) {
            const double t = quarter / 4.0, x = c->first + (piece + t) * c->spacing;
            if (x >= curve->cutoff_nm)
                continue;
            double exact[2];
            sample(c->model, curve, x, x, exact);
            steepest = fmax(steepest, fabs(exact[1]));
            const double error = (((3 * t * p.c[3] + 2 * p.c[2]) * t + p.c[1]) / c->spacing - exact[1]) / steepest;
            worst = fmax(worst, fabs(error));
            squares += error * error;
            samples++;
        }
    }
    return worst <= WORST_SLOPE_ERROR && squares <= samples * RMS_SLOPE_ERROR * RMS_SLOPE_ERROR;
}

static int32_t radial_curve(const curve_compiler *c, int64_t type_pairs, int64_t i)
{
    return i < type_pairs ? c->model->pair[i] : c->model->density[i - type_pairs];
}

/* The grid keeps its point at `anchor`. */
static void thin_out_grid(curve_compiler *c, int64_t type_pairs, double anchor, double end)
{
    while (c->n_pieces > CACHED_PIECES) {
        curve_compiler coarser = *c;
        coarser.spacing *= 2;
        coarser.first = anchor - ceil(anchor / coarser.spacing) * coarser.spacing;
        coarser.n_pieces = (int32_t)ceil((end - coarser.first) / coarser.spacing) + 1;
        for (int64_t i = 0; i < 2 * type_pairs; i++) {
            const int32_t index = radial_curve(c, type_pairs, i);
            if (index != UNUSED && !follows_curve(&coarser, &c->model->curves[index]))
                return;
        }
        *c = coarser;
    }
}

static void choose_grid(curve_compiler *c, int64_t type_pairs)
{
    double end = 0, level_from = INFINITY;
    c->first = c->spacing = INFINITY;
    for (int64_t i = 0; i < (c->model->kind == TS_EAM ? 2 : 1) * type_pairs; i++) {
        const int32_t index = radial_curve(c, type_pairs, i);
        if (index == UNUSED)
            continue;
        const ts_curve *curve = &c->model->curves[index];
        c->first = fmin(c->first, curve->first);
        c->spacing = fmin(c->spacing, curve->spacing);
        end = fmax(end, curve->cutoff_nm);
        if (curve->level_for > 0)
            level_from = curve->first + curve->n_pieces * curve->spacing;
    }
    if (end <= c->first) {
        c->first = end = 0;
        c->spacing = 1;
    }
    c->spacing = fmax(c->spacing, end / MOST_RADIAL_PIECES);
    c->first -= ceil(c->first / c->spacing) * c->spacing;
    c->n_pieces = (int32_t)ceil((end - c->first) / c->spacing) + 1;
    if (c->model->kind == TS_EAM && BY_PRECISION(true, false))
        thin_out_grid(c, type_pairs, fmin(level_from, end), end);
    ts_pair_potential *potential = &c->tables->potential;
    potential->tabulated = c->model->kind;
    potential->radial = (ts_curve_grid){(ts_real)c->first, (ts_real)(1 / c->spacing),
                                        (ts_real)fmin(c->n_pieces, (level_from - c->first) / c->spacing)};
    potential->tabulated_reach2 = (ts_real)(end * end);
}

static void add_type_pairs(curve_compiler *c, int64_t n)
{
    ts_tables *tables = c->tables;
    const bool eam = c->model->kind == TS_EAM;
    tables->n_pieces = c->n_pieces;
    for (int64_t a = 0; a < n; a++) {
        for (int64_t b = 0; b < n; b++) {
            ts_pair_curves *curves =
                &tables->pair_curves[(int64_t)tables->new_type[a] * tables->n_lj_types + tables->new_type[b]];
            double cutoff_nm = 0;
            curves->pair = add_radial(c, c->model->pair[a * n + b], &cutoff_nm);
            if (eam) {
                curves->density_at[0] = add_radial(c, c->model->density[b * n + a], &cutoff_nm);
                curves->density_at[1] = add_radial(c, c->model->density[a * n + b], &cutoff_nm);
            } else if (c->model->pair[a * n + b] != UNUSED) {
                curves->shortest2 = (ts_real)pow(c->model->curves[c->model->pair[a * n + b]].first, 2);
            }
            curves->cutoff2 = (ts_real)(cutoff_nm * cutoff_nm);
        }
        tables->embeddings[tables->new_type[a]] = add_embedding(c, eam ? c->model->embedding[a] : UNUSED);
    }
}

bool ts_tables_add_curves(ts_tables *tables, const ts_topology *topology)
{
    const ts_tabulated *model = &topology->tabulated;
    const size_t types = (size_t)tables->n_lj_types;
    curve_compiler c = {.tables = tables, .model = model};
    choose_grid(&c, (int64_t)topology->n_lj_types * topology->n_lj_types);
    const size_t most_pieces = ((size_t)model->n_curves + 1) * (size_t)c.n_pieces + (size_t)model->n_pieces;
    c.first_piece = calloc((size_t)model->n_curves + 1, sizeof *c.first_piece);
    tables->pieces = most_pieces < INT32_MAX ? calloc(most_pieces, sizeof *tables->pieces) : NULL;
    tables->pair_curves = calloc(types * types, sizeof *tables->pair_curves);
    tables->embeddings = calloc(types, sizeof *tables->embeddings);
    const bool whole = c.first_piece && tables->pieces && tables->pair_curves && tables->embeddings;
    if (whole)
        add_type_pairs(&c, topology->n_lj_types);
    free(c.first_piece);
    return whole;
}
