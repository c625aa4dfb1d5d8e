/* One rank's atoms as the kernels see them. Every pointer here is into the device's memory.
 *
 * The atoms that a rank owns are its home atoms. Their state is kept in the order of the mesh tiles, with each rigid
 * group's atoms side by side. For pair forces, home and halo atoms also have a slot each: slots run along columns
 * parallel to x, and every TS_CLUSTER consecutive slots are a cluster, padded with fillers where a column ends. */
#ifndef TS_DEVICE_DOMAIN_H
#define TS_DEVICE_DOMAIN_H

#include "src/base/box.h"
#include "src/device/networks.h"
#include "src/device/templates.h"
#include "src/ewald/spectrum.h"
#include "src/model/report.h"
#include "src/physics/pair_parameters.h"
#include "src/physics/quanta.h"
#include "src/physics/temperature.h"

enum {
    TS_CLUSTER = 8,
    TS_TILE = 8, /* mesh cells along a tile's edge */
    TS_POSITION_BITS = 40,
    TS_XYZ_BITS = BY_PRECISION(24, TS_POSITION_BITS),
    TS_FRACTION_BITS = BY_PRECISION(32, 48),
    TS_SLOT_BITS = 27,
    TS_KIND_BITS = 28,
    TS_WIDEST_TERM_NM = 100, /* well inside the range of a difference of xyzq */
    TS_SHIFTS = 27,
    TS_NO_SHIFT = 13,
    TS_FAR_SHIFT = TS_SHIFTS /* puts an image out of every atom's reach, to pad a list */
};

#define TS_GPU_SUMS_INTEGERS (TS_IS_REPRODUCIBLE && BY_PRECISION(1, 0)) /* see slot_forces.h */
/* Otherwise the mesh's forces are added to the slots', for which doubles' atomics would cost too much. */
#define TS_KEEPS_MESH_FORCES(is_gpu) (!(is_gpu) || TS_IS_REPRODUCIBLE || BY_PRECISION(0, 1))
#define TS_POSITIONS_PER_NM ((double)((int64_t)1 << TS_POSITION_BITS))
#define TS_XYZ_PER_NM ((ts_real)((int64_t)1 << TS_XYZ_BITS))
#define TS_FRACTIONS ((uint64_t)1 << TS_FRACTION_BITS)
#define TS_XYZ_DROPPED_BITS (TS_POSITION_BITS - TS_XYZ_BITS)
#define TS_XYZ_OF(position) ((ts_word)(((uint64_t)(position) + (1U << TS_XYZ_DROPPED_BITS) / 2) >> TS_XYZ_DROPPED_BITS))

typedef struct ALIGNED_16 {
    int64_t position[3]; /* fixed point */
    double velocity[3];  /* half a step before the position */
} ts_motion;

typedef struct ALIGNED_16 {
    int64_t id;
    int32_t image[3];
    int32_t kind;        /* index of the atom's template */
    uint32_t group_mask; /* see atom_data.h */
} ts_identity;

/* What force kernels read: the low bits of a fixed-point position, which wrap every 256 nm in mixed precision. The
 * difference of two nearby ones, taken as signed, is exact in a box of any size. The charge carries the root of the
 * Coulomb constant. */
typedef struct ALIGNED_16 {
    ts_word x[3];
    ts_real charge;
} ts_xyzq;

/* What PME reads: fractional coordinates, in units of 2^-TS_FRACTION_BITS. */
typedef struct ALIGNED_16 {
    ts_word fraction[3];
    ts_real charge;
} ts_mesh_xyzq;

typedef struct ALIGNED_16 {
    ts_accumulator f[4]; /* the last pads it to one vector */
} ts_force;

typedef struct ALIGNED_16 {
    ts_real f[4];
} ts_mesh_force;

/* Two signed halves a word, added as one number: x and y, then z and a count of other forces. See slot_forces.h. */
typedef struct ALIGNED_16 {
    unsigned long long word[2];
} ts_force32;

/* Forces above the limits do not fit 32-bit fixed point, and take the 64-bit path. The rounder quantises a force over
 * distance that is to multiply a difference of xyzq. */
typedef struct {
    float quantum, pair_limit, term_limit, pair_rounder;
} ts_force32_scale;

/* An image of a slot: the slot in the low TS_SLOT_BITS, and above them the index of a lattice shift to add to it,
 * (na + 1) + 3 (nb + 1) + 9 (nc + 1). Only axes that have no halo use shifts. */
typedef uint32_t ts_image;
#define TS_NO_IMAGE UINT32_MAX
#define TS_SHIFT_COUNT(shift, axis) (((axis) == 0 ? (shift) : (axis) == 1 ? (shift) / 3 : (shift) / 9) % 3 - 1)

/* The box for nearest images. */
typedef struct {
    ts_real vector[3][3], reciprocal[3][3];
    ts_real sure_distance2; /* below which rounding the fractional coordinates finds the nearest */
    bool periodic[3];
} ts_cell;

/* The box in the forms that kernels need. It lives on the device, so that a captured graph outlasts a change of it. */
typedef struct {
    ts_box box, reciprocal;
    int64_t lattice[3][3]; /* in fixed point */
    ts_cell cell;
} ts_geometry;

typedef struct {
    int16_t along[3];
} ts_lattice_counts;

/* An atom in all-pairs mode. All words, so that the ranks can merge their rosters by adding them. */
typedef struct ALIGNED_16 {
    int64_t position[3], kind;
} ts_all_pairs_atom;

/* Where the bytes from `first` up to `end` of what a kernel packs or unpacks lie. It may be another rank's memory. */
typedef struct {
    char *place;
    int64_t first, end;
} ts_destination;

/* A rank's messages in a sum over all ranks. The root has no parent. */
typedef struct {
    const ts_destination *to_parent, *from_parent, *to_children, *from_children;
    int n_children;
    double *array; /* that is summed in place of live->sum, or null */
} ts_sum_tree;

/* What a halo entry carries at each step, out and back. */
typedef struct {
    ts_accumulator f[3];
} ts_halo_force;

typedef struct {
    ts_word x[sizeof(ts_halo_force) / sizeof(ts_word)]; /* three are used; the two share one exchange */
} ts_halo_xyz;

/* Second and fourth powers of displacements, weighted by the size of the charge and by the type's displacement_weight.
 */
enum { TS_CHARGE_D2, TS_CHARGE_D4, TS_TYPE_D2, TS_TYPE_D4, TS_DISPLACEMENT_MOMENTS };

/* Sums that kernels add to, in 64 bits. Each kernel's run of them is contiguous. Those before TS_SUM_HEAT are a step's
 * tally, and are zeros between steps. */
enum {
    TS_SUM_ENERGY = 0, /* plus a ts_energy_term */
    TS_SUM_VIRIAL = TS_ENERGY_TERMS,
    TS_SUM_KINETIC = TS_SUM_VIRIAL + TS_TENSOR,     /* the tensor m v v */
    TS_SUM_HALF_KICKS = TS_SUM_KINETIC + TS_TENSOR, /* the part of its trace that only the half steps have */
    TS_SUM_INNER_VIRIAL,                            /* the part of xx, yy and zz that lies within rigid groups */
    TS_SUM_MODULES = TS_SUM_INNER_VIRIAL + 3,       /* that modules claim */
    TS_SUM_HEAT = TS_SUM_MODULES + 128, /* the heat and work that single atoms have been given; never cleared */
    TS_SUM_SEARCH_DISPLACEMENT,         /* moments of the displacements since the last search, and between prunings */
    TS_SUM_PRUNE_DISPLACEMENT = TS_SUM_SEARCH_DISPLACEMENT + TS_DISPLACEMENT_MOMENTS,
    TS_SUM_STRAYS = TS_SUM_PRUNE_DISPLACEMENT + TS_DISPLACEMENT_MOMENTS, /* atoms that went further than they may */
    TS_SUMS,
    TS_SUM_WORDS = 1 + TS_IS_REPRODUCIBLE, /* a system's totals outgrow a double of quanta, so each has a carry */
    TS_FORCE_SUMS = TS_SUM_KINETIC,
    TS_SUM_DESCENT = TS_SUM_KINETIC /* three, in place of the kinetic energy */
};

enum { TS_MODULE_STATE = 96, TS_MAX_LANGEVIN_BATHS = 8 };

/* The logarithms of the factors for each axis: of lengths, and of the velocities of the rigid groups' centres. */
typedef struct {
    double strain[3], speeding[3];
} ts_scaling;

/* A change of the box; see src/kernels/box_change.h. */
typedef struct {
    ts_scaling asked, made;            /* modules add to the first, and it becomes the second */
    double growth[3], speed_growth[3]; /* the factors less 1 */
    ts_box next_box;
    double pressure_before_bar[3], working_virial_before[3];
    bool is_pending; /* it has been made, and its outcome is not measured yet */
} ts_box_change;

/* The energy and each diagonal virial that go as 1 / volume and are in no kernel's virial, times the volume. */
typedef struct {
    double energy_nm3, virial_nm3;
} ts_volume_terms;

/* What changes between rebuilds or steps. It lives on the device, so that a captured graph stays valid, and goes back
 * with a redone interval. */
typedef struct {
    int32_t n_home, n_groups;
    int32_t n_networked;           /* the first groups */
    int32_t n_home_slots, n_slots; /* multiples of TS_CLUSTER; halo slots follow the home ones */
    int32_t n_sent, n_halo;
    int32_t term_start[TS_TERM_CLASSES + 1]; /* a running count over the classes */
    int32_t n_foreign_terms;
    int32_t outside_tables; /* set once a distance or density has been */
    ts_real search_radius_nm, prune_radius_nm;
    ts_real lj_scale;                              /* for the 1-4 pairs; the table of type pairs has it in already */
    int64_t step;                                  /* of the first of the steps now queued */
    int64_t failed_atom;                           /* 1 + the ID of an atom whose step could not be taken, or 0 */
    int32_t largest_force2, largest_displacement2; /* squares, as the bits of floats; so are the displacements below */
    double heat;                                   /* that rescaling has put in; the same on every rank */
    double drawn_kt_kj_mol;                        /* of random velocities */
    double module_state[TS_MODULE_STATE];
    double sum[TS_SUM_WORDS * TS_SUMS];  /* the sums, and then their carries */
    int32_t largest_prune_displacement2; /* with largest_displacement2, for lists that may miss no pair */
    int32_t recent_displacement2;        /* the largest since a GPU's last pruning */
    int32_t log_length;
    ts_volume_terms volume_terms;
    ts_box_change change;
} ts_live;

typedef struct ALIGNED_16 {
    ts_real of[3][3]; /* row d is the gradient of mesh coordinate d */
} ts_mesh_gradient;

/* A rank's part of the PME mesh. A brick is stored x fastest; its point p is point (first + p) mod grid. */
typedef struct {
    int order; /* 0 where there is no PME, and the grid only serves to sort the atoms */
    int grid[3], first[3], extent[3];
    bool has_margins;    /* around the domain */
    int tiles[3];        /* tile t starts at brick point TS_TILE * t; numbered x fastest */
    int32_t *tile_start; /* under PME, the home atoms that were sorted into each tile; they may have left it since */
    ts_mesh_gradient *gradient;
    ts_real largest_charge;
#ifdef TS_REPRODUCIBLE
    ts_real charge_rounder; /* see quanta.h */
#endif
    ts_real *charge, *potential; /* bricks */
    ts_spectrum spectrum;
    ts_real *modes; /* complex */
    ts_real *weight, *slope;
} ts_mesh;

/* What a thermostat couples to. It lives on the device, so that a graph outlasts a change of its temperature. */
typedef struct {
    ts_kt_ramp kt;
    ts_real friction, noise_fraction; /* Langevin: 1 - exp(-dt / tau), and 1 - exp(-2 dt / tau) */
    uint32_t group;                   /* the bit of its atoms, or 0 for all */
} ts_heat_bath;

typedef struct {
    double timestep_ps;
    ts_real displacement_limit_nm; /* how far any atom may go between prunings; under PME, between rebuilds */
    uint64_t seed;
    const ts_heat_bath *langevin[TS_MAX_LANGEVIN_BATHS]; /* which act within the integrator */
    int32_t n_langevin;
    int32_t n_module_terms; /* each has an energy and a virial, from TS_SUM_MODULES on */
    int32_t drift_sum;      /* where a tally has the momentum of a drift that is no pressure, or 0 */
    double mass_amu;
    bool averages_half_steps; /* for the kinetic energy */
    bool goes_on;             /* with an earlier stage's velocities */
} ts_dynamics;

typedef struct {
    ts_live *live;
    double *log; /* see tally_log.h */
    int32_t atom_capacity, group_capacity, slot_capacity, term_capacity, sent_capacity, halo_capacity;
    int32_t rare_term_capacity;
    int32_t moving_term_capacity;          /* without those and the rigid exclusions */
    uint64_t halo_signature, mesh_edition; /* which tell a graph that has captured other exchanges or transforms */

    /* By home atom */
    ts_motion *motion;
    ts_identity *identity;
    double *columns; /* a row of n_columns each; see atom_data.h */
    int32_t *slot_of;
    ts_membership *membership;
    int64_t *id_of; /* a copy for Langevin's noise, which so reads a quarter of the bytes */
    ts_mesh_xyzq *mesh_xyzq;
    ts_mesh_force *mesh_force;
    ts_xyzq *searched_at, *pruned_at;
    ts_update_group *groups;

    /* By slot */
    ts_xyzq *xyzq;
    int32_t *lj_type; /* 0 for atoms without Lennard-Jones, TS_FILLER for fillers */
    ts_force *force;
    ts_force32 *force32;     /* null unless the GPU sums integers */
    ts_accumulator *density; /* under EAM, as is the next */
    ts_real *embedding_slope;
    double *by_atom; /* TS_PER_ATOM a slot, only while they are asked for */

    /* Bonded terms of one class after another: each is the index of its parameters, then an image for each atom. */
    uint32_t *terms;

    /* By halo entry */
    int32_t *sent_slot, *halo_slot;
    ts_xyzq *sent_shift;
    ts_lattice_counts *sent_boxes; /* that make up the shift */

    /* By ID, in all-pairs mode */
    ts_all_pairs_atom *all_atoms;
    int32_t n_all_atoms;

    double origin[3]; /* of the user's coordinates, in fractions of the box vectors from its corner */
    int32_t n_columns;
    uint32_t frozen_group;        /* the bit of the frozen atoms, or 0 */
    int32_t frozen_offset_column; /* from their bodies' centres, along a barostat's axes; or -1 */
    bool has_constraints;         /* or networks */
    bool has_sites;               /* in bundles */
    bool periodic[3];
    ts_templates templates;
    ts_networks networks;
    ts_pair_potential potential;
    ts_force32_scale scale32;
    ts_mesh mesh;
    ts_dynamics dynamics;
    ts_geometry *geometry; /* followed by the one before the last change of the box */
    ts_xyzq *shift;        /* the lattice shifts, and the far one */
} ts_domain;

/* Of the three forms of a kernel on groups, the leanest that suits the system. */
#define TS_LEANEST_OF(d, general, rigid, free) \
    ((d)->has_sites || (d)->frozen_group ? (general) : (d)->has_constraints ? (rigid) : (free))

#define TS_FILLER (-1)

PHYSICS double *columns_of(const ts_domain *d, int32_t atom)
{
    return d->columns + (int64_t)atom * d->n_columns;
}

/* Once the whole system has added to these n sums. */
PHYSICS void take_in_carries(double *sum, int n)
{
    for (int carry = TS_SUMS; TS_SUM_WORDS > 1 && carry < TS_SUMS + n; carry++) {
        sum[carry - TS_SUMS] += sum[carry];
        sum[carry] = 0;
    }
}

#endif
