/* A run in a folder, from its request to its summary. */
#ifndef TS_RUN_SESSION_SESSION_H
#define TS_RUN_SESSION_SESSION_H

#include "run/session/request.h"

/* Gives TS_STOPPED, with no message, for a run that was stopped early with a whole checkpoint. Collective. */
ts_status ts_run_session(const ts_comm *comm, const ts_session_request *request, ts_error *err);

#endif
