#include "run/doctor/ring.h"

#include <stdlib.h>

typedef struct {
    int node, rank; /* a node goes by its lowest rank */
} member;

static int by_node(const void *a, const void *b)
{
    const member *x = a, *y = b;
    return x->node != y->node ? x->node - y->node : x->rank - y->rank;
}

static int on_other_node(const member *own, const member *other)
{
    return other->node == own->node ? -1 : other->rank;
}

static ts_rings rings_of(const ts_fabric *fabric, const member *sorted)
{
    const int n = fabric->comm->size;
    ts_rings rings = {.within_node = {-1, -1}};
    int own = 0;
    while (own < n - 1 && sorted[own].rank != fabric->comm->rank)
        own++;
    for (int first = 0, count; first < n; first += count) {
        for (count = 1; first + count < n && sorted[first + count].node == sorted[first].node;)
            count++;
        rings.nodes++;
        rings.node_ranks = count > rings.node_ranks ? count : rings.node_ranks;
        if (sorted[first].node == sorted[own].node && (count > 1 || fabric->loopback))
            rings.within_node = (ts_ring){sorted[first + (own - first + 1) % count].rank,
                                          sorted[first + (own - first + count - 1) % count].rank};
    }
    /* A stride of the largest node leaves every node, unless that one has more than half of the ranks. */
    rings.between_nodes = (ts_ring){on_other_node(&sorted[own], &sorted[(own + rings.node_ranks) % n]),
                                    on_other_node(&sorted[own], &sorted[(own + n - rings.node_ranks) % n])};
    return rings;
}

ts_status ts_form_rings(const ts_fabric *fabric, ts_rings *rings, ts_error *err)
{
    const ts_comm *comm = fabric->comm;
    member own = {0, comm->rank}, *all = malloc((size_t)comm->size * sizeof *all);
    *rings = (ts_rings){0};
    if (!all)
        ts_out_of_memory(err, "the list of nodes");
    if (ts_agree(comm, err) == TS_OK && all) {
        while (own.node < comm->rank && fabric->to[own.node].local_rank < 0)
            own.node++;
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, comm->world);
        qsort(all, (size_t)comm->size, sizeof *all, by_node);
        *rings = rings_of(fabric, all);
    }
    free(all);
    return err->status;
}
