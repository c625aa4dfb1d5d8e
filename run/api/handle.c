#include "run/api/handle.h"

#include "comm/watchdog.h"
#include "run/api/host.h"

#include <stdio.h>

_Static_assert((int)TESSERA_BAD_INPUT == (int)TS_BAD_INPUT && (int)TESSERA_FAILED == (int)TS_FAILED, "one numbering");
_Static_assert((int)TESSERA_DEVICE_CPU == (int)TS_DEVICE_CPU && (int)TESSERA_DEVICE_GPU == (int)TS_DEVICE_GPU,
               "one numbering");

ts_status ts_begin_call(tessera_simulation *sim, ts_error *err)
{
    *err = (ts_error){0};
    if (!sim)
        return TS_REFUSE(err, NULL, "the simulation is null; make one with tessera_create");
    if (sim->is_submitted)
        return TS_REFUSE(err, NULL, "the simulation is taking submitted steps; call tessera_finish first");
    if (ts_mpi_has_ended())
        return TS_REFUSE(err, NULL, "MPI has been finalized; call MPI_Finalize after tessera_destroy");
    if (sim->failure.status != TS_OK)
        return ts_fail_as(err, &sim->failure);
    err->listener = &sim->job.listener;
    ts_simulation_enter(sim->job.sim);
    return TS_OK;
}

tessera_status ts_end_call(const tessera_simulation *sim, const ts_error *err, tessera_error *error)
{
    if (sim && !sim->is_submitted && !sim->borrows_watchdog)
        ts_watchdog_rest(&sim->comm);
    if (error) {
        error->status = (tessera_status)err->status;
        snprintf(error->message, sizeof error->message, "%s", err->status == TS_OK ? "" : err->message);
    }
    return (tessera_status)err->status;
}

ts_status ts_require_argument(const tessera_simulation *sim, const void *argument, const char *name, ts_error *err)
{
    if (!argument)
        ts_fail(err, TS_BAD_INPUT, NULL, "the argument `%s` is null; give it on every rank", name);
    return ts_agree(&sim->comm, err);
}

ts_status ts_require_same(const tessera_simulation *sim, int64_t number, const char *what, ts_error *err)
{
    int64_t first = number;
    ts_comm_broadcast(&sim->comm, &first, sizeof first);
    if (number != first)
        ts_fail(err, TS_BAD_INPUT, NULL, "ranks 0 and %d differ in %s; call with the same on every rank",
                sim->comm.rank, what);
    return ts_agree(&sim->comm, err);
}

ts_status ts_ensure_measured(tessera_simulation *sim, ts_error *err)
{
    if (!sim->is_measured)
        sim->is_measured = ts_simulation_measure(sim->job.sim, &sim->report, err) == TS_OK;
    return err->status;
}
