#include "decomp/balance.h"

#include "decomp/census.h"
#include "decomp/partition.h"

#include <stdlib.h>
#include <string.h>

enum { STRIDES = 3, MOST_HALVINGS = 3 };

static const double UNEVEN = 1.1;
/* A fraction of the way to equal loads. Work is not exactly proportional to atoms, so the whole way can overshoot. */
static const double LONGEST_STRIDE = 0.8;
/* The fractions of the cost that must be saved to move the borders, and to leave the grid with the smallest halo. */
static const double LEAST_GAIN = 0.01, LEAST_GAIN_OF_GRID = 0.05;

/* The cheapest of the borders that have been tried. */
typedef struct {
    ts_census *census;
    double reach_nm, cost;
    bool has_mesh;
    int count[3]; /* zeros until some borders beat the initial cost */
    double *best, *scratch;
} border_search;

/* Enough for any grid: the most borders are needed when all the ranks are in a row. */
static size_t border_bytes(const ts_decomposition *dd)
{
    return (size_t)ts_first_border((int[3]){dd->comm->size, 1, 1}, 3) * sizeof(double);
}

static border_search search_from(const ts_balance *balance, const ts_decomposition *dd, ts_census *census,
                                 double reach_nm)
{
    const size_t n = border_bytes(dd) / sizeof(double);
    return (border_search){.census = census,
                           .reach_nm = reach_nm,
                           .cost = (1 - LEAST_GAIN) * ts_expected_cost(census, &dd->grid, reach_nm, balance->has_mesh),
                           .has_mesh = balance->has_mesh,
                           .best = balance->kept_borders + n,
                           .scratch = balance->kept_borders + 2 * n};
}

static void weigh_strides(border_search *search, const ts_domain_grid *from, double stride, double handicap)
{
    ts_domain_grid grid = *from;
    grid.borders = search->scratch;
    for (int k = 0; k < STRIDES; k++) {
        ts_spread_borders(search->census, from, ldexp(stride, -k), search->reach_nm, search->scratch);
        const double cost =
            (1 + handicap) * ts_expected_cost(search->census, &grid, search->reach_nm, search->has_mesh);
        if (cost >= search->cost)
            continue;
        search->cost = cost;
        memcpy(search->count, grid.count, sizeof grid.count);
        memcpy(search->best, grid.borders, (size_t)ts_first_border(grid.count, 3) * sizeof(double));
    }
}

/* Returns whether there was anything to adopt. */
static bool adopt_best(ts_balance *balance, ts_decomposition *dd, const border_search *search)
{
    if (search->count[0] == 0)
        return false;
    /* Nodes may round differently. */
    ts_comm_broadcast(dd->comm, search->best, border_bytes(dd));
    ts_set_domains(dd, search->count, search->best);
    balance->moves++;
    return true;
}

bool ts_is_uneven(const ts_decomposition *dd, double imbalance)
{
    return imbalance > UNEVEN + 3 / sqrt(dd->totals.atoms / dd->comm->size);
}

ts_status ts_balance_start(ts_balance *balance, ts_decomposition *dd, const ts_slice *slice, double reach_nm,
                           bool has_mesh, ts_error *err)
{
    if (dd->comm->size == 1 || dd->settings->balance == TS_BALANCE_NO)
        return TS_OK;
    balance->has_mesh = has_mesh;
    balance->kept_borders = calloc(3, border_bytes(dd)); /* and two scratch arrays for a search */
    if (!balance->kept_borders)
        ts_out_of_memory(err, "balancing the load");
    if (ts_agree(dd->comm, err) != TS_OK || !balance->kept_borders)
        return err->status;
    ts_census *census;
    TS_TRY(ts_census_of_slice(dd, slice, (double)slice->count, &census, err));
    border_search search = search_from(balance, dd, census, reach_nm);
    const bool is_uneven = ts_is_uneven(dd, ts_expected_imbalance(census, &dd->grid));
    if (is_uneven || dd->settings->balance == TS_BALANCE_YES)
        weigh_strides(&search, &dd->grid, 1, 0);
    if (is_uneven && !dd->settings->domains[0])
        for (ts_domain_grid grid = {0}; ts_next_domain_grid(dd->comm->size, grid.count);)
            weigh_strides(&search, &grid, 1, LEAST_GAIN_OF_GRID);
    adopt_best(balance, dd, &search);
    ts_census_destroy(&census);
    return ts_decomposition_agree(dd, err);
}

void ts_balance_release(ts_balance *balance)
{
    free(balance->kept_borders);
    balance->kept_borders = NULL;
}

double ts_imbalance(const ts_comm *comm, double load)
{
    double total = load;
    ts_comm_sum(comm, &total, 1);
    double imbalance = total > 0 ? load * comm->size / total : 1;
    ts_comm_max(comm, &imbalance, 1);
    return imbalance;
}

/* Whether the old borders would be better now. They need not be if the load got worse because the atoms moved. */
static bool were_better(const ts_balance *balance, const ts_decomposition *dd, ts_census *census)
{
    ts_domain_grid kept = dd->grid;
    kept.borders = balance->kept_borders;
    return ts_expected_imbalance(census, &kept) < ts_expected_imbalance(census, &dd->grid) + LEAST_GAIN;
}

static bool start_trial(ts_balance *balance, ts_decomposition *dd, ts_census *census, double reach_nm)
{
    border_search search = search_from(balance, dd, census, reach_nm);
    weigh_strides(&search, &dd->grid, ldexp(LONGEST_STRIDE, -balance->failed_trials), 0);
    memcpy(balance->kept_borders, dd->borders, border_bytes(dd));
    return adopt_best(balance, dd, &search);
}

ts_status ts_review_load(ts_balance *balance, ts_decomposition *dd, double load, double tolerated, double reach_nm,
                         ts_border_move *move, ts_error *err)
{
    const double imbalance = ts_imbalance(dd->comm, load);
    const bool is_worse = balance->is_on_trial && imbalance >= balance->kept_imbalance;
    balance->failed_trials -= balance->is_on_trial && !is_worse && balance->failed_trials > 0;
    balance->is_on_trial = false;
    *move = TS_BORDERS_STAY;
    if (imbalance <= tolerated && !is_worse)
        return TS_OK;

    ts_census *census;
    TS_TRY(ts_census_of_domain(dd, load, &census, err));
    if (is_worse && were_better(balance, dd, census)) {
        balance->failed_trials += balance->failed_trials < MOST_HALVINGS;
        ts_set_domains(dd, dd->layout.domains, balance->kept_borders);
        *move = TS_BORDERS_RESTORED;
    } else if (imbalance > tolerated && start_trial(balance, dd, census, reach_nm)) {
        balance->is_on_trial = true;
        balance->kept_imbalance = imbalance;
        *move = TS_BORDERS_TRIED;
    }
    ts_census_destroy(&census);
    return TS_OK;
}
