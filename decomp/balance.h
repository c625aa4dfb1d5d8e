/* Load balance: moving the domains' borders until the ranks have equal work. Everything that can fail is collective,
 * and gives the same answers on all ranks. */
#ifndef TS_DECOMP_BALANCE_H
#define TS_DECOMP_BALANCE_H

#include "decomp/decomposition.h"

/* Starts zeroed. */
typedef struct {
    bool has_mesh;
    bool is_on_trial;     /* the borders have moved, and no load has been measured since */
    double *kept_borders; /* from before the trial */
    double kept_imbalance;
    int failed_trials; /* recent ones; each halves the next move */
    int moves;         /* how often the borders have moved, the first placement included */
} ts_balance;

typedef enum { TS_BORDERS_STAY, TS_BORDERS_TRIED, TS_BORDERS_RESTORED } ts_border_move;

/* Call before the mesh is planned. Moves the borders so that the ranks have equal numbers of atoms, and picks a better
 * grid if the settings leave that open. */
ts_status ts_balance_start(ts_balance *balance, ts_decomposition *dd, const ts_slice *slice, double reach_nm,
                           bool has_mesh, ts_error *err);
void ts_balance_release(ts_balance *balance);

/* Collective. The largest load over the mean, or 1 if there is none. */
double ts_imbalance(const ts_comm *comm, double load);

/* Whether a count of atoms or pairs is more uneven than chance explains, and by enough to act on. */
bool ts_is_uneven(const ts_decomposition *dd, double imbalance);

/* Takes this rank's load under the present borders. A trial that is to blame for a higher imbalance is undone.
 * Otherwise, an imbalance above `tolerated` starts a trial if that promises a gain. Unless the borders stay, the mesh
 * must be planned anew and a rebuild must follow. */
ts_status ts_review_load(ts_balance *balance, ts_decomposition *dd, double load, double tolerated, double reach_nm,
                         ts_border_move *move, ts_error *err);

#endif
