#include "io/formats/lines.h"
#include "io/settings/print_entries.h"
#include "io/settings/record.h"
#include "tests/unit/run_file_fixture.h"

#define PME "coulombtype = PME\n"
#define BATH "tcoupl = v-rescale\ntc-grps = System\ntau-t = 1\nref-t = 300\n"
#define TWO_BATHS "tcoupl = v-rescale\ntc-grps = Protein non-Protein\n"
#define BAROSTAT BATH "pcoupl = C-rescale\n"

static char notes[8192];
static json_t *record;

static void hear(void *context, ts_news kind, const char *text)
{
    (void)context;
    if (kind == TS_WARNING)
        snprintf(notes, sizeof notes, "%s", text);
}

/* A file that is read must give the settings of the run file that it is converted to. */
static ts_status read_named(const char *path, const char *text, const char *override)
{
    static const ts_listener listener = {.hear = hear};
    error = (ts_error){.listener = &listener};
    *notes = '\0';
    write_file(path, text);
    ts_entries entries = {.settings = &settings, .modules = ts_modules};
    char *converted = NULL;
    if (ts_read_stated(&comm, path, NULL, &override, override != NULL, &entries, &error) == TS_OK &&
        ts_entries_print(&entries, "", &converted, &error) == TS_OK && ts_resolve_settings(&entries, &error) == TS_OK) {
        json_decref(record);
        record = ts_settings_to_json(&settings);
        assert_read(read_run_file(converted, NULL));
        json_t *again = ts_settings_to_json(&settings);
        assert_true(json_equal(record, again));
        json_decref(again);
    }
    free(converted);
    ts_entries_clear(&entries);
    return error.status;
}

static ts_status read_mdp(const char *text, const char *override)
{
    return read_named("md.mdp", text, override);
}

/* `expected` has pairs of a key and its text. */
static void assert_gives(const char *text, const char *override, const char *const *expected)
{
    assert_read(read_mdp(text, override));
    for (; *expected; expected += 2)
        if (strcmp(ts_recorded_setting(record, expected[0]), expected[1]) != 0)
            fail_msg("%s is '%s' and not '%s' after\n%s", expected[0], ts_recorded_setting(record, expected[0]),
                     expected[1], text);
}

#define GIVES(text, ...) assert_gives(text, NULL, TS_WORDS(__VA_ARGS__))
#define SET_GIVES(text, override, ...) assert_gives(text, override, TS_WORDS(__VA_ARGS__))

static void options_that_are_left_out_have_the_defaults_of_gromacs(void **state)
{
    (void)state;
    GIVES("", "forces.cutoff", "1 nm", "forces.lj", "shift", "forces.coulomb", "reaction-field", "forces.epsilon_rf",
          "1", "forces.tail_correction", "no", "dynamics.timestep", "0.001 ps", "dynamics.steps", "0",
          "dynamics.constraints", "none", "dynamics.com_motion", "remove", "dynamics.held_atoms", "stay",
          "dynamics.velocity_temperature", "0 K", "output.final", "confout.gro", "output.trajectory", "");
    assert_string_equal(notes, "");
}

static void a_file_is_read_however_it_is_spelt_or_named(void **state)
{
    (void)state;
    static const char text[] = TS_BYTE_ORDER_MARK "; a title\r\n\r\n\tVDW_type\t=\tcutoff ; r = 2\r\ntcoupl = ; off\r\n"
                                                  "  Coulomb_Type=reaction_field\r\nNSTEPS = 1e3\r\nnstxtcout = 5";
    for (const char *const *path = TS_WORDS("md.mdp", "MD.MDP.gz", "grompp.in"); *path; path++) {
        assert_read(read_named(*path, text, NULL));
        assert_int_equal(settings.steps, 1000);
        assert_int_equal(settings.trajectories[0].every, 5);
        assert_true(isinf(settings.epsilon_rf));
    }
    assert_read(read_named("run.conf", CUTOFF "[dynamics]\nsteps = 7\n", NULL));
    assert_int_equal(settings.idle_keys, TS_REFUSE_IDLE_KEYS);
}

static void one_line_names_what_is_stood_in_for_or_passed_over(void **state)
{
    (void)state;
    assert_read(read_mdp("nstlist = 10\nmts = yes\ntau_p = 2\npull = no\npull-coord1-k = 5\naccelerate = 0 0.0 0\n"
                         "tcoupl = berendsen\ntc-grps = System\ntau-t = 1\nref-t = 300\n",
                         NULL));
    assert_string_equal(notes, "md.mdp: standing in: bussi for tcoupl = Berendsen, all forces at every step for mts; "
                               "passed over: nstlist, tau_p, pull, pull-coord1-k, accelerate");
}

static void pair_forces_are_those_of_gromacs(void **state)
{
    (void)state;
    GIVES(PME "rcoulomb = 1.25\nvdw-modifier = force-switch\nrvdw-switch = 0.8\nDispCorr = Ener\n", "forces.lj",
          "force-switch", "forces.switch_from", "0.8 nm", "forces.coulomb_cutoff", "1.25 nm", "forces.tail_correction",
          "energy", "forces.tail_pairs", "not-excluded");
    GIVES(PME "rcoulomb = 0.9\nrvdw = 1.4\nrvdw-switch = 1\n", "forces.cutoff", "1.4 nm", "forces.coulomb_cutoff", "",
          "forces.switch_from", "");
    GIVES("vdwtype = Switch\nrvdw-switch = 0.9\n", "forces.lj", "potential-switch");
    GIVES("epsilon-r = 15\n", "forces.epsilon_r", "15", "forces.epsilon_rf", "15");
    GIVES("epsilon-r = 0\n", "forces.coulomb", "none");
    GIVES("coulomb-modifier = None\nvdw-modifier = None\n", "forces.coulomb", "truncate", "forces.lj", "truncate");
    GIVES(PME "cutoff-scheme = group\n", "forces.lj", "truncate");
    GIVES("cutoff-scheme = group\npbc = no\nrvdw = 0\nrcoulomb = 0\n", "forces.cutoff", "none", "system.periodic",
          "none");
    GIVES(PME "ewald-geometry = 3dc\n", "forces.slab_correction", "yes");
    GIVES("ewald-geometry = 3dc\ndisre-fc = 5\ndisre-tau = 3\n", "forces.slab_correction", "no",
          "forces.distance_restraints", "no");
    GIVES("define = -DPOSRES -DK=4.0\ninclude = -Ia -I/b\n", "system.define", "POSRES K=4.0", "system.include", "a /b");
}

static void coupling_times_mean_what_they_do_in_gromacs(void **state)
{
    (void)state;
    assert_read(read_mdp("tcoupl = Nose-Hoover\ntc-grps = system\ntau-t = 1\nref-t = 300\n", NULL));
    assert_near(*value_of("dynamics.thermostat_time"), 0.1591549430918953);
    GIVES("integrator = sd\ntcoupl = berendsen\ntc-grps = System\ntau-t = 2\nref-t = 300\n", "dynamics.thermostat",
          "langevin", "dynamics.thermostat_time", "2 ps");
    GIVES(TWO_BATHS "tau-t = 0.1 0\nref-t = 300 310\n", "thermostat protein.time", "0.1 ps", "thermostat protein.atoms",
          "gmx Protein", "thermostat non_protein.time", "0.001 ps", "thermostat non_protein.temperature", "310 K");
    GIVES(TWO_BATHS "tau-t = -1 1\nref-t = 0 310\n", "thermostat protein.method", "", "dynamics.temperature", "310 K");
    GIVES("tcoupl = berendsen\ntc-grps = System\ntau-t = 0\nref-t = 300\n", "dynamics.thermostat", "none");
    GIVES("tcoupl = yes\ntc-grps = a+b a-b\ntau-t = 1 1\nref-t = 9 9\n", "thermostat 2_a_b.atoms", "gmx a-b");
    GIVES(TWO_BATHS "tau-t = 1 1\nref-t = 300 310\ntinit = 2\nannealing = no single\nannealing-npoints = 0 2\n"
                    "annealing-time = 2 12\nannealing-temp = 100 200\n",
          "dynamics.temperature", "300 K", "thermostat non_protein.temperature", "100 K at 0 ps, 200 K at 10 ps");
}

static void an_axis_without_compressibility_keeps_its_length(void **state)
{
    (void)state;
    GIVES(BAROSTAT "pcoupltype = semiisotropic\nref-p = 1 2\ncompressibility = 0 3e-4\n", "dynamics.barostat",
          "semi-isotropic", "dynamics.pressure", "none none 2 bar", "dynamics.barostat_time", "5 ps");
    GIVES(BAROSTAT "ref-p = 1\ncompressibility = 0\n", "dynamics.barostat", "none");
    assert_read(read_mdp(BAROSTAT "pcoupltype = surface-tension\nref-p = 400 2\ncompressibility = 3e-4 0\n", NULL));
    assert_near(*value_of("dynamics.surface_tension"), 400);
    assert_string_equal(ts_recorded_setting(record, "dynamics.pressure"), "2 bar 2 bar none");
    GIVES("pcoupl = Berendsen\nref-p = 1\ncompressibility = 1e-4\n", "dynamics.temperature", "0 K");
    GIVES("deform = 0 0 0.01 0 0 0\n", "dynamics.edge_speed", "0 nm/ps 0 nm/ps 0.01 nm/ps");
}

static void a_seed_is_fixed_only_if_all_that_act_are(void **state)
{
    (void)state;
    GIVES("gen-vel = yes\ngen-temp = 10\ngen-seed = 7\n", "dynamics.seed", "7", "dynamics.velocity_temperature",
          "10 K");
    GIVES(BATH "gen-vel = yes\ngen-seed = 7\n", "dynamics.seed", "");
    GIVES(BATH "gen-seed = 7\nld-seed = 3\n", "dynamics.seed", "3");
    GIVES(BATH "gen-vel = yes\ngen-seed = 7\nld-seed = 1\n", "dynamics.seed", "4294967303");
    assert_read(read_mdp(BATH "ld-seed = 3\ninit-step = 1000\n", NULL));
    assert_true(settings.seed > 3);
}

static void fields_and_held_atoms_are_translated(void **state)
{
    (void)state;
    GIVES("electric-field-x = 0.5 0 9 0\nE-z = 1 0.25 0\n", "forces.electric_field", "0.5 V/nm 0 V/nm 0.25 V/nm");
    assert_read(read_mdp("electric-field-y = 2 10 9 0\nelectric-field-z = 2 0 9 3\ntinit = 0.5\n", NULL));
    assert_near(*value_of("electric_field y.period"), 0.6283185307179586);
    assert_near(*value_of("electric_field y.peak"), 0.1283185307179586);
    assert_near(*value_of("electric_field z.peak"), 8.5);
    GIVES("freezegrps = A B C(1)\nfreezedim = Y Y Y n n n y y y\n", "dynamics.frozen", "gmx A or gmx \"C(1)\"");
    GIVES("comm-grps = A B\nrefcoord-scaling = all\n", "com_motion b.atoms", "gmx B", "dynamics.com_motion", "keep",
          "dynamics.held_atoms", "scale");
    GIVES("mass-repartition-factor = 3\nnsteps = -1\n", "dynamics.hydrogen_mass", "3.024 amu", "dynamics.steps",
          "1000000000000000");
}

static void every_frame_that_is_asked_for_is_written(void **state)
{
    (void)state;
    GIVES("nstxout-compressed = 50\ncompressed-x-grps = Protein LIG\n", "output.trajectory", "traj_comp.xtc",
          "output.trajectory_every", "50", "output.trajectory_atoms", "gmx Protein or gmx LIG");
    GIVES("nstxout = 50\nnstfout = 100\ncompressed-x-grps = Protein\n", "output.trajectory", "traj.trr",
          "output.trajectory_every", "50", "output.trajectory_fields", "force", "output.trajectory_atoms", "",
          "output.second_trajectory", "");
    GIVES("nstxtcout = 20\nxtc-grps = LIG\nxtc-precision = 1e4\nnstvout = 250\nnstfout = 100\n", "output.trajectory",
          "traj_comp.xtc", "output.trajectory_every", "20", "output.trajectory_atoms", "gmx LIG",
          "output.trajectory_precision", "0.0001 nm", "output.trajectory_fields", "", "output.second_trajectory",
          "traj.trr", "output.second_trajectory_every", "50", "output.second_trajectory_fields", "velocity force",
          "output.second_trajectory_atoms", "");
}

static void set_wins_over_the_file(void **state)
{
    (void)state;
    static const char baths[] = TWO_BATHS "tau-t = 1 1\nref-t = 300 310\ngen-vel = yes\ngen-temp = 300\nnsteps = 5\n";
    SET_GIVES(baths, "dynamics.temperature=280 K", "thermostat non_protein.temperature", "",
              "dynamics.velocity_temperature", "");
    SET_GIVES(TWO_BATHS "tau-t = 1 2\nref-t = 300 300\n", "dynamics.thermostat=langevin", "thermostat protein.method",
              "", "dynamics.thermostat_time", "1 ps");
    assert_refused(read_mdp(baths, "dynamics.thermostat=langevin"), "differs between the groups");
    SET_GIVES(baths, "dynamics.thermostat=none", "thermostat protein.method", "");
    SET_GIVES(baths, "dynamics.thermostat_time=3 ps", "thermostat non_protein.time", "3 ps");
    SET_GIVES(baths, "thermostat.protein.time=3 ps", "thermostat protein.time", "3 ps");
    SET_GIVES(baths, "dynamics.time=1 ps", "dynamics.steps", "1000");
    SET_GIVES(baths, "dynamics.method=minimize", "dynamics.force_tolerance", "10 kJ/mol/nm");
    SET_GIVES("vdw-modifier = force-switch\nrvdw-switch = 0.8\n", "forces.lj=shift", "forces.switch_from", "");
    SET_GIVES("rvdw-switch = 0.8\n", "forces.lj=force_switch", "forces.switch_from", "0.8 nm");
    SET_GIVES("coulombtype = Shift\n", "forces.coulomb=pme", "forces.epsilon_rf", "");
    SET_GIVES(PME "epsilon-rf = 61\n", "forces.coulomb=reaction-field", "forces.epsilon_rf", "61");
    SET_GIVES("nstvout = 5\n", "output.trajectory=", "output.trajectory_every", "");
    SET_GIVES("nstvout = 5\n", "output.trajectory=t.xtc", "output.trajectory_fields", "");
    SET_GIVES("nstxtcout = 2\nnstvout = 5\n", "output.second_trajectory=", "output.second_trajectory_fields", "",
              "output.trajectory_every", "2");
    SET_GIVES("nstxtcout = 2\nxtc-precision = 10\n", "output.trajectory=t.dcd", "output.trajectory_precision", "");
}

static void what_is_malformed_or_not_built_is_refused_at_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nrcolomb = 1\n", "md.mdp:2: rcolomb is no option of GROMACS that Tessera knows; did you mean rcoulomb?"},
        {"\nnsteps 5\n", "md.mdp:2: cannot read 'nsteps 5'"},
        {"nstxtcout = 5\nnstxout-compressed = 5\n",
         "md.mdp:2: nstxout-compressed is already set by nstxtcout on line 1"},
        {"dt = 2 fs\n", "md.mdp:1: dt = 2 fs cannot be read"},
        {"\n\ndt = -1\n", "md.mdp:3: dynamics.timestep"},
        {"nsteps = 1.5\n", "nsteps = 1.5 cannot be read"},
        {"tcoupl = vrescal\n", "tcoupl = vrescal is unknown; use no, V-rescale"},
        {"define = -D'A'\n", "has a quote"},
        {"define = POSRES\n", "neither -DMACRO nor -IFOLDER"},
        {"tcoupl = v-rescale\n", "tc-grps, which is left out, names no atoms"},
        {TWO_BATHS "tau-t = 1\nref-t = 300 300\n", "md.mdp:3: tau-t = 1 has 1 value; give 2"},
        {BATH "annealing = single\nannealing-npoints = 2\nannealing-time = 0\n", "annealing-time = 0 has 1 value"},
        {"pull = yes\n", "md.mdp:1: pull = yes is not built"},
        {"free_energy = yes\n", "free_energy = yes is not built"},
        {"accelerate = 0 0 1\n", "accelerate = 0 0 1 is not built"},
        {"energygrp-excl = A A\n", "energygrp-excl = A A is not built"},
        {"integrator = bd\n", "integrator = bd is not built"},
        {"constraints = h-angles\n", "constraints = h-angles is not built"},
        {"vdwtype = PME\n", "vdwtype = PME is not built"},
        {"rvdw = 1.4\n", "rcoulomb, which is left out and so is 1, is shorter than rvdw"},
        {"cutoff-scheme = group\n", "whole charge groups"},
        {"comm-mode = Angular\n", "comm-mode = Angular is not built"},
        {"freezegrps = A\nfreezedim = N N Y\n", "freezes A along some axes only"},
        {"deform = 0 0 0 1 0 0\n", "shears the box"},
        {"disre = simple\ndisre-tau = 10\n", "disre-tau = 10 asks for an average"},
        {"pcoupl = Parrinello-Rahman\nref-p = 1\ncompressibility = 1e-4\n", "not built without a thermostat"},
        {BAROSTAT "pcoupltype = semiisotropic\nref-p = 1\ncompressibility = 1 1\n", "ref-p = 1 has too few values"},
        {"nstxout = 1000\nnstvout = 999\n", "does not fit the other steps of traj.trr"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_mdp(cases[c][0], NULL), cases[c][1]);
    assert_refused(read_mdp("", "system.topology=a;b.top"), "a run file cannot hold topology = a;b.top");
}

static void input_past_the_limits_is_refused(void **state)
{
    (void)state;
    static char text[1 << 17];
    snprintf(text, sizeof text, "title = %016384d\n", 0);
    assert_refused(read_mdp(text, NULL), "a value within 16383");
    size_t used = 0;
    for (int n = 0; n <= 4096; n++)
        used += (size_t)snprintf(text + used, sizeof text - used, "userint%d = 0\n", n);
    assert_refused(read_mdp(text, NULL), "md.mdp:4097: there are more than 4096 options");
    used = (size_t)snprintf(text, sizeof text, "define =");
    for (int n = 0; n <= 96; n++)
        used += (size_t)snprintf(text + used, sizeof text - used, " -DA");
    assert_refused(read_mdp(text, NULL), "at most 96 words");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_that_are_left_out_have_the_defaults_of_gromacs),
        cmocka_unit_test(a_file_is_read_however_it_is_spelt_or_named),
        cmocka_unit_test(one_line_names_what_is_stood_in_for_or_passed_over),
        cmocka_unit_test(pair_forces_are_those_of_gromacs),
        cmocka_unit_test(coupling_times_mean_what_they_do_in_gromacs),
        cmocka_unit_test(an_axis_without_compressibility_keeps_its_length),
        cmocka_unit_test(a_seed_is_fixed_only_if_all_that_act_are),
        cmocka_unit_test(fields_and_held_atoms_are_translated),
        cmocka_unit_test(every_frame_that_is_asked_for_is_written),
        cmocka_unit_test(set_wins_over_the_file),
        cmocka_unit_test(what_is_malformed_or_not_built_is_refused_at_its_line),
        cmocka_unit_test(input_past_the_limits_is_refused),
    };
    const int failures = cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
    json_decref(record);
    return failures;
}
