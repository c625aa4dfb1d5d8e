/* Whether a transport carries messages of a step's sizes unharmed, and how fast. */
#ifndef TS_RUN_DOCTOR_ROUTE_TRIAL_H
#define TS_RUN_DOCTOR_ROUTE_TRIAL_H

#include "comm/comm.h"
#include "src/model/settings.h"

typedef enum { TS_WITHIN_NODE, TS_BETWEEN_NODES, TS_DISTANCES } ts_distance;

typedef enum {
    TS_ROUTE_WORKS,
    TS_ROUTE_UNUSED,      /* a run may ask for it, but no pair of these ranks would take it */
    TS_ROUTE_UNAVAILABLE, /* a run that asks for it is refused */
    TS_ROUTE_BROKEN       /* it passes the test at start-up, and then fails */
} ts_route_verdict;

enum { TS_TRIAL_SIZES = 6 };
extern const int ts_trial_bytes[TS_TRIAL_SIZES];

/* On the slowest rank, while all send at once. All 0 where no two ranks are at that distance. */
typedef struct {
    double us[TS_TRIAL_SIZES];
    double latency_us, bytes_per_us;
} ts_route_speed;

typedef struct {
    ts_route_verdict verdict;
    ts_error problem;      /* unless it works */
    char name[32];         /* of the routes in use, such as "peer+host" */
    int nodes, node_ranks; /* as the fabric sees them, and the most ranks in one; 0 if it did not open */
    ts_route_speed speed[TS_DISTANCES];
} ts_route_trial;

/* Collective, with the same result on all ranks. Tries the settings' transport. A lone rank sends to itself.
 * `listener` hears the fabric's warnings, and may be null. */
void ts_try_route(const ts_comm *comm, bool on_gpu, const ts_settings *settings, const ts_listener *listener,
                  ts_route_trial *trial);

#endif
