/* The mesh part of PME: the mesh and its influence function, and the convolution across the ranks. */
#ifndef TS_DECOMP_PME_H
#define TS_DECOMP_PME_H

#include "decomp/decomposition.h"

typedef struct ts_pme ts_pme;

ts_status ts_pme_create(ts_decomposition *dd, ts_pme **out, ts_error *err);
void ts_pme_destroy(ts_pme **pme);

/* Collective. Sets up the domain's mesh, which needs dynamics.displacement_limit_nm; a rebuild must follow. A plan of
 * order 0 gives a mesh that only sorts the atoms. */
ts_status ts_pme_set_plan(ts_pme *pme, const ts_ewald_plan *plan, ts_error *err);

/* Without PME, sizes the tiles that order the home atoms for the density around them. Not collective. */
void ts_fit_sorting_tiles(ts_decomposition *dd);

/* Updates the influence function for a box whose edges are within a few per cent of those that the plan was set for. */
void ts_pme_follow_box(ts_pme *pme);

/* For a box that the device changes: its kernel fits this ts_influence to the box, and then the modes are weighed. */
void *ts_pme_influence(const ts_pme *pme);
void ts_pme_weigh_modes(ts_pme *pme, ts_stream stream);

/* As ts_exchange_traffic and ts_exchange_is_queued. */
double ts_pme_traffic(const ts_pme *pme);
bool ts_pme_is_queued(const ts_pme *pme);

/* Collective. Turns the charge brick into the potential brick, on the mesh stream, with the given kernel for the modes.
 */
void ts_pme_convolve(ts_pme *pme, ts_step_kernel solver, ts_launch launch);

#endif
