/* What is measured at one step, for the whole system. */
#ifndef TS_MODEL_REPORT_H
#define TS_MODEL_REPORT_H

#include "src/base/box.h"
#include "src/base/constants.h"

#include <stdint.h>

typedef enum {
    TS_E_BOND,
    TS_E_ANGLE,
    TS_E_DIHEDRAL,
    TS_E_CMAP,
    TS_E_RESTRAINT,
    TS_E_EAM,
    TS_E_TABLE,
    TS_E_LJ,
    TS_E_COULOMB,
    TS_ENERGY_TERMS,
    TS_REPORT_TERMS = TS_ENERGY_TERMS
} ts_energy_term;

#define TS_ENERGY_TERM_NAMES "bond", "angle", "dihedral", "cmap", "restraint", "eam", "table", "lj", "coulomb"

/* Energies and the virial are in kJ/mol. */
typedef struct {
    int64_t step;
    double time_ps;
    double term[TS_ENERGY_TERMS], potential, kinetic;
    double conserved; /* potential + kinetic, less what the baths have put in */
    double temperature_k, density_kg_m3;
    double virial[TS_TENSOR]; /* -dU/d(strain); during dynamics, with the constraint forces */
    double pressure_bar[TS_TENSOR];
    ts_box box;
    double largest_force_kj_mol_nm; /* on any one atom; measured by the minimiser alone */
} ts_report;

enum { TS_CHAIN_LINKS = 4 };

/* How the atoms filled the box when a run began. */
typedef struct {
    double charged_nm3; /* that the charges fill, as the mesh's error sees it */
    double most_atoms_per_nm3;
} ts_crowding;

/* What a run must remember of its baths. */
typedef struct {
    double heat_kj_mol; /* the heat and work that they have put in */
    double chain_velocity_per_ps[TS_CHAIN_LINKS];
    double settled_pressure_bar[3]; /* along each axis, just after the box last changed */
    double mesh_checked_at_nm[3];   /* the box's diagonal when the mesh was last chosen, or zeros */
    double compressibility_per_bar; /* that the barostat has found, or 0 */
    double stiffness_sums[2];       /* of the response in bar times the strain, and of the squared strain */
    ts_crowding crowding;           /* zeros where it is not measured */
    uint64_t stage_key;             /* joins the seed: 0 in a first stage, and different in each later one */
} ts_baths;

/* What --per-atom gives for each atom: its energy, then its virial. */
enum { TS_PER_ATOM = 1 + TS_TENSOR };

#endif
