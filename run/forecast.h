/* What a run would do on some number of ranks, found without its atoms and without a device. */
#ifndef TS_RUN_FORECAST_H
#define TS_RUN_FORECAST_H

#include "decomp/crowding.h"
#include "decomp/plan/step_model.h"
#include "run/simulation.h"

typedef struct {
    const ts_settings *settings;
    const ts_topology *topology;
    const ts_slice *slice; /* of the first copy, in the whole system's box */
    const ts_density_profile *profile;
    bool on_gpu;
    int ranks, node_ranks, gpu_ranks; /* in all, on a node, and on a GPU */
    ts_network network;               /* for the time alone */
    ts_crowding crowding;
} ts_forecast_request;

/* The figures of a rank. The last two are for a step. */
enum {
    TS_HOME_ATOMS,
    TS_HALO_ATOMS,
    TS_PENCIL_POINTS,
    TS_DEVICE_BYTES,
    TS_HOST_BYTES,
    TS_SENT_BYTES,
    TS_SENT_MESSAGES,
    TS_RANK_FIGURES
};

typedef struct {
    ts_plan plan; /* without what only a device can tell, and with the lists that the run should settle on */
    ts_step_time time;
    double (*by_rank)[TS_RANK_FIGURES]; /* the caller's, with room for every rank */
} ts_forecast;

/* `auto` takes a GPU that any rank has. The CPU is many times slower, so it never stands in for a GPU that fails.
 * Collective. */
bool ts_wants_gpu(const ts_comm *comm, ts_device_choice choice);

/* Refuses what ts_simulation_create would refuse before it moves an atom. Not collective. */
ts_status ts_foresee(const ts_forecast_request *request, ts_forecast *forecast, ts_error *err);

#endif
