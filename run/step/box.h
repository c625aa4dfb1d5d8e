/* A box that changes within the intervals. The device makes the changes, and the host learns of them from the log. */
#ifndef TS_RUN_STEP_BOX_H
#define TS_RUN_STEP_BOX_H

#include "run/step/state.h"

/* Whether the box changes in a step's move, and what the step has to tally for; see tally_log.h. */
bool ts_box_changes_after(const ts_simulation *sim, int64_t step);
int ts_box_uses_of_tally(const ts_simulation *sim, int64_t step);

/* Queues the change that the last tally has prepared: as a part of the move that has just been queued, or else
 * between two steps. */
void ts_queue_box_change(ts_simulation *sim, bool is_between_steps);

/* For the lists that have just been made; and for each change in turn, as the log is read. */
void ts_note_listed_box(ts_simulation *sim);
void ts_note_changed_box(ts_simulation *sim, int64_t step, const ts_box *box);

/* Gives the host and the device this box, and leaves the atoms and the mesh's plan as they are. */
void ts_install_box(ts_simulation *sim, const ts_box *box);

/* A mesh is renewed at the very step whose box outgrows it, so that the lists' intervals have no say in that. The host
 * learns of it late, and then redoes the interval up to that step. */
bool ts_mesh_is_outgrown(const ts_simulation *sim);
bool ts_must_go_back_for_mesh(ts_simulation *sim, bool has_last_forces);

/* After an interval that held: guesses where the mesh will be outgrown next, so that little has to be redone. */
void ts_foresee_mesh_renewal(ts_simulation *sim);

/* The step at which the present lists are to be made anew. */
int64_t ts_end_of_interval(const ts_simulation *sim);

#endif
