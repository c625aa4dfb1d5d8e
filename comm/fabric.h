/* The way from this rank's device to each other rank's, chosen and tested at start-up. */
#ifndef TS_COMM_FABRIC_H
#define TS_COMM_FABRIC_H

#include "comm/comm.h"
#include "src/device/processor.h"
#include "src/model/settings.h"

typedef enum {
    TS_BY_HOST,     /* MPI between host buffers */
    TS_BY_CUDA_MPI, /* MPI between device buffers */
    TS_BY_PEER,     /* the sender's kernels write into the receiver's memory */
    TS_BY_COPY,     /* a rank to itself, without loopback */
    TS_ROUTES
} ts_route;

enum { TS_TAGS = 8 }; /* of exchanges */

/* Device memory that peers may write to. */
typedef struct {
    void *memory;
    size_t bytes;
    ts_memory_handle handle;
} ts_window;

/* A place in a window, as its owner tells others. */
typedef struct {
    ts_memory_handle handle;
    char *memory;
    size_t offset;
} ts_address;

typedef struct {
    const ts_comm *comm;
    ts_processor *processor;
    bool loopback;
    struct {
        ts_route route;
        int local_rank;   /* -1 on another node */
    } * to;               /* by rank */
    bool uses[TS_ROUTES]; /* between any two ranks of the run */
    char name[32];

    ts_window own_flags;
    uint32_t **flags; /* by local rank: a word for each tag, direction and sender */
    bool has_own_gpu, has_lost_signal;

    struct {
        ts_memory_handle handle;
        char *memory;
    } * imports;
    int n_imports;
} ts_fabric;

/* Both collective. The fabric starts zeroed but for its first three fields, and is closed whether or not it opened. */
ts_status ts_fabric_open(ts_fabric *fabric, const ts_settings *settings, ts_error *err);
void ts_fabric_close(ts_fabric *fabric);

/* Agrees on the processors' failures, and on one that is in `err` already. */
ts_status ts_fabric_agree(ts_fabric *fabric, ts_error *err);

/* Calls the communicator's `abort` if the device has failed during steps, since peers would wait for its flags for
 * ever. Without one there are no peers, and the failure waits for the next agreement. */
void ts_fabric_abort_if_stuck(ts_fabric *fabric);

/* The same, once the main stream has finished: for before a collective that follows an exchange. */
void ts_fabric_drain(ts_fabric *fabric);

/* As ts_reserve. A window that has grown leaves its old memory in place, since peers may still have it mapped. */
void ts_window_reserve(ts_fabric *fabric, ts_window *window, size_t bytes);

/* Where this rank's kernels find an address of `rank`, or null. */
char *ts_fabric_reach(ts_fabric *fabric, int rank, const ts_address *address);

/* The flag on rank `receiver` that says that a message of `sender` has arrived. Both are on this node. */
uint32_t *ts_fabric_flag(const ts_fabric *fabric, int receiver, int sender, int tag, int direction);

#endif
