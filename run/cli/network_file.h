/* What `check` takes from the JSON that `doctor` has written. */
#ifndef TS_RUN_CLI_NETWORK_FILE_H
#define TS_RUN_CLI_NETWORK_FILE_H

#include "run/doctor/route_trial.h"
#include "run/forecast.h"

#include <jansson.h>

/* The machines that a plan is for. */
typedef struct {
    bool on_gpu;
    int node_ranks;
    ts_network network;
    double gpu_bytes;     /* 0 if unknown */
    char route[32];       /* whose figures the file gave, */
    ts_distance distance; /* and between which ranks */
} ts_cluster;

/* Collective. The figures of the slowest way that a run of so many ranks would send by, with nodes as full as they
 * were measured, unless `cluster`, which is otherwise zeroed, has node_ranks. Under TS_DEVICE_AUTO the file gives the
 * device too. */
ts_status ts_read_network_file(const ts_comm *comm, const char *path, ts_device_choice device,
                               const ts_settings *settings, int ranks, ts_cluster *cluster, ts_error *err);

json_t *ts_describe_measured_route(const ts_cluster *cluster);
void ts_print_measured_route(const ts_cluster *cluster);

#endif
