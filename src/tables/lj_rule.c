#include "src/tables/lj_rule.h"

/* What single precision loses in a twelfth power. */
static const double TOLERANCE = 4e-6;

static ts_lj_factors factors_of(ts_lj_rule rule, ts_lj_coefficients alike)
{
    const double six_c6 = alike.six_c6, twelve_c12 = alike.twelve_c12;
    if (rule == TS_GEOMETRIC_RULE || twelve_c12 == 0)
        return (ts_lj_factors){{(ts_real)sqrt(six_c6), (ts_real)sqrt(twelve_c12)}};
    return (ts_lj_factors){{(ts_real)(six_c6 / sqrt(twelve_c12)), (ts_real)(pow(twelve_c12 / six_c6, 1.0 / 6) / 2)}};
}

static bool is_close(double found, double given)
{
    return fabs(found - given) <= TOLERANCE * fabs(given);
}

static bool follows(ts_lj_rule rule, const ts_lj_coefficients *lj, int64_t n, ts_lj_factors *factors)
{
    for (int64_t i = 0; i < n; i++) {
        factors[i] = factors_of(rule, lj[i * n + i]);
        for (int64_t j = 0; j <= i; j++) {
            const ts_lj_coefficients found = lj_by_rule(rule, factors[i], factors[j]), given = lj[i * n + j];
            if (!is_close(found.six_c6, given.six_c6) || !is_close(found.twelve_c12, given.twelve_c12))
                return false;
        }
    }
    return true;
}

ts_lj_rule ts_find_lj_rule(const ts_lj_coefficients *lj, int32_t n, ts_lj_factors *factors)
{
    return follows(TS_GEOMETRIC_RULE, lj, n, factors)    ? TS_GEOMETRIC_RULE
           : follows(TS_ARITHMETIC_RULE, lj, n, factors) ? TS_ARITHMETIC_RULE
                                                         : TS_NO_LJ_RULE;
}
