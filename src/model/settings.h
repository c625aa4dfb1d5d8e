/* What the user asked for, in the engine's units. The keys and their defaults are in io/settings. */
#ifndef TS_MODEL_SETTINGS_H
#define TS_MODEL_SETTINGS_H

#include "src/base/error.h"

#include <stdbool.h>
#include <stdint.h>

enum { TS_PATH_BYTES = 4096, TS_MAX_SETTINGS = 96 };

typedef enum { TS_LJ_SHIFT, TS_LJ_TRUNCATE, TS_LJ_NONE, TS_LJ_CHARMM_SWITCH } ts_lj_form;
typedef enum { TS_COULOMB_AUTO, TS_COULOMB_PME, TS_COULOMB_NONE } ts_coulomb_form;
typedef enum { TS_CONSTRAIN_NONE, TS_CONSTRAIN_WATER, TS_CONSTRAIN_H_BONDS } ts_constraints;
typedef enum { TS_VELOCITIES_AUTO, TS_VELOCITIES_FILE, TS_VELOCITIES_RANDOM } ts_velocity_source;
typedef enum { TS_THERMOSTAT_NONE, TS_THERMOSTAT_BUSSI, TS_THERMOSTAT_LANGEVIN } ts_thermostat;

typedef enum { TS_UNITS_MD, TS_UNITS_REAL, TS_UNITS_METAL, TS_UNITS_LJ } ts_unit_system;
typedef enum { TS_MIXING_GEOMETRIC, TS_MIXING_ARITHMETIC } ts_mixing;
typedef enum { TS_NO_LATTICE, TS_SC, TS_BCC, TS_FCC } ts_lattice;
typedef enum { TS_PRECISION_MIXED, TS_PRECISION_DOUBLE } ts_precision;

/* A number that is 0 was left for the program to choose, unless its comment says otherwise. */
typedef struct {
    char topology[TS_PATH_BYTES], coordinates[TS_PATH_BYTES];
    char define[1024];
    int replicate[3];

    ts_unit_system units;
    bool periodic[3];
    ts_lattice lattice;
    double lattice_nm, lattice_mass_amu;
    /* For LAMMPS data files, in lower case; empty where not given */
    char atom_style[32], bond_style[32], angle_style[32], dihedral_style[32], improper_style[32];
    ts_mixing mixing;
    double special_lj[3], special_coulomb[3];

    /* INFINITY for all pairs; 0 where only the files' own cutoffs apply, or there are no pair forces */
    double cutoff_nm;
    double switch_from_nm;
    bool tail_correction;
    ts_precision precision;
    char eam[TS_PATH_BYTES]; /* paths, with a newline between them */
    char elements[1024], table[TS_PATH_BYTES], table_pairs[TS_PATH_BYTES];
    ts_lj_form lj;
    ts_coulomb_form coulomb;

    double pme_accuracy, pme_alpha_per_nm;
    int pme_grid[3], pme_order;

    double timestep_ps;
    int64_t steps; /* -1 where neither steps nor time is given */
    ts_constraints constraints;
    double temperature_k; /* -1 where not given */
    ts_velocity_source velocities;
    int64_t seed; /* -1 where not given */
    ts_thermostat thermostat;
    double thermostat_time_ps;

    int64_t energy_every;
    int64_t checkpoint_steps; /* one of these two is 0 */
    double checkpoint_seconds;

    int domains[3], pencils[2];
    bool loopback;

    /* Where each key was given, for messages. Read it through ts_setting_origin. */
    struct {
        const char *key;
        ts_origin origin;
    } given[TS_MAX_SETTINGS];
    int n_given;
    ts_origin run_file;
} ts_settings;

/* Where `key` ("forces.cutoff") was set, or the run file as a whole if it was not. */
const ts_origin *ts_setting_origin(const ts_settings *settings, const char *key);

bool ts_setting_is_given(const ts_settings *settings, const char *key);

#endif
