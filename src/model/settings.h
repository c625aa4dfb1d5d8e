/* What the user asked for, in the engine's units. The keys and their defaults are in io/settings, and
 * in the modules. */
#ifndef TS_MODEL_SETTINGS_H
#define TS_MODEL_SETTINGS_H

#include "src/base/error.h"
#include "src/model/key.h"
#include "src/physics/lj_forms.h"
#include "src/physics/schedule.h"

#include <stdbool.h>
#include <stdint.h>

enum { TS_PATH_BYTES = 4096, TS_MAX_SETTINGS = 320, TS_MAX_GROUPS = 32, TS_SELECTION_BYTES = 4096 };

typedef enum {
    TS_COULOMB_AUTO,
    TS_COULOMB_PME,
    TS_COULOMB_NONE,
    TS_COULOMB_REACTION_FIELD,
    TS_COULOMB_TRUNCATE
} ts_coulomb_form;
typedef enum { TS_PAIR_KERNEL_AUTO, TS_PAIR_KERNEL_ANALYTIC, TS_PAIR_KERNEL_TABLE } ts_pair_kernel;
typedef enum { TS_BALANCE_AUTO, TS_BALANCE_YES, TS_BALANCE_NO } ts_balance_choice;
typedef enum { TS_NO_PRESET, TS_PRESET_CHARMM36, TS_PRESET_AMBER } ts_preset;
typedef enum { TS_DYNAMICS, TS_MINIMIZE } ts_method;
typedef enum { TS_WRAP_MOLECULES, TS_WRAP_ATOMS, TS_WRAP_NONE } ts_wrap;
typedef enum { TS_FIELD_VELOCITY, TS_FIELD_FORCE, TS_FIELD_ENERGY, TS_FIELD_VIRIAL, TS_FIELDS } ts_field;
typedef enum { TS_CONSTRAIN_NONE, TS_CONSTRAIN_WATER, TS_CONSTRAIN_H_BONDS, TS_CONSTRAIN_ALL_BONDS } ts_constraints;
typedef enum { TS_NO_TAIL_CORRECTION, TS_TAIL_ENERGY_AND_PRESSURE, TS_TAIL_ENERGY } ts_tail_correction;
typedef enum { TS_TAIL_ALL_PAIRS, TS_TAIL_NOT_EXCLUDED } ts_tail_pairs;
typedef enum { TS_WATER_ANGLE_FIXED, TS_WATER_ANGLE_FREE } ts_water_angle;
typedef enum { TS_KINETIC_AUTO, TS_AT_FULL_STEPS, TS_AT_HALF_STEPS } ts_kinetic_energy;
typedef enum { TS_TAIL_COVERS_ALL, TS_TAIL_BEYOND_CUTOFF } ts_tail_range;
typedef enum { TS_HELD_KEEP_SHAPE, TS_HELD_SCALE, TS_HELD_STAY } ts_held_atoms;
typedef enum { TS_COM_AUTO, TS_COM_REMOVE, TS_COM_KEEP } ts_com_motion;
typedef enum { TS_VELOCITIES_AUTO, TS_VELOCITIES_FILE, TS_VELOCITIES_RANDOM } ts_velocity_source;
typedef enum {
    TS_TRANSPORT_AUTO,
    TS_TRANSPORT_HOST,
    TS_TRANSPORT_CUDA_MPI,
    TS_TRANSPORT_PEER,
    TS_TRANSPORT_NCCL
} ts_transport;
enum { TS_TRANSPORT_CHOICES = TS_TRANSPORT_NCCL + 1 };
extern const char *const ts_transport_words[TS_TRANSPORT_CHOICES + 1]; /* ends with a null */
typedef enum { TS_GPU_AWARE_AUTO, TS_GPU_AWARE_YES, TS_GPU_AWARE_NO } ts_gpu_aware_mpi;
typedef enum { TS_MIXING_GEOMETRIC, TS_MIXING_ARITHMETIC } ts_mixing;
typedef enum { TS_NO_LATTICE, TS_SC, TS_BCC, TS_FCC } ts_lattice;
typedef enum { TS_COVER_SOME_ATOMS, TS_COVER_ALL_ATOMS } ts_thermostats_cover;
typedef enum { TS_REFUSE_IDLE_KEYS, TS_ALLOW_IDLE_KEYS } ts_idle_keys;
typedef enum { TS_PRECISION_MIXED, TS_PRECISION_DOUBLE } ts_precision;

/* A value that goes linearly from one number at step 0 to another at the last step. Without a ramp they are equal. */
typedef struct {
    double from, to;
} ts_ramp;

typedef struct {
    ts_ramp ramp; /* with a schedule, both ends are its value at the start */
    ts_schedule schedule;
} ts_temperature; /* in K */

enum { TS_TRAJECTORIES = 2 };

/* All zeros where the run does not have this trajectory. */
typedef struct {
    char name[TS_PATH_BYTES], atoms[TS_SELECTION_BYTES];
    int64_t every;
    bool fields[TS_FIELDS];
    double precision_nm; /* of XTC; 0 where not given */
} ts_trajectory_settings;

typedef struct {
    char name[32], selection[TS_SELECTION_BYTES];
    ts_origin origin;
} ts_named_group;

typedef struct ts_module ts_module; /* module.h */

enum { TS_MAX_SECTIONS = 48, TS_SECTION_NAME_BYTES = 64, TS_OPTIONS_BYTES = 288 << 10 };

/* What the rest of the program must know of a section's physics. */
typedef struct {
    bool acts;            /* without this the rest means nothing, and the section costs nothing */
    bool breaks_momentum; /* the total momentum is not conserved */
    bool holds_atoms, holds_temperature;
    bool needs_time;                    /* so a minimisation cannot have it */
    bool follows_temperature;           /* of the key dynamics.temperature, at every step */
    bool holds_pressure[3], strains[3]; /* by changing the box along that axis */
    double steps_between_box_changes;   /* the most that it can bear, or 0 */
    double steps_between_changes;       /* likewise, for its `between_intervals` */
    const char *ramped_key;             /* of a value that spans the run's steps */
    double limiting_step;               /* that a run must stay short of, */
    const char *limit;                  /* and why; null if there is none */
    const char *logs;                   /* the name of a value that its `report` gives to the energy log, */
    ts_dimension logged_dimension;      /* and what that is */
} ts_effects;

/* One use of a module. Each module has one without a name, and some may be repeated with names. */
typedef struct {
    const ts_module *module;
    char name[TS_SECTION_NAME_BYTES]; /* "restraints", or "restraints backbone" */
    bool is_named;
    int first_key, n_keys;
    size_t options_offset; /* in the settings */
    ts_effects effects;
} ts_section;

/* A number that is 0 was left for the program to choose, unless its comment says otherwise. */
typedef struct ts_settings { /* NOLINT(clang-analyzer-optin.performance.Padding): there is one, and it follows the run
                                file */
    char topology[TS_PATH_BYTES], coordinates[TS_PATH_BYTES];
    char disang[TS_PATH_BYTES];
    char define[1024], index[TS_PATH_BYTES];
    char include[TS_PATH_BYTES]; /* folders, with a newline between them */
    ts_idle_keys idle_keys;
    bool gro_velocities_lag, inherits_forces;
    int replicate[3];
    char parameters[4 * TS_PATH_BYTES]; /* paths, with a newline between them */
    char box_file[TS_PATH_BYTES];       /* a NAMD .xsc, where no lengths are given */
    double box_nm[3], box_angles_degrees[3];
    double box_vectors_nm[3][3]; /* in the coordinates' own axes */
    double box_centre_nm[3];     /* NaN where not given */
    char velocity_file[TS_PATH_BYTES];
    char extra_bonds[4 * TS_PATH_BYTES]; /* paths, with a newline between them */
    bool has_harmonic_extra_angles;

    ts_unit_system units;
    bool periodic[3];
    ts_lattice lattice;
    double lattice_nm, lattice_mass_amu;
    /* For LAMMPS data files, in lower case; empty where not given */
    char atom_style[32], bond_style[32], angle_style[32], dihedral_style[32], improper_style[32];
    ts_mixing mixing;
    double special_lj[3], special_coulomb[3];
    /* In place of what the topology's files say; the last two are for a .psf */
    double coulomb_14_scale, lj_14_scale;
    int nbxmod;
    char radius_mixing[16]; /* empty, "arithmetic" or "geometric" */

    /* INFINITY for all pairs; 0 where only the files' own cutoffs apply, or there are no pair forces */
    double cutoff_nm;
    double coulomb_cutoff_nm; /* 0 where not given; an Ewald plan may then have a longer one than cutoff_nm */
    double switch_from_nm;
    bool c4_terms, shift_14;
    ts_tail_correction tail_correction;
    ts_tail_pairs tail_pairs;
    ts_tail_range tail_covers;
    bool distance_restraints;
    double distance_restraint_k_kj_mol_nm2;
    ts_precision precision;
    char eam[TS_PATH_BYTES]; /* paths, with a newline between them */
    char elements[1024], table[TS_PATH_BYTES], table_pairs[TS_PATH_BYTES];
    ts_lj_form lj;
    ts_coulomb_form coulomb;
    bool slab_correction;
    double epsilon_r, epsilon_rf; /* the latter may be infinite */
    ts_ramp lj_scale;
    ts_pair_kernel pair_kernel;
    ts_preset preset;

    double pme_accuracy, pme_alpha_per_nm;
    int pme_grid[3], pme_order;

    ts_method method;
    double force_tolerance_kj_mol_nm;
    int64_t minimize_steps;
    double timestep_ps;
    int64_t steps; /* -1 where neither steps nor time is given */
    ts_constraints constraints;
    ts_water_angle water_angle;
    ts_kinetic_energy kinetic_energy;
    ts_thermostats_cover thermostats_cover;
    double hydrogen_mass_amu;
    ts_temperature temperature;    /* -1 where not given */
    double velocity_temperature_k; /* likewise */
    ts_velocity_source velocities;
    int64_t seed; /* -1 where not given */
    ts_held_atoms held_atoms;
    ts_com_motion com_motion;
    bool reproducible;

    /* Selections are as the user wrote them, and empty where not given. */
    ts_named_group groups[TS_MAX_GROUPS];
    int n_groups;

    ts_trajectory_settings trajectories[TS_TRAJECTORIES];
    char final[TS_PATH_BYTES];
    ts_wrap wrap;

    int64_t energy_every;
    int64_t checkpoint_steps; /* one of these two is 0 */
    double checkpoint_seconds;

    int domains[3], pencils[2];
    ts_balance_choice balance;
    ts_transport transport;
    ts_gpu_aware_mpi gpu_aware_mpi;
    double timeout_s;
    bool loopback;
    int posed_node_ranks;

    _Alignas(16) char options[TS_OPTIONS_BYTES]; /* the sections' own */
    size_t options_used;

    /* Where each key was given, for messages. Read it through ts_setting_origin. */
    struct {
        char key[TS_KEY_NAME_BYTES];
        ts_origin origin;
    } given[TS_MAX_SETTINGS];
    int n_given;
    ts_origin run_file;

    const ts_module *const *modules;
    ts_section sections[TS_MAX_SECTIONS]; /* in the order of the modules, and then of the names */
    ts_key keys[TS_MAX_SETTINGS];         /* the program's own, and then those of the sections */
    int n_sections, n_keys;

    bool takes_lammps_keys; /* the system comes from a data file or a lattice, in this stage or an earlier one */
    bool began_in_format_2; /* so the run keeps the defaults of the release that wrote such checkpoints */
} ts_settings;

/* Where `key` ("forces.cutoff") was set, or the run file as a whole if it was not. */
const ts_origin *ts_setting_origin(const ts_settings *settings, const char *key);

/* By the run file or --set, and not by a checkpoint, a preset or the input files. */
bool ts_setting_is_given(const ts_settings *settings, const char *key);

void ts_note_given(ts_settings *settings, const char *key, const ts_origin *origin);

/* By --set, or an option such as --topology. */
bool ts_is_command_line(const ts_origin *origin);

/* Whether the key is accepted where it would not act, as the options of other engines are. */
bool ts_may_be_idle(const ts_settings *settings, const char *key);

/* Whether a module's key has a value in this run. */
bool ts_setting_has_value(const ts_settings *settings, const char *key);

/* The text of a module's key that names a file; null for any other key, and where no file is named. */
const char *ts_module_path(const ts_settings *settings, const ts_key *key);

/* For the kinetic energy. */
bool ts_averages_half_steps(const ts_settings *settings);

/* The Coulomb cutoff that the settings ask for, and the key that gives it. */
double ts_asked_coulomb_cutoff(const ts_settings *settings);
const char *ts_coulomb_cutoff_key(const ts_settings *settings);

static inline bool ts_any_axis(const bool axes[3])
{
    return axes[0] || axes[1] || axes[2];
}

#endif
