/* The kernels that are compiled once for each instruction set, and what they take. */
#ifndef TS_CPU_SIMD_FORM_H
#define TS_CPU_SIMD_FORM_H

#include "src/base/error.h"
#include "src/cpu/term_list.h"
#include "src/device/kernel_list.h"

#if defined(__x86_64__) && !defined(TS_DOUBLE)
#define TS_HAS_AVX_FORMS
#endif

/* All slots at the time of a search, readable for TS_MAX_LANES past their end. Fillers are at TS_FAR_NM. */
typedef struct {
    const ts_real *x[3];
    const ts_signed_word *lj_type;
} ts_search_slots;

/* One cluster's pass over candidates under one shift. Both outputs need TS_MAX_LANES spare entries. */
typedef struct {
    ts_real x[TS_CLUSTER][4]; /* minus the shift; the fourth is unused */
    ts_real radius2;
    int shift;
    const ts_word *masked_shifts;
    ts_entries leading, plain; /* where images with and without Lennard-Jones are appended */
    int32_t n_leading, n_plain;
} ts_sweep;

/* The rows of tables that look_up reads are padded to a multiple of this. */
enum { TS_ROW_MULTIPLE = 2 * TS_MAX_LANES };

/* The columns of the two tables that are indexed by pairs of types. */
enum { TS_SIX_C6, TS_TWELVE_C12, TS_OWN_SHAPE, TS_SHAPE_COLUMNS = sizeof(ts_lj_shape) / sizeof(ts_real) };
enum { TS_CURVES_CUTOFF2, TS_PAIR_CURVE, TS_SHORTEST2, TS_DENSITY_CURVE /* one for each atom */, TS_CURVE_COLUMNS = 5 };
enum { TS_FOUR_C4 = TS_OWN_SHAPE }; /* C4 terms have one cutoff, and so no shapes */
enum { TS_PAIR_COLUMNS = TS_OWN_SHAPE + TS_SHAPE_COLUMNS };

typedef union {
    ts_real real;
    ts_signed_word integer;
} ts_pair_value;

typedef struct {
    const ts_pair_value *column[TS_PAIR_COLUMNS];
    size_t stride; /* a multiple of TS_ROW_MULTIPLE */
    int32_t n_types;
} ts_type_pairs;

/* What one worker's kernels of pairs and bonded terms work on. */
typedef struct {
    const ts_domain *domain;
    ts_type_pairs type_pairs;
    ts_word shift[3][TS_ROW_MULTIPLE]; /* the domain's, an axis to a row */
    double *sum;
} ts_force_job;

/* The pairs within the cutoff between a cluster and a stretch of its list. */
enum { TS_STRETCH_ENTRIES = 4 * TS_MAX_LANES, TS_STRETCH_PAIRS = TS_CLUSTER * TS_STRETCH_ENTRIES };

typedef struct {
    int32_t count;
    ts_signed_word first[TS_STRETCH_PAIRS], second[TS_STRETCH_PAIRS]; /* slots */
    ts_real r[3][TS_STRETCH_PAIRS];                                   /* from the first to the second */
} ts_close_pairs;

/* A bit for each band of rows in a plane. */
typedef uint64_t ts_bands;
enum { TS_BANDS = 64 };

/* A brick that continues past its upper faces, with TS_MAX_PME_ORDER more points in each row. */
typedef struct {
    ts_real *points;
    ts_bands *touched; /* by plane; spreading adds to it */
    size_t row, plane; /* strides */
    int n_rows, n_planes;
    int band_shift; /* from a row to its band */
} ts_padded_brick;

PHYSICS ts_real *padded_row(const ts_padded_brick *brick, int y, int z)
{
    return brick->points + z * brick->plane + y * brick->row;
}

PHYSICS ts_bands bands_of_rows(const ts_padded_brick *brick, int first, int n)
{
    return ((ts_bands)2 << ((first + n - 1) >> brick->band_shift)) - ((ts_bands)1 << (first >> brick->band_shift));
}

typedef void ts_cluster_kernel(const ts_force_job *, const ts_list_chunk *, const ts_cluster_list *);

/* These are compiled separately, since they use the scalar instances of the pair potentials. */
typedef struct {
    void (*add_term_forces)(const ts_force_job *, const ts_term_list *);
    void (*tally_terms)(const ts_force_job *, const ts_term_list *); /* adds only to sums */
    ts_item_loop *move_groups;                                       /* any of the integrator's kernels */
} ts_item_form;

typedef struct {
    const char *name;
    const ts_item_form *items;
    int32_t most_permuted_types; /* with more, Lennard-Jones needs no columns; see lane_coefficients.h */
    void (*sweep)(const ts_search_slots *, int32_t first, int32_t end, ts_sweep *);
    void (*prune)(const ts_force_job *, const ts_list_chunk *, ts_cluster_list *); /* in the chunk's order */
    void (*find_close_pairs)(const ts_force_job *, const ts_cluster_list *, ts_entries, int32_t n, ts_real reach2,
                             ts_close_pairs *);
    ts_cluster_kernel *add_pair_forces, *add_longer_coulomb_forces, *add_own_cutoff_forces, *add_interpolated_forces;
    ts_cluster_kernel *add_c4_forces;
    ts_cluster_kernel *tally_pairs; /* adds only to sums */
    ts_cluster_kernel *add_and_tally_pairs;
    void (*add_curve_pairs)(ts_pair_pass, const ts_force_job *, const ts_list_chunk *, const ts_cluster_list *);
    void (*tally_curve_pairs)(ts_pair_pass, const ts_force_job *, const ts_list_chunk *, const ts_cluster_list *);
    void (*spread)(const ts_domain *, const ts_padded_brick *, int32_t first_atom, int32_t end);
    void (*gather)(const ts_domain *, const ts_padded_brick *, int32_t first_atom, int32_t end);
} ts_simd_form;

extern const ts_simd_form ts_portable_form;
#ifdef TS_HAS_AVX_FORMS
extern const ts_simd_form ts_avx2_form, ts_avx512_form;
#endif

/* The widest form that the processor runs and that the environment variable TESSERA_SIMD allows. */
ts_status ts_choose_simd_form(const ts_simd_form **form, ts_error *err);

#endif
