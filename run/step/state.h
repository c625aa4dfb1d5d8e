/* The inside of a simulation, for the files of this folder. */
#ifndef TS_RUN_STEP_STATE_H
#define TS_RUN_STEP_STATE_H

#include "decomp/balance.h"
#include "decomp/plan/workload.h"
#include "decomp/pme.h"
#include "run/step/engine.h"
#include "run/step/phases.h"
#include "src/lists/list_schedule.h"
#include "src/tables/tail_correction.h"

/* A mesh is chosen anew when an edge of the box has changed by this part. */
#define TS_MESH_TOLERANCE 0.01

/* The box changes at least so often in barostat_time. */
enum { TS_COUPLINGS_IN_TAU = 25 };

/* A frame and the arrays that it points to. */
typedef struct {
    ts_frame frame;
    ts_frame_atom *atoms;
    double *velocity, *force, *per_atom;
} ts_held_frame;

/* Output from steps whose lists are not verified yet. */
typedef struct {
    ts_report reports[TS_LONGEST_INTERVAL + 1];
    ts_held_frame frames[TS_LONGEST_INTERVAL + 1];
    int n_reports, n_frames;
    ts_slice *slice;
    bool has_checkpoint; /* a later one takes its place */
    ts_report at_checkpoint;
    ts_baths checkpoint_baths;
    int64_t released_checkpoint; /* the step of the latest */
} ts_held_output;

/* The box and the Lennard-Jones scale change between two intervals. Measuring before and after gives the work done. */
typedef struct {
    int every; /* 0 for never */
    bool is_unsettled, has_warned_of_mesh;
    ts_report before;
    double work_kj_mol;
} ts_adjustments;

/* Measurements of the load take turns with rests. */
typedef struct {
    ts_balance balance;
    bool is_measuring;
    int64_t due; /* the step at which either ends */
    int rest_steps;
    double pair_imbalance, time_imbalance; /* at the end of the last run */
} ts_balancing;

/* What a step has to give. */
typedef struct {
    bool report, frame, checkpoint, is_last;
} ts_step_plan;

/* One call of ts_engine_run. */
typedef struct {
    const ts_observer *observer;
    int64_t first, last, goal; /* a stop brings `last` forward, and leaves the goal */
    int64_t asked_checkpoint;  /* a step at which one is wanted out of turn */
    int ask_every;             /* whether to stop, between rebuilds */
    int64_t asked_step;
    double asked_s;
} ts_output_schedule;

typedef enum { TS_HELD, TS_REWOUND, TS_ATOM_FAILED, TS_BLEW_UP } ts_verdict;

#ifndef TS_THIS_ENGINE /* instances.cmake names the others */
#define TS_THIS_ENGINE ts_mixed_engine
#endif

struct ts_simulation {
    const ts_engine *engine;
    const ts_comm *comm;
    const ts_settings *settings;
    const ts_listener *listener;
    ts_processor processor;
    ts_workload work;
    ts_decomposition dd;
    ts_pme *pme;
    ts_ewald_plan ewald;
    double field_self_kj_mol; /* of a unit charge in a reaction field */
    double lj_scale;
    ts_tail tail;
    double corner[3]; /* of the first slice, for output */
    ts_list_schedule lists;
    int couple_every; /* 0 for never */
    ts_adjustments adjustments;
    ts_balancing balancing;
    ts_baths baths; /* but for the heat and the chain, which are on the device */

    int64_t step, rebuilt_at;
    int64_t redone_intervals, failed_id;
    bool redoing, has_warned_of_tables, has_converged;
    double largest_force_kj_mol_nm;
    int product_exponent; /* for the minimiser's sums */
    ts_held_output held;
    double *by_slot; /* on the device, for per-atom values */
    ts_phase_clock clock;
};

/* Entries of the engine's table. */
ts_status ts_engine_create(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                           const ts_slice *slice, const ts_start *start, ts_device_choice device, ts_simulation **out,
                           ts_error *err);
void ts_engine_destroy(ts_simulation **sim);
ts_status ts_engine_foresee(const ts_forecast_request *request, ts_forecast *forecast, ts_error *err);
ts_status ts_engine_evaluate(ts_simulation *sim, ts_report *report, double *forces, ts_error *err);
ts_status ts_engine_per_atom(ts_simulation *sim, double *values, ts_error *err);
ts_status ts_engine_run(ts_simulation *sim, int64_t last_step, const ts_observer *observer, ts_error *err);
void ts_engine_phases(const ts_simulation *sim, ts_phase_time phases[TS_PHASES]);

/* setup.c. Brings the atoms onto their constraints. Collective. */
ts_status ts_constrain_start(ts_simulation *sim, const ts_origin *coordinates, ts_error *err);

/* planning.c. Collective. The first gives the decomposition what it opens with; the second chooses the Ewald plan and
 * the pencils for the present box. */
ts_status ts_plan_run(ts_simulation *sim, const ts_slice *slice, const ts_start *start, ts_error *err);
ts_status ts_replan_mesh(ts_simulation *sim, ts_error *err);
/* Whether the [pme] keys allow a mesh with so many times the error that was asked for. Collective. */
bool ts_mesh_is_within(const ts_simulation *sim, double times_accuracy);
/* Not collective. The part of a plan that needs no device and no steps. */
ts_plan ts_plan_of_division(const ts_workload *work, const ts_division *division);

/* potentials.c */
void ts_set_pair_potential(ts_simulation *sim);
void ts_set_lj_scale(ts_simulation *sim, double scale);
double ts_tail_energy(const ts_simulation *sim, double *diagonal_virial);
/* The self energy and the background that these charges have in the run's box, and their virial. */
double ts_constant_coulomb(const ts_simulation *sim, const ts_charge_sums *charges, double virial[TS_TENSOR]);

/* dynamics_plan.c */
/* The longest round number of steps, up to 100, that is no more than `most_steps`, or 1. */
int ts_round_interval(double most_steps);
/* Collective. */
void ts_plan_dynamics(ts_simulation *sim, const ts_slice *slice, const ts_start *start);

/* forces.c and steps.c: the parts of the step sim->step, queued on the device. */
bool ts_prunes_at(const ts_simulation *sim, int64_t step);
void ts_compute_forces(ts_simulation *sim, bool tally);
void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch);
void ts_couple_to_baths(ts_simulation *sim, ts_launch launch);
/* Couples if that is due, and moves on to the next step. */
void ts_finish_step(ts_simulation *sim);
/* Whole steps without output, up to `end` or an earlier step. */
void ts_take_plain_steps(ts_simulation *sim, int64_t end);

/* per_atom.c. Collective. The first takes the place of ts_compute_forces with a tally. */
ts_status ts_compute_forces_by_atom(ts_simulation *sim, ts_error *err);
ts_status ts_collect_per_atom(ts_simulation *sim, double *values, ts_error *err);

/* output_schedule.c */
ts_step_plan ts_plan_step(const ts_output_schedule *schedule, int64_t step);
/* The next step that needs more than its forces and its move, or the next multiple of `every`. */
int64_t ts_next_event(const ts_output_schedule *schedule, int64_t step, int64_t every);
void ts_poll(ts_output_schedule *schedule, int64_t step);

/* stopping.c. The first is collective, and is for the start of any step. */
void ts_ask_to_stop(ts_simulation *sim, ts_output_schedule *schedule);
int64_t ts_next_asking(const ts_output_schedule *schedule, int64_t step);

/* intervals.c. All collective. */
ts_status ts_start_interval(ts_simulation *sim, ts_error *err);
/* Verifies the steps since the rebuild. If their lists did not hold, it goes back to the rebuild with better ones. So
 * it does if an atom could not be moved, which failed_id then names; after a single step that is a blow-up. */
ts_status ts_end_interval(ts_simulation *sim, ts_verdict *verdict, ts_error *err);
/* Raises the device's records of the longest travel. Not collective. */
void ts_find_largest_displacement(ts_simulation *sim);
/* Sets failed_id to an atom that could not be moved, or to -1. */
ts_status ts_read_sums(ts_simulation *sim, ts_live *live, ts_error *err);
/* Of a largest square in ts_live. */
double ts_root_of_bits(int32_t bits);

/* balancing.c. All collective. The first comes before the mesh is planned, the second once the atoms are loaded, and
 * the third between two intervals. */
ts_status ts_divide_atoms_evenly(ts_simulation *sim, const ts_slice *slice, ts_error *err);
ts_status ts_divide_pairs_evenly(ts_simulation *sim, ts_error *err);
ts_status ts_balance_load(ts_simulation *sim, ts_error *err);
void ts_note_imbalance(ts_simulation *sim);

/* adjustments.c */
int ts_adjustment_interval(const ts_settings *settings);
bool ts_box_changes(const ts_settings *settings);
/* Collective, after a verified interval. The next measurement settles it. */
ts_status ts_adjust(ts_simulation *sim, ts_error *err);
void ts_settle(ts_simulation *sim, const ts_report *after);

/* barostat.c. The first is collective, and gives the logarithm of each axis's factor. The second takes the reports
 * from either side of a change of the box. */
void ts_draw_barostat_strain(const ts_simulation *sim, const ts_report *now, double strain[3]);
void ts_tune_barostat(ts_simulation *sim, const ts_report *before, const ts_report *after);

/* measure.c. Collective, after ts_compute_forces with a tally. */
ts_status ts_measure(ts_simulation *sim, ts_report *report, ts_live *live, ts_error *err);
bool ts_is_finite(const ts_report *report);

/* output.c. Those that can fail are collective. */
bool ts_frames_have(const ts_simulation *sim, ts_field field);
bool ts_frames_have_per_atom(const ts_simulation *sim);
/* `report` and `live` are from ts_measure, unless the plan has a frame alone. */
ts_status ts_hold_output(ts_simulation *sim, ts_step_plan plan, const ts_report *report, const ts_live *live,
                         ts_error *err);
ts_status ts_release_output(ts_simulation *sim, const ts_observer *observer, ts_error *err);
ts_status ts_collect_velocities(ts_simulation *sim, int64_t count, double *velocity, ts_error *err);
void ts_drop_output(ts_simulation *sim);
void ts_free_output(ts_held_output *held);

/* minimiser.c. Its lists last until an atom has moved too far, however many steps that takes. */
void ts_schedule_descent(ts_list_schedule *lists);
/* Collective. */
ts_status ts_minimise(ts_simulation *sim, ts_output_schedule *schedule, ts_error *err);

/* blame.c. Collective. Each fails with a message that names the atoms and the term behind the present forces. */
ts_status ts_report_blow_up(ts_simulation *sim, ts_error *err);
ts_status ts_report_non_finite(ts_simulation *sim, ts_error *err);

#endif
