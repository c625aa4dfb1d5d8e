/* The kernels that are written once, in src/kernels, as a function of one item. A back end supplies the loops. */
#ifndef TS_DEVICE_KERNEL_LIST_H
#define TS_DEVICE_KERNEL_LIST_H

#include "src/device/domain.h"

/* X(name): void name(const ts_domain *, const ts_layout *, int32_t item). Items may run in any order. */
#define TS_REBUILD_KERNELS(X) \
    X(key_by_owner)           \
    X(find_owner_borders)     \
    X(pack_migrants)          \
    X(unpack_migrants)        \
    X(wrap_into_box)          \
    X(key_by_tile)            \
    X(order_home_atoms)       \
    X(find_tile_starts)       \
    X(find_tied_atoms)        \
    X(list_groups)            \
    X(flag_halo_atoms)        \
    X(find_link_borders)      \
    X(pack_halo_atoms)        \
    X(key_by_bin)             \
    X(key_by_high_bits)       \
    X(list_sorted_bins)       \
    X(count_stack_slots)      \
    X(find_bin_starts)        \
    X(fill_slots)             \
    X(resolve_sent_slots)     \
    X(find_patch_sources)     \
    X(count_terms)            \
    X(publish_counts)         \
    X(list_terms)

/* What a walk over the pair lists computes. */
typedef enum {
    TS_ANALYTIC_PAIRS, /* Lennard-Jones and Ewald forces */
    TS_DENSITIES,      /* adds to `density` */
    TS_EAM_PAIRS,      /* EAM's forces, once the densities are embedded */
    TS_TABLE_PAIRS,    /* forces from pair tables */
    TS_PAIRS_BY_ATOM   /* adds all potentials' energies and virials to `by_atom` */
} ts_pair_pass;

#define TS_TABULATED_PASS(potential) ((potential).tabulated == TS_EAM ? TS_EAM_PAIRS : TS_TABLE_PAIRS)

/* One move of the minimiser. The new velocity is keep v + push_ps a. */
typedef struct {
    ts_real keep, push_ps, timestep_ps, longest_nm;
} ts_descent;

/* What one launch of a step kernel needs beside the domain. */
typedef struct {
    int32_t step_offset; /* from live->step */
    bool by_id;          /* export to the place of an atom's ID, and not of its index */
    bool is_on_groups;   /* the items are the update groups */
    int component;       /* of the per-atom values; for probe_slope, see there */
    int width;           /* of the columns to export, or of the sums to log or add over the ranks */
    void *buffer;
    ts_descent descent;

    /* For a module's kernel */
    void *parameters;  /* its section's, in the device's memory */
    uint32_t group;    /* the bit of that section's atoms, or 0 */
    int32_t first_sum; /* where its sums go in live->sum */
    int32_t variant;   /* means what the kernel likes */
} ts_launch;

/* A CPU's loop over a kernel's items from `first` up to `end`. */
typedef void ts_item_loop(const ts_domain *, const ts_launch *, int32_t first, int32_t end, double *sums);

/* See module_kernel.h. */
typedef struct {
    ts_item_loop *cpu_loop;
    const void *const *gpu_function;
    int n_sums;
} ts_module_kernel;

/* X(name, first sum, sums, ordered): void name(const ts_domain *, const ts_launch *, int32_t item, double *sum) adds to
 * sum[0 .. sums - 1], which the back end adds to live->sum[first sum ...]. Items of an ordered kernel add to shared
 * places through atomics.h, so each has a loop of its own in a CPU's item_loops.c. Items past the live count do
 * nothing. */
#define TS_ITEM_KERNELS(X)                                                                       \
    X(pack_halo_positions, 0, 0, false)                                                          \
    X(unpack_halo_positions, 0, 0, false)                                                        \
    X(pack_halo_forces, 0, 0, false)                                                             \
    X(unpack_halo_forces, 0, 0, true)                                                            \
    X(pack_halo_densities, 0, 0, false)                                                          \
    X(unpack_halo_densities, 0, 0, true)                                                         \
    X(pack_halo_slopes, 0, 0, false)                                                             \
    X(unpack_halo_slopes, 0, 0, false)                                                           \
    X(pack_lent_atoms, 0, 0, false)                                                              \
    X(take_planned_moves, 0, 0, false)                                                           \
    X(add_rank_sums, 0, 0, false)                                                                \
    X(take_rank_sums, 0, 0, false)                                                               \
    X(write_tied_positions, 0, 0, false)                                                         \
    X(add_tie_forces, 0, 0, false)                                                               \
    X(add_and_tally_tie_forces, TS_SUM_ENERGY, TS_FORCE_SUMS, false)                             \
    X(embed_atoms, 0, 0, false)                                                                  \
    X(embed_and_tally_atoms, TS_SUM_ENERGY + TS_E_EAM, 1, false)                                 \
    X(write_all_atoms, 0, 0, false)                                                              \
    X(tally_site_forces, TS_SUM_VIRIAL, TS_TENSOR, false)                                        \
    X(weigh_modes, 0, 0, false)                                                                  \
    X(terms_by_atom, 0, 0, true)                                                                 \
    X(solve_modes_by_atom, 0, 0, false)                                                          \
    X(gather_by_atom, 0, 0, false)                                                               \
    X(solve_modes, 0, 0, false)                                                                  \
    X(solve_and_tally_modes, TS_SUM_ENERGY + TS_E_COULOMB, 7, false)                             \
    X(count_steps, 0, 0, false)                                                                  \
    X(observe_motion, TS_SUM_VIRIAL, 2 * TS_TENSOR + 4, false)                                   \
    X(rigid_observe_motion, TS_SUM_VIRIAL, 2 * TS_TENSOR + 4, false)                             \
    X(free_observe_motion, TS_SUM_KINETIC, TS_TENSOR + 1, false)                                 \
    X(close_tally, 0, 0, false)                                                                  \
    X(take_next_box, 0, 0, false)                                                                \
    X(renew_halo_shifts, 0, 0, false)                                                            \
    X(follow_box_with_sites, TS_SUM_HEAT, 1, false)                                              \
    X(rigid_follow_box, TS_SUM_HEAT, 1, false)                                                   \
    X(free_follow_box, TS_SUM_HEAT, 1, false)                                                    \
    X(probe_slope, TS_SUM_VIRIAL, TS_TENSOR + 3, false)                                          \
    X(descend, 0, 0, false)                                                                      \
    X(find_largest_displacement, 0, 0, false)                                                    \
    X(weigh_atoms, 0, 0, false)                                                                  \
    X(weigh_pairs, 0, 0, false)                                                                  \
    X(weigh_terms, 0, 0, false)                                                                  \
    X(measure_displacement, TS_SUM_SEARCH_DISPLACEMENT, 2 * TS_DISPLACEMENT_MOMENTS + 1, false)  \
    X(measure_prune_displacement, TS_SUM_PRUNE_DISPLACEMENT, TS_DISPLACEMENT_MOMENTS + 1, false) \
    X(satisfy_constraints, 0, 0, false)                                                          \
    X(draw_velocities, 0, 0, false)                                                              \
    X(kick_back_half_step, 0, 0, false)                                                          \
    X(export_columns, 0, 0, false)                                                               \
    X(export_frame, 0, 0, false)                                                                 \
    X(export_velocities, 0, 0, false)                                                            \
    X(export_forces, 0, 0, false)

/* Likewise, but a GPU has a kernel of its own for them. */
#define TS_INTEGRATOR_KERNELS(X)                      \
    X(leapfrog, 0, 0, false)                          \
    X(leapfrog_langevin, TS_SUM_HEAT, 1, false)       \
    X(rigid_leapfrog, 0, 0, false)                    \
    X(rigid_leapfrog_langevin, TS_SUM_HEAT, 1, false) \
    X(free_leapfrog, 0, 0, false)                     \
    X(free_leapfrog_langevin, TS_SUM_HEAT, 1, false)

#define TS_STEP_KERNELS(X) TS_ITEM_KERNELS(X) TS_INTEGRATOR_KERNELS(X)

#define TS_KERNEL_ID(name, ...) TS_KERNEL_##name,
#define TS_REBUILD_KERNEL_ID(name) TS_KERNEL_##name,
typedef enum { TS_REBUILD_KERNELS(TS_REBUILD_KERNEL_ID) } ts_rebuild_kernel;
typedef enum { TS_STEP_KERNELS(TS_KERNEL_ID) } ts_step_kernel;

#endif
