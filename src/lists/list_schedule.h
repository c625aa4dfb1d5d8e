/* When lists are searched and pruned, and how thick their buffers are.
 *
 * A pair that was outside a list and has come inside the cutoff is missed, and its energy appears from nowhere when the
 * list is renewed. The buffers keep the estimate of that drift at TS_LIST_DRIFT, for the displacements that were
 * really measured. An interval whose displacements put it above TS_LIST_DRIFT_LIMIT is redone.
 * A reproducible instance misses no pair: it redoes an interval in which any atom has crossed half a buffer. */
#ifndef TS_LISTS_LIST_SCHEDULE_H
#define TS_LISTS_LIST_SCHEDULE_H

#include "src/device/costs.h"
#include "src/lists/reach.h"
#include "src/model/totals.h"
#include "src/tables/tables.h"

/* In kJ/mol/ps per atom. */
#define TS_LIST_DRIFT 1e-4
#define TS_LIST_DRIFT_LIMIT 5e-4

enum { TS_LONGEST_INTERVAL = 100, TS_DEPTH_SAMPLES = 64 };
enum { TS_SEARCHED, TS_PRUNED, TS_LIST_LEVELS };
enum { TS_BY_CHARGE, TS_BY_TYPE, TS_WEIGHTINGS };

/* The standard deviation along one axis of the atoms' displacements over some steps. */
typedef struct {
    double steps, spread_nm[TS_WEIGHTINGS];
} ts_displacement;

typedef struct {
    int every[TS_LIST_LEVELS];
    double radius_nm[TS_LIST_LEVELS];
    double displacement_limit_nm; /* see ts_dynamics */

    ts_list_costs costs;
    double cutoff_nm;              /* the longest; 0 where there are no pair lists */
    double edge_nm[TS_WEIGHTINGS]; /* where Coulomb pairs end, and where the others do */
    double widest_nm;              /* as in ts_list_system */
    double timestep_ps, density, atoms, atoms_a_rank;
    double flight_nm; /* in one step at thermal speed */
    double crowding;  /* the local density at the atoms, divided by the mean; 1 or more */
    double missed_energy[TS_WEIGHTINGS][TS_DEPTH_SAMPLES]; /* per atom, of the pairs in each shell inside the edge */
    ts_displacement expected[TS_LIST_LEVELS];
    double recent_squeeze[TS_LIST_LEVELS], planned_squeeze[TS_LIST_LEVELS]; /* a step; see ts_list_record */
    int period;         /* the search interval must divide this, unless it is 0 */
    int longest;        /* the longest interval allowed; lowered when an atom moves too far */
    int calm_intervals; /* good intervals since `longest` last changed */
    int failed_steps;   /* of the last interval that was shortened */
    int relapses;       /* further failures at that length, as of a vapour's fast atoms; each doubles the wait */
} ts_list_schedule;

typedef struct {
    const ts_totals *totals;
    const ts_tables *tables;
    const ts_pair_potential *potential; /* the tables', with the run's Coulomb potential */
    double volume_nm3, timestep_ps, kt_kj_mol;
    double widest_nm; /* the radius that a list may take to outlast the displacement limit; 0 if none may */
    int ranks, period;
} ts_list_system;

ts_list_schedule ts_list_schedule_start(const ts_list_system *system, const ts_list_costs *costs);

/* Predicts, from the first schedule, the one that a liquid or a metal will converge to. */
ts_list_schedule ts_list_schedule_foresee(const ts_list_schedule *first, const ts_list_system *system);

/* 0 where there are no lists. */
double ts_search_radius(const ts_list_schedule *schedule);

/* The edge of a cube that holds one cluster at this density. */
double ts_cluster_edge(double density);

/* Entries of a list, for each atom at this density. */
double ts_list_entries_an_atom(double density, double radius_nm);

/* What all the ranks have measured in an interval. */
typedef struct {
    int steps;
    const double *moments;             /* the sums from TS_SUM_SEARCH_DISPLACEMENT on */
    double listed;                     /* entries */
    double longest_nm[TS_LIST_LEVELS]; /* largest displacement at any step; reproducible runs only */
    double squeeze[TS_LIST_LEVELS];    /* the largest part by which a box edge had shrunk under a list */
} ts_list_record;

/* Plans the next interval. False if this one's buffers were too thin, so that it must be redone. */
bool ts_list_schedule_review(ts_list_schedule *schedule, const ts_list_record *record);

/* Plans to redo in shorter parts an interval in which an atom went too far. */
void ts_list_schedule_shorten(ts_list_schedule *schedule, int steps);

#endif
