/* Who sends to whom in the trial of a route. */
#ifndef TS_RUN_DOCTOR_RING_H
#define TS_RUN_DOCTOR_RING_H

#include "comm/fabric.h"

typedef struct {
    int next, previous; /* -1 for none */
} ts_ring;

typedef struct {
    int nodes, node_ranks; /* the latter of the largest node */
    ts_ring within_node, between_nodes;
} ts_rings;

/* Collective. Goes by the fabric's nodes, which may be posed. */
ts_status ts_form_rings(const ts_fabric *fabric, ts_rings *rings, ts_error *err);

#endif
