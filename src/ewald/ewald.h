/* The Ewald split and the mesh: choosing them, and the constants that follow from the choice. */
#ifndef TS_EWALD_EWALD_H
#define TS_EWALD_EWALD_H

#include "src/base/box.h"
#include "src/base/constants.h"
#include "src/ewald/influence.h"
#include "src/ewald/spectrum.h"
#include "src/model/settings.h"
#include "src/model/topology.h"
#include "src/physics/pair_parameters.h"

/* The force between two unit charges 0.1 nm apart, which pme.accuracy is relative to. */
#define TS_UNIT_FORCE (100 * TS_COULOMB_KJ_NM_MOL)

enum { TS_WATER_DISTANCES = 2 };

/* Kernels multiply 48-bit fractions by the mesh's lengths in 64 bits. */
enum { TS_LONGEST_MESH_AXIS = UINT16_MAX };

/* All that fixes the electrostatic energy. A checkpoint stores it. */
typedef struct {
    int32_t grid[3];
    int32_t order; /* 0 where there is no PME */
    int32_t terms; /* of the pair kernel's force polynomial */
    double cutoff_nm;
    double alpha_per_nm; /* of the Gaussian split, or 0 */
    double bandwidth;    /* of the prolate split, or 0 */
} ts_ewald_plan;

/* Pairs of charges that are held at one distance. */
typedef struct {
    double sum_products, distance_nm;
} ts_rigid_pairs;

/* Sums over all atoms, of charges in e. */
typedef struct {
    double atoms, sum, sum_squares, sum_fourth_powers;
    /* The OH and the HH pairs of rigid water, whose errors partly cancel. Zeros plan for independent charges. */
    ts_rigid_pairs water[TS_WATER_DISTANCES];
    double filled_nm3; /* the largest volume that the charges fill, or 0 for the whole box */
} ts_charge_sums;

ts_charge_sums ts_charge_sums_of(const ts_topology *topology);

/* A back end's times for the parts of a step that the plan affects, in any one unit. */
typedef struct {
    double per_stencil_point; /* spreading and gathering, for each atom and each of its order^3 points */
    double fewest_atoms;      /* fewer take as long, where each has a thread */
    double per_mesh_point;    /* both transforms and the solve */
    double odd_x;             /* once, for an odd number of points along x */
    double per_pair_term;     /* each pair inside the cutoff and each term of the polynomial */
    /* The time per point of a transform of this length, relative to the best lengths: 1 or more; 0 rules it out. */
    double (*length_penalty)(int length);
    int other_ranks; /* that share the mesh, and so allow a larger one */
} ts_ewald_costs;

/* The cheapest plan for this Coulomb cutoff that meets pme.accuracy and keeps whichever of grid, order and alpha the
 * settings give. Settings that give all three, or grid and order but no accuracy, are followed whatever their error. */
ts_status ts_ewald_choose(const ts_settings *settings, double cutoff_nm, const ts_box *box,
                          const ts_charge_sums *charges, const ts_ewald_costs *costs, ts_ewald_plan *plan,
                          ts_error *err);

/* The expected RMS force error, in kJ/mol/nm. */
double ts_ewald_force_error(const ts_ewald_plan *plan, const ts_box *box, const ts_charge_sums *charges);

/* Fills ewald_terms, ewald_force, ewald_energy and has_mesh. */
void ts_ewald_polynomials(const ts_ewald_plan *plan, ts_pair_potential *potential);

/* Of whichever potential the run has: the plan's, a reaction field or plain Coulomb. 0 without any. */
double ts_coulomb_cutoff(const ts_settings *settings, const ts_ewald_plan *plan, const ts_charge_sums *charges);

/* Fills the polynomials of that potential, and extends the pairs' reach from forces.cutoff to its cutoff. Returns a
 * reaction field's energy of a unit charge with itself, in kJ/mol and before epsilon_r, or 0. */
double ts_coulomb_polynomials(const ts_settings *settings, const ts_ewald_plan *plan, const ts_charge_sums *charges,
                              ts_pair_potential *potential);

/* The self energy and the neutralising background, in kJ/mol, and their virial. */
double ts_ewald_constant_terms(const ts_ewald_plan *plan, const ts_box *box, const ts_charge_sums *charges,
                               double virial[TS_TENSOR]);

/* Tables on the host for the modes of `block`, in this box or one a little different. Release them after a failure too.
 */
ts_status ts_influence_create(const ts_ewald_plan *plan, const ts_box *box, const ts_spectrum *block,
                              ts_influence *influence, ts_error *err);
void ts_influence_release(ts_influence *influence);

#endif
