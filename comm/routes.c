#include "comm/routes.h"

#include "comm/placement.h"
#include "comm/shared_staging.h"
#include "comm/trials.h"

#include <stdio.h>
#include <string.h>

ts_route ts_route_of(ts_transport transport)
{
    static const ts_route ROUTES[] = {[TS_TRANSPORT_AUTO] = TS_BY_HOST,
                                      [TS_TRANSPORT_HOST] = TS_BY_HOST,
                                      [TS_TRANSPORT_CUDA_MPI] = TS_BY_CUDA_MPI,
                                      [TS_TRANSPORT_PEER] = TS_BY_PEER,
                                      [TS_TRANSPORT_NCCL] = TS_BY_NCCL};
    return ROUTES[transport];
}

const char *ts_route_name(ts_route route)
{
    static const char *const NAMES[TS_ROUTES] = {[TS_BY_HOST] = "host",
                                                 [TS_BY_CUDA_MPI] = "cuda-mpi",
                                                 [TS_BY_NCCL] = "nccl",
                                                 [TS_BY_PEER] = "peer",
                                                 [TS_BY_COPY] = "copy"};
    return NAMES[route];
}

typedef struct {
    ts_fabric *fabric;
    const ts_settings *settings;
    char causes[1024]; /* of the routes that were tried and failed */
    ts_error *err;
} choice;

static void find_routes_in_use(ts_fabric *fabric)
{
    double uses[TS_ROUTES] = {0};
    for (int rank = 0; rank < fabric->comm->size; rank++)
        uses[fabric->to[rank].route] = 1;
    ts_comm_max(fabric->comm, uses, TS_ROUTES);
    for (int route = 0; route < TS_ROUTES; route++)
        fabric->uses[route] = uses[route] > 0;
}

static ts_status refuse(const ts_settings *settings, const char *cause, ts_error *err)
{
    ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "parallel.transport"), "transport = %s, but %s",
            ts_route_name(ts_route_of(settings->transport)), cause);
    return ts_advise(err, "use transport = auto or host");
}

ts_status ts_check_transport(const ts_settings *settings, bool on_gpu, ts_error *err)
{
    if (!on_gpu && ts_route_of(settings->transport) != TS_BY_HOST)
        return refuse(settings, "the run is not on GPUs", err);
    if (settings->transport == TS_TRANSPORT_CUDA_MPI && settings->gpu_aware_mpi == TS_GPU_AWARE_NO)
        return refuse(settings, "parallel.gpu_aware_mpi = no", err);
    return TS_OK;
}

/* A route that was asked for must work. */
static ts_status note_trial(choice *c, ts_route route, const ts_error *why)
{
    const size_t used = strlen(c->causes);
    find_routes_in_use(c->fabric);
    if (why->status == TS_OK)
        return TS_OK;
    if (route == ts_route_of(c->settings->transport))
        return refuse(c->settings, why->message, c->err);
    if (!strstr(c->causes, why->message))
        snprintf(c->causes + used, sizeof c->causes - used, "%s%.300s", used ? "; " : "", why->message);
    return TS_OK;
}

/* A GPU that fails would leave others waiting for it. */
static ts_status require_abort(const ts_comm *comm, ts_error *why)
{
    if (!comm->abort && comm->size > 1)
        ts_fail(why, TS_FAILED, NULL, "the calling program has given no way to abort if a GPU fails");
    return ts_agree(comm, why);
}

static ts_status choose_peers(choice *c, const int *members)
{
    const ts_comm *comm = c->fabric->comm;
    ts_error why = {0};
    const int unreachable = require_abort(comm, &why) == TS_OK ? ts_try_peers(c->fabric, members) : -1;
    if (unreachable >= 0)
        ts_fail(&why, TS_FAILED, NULL, "rank %d and rank %d cannot write to each other's GPU", comm->rank, unreachable);
    ts_agree(comm, &why);
    if (!c->fabric->loopback)
        c->fabric->to[comm->rank].route = TS_BY_COPY;
    return note_trial(c, TS_BY_PEER, &why);
}

static void replace_host_routes(ts_fabric *fabric, ts_route route, bool in_nodes)
{
    for (int rank = 0; rank < fabric->comm->size; rank++)
        if (fabric->to[rank].route == TS_BY_HOST && (in_nodes || fabric->to[rank].local_rank < 0))
            fabric->to[rank].route = route;
}

/* NCCL passes messages between nodes with threads of its own. On one core they would wait for turns of milliseconds. */
static ts_status require_cores(const choice *c, ts_error *why)
{
    const ts_comm *comm = c->fabric->comm;
    if (comm->size > 1 && !c->fabric->processor->backend->nccl->absence() && ts_count_own_cores() <= 1)
        ts_fail(why, TS_FAILED, NULL, "NCCL needs two cores or more a rank, and rank %d is bound to one", comm->rank);
    return ts_agree(comm, why);
}

static ts_status choose_nccl(choice *c)
{
    ts_fabric *fabric = c->fabric;
    ts_error why = {0};
    if (require_cores(c, &why) != TS_OK && fabric->comm->rank == 0)
        ts_warn(c->err->listener, NULL, "%s; give each more, as with mpirun's PE=4 or srun's -c 4", why.message);
    if (c->settings->transport == TS_TRANSPORT_NCCL)
        why = (ts_error){0};
    if (require_abort(fabric->comm, &why) == TS_OK && ts_try_nccl(fabric, c->settings->timeout_s, &why) == TS_OK) {
        fabric->has_joined_nccl = true;
        ts_reserve(fabric->processor, &fabric->scratch, 2 * sizeof(uint32_t));
        replace_host_routes(fabric, TS_BY_NCCL, true);
    }
    return note_trial(c, TS_BY_NCCL, &why);
}

/* Within a node MPI uses the same mapping of memory as the peer route. Where that is blocked, as by Slurm's
 * --gpus-per-task, some libraries abort at the first long message. So unless it is asked for, it is not tried there. */
static ts_status choose_cuda_mpi(choice *c)
{
    const bool in_nodes = c->settings->transport == TS_TRANSPORT_CUDA_MPI;
    ts_error why = {0};
    if (ts_try_cuda_mpi(c->fabric, c->settings, in_nodes, &why) == TS_OK)
        replace_host_routes(c->fabric, TS_BY_CUDA_MPI, in_nodes);
    return note_trial(c, TS_BY_CUDA_MPI, &why);
}

/* Also lists the ranks of this node. */
static void start_with_host_routes(ts_fabric *fabric, int *members)
{
    const ts_comm *comm = fabric->comm;
    MPI_Allgather(&comm->rank, 1, MPI_INT, members, 1, MPI_INT, fabric->node);
    for (int rank = 0; rank < comm->size; rank++) {
        fabric->to[rank].route = rank == comm->rank && !fabric->loopback ? TS_BY_COPY : TS_BY_HOST;
        fabric->to[rank].local_rank = -1;
    }
    for (int k = 0; k < fabric->node_size; k++)
        fabric->to[members[k]].local_rank = k;
    find_routes_in_use(fabric);
}

static void share_staging_if_used(ts_fabric *fabric, const int *members)
{
    double is_used = 0;
    for (int k = 0; k < fabric->node_size; k++)
        is_used += fabric->to[members[k]].route == TS_BY_HOST;
    ts_comm_max(fabric->comm, &is_used, 1);
    if (is_used > 0)
        ts_try_shared_staging(fabric);
}

ts_status ts_choose_routes(ts_fabric *fabric, const ts_settings *settings, ts_error *err)
{
    const ts_transport wanted = settings->transport;
    const bool has_gpu = !fabric->processor->backend->shares_host_memory, is_auto = wanted == TS_TRANSPORT_AUTO;
    const bool *uses = fabric->uses;
    TS_TRY(ts_check_transport(settings, has_gpu, err));
    int members[fabric->node_size];
    start_with_host_routes(fabric, members);
    if (!has_gpu)
        return ts_fabric_agree(fabric, err);
    choice c = {.fabric = fabric, .settings = settings, .err = err};
    if (wanted == TS_TRANSPORT_PEER || (is_auto && uses[TS_BY_HOST]))
        TS_TRY(choose_peers(&c, members));
    if (wanted == TS_TRANSPORT_NCCL || (is_auto && uses[TS_BY_HOST]))
        TS_TRY(choose_nccl(&c));
    /* Only where it is needed, since a library may claim what its network layer cannot do, and crash. */
    if (wanted == TS_TRANSPORT_CUDA_MPI || (wanted != TS_TRANSPORT_HOST && uses[TS_BY_HOST]))
        TS_TRY(choose_cuda_mpi(&c));
    share_staging_if_used(fabric, members);
    TS_TRY(ts_fabric_agree(fabric, err));
    if (wanted != TS_TRANSPORT_HOST && uses[TS_BY_HOST] && fabric->comm->rank == 0)
        ts_warn(err->listener, NULL, "messages are staged through the host, which is slower: %s", c.causes);
    return TS_OK;
}
