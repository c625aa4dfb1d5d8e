#include "run/step/balancing.h"

#include "run/step/intervals.h"

enum { SETTLING_ROUNDS = 6 };

/* A measurement is short, so that bad borders are soon undone. Rests lie between those that change nothing. */
enum { MEASURED_STEPS = 100, SAMPLED_STEPS = 20, LONGEST_REST = 3200, LONGEST_REST_AFTER_FAILURE = 12800 };

/* Imbalances at which corrections start, and at which they end once they have started */
static const double START_IF_ASKED = 1.04, START_IF_WORTH_IT = 1.08, STOP = 1.02;

static double reach_nm(const ts_simulation *sim)
{
    return fmax(ts_search_radius(&sim->lists), sim->dd.bonded_reach_nm);
}

/* Without lists, each home atom meets all the others. */
static double pair_count(const ts_simulation *sim)
{
    return sim->lists.cutoff_nm > 0 ? (double)sim->dd.listed : sim->dd.layout.n_home;
}

static ts_status review(ts_simulation *sim, double load, double tolerated, ts_border_move *move, ts_error *err)
{
    TS_TRY(ts_review_load(&sim->balancing.balance, &sim->dd, load, tolerated, reach_nm(sim), move, err));
    if (*move == TS_BORDERS_STAY)
        return TS_OK;
    sim->clock.own_seconds = 0;
    return ts_pme_set_plan(sim->pme, &sim->ewald, err);
}

ts_status ts_divide_atoms_evenly(ts_simulation *sim, const ts_slice *slice, ts_error *err)
{
    sim->balancing = (ts_balancing){.due = sim->step};
    return ts_balance_start(&sim->balancing.balance, &sim->dd, slice, reach_nm(sim), sim->ewald.order > 0, err);
}

/* Equal atoms are not equal pairs: a surface has fewer, and pairs across a border belong to the domain below it. */
ts_status ts_divide_pairs_evenly(ts_simulation *sim, ts_error *err)
{
    ts_border_move move = sim->balancing.balance.moves ? TS_BORDERS_TRIED : TS_BORDERS_STAY;
    for (int round = 1; move != TS_BORDERS_STAY && round <= SETTLING_ROUNDS; round++) {
        TS_TRY(ts_start_interval(sim, err));
        TS_TRY(review(sim, pair_count(sim), round < SETTLING_ROUNDS ? STOP : INFINITY, &move, err));
    }
    return TS_OK;
}

/* Times are noisy, so they alone never disturb a system whose pairs are even, unless the settings ask for it. */
static bool is_worth_measuring(const ts_simulation *sim)
{
    return sim->settings->balance == TS_BALANCE_YES || sim->balancing.balance.moves ||
           ts_is_uneven(&sim->dd, ts_imbalance(sim->comm, pair_count(sim)));
}

static void start_measuring(ts_simulation *sim)
{
    sim->balancing.is_measuring = true;
    sim->balancing.due = sim->step + MEASURED_STEPS;
    sim->clock.own_seconds = 0;
    sim->clock.samples_until = sim->clock.sampled_steps + SAMPLED_STEPS - 1;
}

static void rest(ts_simulation *sim, int longest)
{
    ts_balancing *b = &sim->balancing;
    b->is_measuring = false;
    b->rest_steps = (int)fmin(fmax(2 * b->rest_steps, MEASURED_STEPS), longest);
    b->due = sim->step + b->rest_steps;
}

ts_status ts_balance_load(ts_simulation *sim, ts_error *err)
{
    ts_balancing *b = &sim->balancing;
    if (sim->comm->size == 1 || sim->settings->balance == TS_BALANCE_NO || sim->step < b->due)
        return TS_OK;
    if (!b->is_measuring) {
        if (is_worth_measuring(sim))
            start_measuring(sim);
        else
            rest(sim, LONGEST_REST);
        return TS_OK;
    }
    const double start = sim->settings->balance == TS_BALANCE_YES ? START_IF_ASKED : START_IF_WORTH_IT;
    ts_border_move move;
    const bool was_on_trial = b->balance.is_on_trial;
    TS_TRY(review(sim, sim->clock.own_seconds, was_on_trial ? STOP : start, &move, err));
    if (was_on_trial && move != TS_BORDERS_RESTORED)
        b->rest_steps /= 4; /* The system is changing. */
    if (move == TS_BORDERS_TRIED)
        start_measuring(sim);
    else
        rest(sim, move == TS_BORDERS_STAY ? LONGEST_REST : LONGEST_REST_AFTER_FAILURE);
    return TS_OK;
}

void ts_note_imbalance(ts_simulation *sim)
{
    sim->balancing.list_entries = (double)sim->dd.listed;
    ts_comm_sum(sim->comm, &sim->balancing.list_entries, 1);
    sim->balancing.pair_imbalance = ts_imbalance(sim->comm, pair_count(sim));
    sim->balancing.time_imbalance = ts_imbalance(sim->comm, sim->clock.own_seconds);
}
