/* What work costs on each kind of processor. Plans are made from these alone, so they need no device. */
#ifndef TS_DEVICE_COSTS_H
#define TS_DEVICE_COSTS_H

#include "src/device/backend.h"
#include "src/ewald/ewald.h"

/* Times relative to that of the pair forces on one list entry. */
typedef struct {
    double prune, search;   /* an entry of the searched list */
    double rebuild_atom;    /* the rest of a rebuild, an atom */
    double rebuild_latency; /* and once */
    double prune_latency;
    double spared; /* the fraction of the pair forces' time that an entry of the pruned list's buffer does not take */
} ts_list_costs;

/* Microseconds, in mixed precision. */
typedef struct {
    double list_unit, ewald_unit;            /* of ts_list_costs and of ts_ewald_costs */
    double lj_entry, ewald_entry, eam_entry; /* of the pruned list; a pair table takes half of EAM's two passes */
    double bonded_term;
    double atom, constraint; /* the leapfrog */
    double moved_byte;       /* packed or unpacked */
    double launch;           /* of a kernel that waits for the one before */
} ts_step_costs;

/* Between one rank and all the others. */
typedef struct {
    double latency_us, bytes_per_us;
    double message_us; /* what each peer of an exchange but the first adds */
} ts_network;

/* What limits the messages: the links between the GPUs of a node, a network that GPUs reach, or the way through the
 * host. */
typedef enum {
    TS_NODE_LINKS,
    TS_DIRECT_NETWORK,
    TS_STAGED_IN_NODE,
    TS_STAGED_NETWORK,
    TS_NETWORK_KINDS
} ts_network_kind;

struct ts_costs {
    const char *device, *measured_on;
    ts_ewald_costs ewald;
    ts_list_costs lists;
    ts_step_costs step;
    ts_network networks[TS_NETWORK_KINDS]; /* that plans are made for */
    struct {
        double least_gain;   /* of a modelled step, for the planner to take one */
        double most_bytes;   /* since its longer lists must not be what makes a run too large */
    } longer_cutoff;         /* for Coulomb pairs */
    bool has_streams;        /* so that work goes on while messages travel, in memory of its own */
    double list_entry_bytes; /* in both lists, with the room that they keep to spare */
};

/* For so many ranks on nodes of `node_ranks`, by the transport that was asked for. */
ts_network ts_expected_network(const ts_costs *costs, const struct ts_settings *settings, int ranks, int node_ranks);

#endif
