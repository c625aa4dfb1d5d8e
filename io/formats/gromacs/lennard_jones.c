#include "io/formats/gromacs/lennard_jones.h"

#include <math.h>

enum { RULE_C6_C12 = 1, RULE_ARITHMETIC_SIGMA = 2, RULE_GEOMETRIC_SIGMA = 3 };

/* A negative sigma means repulsion alone. */
ts_lj_pair ts_gmx_lj_from_vw(const ts_gmx_force_field *field, const double vw[2])
{
    if (field->combination_rule == RULE_C6_C12)
        return (ts_lj_pair){.c6 = vw[0], .c12 = vw[1]};
    const ts_lj_pair lj = ts_lj_from_well(vw[1], vw[0]);
    return vw[0] < 0 ? (ts_lj_pair){.c12 = lj.c12} : lj;
}

ts_lj_pair ts_gmx_lj_between(const ts_gmx_force_field *field, const ts_gmx_atom_type *a, const ts_gmx_atom_type *b)
{
    const ts_gmx_function lennard_jones = {.family = TS_GMX_NONBONDED, .number = 1};
    const char *const names[4] = {a->name, b->name, "", ""};
    const ts_gmx_bonded_type *override = ts_gmx_find_bonded_type(field, &lennard_jones, names);
    if (override)
        return ts_gmx_lj_from_vw(field, override->parameters.value);
    const double va = fabs(a->vw[0]), vb = fabs(b->vw[0]);
    const double v = field->combination_rule == RULE_ARITHMETIC_SIGMA ? (va + vb) / 2 : sqrt(va * vb);
    const double vw[2] = {a->vw[0] < 0 || b->vw[0] < 0 ? -v : v, sqrt(a->vw[1] * b->vw[1])};
    return ts_gmx_lj_from_vw(field, vw);
}
