#include "io/formats/gromacs/sites.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIXED_DISTANCE = 2, OUT_OF_PLANE = 4, NONE = -1, KEY_BYTES = 40 };

typedef struct {
    ts_origin origin;
    ts_gmx_function function;
    bool derived;
} site_line;

typedef struct {
    ts_gmx_draft *draft;
    ts_term *sites;
    const site_line *lines;
    int32_t *site_of; /* each atom's place among the sites, or NONE */
    ts_names bonds, constraints, angles;
} completion;

/* From GROMACS's parameters to those of TS_VIRTUAL_SITE. */
static void set_construction(const ts_gmx_function *function, const double *p, ts_term *site)
{
    const bool on_line = function->family == TS_GMX_SITES_2;
    if (function->number != FIXED_DISTANCE) {
        site->p[0] = p[0];
        site->p[1] = p[1];
        site->p[2] = p[2];
        return;
    }
    site->p[3] = on_line ? p[0] : p[1];
    if (site->p[3] == 0) /* on its first parent */
        return;
    site->p[0] = on_line ? 1 : 1 - p[0];
    site->p[1] = on_line ? 0 : p[0];
}

static bool is_derivable(const ts_gmx_function *function)
{
    return function->family == TS_GMX_SITES_3 && function->number != 1;
}

ts_status ts_gmx_read_site(ts_gmx_draft *draft, ts_gmx_family family, const ts_words *words, ts_error *err)
{
    const int n_atoms = ts_gmx_families[family].n_atoms;
    ts_term site = {0};
    site_line line = {.origin = words->origin};
    TS_TRY(ts_gmx_read_atoms(draft, words, n_atoms, site.atom, err));
    for (int k = n_atoms; k < ts_term_atoms(TS_VIRTUAL_SITE); k++)
        site.atom[k] = site.atom[k - 1];
    TS_TRY(ts_gmx_read_built_function(family, words, &line.function, err));
    const bool bare = words->count <= n_atoms + 1;
    if (bare && family == TS_GMX_SITES_3 && !is_derivable(&line.function))
        return TS_REFUSE(err, &words->origin,
                         "this site has no parameters, and the dummy masses of pdb2gmx -vsite are not built yet; write "
                         "a b after the function, or build the topology without -vsite and set dynamics.hydrogen_mass");
    line.derived = bare && is_derivable(&line.function);
    if (!line.derived) {
        ts_gmx_parameters parameters;
        TS_TRY(ts_gmx_read_parameters(&line.function, words, n_atoms + 1, &parameters, err));
        set_construction(&line.function, parameters.value, &site);
    }
    TS_TRY(TS_LIST_PUSH(&draft->sites, line, err));
    return TS_LIST_PUSH(&draft->terms[TS_VIRTUAL_SITE], site, err);
}

/* For the ends of a bond, or of an angle at `apex`, in either order. */
static const char *key_of(int32_t a, int32_t apex, int32_t b, char key[KEY_BYTES])
{
    snprintf(key, KEY_BYTES, "%d %d %d", a < b ? a : b, apex, a < b ? b : a);
    return key;
}

static ts_status index_terms(const ts_list *list, int n_atoms, ts_names *index, ts_error *err)
{
    char key[KEY_BYTES];
    for (int32_t t = list->count - 1; t >= 0; t--) { /* so that the first wins */
        const int32_t *atom = ((const ts_term *)list->items)[t].atom;
        TS_TRY(ts_names_set(index, key_of(atom[0], n_atoms == 3 ? atom[1] : NONE, atom[n_atoms - 1], key), t, err));
    }
    return TS_OK;
}

/* The rest length or angle of a term, or NaN without one. */
static double rest_value(const ts_list *list, const ts_names *index, int32_t a, int32_t apex, int32_t b)
{
    char key[KEY_BYTES];
    const int32_t t = ts_names_find(index, key_of(a, apex, b, key));
    return t < 0 ? NAN : ((const ts_term *)list->items)[t].p[0];
}

static double constrained_length(const completion *work, int32_t a, int32_t b)
{
    return rest_value(&work->draft->constraints, &work->constraints, a, NONE, b);
}

static double length(const completion *work, int32_t a, int32_t b)
{
    const double bond = rest_value(&work->draft->terms[TS_BOND], &work->bonds, a, NONE, b);
    return isnan(bond) ? constrained_length(work, a, b) : bond;
}

static double angle(const completion *work, int32_t a, int32_t apex, int32_t b)
{
    return rest_value(&work->draft->terms[TS_ANGLE], &work->angles, a, apex, b);
}

/* Puts site s where its bond to i, and its angles to j and k, would have it with the parents at rest. */
static ts_status derive(const completion *work, const site_line *line, ts_term *site, ts_error *err)
{
    const int32_t s = site->atom[0], i = site->atom[1], j = site->atom[2], k = site->atom[3];
    const double r = length(work, s, i), rij = length(work, i, j), rik = length(work, i, k);
    const double to_j = angle(work, s, i, j), to_k = angle(work, s, i, k);
    double p[3] = {rij * sin(to_j) / (rij * sin(to_j) + rik * sin(to_k)), -r, 0};
    if (line->function.number != FIXED_DISTANCE) {
        const double between = angle(work, j, i, k), sine = sin(between);
        const double along_j = (cos(to_j) - cos(to_k) * cos(between)) / (sine * sine);
        const double along_k = (cos(to_k) - cos(to_j) * cos(between)) / (sine * sine);
        const double height = sqrt(1 - along_j * cos(to_j) - along_k * cos(to_k));
        p[0] = r * along_j / rij;
        p[1] = r * along_k / rik;
        p[2] = (line->function.number < 0 ? r : -r) * height / (rij * rik * sine);
    }
    if (!isfinite(p[0] + p[1] + p[2]))
        return TS_REFUSE(
            err, &line->origin,
            "this %s site has no parameters, and the bonds and angles at atom %d do not place it; write %s "
            "after the function",
            line->function.name, i + 1, line->function.parameters);
    set_construction(&line->function, p, site);
    return TS_OK;
}

static bool is_parent(const ts_term *site, int32_t atom)
{
    return site->atom[1] == atom || site->atom[2] == atom || site->atom[3] == atom;
}

static bool share_parents(const ts_term *a, const ts_term *b)
{
    for (int k = 1; k <= 3; k++)
        if (!is_parent(a, b->atom[k]) || !is_parent(b, a->atom[k]))
            return false;
    return true;
}

/* A term's first site, if its other atoms are that site's parents or are built on the same ones. Otherwise NONE. */
static int32_t enclosing_site(const completion *work, const int32_t *atom, int n_atoms)
{
    int32_t first = NONE;
    for (int k = 0; k < n_atoms && first == NONE; k++)
        first = work->site_of[atom[k]];
    for (int k = 0; k < n_atoms && first != NONE; k++) {
        const int32_t other = work->site_of[atom[k]];
        const ts_term *site = &work->sites[first];
        if (other == NONE ? !is_parent(site, atom[k]) : !share_parents(site, &work->sites[other]))
            return NONE;
    }
    return first;
}

static bool has_constrained_parents(const completion *work, const ts_term *site)
{
    for (int k = 1; k <= 3; k++) {
        const int32_t a = site->atom[k], b = site->atom[k % 3 + 1];
        if (a != b && isnan(constrained_length(work, a, b)))
            return false;
    }
    return site->atom[1] != site->atom[2];
}

static bool is_3fd(const site_line *line)
{
    return line->function.family == TS_GMX_SITES_3 && line->function.number == FIXED_DISTANCE;
}

/* grompp takes a 3fd site to be a fixed distance from its first two parents and from others of its kind, and it lets
 * a constraint describe a 3out site. */
static bool is_fixed_length(const completion *work, const int32_t *atom, int32_t s, bool is_constraint)
{
    const ts_term *site = &work->sites[s];
    const int32_t other = atom[atom[0] == site->atom[0]];
    if (abs(work->lines[s].function.number) == OUT_OF_PLANE)
        return is_constraint && other == site->atom[1];
    if (work->site_of[other] != NONE)
        return is_3fd(&work->lines[s]) && is_3fd(&work->lines[work->site_of[other]]);
    return is_3fd(&work->lines[s]) && other != site->atom[3];
}

static void drop_describing_terms(const completion *work, ts_list *list, int n_atoms)
{
    ts_term *terms = list->items;
    int32_t kept = 0;
    for (int32_t t = 0; t < list->count; t++) {
        const int32_t s = enclosing_site(work, terms[t].atom, n_atoms);
        const bool describes =
            s != NONE && (n_atoms == 4 || has_constrained_parents(work, &work->sites[s]) ||
                          (n_atoms == 2 && is_fixed_length(work, terms[t].atom, s, list == &work->draft->constraints)));
        if (!describes)
            terms[kept++] = terms[t];
    }
    list->count = kept;
}

static ts_status complete(completion *work, ts_error *err)
{
    ts_gmx_draft *draft = work->draft;
    TS_TRY(index_terms(&draft->terms[TS_BOND], 2, &work->bonds, err));
    TS_TRY(index_terms(&draft->constraints, 2, &work->constraints, err));
    TS_TRY(index_terms(&draft->terms[TS_ANGLE], 3, &work->angles, err));
    for (int32_t i = 0; i < draft->atoms.count; i++)
        work->site_of[i] = NONE;
    for (int32_t s = 0; s < draft->sites.count; s++) {
        work->site_of[work->sites[s].atom[0]] = s;
        if (work->lines[s].derived)
            TS_TRY(derive(work, &work->lines[s], &work->sites[s], err));
    }
    static const ts_term_kind kinds[] = {TS_BOND, TS_ANGLE, TS_PERIODIC_DIHEDRAL, TS_HARMONIC_DIHEDRAL};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        drop_describing_terms(work, &draft->terms[kinds[k]], ts_term_atoms(kinds[k]));
    drop_describing_terms(work, &draft->constraints, 2);
    return TS_OK;
}

ts_status ts_gmx_complete_sites(ts_gmx_draft *draft, ts_error *err)
{
    if (draft->sites.count == 0)
        return TS_OK;
    completion work = {.draft = draft, .sites = draft->terms[TS_VIRTUAL_SITE].items, .lines = draft->sites.items};
    work.site_of = calloc((size_t)draft->atoms.count, sizeof *work.site_of);
    const ts_status status = work.site_of ? complete(&work, err) : ts_out_of_memory(err, "the virtual sites");
    free(work.site_of);
    ts_names_clear(&work.bonds);
    ts_names_clear(&work.constraints);
    ts_names_clear(&work.angles);
    return status;
}
