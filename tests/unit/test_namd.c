#include "io/settings/layers.h"
#include "tests/unit/input_fixture.h"

/* Five lines, and then four. */
#define FILES "structure a.psf\ncoordinates a.pdb\nparaTypeCharmm on\nparameters a.prm\nexclude scaled1-4\n"
#define PAIRS "cutoff 12\nswitchdist 10\nPME on\n"
#define CUBE "cellBasisVector1 30 0 0; cellBasisVector2 0 30 0; cellBasisVector3 0 0 30\n"
#define BASE FILES PAIRS CUBE
#define WARM BASE "temperature 100\n"
#define LANGEVIN "langevin on; langevinTemp 300; langevinDamping 5\n"
#define PISTON "langevinPiston on; langevinPistonTarget 2; langevinPistonPeriod 100; langevinPistonTemp 300\n"
#define HELD "constraints on; consref r.pdb; conskfile k.pdb; conskcol o\n"
#define FIRST_STEP \
    "proc first {xsc} {set f [open $xsc r]; gets $f; gets $f; gets $f line; close $f; return [lindex $line 0]}\n"
#define TURNED FILES PAIRS "cellBasisVector1 0 30 0; cellBasisVector2 -40 0 0; cellBasisVector3 0 0 50; temperature 0\n"

static char notes[2048];

static ts_status read_namd(const char *text, const char *override)
{
    error = (ts_error){0};
    write_file("md.namd", text);
    ts_entries entries = {.settings = &settings, .modules = ts_modules};
    if (ts_read_stated(&comm, "md.namd", NULL, &override, override != NULL, &entries, &error) == TS_OK)
        error.status = ts_resolve_settings(&entries, &error);
    snprintf(notes, sizeof notes, "%s", entries.notes ? entries.notes : "");
    ts_entries_clear(&entries);
    return error.status;
}

/* `expected` is "key=value|key=value", with the values as a run records them. */
static void assert_keys(const char *text, const char *override, const char *expected)
{
    assert_read(read_namd(text, override));
    char copy[1024], value[TS_VALUE_BYTES], *rest;
    snprintf(copy, sizeof copy, "%s", expected);
    for (char *key = strtok_r(copy, "|", &rest); key; key = strtok_r(NULL, "|", &rest)) {
        char *equals = strchr(key, '=');
        *equals = '\0';
        ts_print_value(ts_key_named(&settings, key), &settings, value);
        if (strcmp(value, equals + 1) != 0)
            fail_msg("%s is '%s', and not '%s', for:\n%s", key, value, equals + 1, text);
    }
}

static void assert_cases(const char *const (*cases)[2], size_t count)
{
    for (size_t c = 0; c < count; c++)
        assert_keys(cases[c][0], NULL, cases[c][1]);
}

static void what_is_left_out_has_namds_default(void **state)
{
    (void)state;
    assert_keys(WARM, NULL,
                "forces.lj=charmm-switch|forces.tail_correction=no|forces.coulomb_14_scale=1|forces.nbxmod=5|"
                "forces.radius_mixing=arithmetic|dynamics.timestep=0.001 ps|dynamics.constraints=none|dynamics.steps=0|"
                "dynamics.thermostat=none|dynamics.com_motion=remove|dynamics.velocities=random|"
                "dynamics.velocity_temperature=100 K|output.energy_every=1|output.wrap=none|output.trajectory=");
    assert_string_equal(notes, "");
}

static void files_cells_and_forces_become_keys(void **state)
{
    (void)state;
    write_file("t.xsc", "#$LABELS step\n0 0 30 0 -40 0 0 0 0 50 10 20 30\n");
    write_file("v.xsc", "# NAMD\r\n#$LABELS step o_x o_y o_z\r\n100 0 0 0\r\n");
    static const char *const cases[][2] = {
        {WARM "parameters {b c.str}\ncellOrigin 10 0 -5",
         "system.parameters=a.prm \"b c.str\"|system.box=3 nm 3 nm 3 nm|system.box_centre=1 nm 0 nm -0.5 nm"},
        {FILES PAIRS "binCoordinates b.coor; binVelocities b.vel; extendedSystem b.xsc",
         "system.coordinates=b.coor|system.velocity_file=b.vel|system.box=b.xsc|dynamics.velocities=auto"},
        {WARM "extendedSystem t.xsc", "system.box=|system.box_b=-4 nm 0 nm 0 nm|system.box_centre=1 nm 2 nm 3 nm"},
        {FILES "cutoff 99; switching off; temperature 0; extendedSystem v.xsc", "system.periodic=none|system.box="},
        {WARM "extendedSystem v.xsc", "system.periodic=x y z|system.box=3 nm 3 nm 3 nm"},
        {TURNED "eFieldOn on; eField 0 1 0", "forces.electric_field=0.433641042418009 V/nm 0 V/nm 0 V/nm"},
        {WARM "firsttimestep 250; eFieldOn on; eField 0 0 1; eFieldFreq 0.5; eFieldPhase 90",
         "forces.electric_field_period=2 ps|forces.electric_field_peak=0.25 ps"},
        {FILES "cutoff 99; switching off; temperature 0",
         "system.periodic=none|forces.lj=truncate|forces.coulomb=truncate"},
        {WARM "vdwForceSwitching yes; LJcorrection yes; dielectric 2; oneFourScaling 0.5; vdwGeometricSigma on",
         "forces.lj=charmm-force-switch|forces.switch_from=1 nm|forces.tail_correction=yes|forces.epsilon_r=2|"
         "forces.coulomb_14_scale=0.5|forces.radius_mixing=geometric"},
        {"amber on; parmfile a.parm7; ambercoor a.rst7; exclude scaled1-4; temperature 0\n" PAIRS CUBE,
         "system.topology=a.parm7|system.coordinates=a.rst7|forces.lj_14_scale=0.5|forces.coulomb_14_scale=1"},
        {WARM HELD "constraintScaling 0.5; selectConstraints on; selectConstrZ on",
         "restraints.k=418.40000000000003 "
         "kJ/mol/nm^2|restraints.axes=z|restraints.weights=k.pdb|restraints.weight_column=O|"
         "restraints.reference=r.pdb|dynamics.held_atoms=stay"},
        {WARM HELD "constraintScaling 0", "restraints.atoms="},
        {WARM "fixedAtoms on", "dynamics.frozen_marks=a.pdb|dynamics.frozen_column=O"},
        {WARM "extraBonds on; extraBondsFile x; extraBondsFile y", "system.extra_bonds=x y|system.extra_angles=cosine"},
        {WARM "outputName out/md; dcdfreq 5; restartfreq 7; wrapAll on; seed 3",
         "output.trajectory=md.dcd|output.trajectory_every=5|output.checkpoint_every=7|output.final=md.coor|"
         "output.wrap=molecules|dynamics.seed=3"},
        {WARM "outputName md; dcdfreq 5; velDCDfreq 2",
         "output.trajectory=md.dcd|output.second_trajectory=md.veldcd|output.second_trajectory_every=2"},
        {WARM "velDCDfreq 2; velDCDfile a/v.veldcd; forceDCDfreq 3; forceDCDfile f",
         "output.trajectory=v.veldcd|output.second_trajectory=f.forcedcd|output.second_trajectory_fields=force"},
        {WARM "outputName md; dcdfreq 5; velDCDfreq 2; forceDCDfreq 4",
         "output.second_trajectory=md.nc|output.second_trajectory_fields=velocity force"},
    };
    assert_cases(cases, COUNT_OF(cases));
}

static void baths_keep_their_times_and_targets(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {WARM LANGEVIN, "dynamics.thermostat=langevin|dynamics.thermostat_time=0.2 ps|dynamics.temperature=300 K|"
                        "dynamics.velocity_temperature=100 K"},
        {WARM "stochRescale on; stochRescaleTemp 310; stochRescalePeriod 2",
         "dynamics.thermostat=bussi|dynamics.thermostat_time=2 ps|dynamics.temperature=310 K"},
        {WARM "timestep 2; rescaleFreq 50", "dynamics.thermostat_time=0.1 ps|dynamics.temperature=100 K"},
        {WARM "reassignFreq 500; reassignTemp 25; reassignIncr 25; reassignHold 300; minimize 1000; run 9",
         "dynamics.temperature=75 K at 0 ps, 300 K at 4.5 ps, every 0.5 ps|dynamics.velocity_temperature=75 K"},
        {WARM LANGEVIN "zeroMomentum on; COMmotion yes", "dynamics.com_motion=remove"},
        {WARM LANGEVIN "run 100; run 200; langevinTemp 350; run 7; langevinTemp 1",
         "dynamics.steps=307|dynamics.temperature=300 K at 0 ps, 350 K at 0.3 ps, every 0.3 ps"},
        {WARM LANGEVIN "run 300; langevinTemp 350; run 200; langevinTemp 200; run 7",
         "dynamics.temperature=300 K at 0 ps, 300 K at 0.2 ps, 350 K at 0.3 ps, 350 K at 0.4 ps, 200 K at 0.5 ps, "
         "every 0.1 ps"},
        {WARM LANGEVIN PISTON
         "for {set t 1} {$t <= 301} {incr t} {langevinTemp $t; run 500; langevinPistonTemp $t}; run 9",
         "dynamics.steps=150509|dynamics.temperature=1 K at 0 ps, 301 K at 150 ps, every 0.5 ps"},
        {WARM LANGEVIN PISTON, "dynamics.barostat=isotropic|dynamics.pressure=2 bar|dynamics.barostat_time=1 ps"},
        {WARM PISTON "useFlexibleCell on", "dynamics.barostat=anisotropic|dynamics.temperature=300 K"},
        {WARM PISTON "useFlexibleCell on; useConstantArea on", "dynamics.pressure=none none 2 bar"},
        {WARM PISTON "useFlexibleCell on; fixCellDims on; fixCellDimY on", "dynamics.pressure=2 bar none 2 bar"},
        {TURNED PISTON "useFlexibleCell on; useConstantRatio on; surfaceTensionTarget 20",
         "dynamics.barostat=semi-isotropic|dynamics.surface_tension=20 mN/m"},
        {WARM LANGEVIN "BerendsenPressure on; BerendsenPressureTarget 1; BerendsenPressureRelaxationTime 100\n"
                       "BerendsenPressureCompressibility 4e-5",
         "dynamics.barostat_time=0.1 ps|dynamics.compressibility=4e-05 /bar"},
    };
    assert_cases(cases, COUNT_OF(cases));
}

static void commands_come_to_a_minimisation_and_a_run(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {WARM "firsttimestep 100; numsteps 250", "dynamics.steps=150|dynamics.method=dynamics"},
        {WARM "numsteps 9000; run 10; output x; run norepeat 20", "dynamics.steps=30|dynamics.minimize_steps="},
        {BASE "minimization on; numsteps 40", "dynamics.method=minimize|dynamics.steps=40"},
        {WARM LANGEVIN "minimize 5; minimize 6; run 0", "dynamics.method=minimize|dynamics.steps=11"},
        {WARM "minimize 5; run 7", "dynamics.minimize_steps=5|dynamics.steps=7|dynamics.velocity_temperature=0 K"},
        {WARM "minimize 5; reinitvels 200\n" LANGEVIN "run 7",
         "dynamics.velocity_temperature=200 K|dynamics.thermostat=langevin"},
        {WARM "reassignFreq 5; minimize 5; reinitvels 200",
         "dynamics.minimize_steps=5|dynamics.steps=0|dynamics.velocity_temperature=200 K"},
        {WARM "minimize 5; reinitvels 200; run 0", "dynamics.method=dynamics|dynamics.velocity_temperature=200 K"},
        {WARM "timestep 2; run [expr int(10 / [timestep])]", "dynamics.steps=5"},
        {BASE "TEMPERATURE=300K\nTimeStep = 2 fs # a remark\ncutoff 12.0",
         "dynamics.velocity_temperature=300 K|dynamics.timestep=0.002 ps"},
    };
    assert_cases(cases, COUNT_OF(cases));
}

static void the_first_velocities_are_those_of_namd(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {BASE LANGEVIN "binVelocities a.vel; seed 3",
         "dynamics.velocities=auto|dynamics.velocity_temperature=0 K|dynamics.seed=3"},
        {BASE "binVelocities a.vel; rescaleFreq 9; rescaleTemp 300; seed 3", "dynamics.seed="},
        {WARM "reassignFreq 500; reassignTemp 25", "dynamics.velocity_temperature=25 K"},
        {BASE "binVelocities a.vel; reassignFreq 5; reassignTemp 25", "dynamics.velocities=random"},
        {BASE "binVelocities a.vel; reassignFreq 5; reassignTemp 25; firsttimestep 7", "dynamics.velocities=auto"},
        {WARM "reinitvels 200; minimize 5; run 7", "dynamics.velocity_temperature=0 K"},
        {WARM "reassignFreq 5; reassignIncr 10; firsttimestep 0; minimize 50; firsttimestep 0; run 7",
         "dynamics.velocity_temperature=100 K"},
    };
    assert_cases(cases, COUNT_OF(cases));
}

static void the_first_step_is_read_where_namd_has_counted_it(void **state)
{
    (void)state;
    write_file("n.xsc", "# NAMD\n#$LABELS step o_x o_y o_z\n100 0 0 0\n");
    write_file("own.xsc", "# Written by Tessera\n#$LABELS step\n100\n");
    assert_keys(WARM FIRST_STEP "firsttimestep [first n.xsc]; numsteps 250", NULL, "dynamics.steps=150");
    assert_keys(WARM FIRST_STEP "firsttimestep [first own.xsc]; numsteps 250; run 5", NULL, "dynamics.steps=5");
    static const char *const cases[][2] = {
        {WARM FIRST_STEP "firsttimestep [first own.xsc]; numsteps 250", "numsteps = 250 depends on firsttimestep"},
        {WARM FIRST_STEP "run [expr 250 - [first own.xsc]]", "md.namd:12: this needs a number from the .xsc"},
        {WARM FIRST_STEP "if {[first own.xsc] < 250} {run 5}", "this needs a number from the .xsc"},
        {WARM FIRST_STEP "outputName md[first own.xsc]", "this needs a number from the .xsc"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_namd(cases[c][0], NULL), cases[c][1]);
}

static void the_command_line_wins(void **state)
{
    (void)state;
    assert_keys(WARM "rescaleFreq 50", "dynamics.timestep=2 fs", "dynamics.thermostat_time=0.1 ps");
    assert_keys(WARM "minimize 5; run 7", "dynamics.steps=3", "dynamics.steps=3|dynamics.minimize_steps=5");
    assert_keys(WARM, "system.box=4 4 4 nm", "system.box=4 nm 4 nm 4 nm");
    assert_keys(FILES PAIRS "binCoordinates b.coor; binVelocities b.vel; extendedSystem b.xsc",
                "system.coordinates=b/checkpoint.h5", "system.velocity_file=|system.box=|system.periodic=x y z");
}

static void nothing_is_passed_over_in_silence(void **state)
{
    (void)state;
    assert_read(read_namd(WARM "margin 2; alch off; alchFile x; langevinTemp 3; fullElectFrequency 2", NULL));
    assert_string_equal(notes, "standing in: PME at every step for fullElectFrequency; "
                               "passed over: margin, alch, alchFile, langevinTemp");
}

static void exec_is_refused_with_what_to_write(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"exec tr \"\\[:upper:\\]\" \"\\[:lower:\\]\" < ../a.str | sed -e \"s/ =//g\" > b.str",
         "in place of each source of b.str write: source ../a.str"},
        {"exec python checkfft.py 1 2 3 > checkfft.str", "write: set fftx 0; set ffty 0; set fftz 0"},
        {"set k 5; set a [exec sed \"s/\\$FC/$k/\" {it's} > made]", ": sed 's/$FC/5/' 'it'\\''s' > made"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_namd(cases[c][0], NULL), cases[c][1]);
    assert_int_not_equal(access("made", F_OK), 0);
}

static void other_physics_is_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {WARM "colvars on", "md.namd:11: colvars = on is not built; write colvars off"},
        {WARM "GBIS yes", "GBIS = yes is not built"},
        {WARM "langevinDampin 1", "did you mean langevinDamping?"},
        {WARM "SMDon on", "md.namd:11: SMDon is no option of NAMD that Tessera knows; did you mean SMD?"},
        {WARM "colvarsOn on", "did you mean colvars?"},
        {WARM "alchemy on", "alchemy is no option"},
        {WARM "PMEon yes", "did you mean PME?"},
        {WARM "monteCarloPressureOn on", "did you mean monteCarloPressure?"},
        {WARM "tclForcesScrip a", "did you mean tclForcesScript?"},
        {WARM "cutoff 10", "md.namd:11: cutoff is already set, in md.namd on line 6"},
        {WARM "1-4scaling 1; oneFourScaling 0.5", "oneFourScaling is already set"},
        {WARM "timestep", "timestep has no value"},
        {WARM "timestep 2 ps", "timestep = 2 ps cannot be read"},
        {WARM "timestep\u00A02", "a no-break space"},
        {BASE, "temperature is needed"},
        {WARM "binVelocities a.vel", "would draw the velocities that binVelocities gives"},
        {FILES CUBE "cutoff 12", "switchdist is needed"},
        {FILES CUBE "cutoff 12; switchdist 10", "NAMD's shifted Coulomb form"},
        {FILES PAIRS "cellBasisVector1 30 0 0", "cellBasisVector2, which is left out"},
        {"structure a.psf; parameters a.xplor", "X-PLOR's format"},
        {WARM HELD "consexp 4", "consexp = 4 is not built"},
        {TURNED HELD "selectConstraints on; selectConstrX on", "axes that are mixed as the cell is turned"},
        {WARM LANGEVIN "reassignFreq 10", "works towards 100 K, and another thermostat towards 300 K"},
        {WARM LANGEVIN "langevinCol B", "langevinCol = B is not built"},
        {WARM PISTON "surfaceTensionTarget 5", "write useFlexibleCell on and useConstantRatio on"},
        {WARM HELD "minimize 5\nconstraintScaling 0\nrun 5", "md.namd:13: constraintScaling changes after minimize"},
        {WARM LANGEVIN "run 5; langevinDamping 1; run 5", "langevinDamping changes after run"},
        {WARM LANGEVIN "rescaleFreq 5; rescaleTemp 300; run 5; langevinTemp 310; run 5", "while langevinTemp changes"},
        {WARM LANGEVIN "for {set t 1} {$t < 99} {incr t} {langevinTemp [expr $t * $t]; run 5}", "over 64 points"},
        {WARM "run 5; minimize 5", "minimises after dynamics"},
        {WARM "run 5; reinitvels 300", "reinitvels after run"},
        {WARM "run -5", "makes -5 steps"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_namd(cases[c][0], NULL), cases[c][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_has_namds_default),
        cmocka_unit_test(files_cells_and_forces_become_keys),
        cmocka_unit_test(baths_keep_their_times_and_targets),
        cmocka_unit_test(commands_come_to_a_minimisation_and_a_run),
        cmocka_unit_test(the_first_velocities_are_those_of_namd),
        cmocka_unit_test(the_first_step_is_read_where_namd_has_counted_it),
        cmocka_unit_test(the_command_line_wins),
        cmocka_unit_test(nothing_is_passed_over_in_silence),
        cmocka_unit_test(exec_is_refused_with_what_to_write),
        cmocka_unit_test(other_physics_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
