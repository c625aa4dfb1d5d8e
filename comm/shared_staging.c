/* System V segments: Linux lets others attach one that is already marked for removal, so none outlives a job that is
 * killed, and a container's small /dev/shm sets no limit. */
#include "comm/shared_staging.h"

#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

enum { SEGMENT_STEP_BYTES = 1 << 20 };

/* Ranks in containers of their own may have the same ID for different segments, so its creator is checked too. */
typedef struct {
    int64_t id, bytes, creator;
} segment_name;

_Static_assert(sizeof(segment_name) <= sizeof(ts_memory_handle), "a name travels as a handle");

static bool name_segment(int id, ts_memory_handle *handle)
{
    struct shmid_ds facts;
    if (id < 0 || shmctl(id, IPC_STAT, &facts) != 0)
        return false;
    const segment_name name = {id, (int64_t)facts.shm_segsz, facts.shm_cpid};
    *handle = (ts_memory_handle){{0}};
    memcpy(handle, &name, sizeof name);
    return true;
}

static char *attach(ts_fabric *fabric, const ts_memory_handle *handle)
{
    const ts_processor *p = fabric->processor;
    segment_name name;
    ts_memory_handle found;
    memcpy(&name, handle, sizeof name);
    if (!name_segment((int)name.id, &found) || memcmp(&found, handle, sizeof found) != 0)
        return NULL;
    ts_window *longer = realloc(fabric->segments, ((size_t)fabric->n_segments + 1) * sizeof *longer);
    if (!longer)
        return NULL;
    fabric->segments = longer;
    char *memory = shmat((int)name.id, NULL, 0);
    if ((intptr_t)memory == -1)
        return NULL;
    if (!p->backend->pin(p->device, memory, (size_t)name.bytes)) {
        shmdt(memory);
        return NULL;
    }
    fabric->segments[fabric->n_segments++] = (ts_window){memory, (size_t)name.bytes, *handle};
    return memory;
}

static ts_window create(ts_fabric *fabric, size_t bytes)
{
    ts_window window = {.bytes = (bytes / SEGMENT_STEP_BYTES + 1) * SEGMENT_STEP_BYTES};
    const int id = shmget(IPC_PRIVATE, window.bytes, IPC_CREAT | 0600);
    if (name_segment(id, &window.handle))
        window.memory = attach(fabric, &window.handle);
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    return window;
}

void ts_reserve_staging_window(ts_fabric *fabric, ts_window *window, size_t bytes)
{
    if (!fabric->shares_staging) {
        ts_reserve_staging(fabric->processor, &window->memory, bytes);
    } else if (!window->memory || bytes > window->bytes) {
        *window = create(fabric, bytes + (window->memory ? bytes / 2 : 0));
        fabric->processor->out_of_memory = fabric->processor->out_of_memory || !window->memory;
    }
}

char *ts_reach_staging(ts_fabric *fabric, const ts_address *address)
{
    for (const ts_window *known = fabric->segments; known < fabric->segments + fabric->n_segments; known++)
        if (memcmp(&known->handle, &address->handle, sizeof address->handle) == 0)
            return (char *)known->memory + address->offset;
    char *memory = attach(fabric, &address->handle);
    return memory ? memory + address->offset : NULL;
}

void ts_release_shared_staging(ts_fabric *fabric)
{
    for (int i = 0; i < fabric->n_segments; i++) {
        fabric->processor->backend->unpin(fabric->processor->device, fabric->segments[i].memory);
        shmdt(fabric->segments[i].memory);
    }
    free(fabric->segments);
    fabric->segments = NULL;
    fabric->n_segments = 0;
}

/* Each rank looks for the number of every other in that one's segment. */
void ts_try_shared_staging(ts_fabric *fabric)
{
    const ts_window own = create(fabric, sizeof(int));
    const ts_address mine = {own.handle, own.memory, 0};
    ts_address all[fabric->node_size];
    if (own.memory)
        *(int *)own.memory = fabric->node_rank + 1;
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, fabric->node);
    double failed = 0;
    for (int k = 0; k < fabric->node_size; k++) {
        const int *number = all[k].memory ? (const int *)ts_reach_staging(fabric, &all[k]) : NULL;
        failed += !number || *number != k + 1;
    }
    ts_comm_max(fabric->comm, &failed, 1);
    ts_release_shared_staging(fabric);
    fabric->shares_staging = failed == 0;
}
