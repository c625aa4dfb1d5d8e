/* The tables by pair of types, and the constants of the pair laws. */
#include "src/engine/tables.h"

#include <stdlib.h>

/* With `other` null, whether a type interacts with nothing. */
static bool same_lj_row(const ts_lj_pair *row, const ts_lj_pair *other, int64_t n)
{
    for (int64_t j = 0; j < n; j++)
        if (row[j].c6 != (other ? other[j].c6 : 0) || row[j].c12 != (other ? other[j].c12 : 0) ||
            (other && row[j].cutoff_nm != other[j].cutoff_nm))
            return false;
    return true;
}

/* Types that interact with nothing become type 0, which pair kernels skip. Others merge only if all their pairs agree.
 */
static void number_types(ts_tables *tables, const ts_topology *topology, bool lj)
{
    const int64_t n = topology->n_lj_types;
    tables->n_lj_types = 1;
    for (int64_t i = 0; i < n; i++) {
        int64_t twin = 0;
        while (twin < i && !same_lj_row(&topology->lj[i * n], &topology->lj[twin * n], n))
            twin++;
        if (topology->tabulated.kind != TS_NOT_TABULATED)
            tables->new_type[i] = tables->n_lj_types++;
        else if (lj && !same_lj_row(&topology->lj[i * n], NULL, n))
            tables->new_type[i] = twin < i ? tables->new_type[twin] : tables->n_lj_types++;
    }
}

static void add_lj_pairs(ts_tables *tables, const ts_topology *topology, const ts_settings *settings)
{
    ts_pair_law *law = &tables->law;
    const int64_t n = topology->n_lj_types;
    for (int64_t pair = 0; pair < n * n; pair++) {
        const ts_lj_pair *lj = &topology->lj[pair];
        const int32_t i = tables->new_type[pair / n], j = tables->new_type[pair % n];
        if (!i || !j || (lj->c6 == 0 && lj->c12 == 0))
            continue;
        const double cutoff = lj->cutoff_nm > 0 && !isinf(settings->cutoff_nm) ? lj->cutoff_nm : settings->cutoff_nm;
        const int64_t entry = (int64_t)i * tables->n_lj_types + j;
        tables->lj[entry] = (ts_lj_coefficients){(ts_real)(6 * lj->c6), (ts_real)(12 * lj->c12)};
        tables->lj_cutoff2[entry] = (ts_real)(cutoff * cutoff);
        law->analytic_reach2 = REAL(fmax)(law->analytic_reach2, tables->lj_cutoff2[entry]);
        law->is_plain = law->is_plain && tables->lj_cutoff2[entry] == law->cutoff2;
    }
}

static ts_pair_law law_of(const ts_settings *settings, ts_interactions on)
{
    const double cutoff = settings->cutoff_nm, shift6 = settings->lj == TS_LJ_SHIFT && cutoff > 0 ? pow(cutoff, -6) : 0;
    return (ts_pair_law){.cutoff2 = (ts_real)(cutoff * cutoff),
                         .half_cutoff2 = isinf(cutoff) ? 0 : (ts_real)(cutoff * cutoff / 2),
                         .lj_shift6 = (ts_real)(shift6 / 6),
                         .lj_shift12 = (ts_real)(shift6 * shift6 / 12),
                         .is_plain = settings->lj != TS_LJ_CHARMM_SWITCH,
                         .lj_form = (int)settings->lj,
                         .switch_from2 = (ts_real)(settings->switch_from_nm * settings->switch_from_nm),
                         .analytic_reach2 = on.coulomb ? (ts_real)(cutoff * cutoff) : 0};
}

bool ts_tables_add_pairs(ts_tables *tables, const ts_topology *topology, const ts_settings *settings,
                         ts_interactions on)
{
    const size_t most = (size_t)topology->n_lj_types + 1;
    tables->new_type = calloc(most, sizeof *tables->new_type);
    tables->lj = calloc(most * most, sizeof *tables->lj);
    tables->lj_cutoff2 = calloc(most * most, sizeof *tables->lj_cutoff2);
    tables->travel_weight = calloc(most, sizeof *tables->travel_weight);
    if (!tables->new_type || !tables->lj || !tables->lj_cutoff2 || !tables->travel_weight)
        return false;
    tables->law = law_of(settings, on);
    number_types(tables, topology, on.lj);
    if (on.lj)
        add_lj_pairs(tables, topology, settings);
    return topology->tabulated.kind == TS_NOT_TABULATED || ts_tables_add_curves(tables, topology);
}
