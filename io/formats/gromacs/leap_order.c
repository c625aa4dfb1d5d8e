/* The atoms are named as in the matching dihedral type, where a wildcard sorts first. An improper is reversed if its
 * names sort earlier backwards than forwards. Then the three atoms around its third are sorted, except in the first
 * improper with those names, provided that no earlier such exception had the same atom numbers. */
#include "io/formats/gromacs/leap_order.h"

#include <stdio.h>
#include <string.h>

enum { HARMONIC_IMPROPER = 2, PERIODIC_IMPROPER = 4, KEY_BYTES = 4 * TS_GMX_TYPE_BYTES + 16 };

typedef struct {
    const char *name;
    int32_t atom;
} corner;

static void swap(corner *a, corner *b)
{
    const corner held = *a;
    *a = *b;
    *b = held;
}

static void sort_two(corner *a, corner *b)
{
    const int order = strcmp(a->name, b->name);
    if (order > 0 || (order == 0 && a->atom > b->atom))
        swap(a, b);
}

static ts_status sort_unless_first(int32_t function, corner c[4], ts_names *seen, ts_error *err)
{
    char names[KEY_BYTES], atoms[KEY_BYTES];
    snprintf(names, sizeof names, "%d: %s %s %s %s", function, c[0].name, c[1].name, c[2].name, c[3].name);
    snprintf(atoms, sizeof atoms, "%d= %d %d %d %d", function, c[0].atom, c[1].atom, c[2].atom, c[3].atom);
    if (ts_names_find(seen, names) < 0 && ts_names_find(seen, atoms) < 0) {
        TS_TRY(ts_names_set(seen, names, 0, err));
        return ts_names_set(seen, atoms, 0, err);
    }
    sort_two(&c[0], &c[1]);
    sort_two(&c[1], &c[3]);
    sort_two(&c[0], &c[1]);
    return TS_OK;
}

ts_status ts_gmx_order_as_leap(const ts_gmx_force_field *field, const ts_gmx_function *function,
                               const char *const *names, ts_names *seen, int32_t atom[4], ts_error *err)
{
    if (function->number != HARMONIC_IMPROPER && function->number != PERIODIC_IMPROPER)
        return TS_OK;
    const ts_gmx_bonded_type *type = ts_gmx_find_bonded_type(field, function, names);
    if (!type)
        return TS_OK;
    const unsigned wildcards = ts_gmx_wildcards_over(field, function, names, type);
    corner c[4];
    for (int k = 0; k < 4; k++)
        c[k] = (corner){wildcards >> k & 1 ? "" : names[k], atom[k]};
    const int ends = strcmp(c[0].name, c[3].name);
    if (type->parameters.value[1] != 0 && (ends > 0 || (ends == 0 && strcmp(c[1].name, c[2].name) > 0))) {
        swap(&c[0], &c[3]);
        swap(&c[1], &c[2]);
    }
    TS_TRY(sort_unless_first(function->number, c, seen, err));
    for (int k = 0; k < 4; k++)
        atom[k] = c[k].atom;
    return TS_OK;
}
