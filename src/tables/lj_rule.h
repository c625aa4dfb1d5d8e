/* Whether a table of Lennard-Jones coefficients follows a mixing rule, whatever file it came from. */
#ifndef TS_TABLES_LJ_RULE_H
#define TS_TABLES_LJ_RULE_H

#include "src/physics/lj_rules.h"

/* The rule that all n x n pairs follow to within single precision. If there is one, sets each type's factors. */
ts_lj_rule ts_find_lj_rule(const ts_lj_coefficients *lj, int32_t n, ts_lj_factors *factors);

#endif
