#include "decomp/plan/limits.h"

#include "decomp/plan/rank_load.h"

enum { MOST_ALL_PAIRS_ATOMS = 1 << 24, MOST_SUGGESTED_RANKS = 1 << 20 };

static double brick_points(const ts_workload *work, const ts_division *division, const ts_halo_shape *halo)
{
    const double margin_nm = ts_brick_margin_nm(division->lists.displacement_limit_nm, work->totals.group_radius_nm);
    const ts_brick brick =
        ts_brick_of(&halo->grid, &work->box, division->ewald.grid, division->ewald.order, margin_nm, 0);
    return (double)brick.count[0] * brick.count[1] * brick.count[2];
}

static ts_status check_division(const ts_workload *work, const ts_division *division, ts_error *err)
{
    const int *n = division->domains;
    const ts_halo_shape halo = ts_halo_of(work, division);
    if (halo.n_links > TS_MAX_LINKS) {
        double thinnest_nm = INFINITY;
        for (int axis = 0; axis < 3; axis++)
            thinnest_nm = fmin(thinnest_nm, ts_box_width(&work->box, axis) / n[axis]);
        return ts_fail(err, TS_BAD_INPUT, ts_setting_origin(work->settings, ts_coulomb_cutoff_key(work->settings)),
                       "a halo of %.3g nm spans more than %d domains, since %d x %d x %d of them are %.3g nm thin",
                       halo.depth[0] * ts_box_width(&work->box, 0), TS_MAX_LINKS, n[0], n[1], n[2], thinnest_nm);
    }
    ts_rank_load load = {0};
    ts_load_atoms(work, &halo, NULL, 0, &load);
    const struct {
        double count, limit;
        const char *things;
    } counts[] = {{load.atoms + load.halo_atoms, TS_MOST_ATOMS_A_RANK, "atoms with its halo"},
                  {load.atoms * halo.n_links, INT32_MAX, "candidates for its neighbours' halos"},
                  {brick_points(work, division, &halo), INT32_MAX, "mesh points"}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (counts[i].count >= counts[i].limit)
            return ts_fail(err, TS_BAD_INPUT, NULL, "one rank of %d would have %.0f %s, and the limit is %.0f",
                           division->ranks, counts[i].count, counts[i].things, counts[i].limit);
    return TS_OK;
}

bool ts_fits_limits(const ts_workload *work, const ts_division *division)
{
    return check_division(work, division, &(ts_error){0}) == TS_OK;
}

/* The first count that works from `ranks` on, in steps that grow; 0 if there is none. */
static int search_ranks(const ts_workload *work, ts_division trial, double ranks, int direction)
{
    for (int tries = 0; ranks >= 1 && ranks <= MOST_SUGGESTED_RANKS && tries < 400; tries++) {
        trial.ranks = (int)ranks;
        ts_smallest_halo_grid(work->settings, &work->box, trial.ranks, trial.domains);
        if (ts_fits_limits(work, &trial))
            return trial.ranks;
        ranks += direction * (tries < 64 ? 1 : ceil(ranks / 32));
    }
    return 0;
}

ts_status ts_check_limits(const ts_workload *work, const ts_division *division, ts_error *err)
{
    if (isinf(work->tables->potential.analytic_reach2) && work->totals.atoms > MOST_ALL_PAIRS_ATOMS) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(work->settings, "forces.cutoff"),
                "cutoff = none takes %d atoms at most, and there are %.0f", MOST_ALL_PAIRS_ATOMS, work->totals.atoms);
        return ts_advise(err, "give a cutoff");
    }
    if (TS_IS_REPRODUCIBLE && work->has_mesh && work->costs->has_streams)
        TS_TRY(ts_check_line_lengths(division->ewald.grid, work->settings, err));
    if (check_division(work, division, err) == TS_OK)
        return TS_OK;
    const bool is_given = work->settings->domains[0];
    const char *first = is_given ? "leave parallel.domains out, and " : "";
    const int below = search_ranks(work, *division, division->ranks - !is_given, -1);
    const int above =
        search_ranks(work, *division, fmax(division->ranks + 1, floor(work->totals.atoms / TS_MOST_ATOMS_A_RANK)), 1);
    if (below && above)
        return ts_advise(err, "%suse %d or %d ranks", first, below, above);
    if (below || above)
        return ts_advise(err, "%suse %d rank%s", first, below + above, below + above > 1 ? "s" : "");
    return ts_advise(err, "no rank count will do, so use %s",
                     work->totals.atoms < TS_MOST_ATOMS_A_RANK ? "a shorter cutoff or a larger box"
                                                               : "a smaller system");
}
