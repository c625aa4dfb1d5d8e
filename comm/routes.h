/* Choosing each pair of ranks' route, by trying the faster ones first. */
#ifndef TS_COMM_ROUTES_H
#define TS_COMM_ROUTES_H

#include "comm/fabric.h"

/* Collective. Fills `to`, `uses` and the flags. */
ts_status ts_choose_routes(ts_fabric *fabric, const ts_settings *settings, ts_error *err);

/* Not collective. Refuses a transport that needs no trial to be ruled out. */
ts_status ts_check_transport(const ts_settings *settings, bool on_gpu, ts_error *err);

ts_route ts_route_of(ts_transport transport); /* the host's for `auto` */
const char *ts_route_name(ts_route route);

#endif
