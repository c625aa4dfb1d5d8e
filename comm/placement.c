#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for sched_getaffinity */
#include "comm/placement.h"

#include <glob.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* OpenMP may have bound each thread to a core of its own. */
static cpu_set_t own_cores(void)
{
    cpu_set_t all;
    CPU_ZERO(&all);
#pragma omp parallel
    {
        cpu_set_t own;
#pragma omp critical
        if (sched_getaffinity(0, sizeof own, &own) == 0)
            CPU_OR(&all, &all, &own);
    }
    return all;
}

int ts_count_own_cores(void)
{
    const cpu_set_t cores = own_cores();
    return CPU_COUNT(&cores);
}

static ts_place_of_rank own_place(const char *device)
{
    ts_place_of_rank place = {.cores = ts_count_own_cores()};
    gethostname(place.host, sizeof place.host - 1);
    snprintf(place.device, sizeof place.device, "%s", device);
    return place;
}

ts_place_of_rank *ts_gather_places(const ts_comm *comm, const char *device)
{
    const ts_place_of_rank own = own_place(device);
    ts_place_of_rank *places = comm->rank == 0 ? calloc((size_t)comm->size, sizeof *places) : NULL;
    bool has_room = places;
    ts_comm_broadcast(comm, &has_room, sizeof has_room);
    if (has_room)
        MPI_Gather(&own, sizeof own, MPI_BYTE, places, sizeof own, MPI_BYTE, 0, comm->world);
    return places;
}

/* The driver lists every GPU of the node, also those that a rank may not see. */
static int gpus_of_node(void)
{
    glob_t found;
    const int gpus = glob("/proc/driver/nvidia/gpus/*", 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    globfree(&found);
    return gpus;
}

static void find_shared_gpus(const ts_comm *comm, const ts_place_of_rank *own, ts_error *warning)
{
    char gpus[comm->local_size][sizeof own->device];
    int in_use = 0;
    MPI_Allgather(own->device, sizeof own->device, MPI_BYTE, gpus, sizeof own->device, MPI_BYTE, comm->node);
    for (int k = 0; k < comm->local_size; k++) {
        int twin = 0;
        while (strcmp(gpus[twin], gpus[k]) != 0)
            twin++;
        in_use += twin == k;
    }
    if (in_use < comm->local_size && in_use < gpus_of_node())
        ts_fail(warning, TS_FAILED, NULL,
                "on %s, %d ranks share %d of the node's %d GPUs; give each rank its own, or let all see all of them",
                own->host, comm->local_size, in_use, gpus_of_node());
}

/* The ranks whose cores all lie among this rank's must find room there. */
static void find_shared_cores(const ts_comm *comm, const ts_place_of_rank *own, int threads, ts_error *warning)
{
    const cpu_set_t mine = own_cores();
    cpu_set_t all[comm->local_size];
    int inside = 0;
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, comm->node);
    for (int k = 0; k < comm->local_size; k++) {
        CPU_OR(&all[k], &all[k], &mine);
        inside += CPU_EQUAL(&all[k], &mine);
    }
    if (inside > 1 && own->cores > 0 && inside * threads > own->cores)
        ts_fail(
            warning, TS_FAILED, NULL,
            "on %s, %d ranks of %d thread%s share %d core%s; start fewer, lower OMP_NUM_THREADS, or bind them apart",
            own->host, inside, threads, threads == 1 ? "" : "s", own->cores, own->cores == 1 ? "" : "s");
}

void ts_warn_of_sharing(const ts_comm *comm, const char *gpu, int threads, const ts_listener *listener)
{
    const ts_place_of_rank own = own_place(gpu ? gpu : "");
    ts_error warnings[2] = {{0}};
    if (gpu)
        find_shared_gpus(comm, &own, &warnings[0]);
    find_shared_cores(comm, &own, gpu ? 1 : threads, &warnings[1]);
    for (int k = 0; k < 2; k++)
        if (ts_agree(comm, &warnings[k]) != TS_OK && comm->rank == 0)
            ts_warn(listener, NULL, "%s", warnings[k].message);
}
