#include "io/formats/gromacs/terms.h"

#include "src/base/constants.h"

#include <math.h>
#include <stdio.h>

#define RADIANS_PER_DEGREE (TS_PI / 180)

enum { HARMONIC_IMPROPER = 2, CONNECTION = 5 };

/* A line's atoms and function. */
typedef struct {
    const ts_words *words;
    ts_gmx_function function;
    ts_term term;
} term_line;

ts_status ts_gmx_refuse_perturbed(const ts_words *words, ts_error *err)
{
    return TS_REFUSE(err, &words->origin,
                     "the B state differs from the A state, and free-energy perturbation is not built yet; keep one "
                     "state only");
}

static ts_status read_atom_number(const ts_gmx_draft *draft, const ts_words *words, int index, int32_t *atom,
                                  ts_error *err)
{
    TS_TRY(ts_words_integer(words, index, "an atom number in this molecule", 1, draft->atoms.count, atom, err));
    --*atom;
    return TS_OK;
}

static const ts_gmx_atom_type *type_of(const ts_gmx_draft *draft, int32_t atom)
{
    return ts_gmx_atom_type_at(draft->field, ((const ts_atom_template *)draft->atoms.items)[atom].lj_type);
}

static ts_status add_pair(ts_gmx_draft *draft, ts_term term, ts_lj_pair lj, double lj_scale, ts_error *err)
{
    term.p[0] = lj_scale * lj.c6;
    term.p[1] = lj_scale * lj.c12;
    term.p[2] = draft->field->fudge_coulomb;
    return TS_LIST_PUSH(&draft->terms[TS_PAIR_14], term, err);
}

static ts_status add_dihedral(ts_gmx_draft *draft, int32_t function, ts_term term, ts_error *err)
{
    if (term.p[1] == 0) /* force fields list many of these, which would only cost time */
        return TS_OK;
    term.p[0] *= term.p[2] < 0 ? -RADIANS_PER_DEGREE : RADIANS_PER_DEGREE;
    term.p[2] = fabs(term.p[2]);
    return TS_LIST_PUSH(&draft->terms[function == HARMONIC_IMPROPER ? TS_HARMONIC_DIHEDRAL : TS_PERIODIC_DIHEDRAL],
                        term, err);
}

static ts_status add_term(ts_gmx_draft *draft, const term_line *line, const ts_gmx_parameters *parameters,
                          ts_error *err)
{
    if (parameters->perturbed)
        return ts_gmx_refuse_perturbed(line->words, err);
    ts_term term = line->term;
    for (int k = 0; k < 3; k++)
        term.p[k] = parameters->value[k];
    switch (line->function.family) {
    case TS_GMX_BONDS:
        TS_TRY(TS_LIST_PUSH(&draft->links, term, err));
        return TS_LIST_PUSH(&draft->terms[TS_BOND], term, err);
    case TS_GMX_CONSTRAINTS:
        if (line->function.number == 1)
            TS_TRY(TS_LIST_PUSH(&draft->links, term, err));
        return TS_LIST_PUSH(&draft->constraints, term, err);
    case TS_GMX_ANGLES:
        term.p[0] *= RADIANS_PER_DEGREE;
        return TS_LIST_PUSH(&draft->terms[TS_ANGLE], term, err);
    case TS_GMX_DIHEDRALS:
        return add_dihedral(draft, line->function.number, term, err);
    default:
        return add_pair(draft, term, ts_gmx_lj_from_vw(draft->field, parameters->value), 1, err);
    }
}

static ts_status refuse_types(const term_line *line, const char *const *names, bool conflicting, ts_error *err)
{
    const ts_gmx_family_traits *family = &ts_gmx_families[line->function.family];
    char list[4 * TS_GMX_TYPE_BYTES + 1] = "";
    for (int k = 0, used = 0; k < family->n_atoms; k++)
        used += snprintf(list + used, sizeof list - (size_t)used, " %s", names[k]);
    if (conflicting)
        return TS_REFUSE(err, &line->words->origin,
                         "[ dihedraltypes ] has two different blocks of function 9 for the types%s; remove one, or put "
                         "their lines together to add them",
                         list);
    return TS_REFUSE(err, &line->words->origin,
                     "there are no parameters for %s function %d of the types%s; add them to [ %s ] or to this line",
                     family->noun, line->function.number, list, family->types_section);
}

static ts_status add_from_types(ts_gmx_draft *draft, const term_line *line, ts_error *err)
{
    const ts_gmx_force_field *field = draft->field;
    const ts_gmx_family family = line->function.family;
    const int32_t *atom = line->term.atom;
    const char *names[4];
    for (int k = 0; k < 4; k++)
        names[k] = ts_gmx_name_in(family, type_of(draft, atom[k]));
    const ts_gmx_bonded_type *block = ts_gmx_find_bonded_type(field, &line->function, names);
    if (!block && family == TS_GMX_PAIRS && field->generate_pairs)
        return add_pair(draft, line->term, ts_gmx_lj_between(field, type_of(draft, atom[0]), type_of(draft, atom[1])),
                        field->fudge_lj, err);
    if (!block || block->conflicting)
        return refuse_types(line, names, block != NULL, err);
    for (int32_t l = 0; l < block->n_lines; l++)
        TS_TRY(add_term(draft, line, &block[l].parameters, err));
    return TS_OK;
}

static ts_status read_atoms(const ts_gmx_draft *draft, const ts_words *words, int n, int32_t *atom, ts_error *err)
{
    TS_TRY(ts_words_expect(words, n, INT32_MAX, "atoms function [parameters]", err));
    for (int k = 0; k < n; k++) {
        TS_TRY(read_atom_number(draft, words, k, &atom[k], err));
        for (int earlier = 0; earlier < k; earlier++)
            if (atom[earlier] == atom[k])
                return TS_REFUSE(err, &words->origin, "atom %d is named twice; give %d different atoms", atom[k] + 1,
                                 n);
    }
    return TS_OK;
}

ts_status ts_gmx_read_term(ts_gmx_draft *draft, ts_gmx_family family, const ts_words *words, ts_error *err)
{
    const ts_gmx_family_traits *traits = &ts_gmx_families[family];
    term_line line = {.words = words};
    TS_TRY(read_atoms(draft, words, traits->n_atoms, line.term.atom, err));
    TS_TRY(ts_gmx_read_function(family, words, traits->n_atoms, &line.function, err));
    if (!line.function.parameters)
        return TS_REFUSE(err, &words->origin,
                         "%s function %d (%s) is not built yet; use a force field that needs only function %s",
                         traits->noun, line.function.number, line.function.name, traits->built);
    if (family == TS_GMX_BONDS && line.function.number == CONNECTION)
        return TS_LIST_PUSH(&draft->links, line.term, err);
    if (words->count <= traits->n_atoms + 1)
        return add_from_types(draft, &line, err);
    ts_gmx_parameters parameters;
    TS_TRY(ts_gmx_read_parameters(&line.function, words, traits->n_atoms + 1, &parameters, err));
    return add_term(draft, &line, &parameters, err);
}

ts_status ts_gmx_read_exclusions(ts_gmx_draft *draft, const ts_words *words, ts_error *err)
{
    ts_term pair = {0};
    TS_TRY(read_atom_number(draft, words, 0, &pair.atom[0], err));
    for (int k = 1; k < words->count; k++) {
        TS_TRY(read_atom_number(draft, words, k, &pair.atom[1], err));
        TS_TRY(TS_LIST_PUSH(&draft->terms[TS_EXCLUSION], pair, err));
    }
    return TS_OK;
}

ts_status ts_gmx_read_settle(ts_gmx_draft *draft, const ts_words *words, ts_error *err)
{
    int32_t oxygen, function;
    double length_nm[2];
    TS_TRY(ts_words_expect(words, 4, 4, "oxygen 1 OH-length HH-length", err));
    TS_TRY(read_atom_number(draft, words, 0, &oxygen, err));
    TS_TRY(ts_words_integer(words, 1, "the function", 1, 1, &function, err));
    TS_TRY(ts_words_reals(words, 2, 2, length_nm, err));
    if (oxygen + 2 >= draft->atoms.count)
        return TS_REFUSE(err, &words->origin, "atom %d is not followed by two hydrogens; list a water as O, H, H",
                         oxygen + 1);
    const ts_rigid_group water = {
        true, 3, {oxygen, oxygen + 1, oxygen + 2}, {length_nm[0], length_nm[0], length_nm[1]}};
    return TS_LIST_PUSH(&draft->waters, water, err);
}
