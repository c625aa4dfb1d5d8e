#include "io/settings/keys.h"

#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/settings/spelling.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define FIELD(member) .offset = offsetof(ts_settings, member), .bytes = sizeof((ts_settings *)0)->member
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RANGE(from, to) .least = (from), .most = (to)
#define MAX_STEPS 9e18

/* Values are read in this order, so `units` comes first, and `timestep` before the times that it turns into steps. */
const ts_key ts_keys[] = {
    {"system.units", TS_KEY_WORD, FIELD(units), .fallback = "md", .words = WORDS(TS_UNIT_SYSTEM_NAMES),
     .help = "the [units](#units) of reports and of LAMMPS files",
     .unset = "[LAMMPS files' own, or required](#what-the-files-imply)"},
    {"system.topology", TS_KEY_PATH, FIELD(topology), .may_change = true,
     .help = "[GROMACS](gromacs.md) `.top`, [Amber](amber.md) `.prmtop`, [CHARMM](charmm.md) `.psf` or "
             "[LAMMPS](lammps.md) `.data`; a file with another name is told by its content",
     .unset = "required without `lattice` or a checkpoint"},
    {"system.coordinates", TS_KEY_PATH, FIELD(coordinates), .may_change = true,
     .help = "`.gro`, `.pdb`, `.inpcrd`, `.rst7`, `.crd`, `.coor`, `.data`, or a [checkpoint](#stages); a file with "
             "another name is told by its content",
     .unset = "a `.data` topology's own"},
    {"system.define", TS_KEY_TEXT, FIELD(define), .help = "macros for a `.top`: `POSRES K=4000`"},
    {"system.replicate", TS_KEY_INTEGERS, FIELD(replicate), .fallback = "1 1 1", .count = 3, RANGE(1, 1e5),
     .help = "copies of the cell along its three vectors"},
    {"system.periodic", TS_KEY_AXES, FIELD(periodic), .fallback = "x y z", .help = "the periodic axes"},
    {"system.lattice", TS_KEY_LATTICE, FIELD(lattice_nm), .words = WORDS("sc", "bcc", "fcc"), .dimension = TS_LENGTH,
     RANGE(0.01, 1000), .help = "one cell and its edge: `fcc 3.615 A`. Under `lj`, epsilon = sigma = 1"},
    {"system.mass", TS_KEY_QUANTITY, FIELD(lattice_mass_amu), .dimension = TS_MASS, RANGE(1e-6, 1e12),
     .help = "of the lattice's atoms", .unset = "the EAM file's; `1` under `lj`"},
    {"system.atom_style", TS_KEY_NAME, FIELD(atom_style), .lammps_only = true,
     .help = "LAMMPS's name, where the `Atoms` line has none", .unset = "the file's"},
    {"system.bond_style", TS_KEY_NAME, FIELD(bond_style), .lammps_only = true,
     .help = "LAMMPS's name, where the `Bond Coeffs` line has none", .unset = "the file's"},
    {"system.angle_style", TS_KEY_NAME, FIELD(angle_style), .lammps_only = true,
     .help = "LAMMPS's name, where the `Angle Coeffs` line has none", .unset = "the file's"},
    {"system.dihedral_style", TS_KEY_NAME, FIELD(dihedral_style), .lammps_only = true,
     .help = "LAMMPS's name, where the `Dihedral Coeffs` line has none", .unset = "the file's"},
    {"system.improper_style", TS_KEY_NAME, FIELD(improper_style), .lammps_only = true,
     .help = "LAMMPS's name, where the `Improper Coeffs` line has none", .unset = "the file's"},
    {"system.parameters", TS_KEY_PATHS, FIELD(parameters), .may_change = true,
     .help = "the parameter files of a `.psf`, read in order", .unset = "required with a `.psf`"},
    {"system.box", TS_KEY_BOX, FIELD(box_nm), .dimension = TS_LENGTH, .count = 3, RANGE(0.01, 1e6),
     .help = "the edges, or NAMD's file of them", .unset = "the coordinates'"},
    {"system.box_angles", TS_KEY_REALS, FIELD(box_angles_degrees), .count = 3, RANGE(1, 179),
     .help = "alpha, beta and gamma in degrees", .unset = "the coordinates', or `90 90 90`"},

    {"forces.preset", TS_KEY_WORD, FIELD(preset), .fallback = "none", .words = WORDS("none", "charmm36", "amber"),
     .may_change = true, .help = "a force field's own defaults; see below"},
    {"forces.cutoff", TS_KEY_CUTOFF, FIELD(cutoff_nm), .dimension = TS_LENGTH, RANGE(0.01, 1000),
     .help = "the range of pair forces, tables included; `none` takes all pairs",
     .unset = "the force field's; or required by Coulomb forces, and by LJ pairs without their own"},
    {"forces.lj", TS_KEY_WORD, FIELD(lj), .fallback = "shift",
     .words =
         WORDS("shift", "truncate", "none", "charmm-switch", "potential-switch", "force-switch", "charmm-force-switch"),
     .help = "how Lennard-Jones pairs end at the cutoff; `shift` gives zero energy there, and the "
             "[switches](potentials.md#lennard-jones) are GROMACS's and CHARMM's",
     .unset = "the force field's; `none` with `eam` or `table`"},
    {"forces.switch_from", TS_KEY_QUANTITY, FIELD(switch_from_nm), .dimension = TS_LENGTH, RANGE(0.01, 1000),
     .help = "where the switch begins", .unset = "the force field's; or required by a switch"},
    {"forces.tail_correction", TS_KEY_SWITCH, FIELD(tail_correction), .fallback = "no", .words = WORDS("no", "yes"),
     .help = "adds the LJ energy and pressure that the cutoff takes away", .unset = "the force field's"},
    {"forces.tail_covers", TS_KEY_WORD, FIELD(tail_covers), .fallback = "all", .words = WORDS("all", "beyond-cutoff"),
     .help = "`all` also gives back what a shift or a switch takes away inside the cutoff"},
    {"forces.coulomb", TS_KEY_WORD, FIELD(coulomb), .fallback = "auto",
     .words = WORDS("auto", "pme", "none", "reaction-field", "truncate"),
     .help = "the [Coulomb form](electrostatics.md); `auto` is PME where there are charges",
     .unset = "the force field's or the pair style's; `none` with `eam`"},
    {"forces.eam", TS_KEY_PATHS, FIELD(eam), .may_change = true, .takes_none = true, .lammps_only = true,
     .help = "[EAM files](potentials.md#eam)"},
    {"forces.elements", TS_KEY_TEXT, FIELD(elements), .lammps_only = true,
     .help = "each atom type's element in the EAM files"},
    {"forces.table", TS_KEY_PATH, FIELD(table), .may_change = true, .takes_none = true, .lammps_only = true,
     .help = "a file of [pair tables](potentials.md#pair-tables)"},
    {"forces.table_pairs", TS_KEY_TEXT, FIELD(table_pairs), .lammps_only = true,
     .help = "each pair's keyword in that file"},
    {"forces.mixing", TS_KEY_WORD, FIELD(mixing), .fallback = "geometric", .words = WORDS("geometric", "arithmetic"),
     .future = WORDS("sixthpower"), .lammps_only = true, .help = "of a data file's LJ coefficients",
     .unset = "`arithmetic` for CHARMM's styles"},
    {"forces.special_lj", TS_KEY_REALS, FIELD(special_lj), .fallback = "0 0 0", .count = 3, RANGE(0, 1),
     .lammps_only = true, .help = "LJ weights of 1-2, 1-3 and 1-4 pairs"},
    {"forces.special_coulomb", TS_KEY_REALS, FIELD(special_coulomb), .fallback = "0 0 0", .count = 3, RANGE(0, 1),
     .lammps_only = true, .help = "Coulomb weights of 1-2, 1-3 and 1-4 pairs"},
    {"forces.precision", TS_KEY_WORD, FIELD(precision), .fallback = "mixed", .words = WORDS("mixed", "double"),
     .help = "of the arithmetic"},
    {"forces.lj_scale", TS_KEY_RAMP, FIELD(lj_scale), .fallback = "1", RANGE(0, 1000),
     .help = "a factor on every LJ coefficient: `0.2 to 1`"},
    {"forces.epsilon_r", TS_KEY_QUANTITY, FIELD(epsilon_r), .fallback = "1", RANGE(1e-3, 1e6),
     .help = "the dielectric constant", .unset = "the force field's"},
    {"forces.epsilon_rf", TS_KEY_DIELECTRIC, FIELD(epsilon_rf), RANGE(1, 1e30),
     .help = "the dielectric constant beyond the cutoff; `inf` or `0` for a conductor",
     .unset = "the force field's; or required by `reaction-field`"},
    {"forces.pair_kernel", TS_KEY_WORD, FIELD(pair_kernel), .fallback = "auto",
     .words = WORDS("auto", "analytic", "table"), .may_change = true,
     .help = "formulas or [tables](potentials.md#the-tabulated-kernel); `auto` is the faster, `analytic`"},

    {"pme.accuracy", TS_KEY_QUANTITY, FIELD(pme_accuracy), .fallback = "5e-5", .dimension = TS_PME_ACCURACY,
     RANGE(1e-12, 0.1),
     .help = "RMS force error, over the force between two unit charges 0.1 nm apart (under `lj`, 1 apart)"},
    {"pme.grid", TS_KEY_INTEGERS, FIELD(pme_grid), .count = 3, RANGE(4, 32768),
     .help = "mesh points along the three vectors", .unset = "from `accuracy`"},
    {"pme.order", TS_KEY_INTEGERS, FIELD(pme_order), .count = 1, RANGE(4, 8), .help = "of the splines",
     .unset = "from `accuracy`"},
    {"pme.alpha", TS_KEY_QUANTITY, FIELD(pme_alpha_per_nm), .dimension = TS_PER_LENGTH, RANGE(0.001, 1000),
     .help = "the Gaussian split's parameter: `3.47 /nm`", .unset = "from `accuracy`"},

    {"dynamics.method", TS_KEY_WORD, FIELD(method), .fallback = "dynamics", .words = WORDS("dynamics", "minimize"),
     .help = "what the run does"},
    {"dynamics.force_tolerance", TS_KEY_QUANTITY, FIELD(force_tolerance_kj_mol_nm), .fallback = "10 kJ/mol/nm",
     .fallback_under = {[TS_UNITS_METAL] = "0.001 eV/A", [TS_UNITS_LJ] = "0.001"}, .dimension = TS_FORCE,
     RANGE(1e-15, 1e12), .help = "a minimisation ends once the force on every atom is below it"},
    {"dynamics.timestep", TS_KEY_QUANTITY, FIELD(timestep_ps), .fallback = "2 fs",
     .fallback_under = {[TS_UNITS_REAL] = "1 fs", [TS_UNITS_METAL] = "1 fs", [TS_UNITS_LJ] = "0.005"},
     .dimension = TS_TIME, RANGE(1e-9, 1), .help = "the length of a step"},
    {"dynamics.steps", TS_KEY_COUNT, FIELD(steps), RANGE(0, MAX_STEPS), .may_change = true,
     .help = "the run's total, or a minimisation's most iterations",
     .unset = "required without `time`; `50000` iterations"},
    {"dynamics.time", TS_KEY_DURATION, FIELD(steps), RANGE(0, MAX_STEPS), .may_change = true,
     .help = "in place of `steps`; it must be a whole number of them"},
    {"dynamics.constraints", TS_KEY_WORD, FIELD(constraints), .words = WORDS("none", "water", "h-bonds"),
     .help = "what is [rigid](gromacs.md#constraints)",
     .unset = "[what the step needs](#constraints-and-the-time-step)"},
    {"dynamics.hydrogen_mass", TS_KEY_QUANTITY, FIELD(hydrogen_mass_amu), .dimension = TS_MASS, RANGE(0.01, 100),
     .takes_none = true, .help = "given to each hydrogen outside water, and taken from its heavy atom",
     .unset = "the topology's"},
    {"dynamics.temperature", TS_KEY_RAMP, FIELD(temperature_k), .dimension = TS_TEMPERATURE, RANGE(0, 1e9),
     .help = "of the bath and of random velocities: `300 to 1800 K`", .unset = "required by either"},
    {"dynamics.velocities", TS_KEY_WORD, FIELD(velocities), .fallback = "auto",
     .words = WORDS("auto", "file", "random"), .help = "at the start; `auto` takes the file's where it has them"},
    {"dynamics.seed", TS_KEY_COUNT, FIELD(seed), RANGE(0, (double)INT64_MAX), .help = "of all random numbers, from 0",
     .unset = "drawn and recorded"},
    {"dynamics.thermostat", TS_KEY_WORD, FIELD(thermostat), .fallback = "none",
     .words = WORDS("none", "bussi", "langevin", "nose-hoover"), .help = "acts on the whole system"},
    {"dynamics.thermostat_time", TS_KEY_QUANTITY, FIELD(thermostat_time_ps), .fallback = "1 ps",
     .fallback_under = {[TS_UNITS_LJ] = "1"}, .dimension = TS_TIME, RANGE(1e-9, 1e12),
     .help = "the thermostat's coupling time"},
    {"dynamics.barostat", TS_KEY_WORD, FIELD(barostat), .fallback = "none",
     .words = WORDS("none", "isotropic", "semi-isotropic", "anisotropic"),
     .help = "`semi-isotropic` scales x and y together"},
    {"dynamics.pressure", TS_KEY_PRESSURES, FIELD(pressure_bar), .fallback = "1 bar",
     .fallback_under = {[TS_UNITS_LJ] = "none"}, .dimension = TS_PRESSURE, .count = 3, RANGE(-1e9, 1e9),
     .help = "the barostat's target; `none` leaves an axis alone: `0 0 none bar`",
     .unset = "required there by a barostat"},
    {"dynamics.barostat_time", TS_KEY_QUANTITY, FIELD(barostat_time_ps), .fallback = "5 ps",
     .fallback_under = {[TS_UNITS_LJ] = "5"}, .dimension = TS_TIME, RANGE(1e-9, 1e12),
     .help = "the barostat's coupling time"},
    {"dynamics.compressibility", TS_KEY_QUANTITY, FIELD(compressibility_per_bar), .dimension = TS_PER_PRESSURE,
     RANGE(1e-12, 1e6), .help = "sets the barostat's speed, and not its ensemble",
     .unset = "[by the kind of system](dynamics.md#barostats)"},
    {"dynamics.strain_rate", TS_KEY_REALS, FIELD(strain_rate_per_ps), .dimension = TS_PER_TIME, .count = 3,
     RANGE(-1000, 1000), .help = "engineering strain of each box edge: `0 0 1 /ns`"},
    {"dynamics.frozen", TS_KEY_SELECTION, FIELD(frozen), .help = "atoms that stay where they are"},
    {"dynamics.held_atoms", TS_KEY_WORD, FIELD(held_atoms), .fallback = "keep-shape",
     .words = WORDS("keep-shape", "scale"),
     .help = "how frozen atoms and restraints' references [follow the box](dynamics.md#restraints-and-frozen-atoms)"},
    {"dynamics.com_motion", TS_KEY_WORD, FIELD(com_motion), .fallback = "auto",
     .words = WORDS("auto", "remove", "keep"),
     .help = "what becomes of the [centre of mass's motion](dynamics.md#the-centre-of-mass)"},
    {"dynamics.reproducible", TS_KEY_SWITCH, FIELD(reproducible), .fallback = "no", .words = WORDS("no", "yes"),
     .may_change = true,
     .help = "`yes` gives [the same bits](reproducibility.md) on any number of ranks and threads, and across restarts"},

    {"restraints.atoms", TS_KEY_SELECTION, FIELD(restrained), .help = "the atoms to hold"},
    {"restraints.k", TS_KEY_QUANTITY, FIELD(restraint_k_kj_mol_nm2), .dimension = TS_STIFFNESS, RANGE(1e-12, 1e12),
     .help = "`1000 kJ/mol/nm^2`. Amber's and NAMD's constants lack the half, so double them",
     .unset = "required with `atoms`"},
    {"restraints.axes", TS_KEY_AXES, FIELD(restraint_axes), .fallback = "x y z", .help = "along which they are held"},
    {"restraints.reference", TS_KEY_PATH, FIELD(reference),
     .help = "any file that `coordinates` takes; it serves the topology's restraints too",
     .unset = "the starting coordinates"},

    {"output.energy_every", TS_KEY_INTERVAL, FIELD(energy_every), .fallback = "1000", RANGE(1, MAX_STEPS),
     .may_change = true, .help = "between rows of `energy.csv` (a time under `lj`: `5 tau`)"},
    {"output.checkpoint_every", TS_KEY_CHECKPOINT_INTERVAL, FIELD(checkpoint_steps), .fallback = "15 min",
     RANGE(1, MAX_STEPS), .may_change = true, .help = "between checkpoints"},
    {"output.trajectory", TS_KEY_TEXT, FIELD(trajectory), .may_change = true,
     .help = "the name of a `.h5md`, `.xtc` or `.dcd` [file](trajectories.md) in the run's folder"},
    {"output.trajectory_every", TS_KEY_INTERVAL, FIELD(trajectory_every), .fallback = "1000", RANGE(1, MAX_STEPS),
     .may_change = true, .help = "between frames"},
    {"output.trajectory_atoms", TS_KEY_SELECTION, FIELD(trajectory_atoms), .may_change = true,
     .help = "the atoms of a frame", .unset = "all"},
    {"output.trajectory_fields", TS_KEY_FLAGS, FIELD(trajectory_fields),
     .words = WORDS("velocity", "force", "energy", "virial"), .may_change = true,
     .help = "what a `.h5md` frame holds besides positions"},
    {"output.wrap", TS_KEY_WORD, FIELD(wrap), .fallback = "molecules", .words = WORDS("molecules", "atoms", "none"),
     .may_change = true, .help = "what is put back into the box"},
    {"output.final", TS_KEY_TEXT, FIELD(final), .may_change = true,
     .help = "the name of a `.gro`, `.pdb`, `.rst7` or `.data` file in the run's folder"},

    {"parallel.domains", TS_KEY_INTEGERS, FIELD(domains), .count = 3, RANGE(1, 1000), .may_change = true,
     .help = "domains along the three vectors", .unset = "chosen"},
    {"parallel.pencils", TS_KEY_INTEGERS, FIELD(pencils), .count = 2, RANGE(1, 32768), .may_change = true,
     .help = "the two sides of PME's grid of ranks", .unset = "chosen"},
    {"parallel.transport", TS_KEY_WORD, FIELD(transport), .fallback = "auto",
     .words = WORDS("auto", "host", "cuda-mpi", "peer"), .may_change = true,
     .help = "how [messages travel](scaling.md#cards-and-transports) between cards"},
    {"parallel.balance", TS_KEY_WORD, FIELD(balance), .fallback = "auto", .words = WORDS("auto", "yes", "no"),
     .may_change = true,
     .help = "whether [borders follow the load](scaling.md#load-balance); `auto` is for uneven systems"},
    {"parallel.loopback", TS_KEY_SWITCH, FIELD(loopback), .fallback = "no", .words = WORDS("no", "yes"),
     .may_change = true, .help = "one rank runs the many-rank path against itself"},
};

const int ts_n_keys = sizeof ts_keys / sizeof *ts_keys;
_Static_assert(sizeof ts_keys / sizeof *ts_keys <= TS_MAX_SETTINGS, "raise TS_MAX_SETTINGS");

const ts_key *ts_key_named(const char *name)
{
    for (int k = 0; k < ts_n_keys; k++)
        if (ts_same_word(name, ts_keys[k].name))
            return &ts_keys[k];
    return NULL;
}

bool ts_names_box_file(const char *text)
{
    return ts_has_extension(text, ".xsc");
}

bool ts_is_switched_off(const ts_key *key, const char *text)
{
    return key->takes_none && ts_same_word(text, "none");
}

bool ts_key_applies(const ts_key *key, const ts_settings *settings)
{
    if (key->offset == offsetof(ts_settings, restraint_axes))
        return *settings->restrained;
    return !key->lammps_only || settings->takes_lammps_keys;
}

/* The key itself weighs more than its section, so that a key in the wrong section is recognised. */
static const ts_key *nearest_key(const char *name, const char *bare_name)
{
    const ts_key *nearest = ts_keys;
    int least = INT32_MAX;
    for (int k = 0; k < ts_n_keys; k++) {
        const int distance =
            8 * ts_edit_distance(bare_name, strchr(ts_keys[k].name, '.') + 1) + ts_edit_distance(name, ts_keys[k].name);
        if (distance < least) {
            least = distance;
            nearest = &ts_keys[k];
        }
    }
    return nearest;
}

static bool is_section(const char *name, size_t length)
{
    for (int k = 0; k < ts_n_keys; k++)
        if (strncasecmp(name, ts_keys[k].name, length) == 0 && ts_keys[k].name[length] == '.')
            return true;
    return false;
}

ts_status ts_find_key(const char *name, const ts_origin *origin, const ts_key **key, ts_error *err)
{
    *key = ts_key_named(name);
    if (*key)
        return TS_OK;
    const char *dot = strchr(name, '.'), *bare_name = dot ? dot + 1 : name;
    const int section_length = dot ? (int)(dot - name) : 0;
    if (section_length == 0)
        ts_fail(err, TS_BAD_INPUT, origin, "%s is in no section", bare_name);
    else if (!is_section(name, (size_t)section_length))
        ts_fail(err, TS_BAD_INPUT, origin, "%s is in the unknown section [%.*s]", bare_name, section_length, name);
    else
        ts_fail(err, TS_BAD_INPUT, origin, "unknown key %s", name);
    char section[sizeof "groups" + 2];
    snprintf(section, sizeof section, "%.*s", section_length, name);
    if (ts_edit_distance(section, "groups") <= 2)
        ts_advise(err, "did you mean [groups]?");
    else
        ts_advise(err, "did you mean %s?", nearest_key(name, bare_name)->name);
    return TS_BAD_INPUT;
}
