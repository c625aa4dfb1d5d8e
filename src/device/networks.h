/* A network is a set of atoms that coupled constraints or virtual sites tie together, beyond what an update group
 * holds. Its atoms belong to their ranks one by one.
 *
 * It is solved in patches. A small network is one patch. A long one is cut into cores, each with a margin over which
 * the pull of a constraint dies away. The cuts depend on the topology alone, so the ranks change no bit. A rank solves
 * each patch in whose core it has an atom, and borrows the other atoms from their owners. */
#ifndef TS_DEVICE_NETWORKS_H
#define TS_DEVICE_NETWORKS_H

#include "src/physics/portable.h"

enum { TS_SMALL_PATCH = 32, TS_NO_PATCH = -1 }; /* a small one has up to so many atoms, constraints and site terms */

enum { TS_LARGEST_TEAM = 512 }; /* of the threads that work on one patch */
enum { TS_MOST_COUPLINGS = 6 }; /* as between two saturated carbons */

/* Each kind has a run in each of the tables below. Indices in those count from the start of the runs. */
typedef struct ALIGNED_16 {
    int32_t first_atom, n_atoms, n_core; /* the core comes first */
    int32_t first_constraint, n_constraints;
    int32_t first_site, n_sites;
    int16_t n_levels, lists_couplings; /* unless they are too many, or the constraints too few to gain by them */
} ts_patch_kind;

typedef struct ALIGNED_16 {
    int32_t atom;                /* in its molecule */
    int32_t first_end, n_ends;   /* in `parts`: twice a constraint, plus 1 at its head */
    int32_t n_shares;            /* which follow those: four times a site's term, plus which of its parents this is */
    int32_t first_term, n_terms; /* that place it */
    ts_real mass, inverse_mass;
} ts_patch_atom;

typedef struct ALIGNED_16 {
    int32_t tail, head;
    ts_real length2;
    /* The constraints that share an atom with it: four times each, plus 2 if that is this one's head, plus 1 if it is
     * theirs. */
    int16_t coupled[TS_MOST_COUPLINGS], n_coupled;
} ts_patch_constraint;

/* As ts_site_term. */
typedef struct ALIGNED_16 {
    int32_t parent[4];
    int32_t atom, form, level, is_first; /* of its site's terms */
    ts_real p[4];
} ts_patch_site;

typedef struct ALIGNED_16 {
    int64_t first_id; /* of its molecule */
    int32_t kind, first_source;
    ts_patch_kind runs; /* its kind's, which spares a GPU one wait for its memory */
    int64_t spilled_at; /* in ts_networks.spill */
} ts_patch;

typedef struct {
    int32_t atoms, constraints, sites;
} ts_patch_size;

/* What a home atom gets from its patch. The tasks below say which. */
typedef struct ALIGNED_16 {
    ts_real force[3], move[3], kick[3];
} ts_network_result;

typedef struct {
    int64_t id;
    int32_t atom, kind;
} ts_networked_atom;

/* A home atom and its slot, or the complement of a borrowed atom's entry. */
typedef struct __attribute__((aligned(8))) {
    int32_t atom, slot;
} ts_source;

/* What a rank lends of an atom. */
typedef struct {
    int64_t position[3];
    ts_real velocity[3], force[3];
    uint32_t group_mask;
} ts_lent_atom;

/* No task changes the atoms. The first three set `force`, with the shares of the sites' forces. */
typedef enum {
    TS_SHARE_FORCES,  /* and tally the sites' virial */
    TS_OBSERVE,       /* `kick` is what the constraints take from the velocity at the time of the positions */
    TS_PROJECT_SLOPE, /* `kick` is the acceleration that the constraints leave */
    TS_PLAN_STEP,     /* these three set the `move`, and the `kick` that is added to the velocity */
    TS_PLAN_DESCENT,
    TS_PLAN_SETTLING, /* back onto the constraints */
    TS_KICK_BACK,     /* `kick` leads from the velocity at the time of the positions to that of the step before */
    TS_NETWORK_TASKS
} ts_network_task;

/* What TS_OBSERVE tallies, as bits of the launch's `variant`. */
enum { TS_CONSTRAINT_VIRIAL = 1, TS_SITE_VIRIAL = 2 };

typedef struct {
    const ts_patch_atom *atoms;
    const ts_patch_constraint *constraints;
    const ts_patch_site *sites;
    const int32_t *parts;
    ts_patch_size largest[2]; /* of the system's large patches, and of its small ones */

    const ts_patch *patches; /* this rank's large ones, and then its small ones, each filled up with TS_NO_PATCH */
    int32_t capacity[2];
    /* For each patch's atoms in turn. The host gives `sources`, from which a rebuild's kernel makes `places`. A lone
     * rank's sources are IDs, and never change. */
    const int32_t *sources;
    ts_source *places;
    int32_t *atom_of_id;
    const int32_t *lent; /* home atoms, or -1 */
    int32_t lent_capacity;
    uint64_t signature;
    ts_network_result *results; /* by home atom */
    char *spill;                /* a GPU's working memory for large patches, where shared memory is too small */
    bool exist, has_sites, are_on_one_rank;
} ts_networks;

#endif
