/* Where the ranks run, and whether they are in each other's way. */
#ifndef TS_COMM_PLACEMENT_H
#define TS_COMM_PLACEMENT_H

#include "comm/comm.h"

#include <stdbool.h>

typedef struct {
    char host[64], device[160];
    int cores; /* that the rank may use */
} ts_place_of_rank;

/* That this rank may use. */
int ts_count_own_cores(void);

/* Collective. On rank 0, each rank's place, for the caller to free; null on the others, or if memory ran out. */
ts_place_of_rank *ts_gather_places(const ts_comm *comm, const char *device);

/* Collective. One rank warns of the first node on which ranks share a core, or a GPU while another idles. `GPU` is
 * null on a CPU. */
void ts_warn_of_sharing(const ts_comm *comm, const char *gpu, int threads, const ts_listener *listener);

#endif
