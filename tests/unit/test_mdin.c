/* Amber's mdin as a run file, and its DISANG file. */
#include "io/settings/layers.h"
#include "tests/unit/prmtop_fixture.h"

#define CNTRL(options) "A title\n &cntrl " options " /\n"
#define LANGEVIN "ntt=3, gamma_ln=2, nmropt=1, dt=0.002, nstlim=1000, temp0=300"
#define TEMP0(options) " &wt type='TEMP0', " options " /\n"

static ts_entries entries;

static ts_status translate_with(const char *mdin, const char *override)
{
    error = (ts_error){0};
    write_file("a.mdin", mdin);
    ts_entries_clear(&entries);
    entries = (ts_entries){.settings = &settings, .modules = ts_modules};
    return ts_read_stated(&comm, "a.mdin", NULL, &override, override != NULL, &entries, &error);
}

static ts_status translate(const char *mdin)
{
    return translate_with(mdin, strstr(mdin, "ntr=") ? "restraints.reference=a.rst7" : NULL);
}

/* `expected` has lines "key=text", with no text for a key that is left out. */
static void assert_translated(const char *mdin, const char *expected)
{
    assert_read(translate(mdin));
    char copy[1024], *rest;
    snprintf(copy, sizeof copy, "%s", expected);
    for (char *key = strtok_r(copy, "\n", &rest); key; key = strtok_r(NULL, "\n", &rest)) {
        char *text = strchr(key, '=');
        *text++ = '\0';
        const char *found = ts_entries_text(&entries, key);
        if (strcmp(found ? found : "", text) != 0)
            fail_msg("%s is \"%s\" and not \"%s\" for\n%s", key, found ? found : "", text, mdin);
    }
}

static void what_is_left_out_has_ambers_default(void **state)
{
    (void)state;
    assert_translated(CNTRL(""),
                      "forces.cutoff=8 A\nforces.lj=truncate\nforces.tail_correction=yes\nforces.coulomb=pme\n"
                      "forces.c4_terms=yes\ndynamics.timestep=0.001 ps\ndynamics.steps=1\n"
                      "dynamics.constraints=none\ndynamics.thermostat=none\ndynamics.velocities=random\n"
                      "dynamics.velocity_temperature=0 K\ndynamics.seed=\ndynamics.com_motion=remove\n"
                      "output.energy_every=50\noutput.trajectory=\noutput.wrap=none\noutput.final=final.rst7");
}

static void namelists_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        CNTRL("cut=9.5, nstlim=20, watnam='WAT'"),
        "\xEF\xBB\xBF&CNTRL\r\n\tCUT\t=\t9.5D0\r\n\r\n NSTLIM = 20,,\r\n&END\r\n",
        "t\n $cntrl cut=1, cut=.95e1 ! it's = 9.5 / and so on\n# ntt=9\n nstlim=\n 20, ntc=, watnam=\"W'/\"$end\n",
        "cut=3, &cntrl\n &cntrl cut=1*9.5,nstlim=20/ the end\n cut=4\n &cntrl cut=5 /\n &qmmm qmmask=':1',a(2)=3 /",
    };
    for (size_t k = 0; k < COUNT_OF(spellings); k++)
        assert_translated(spellings[k], "forces.cutoff=9.5 A\ndynamics.steps=20\ndynamics.thermostat=none");
    assert_translated(CNTRL("ntr=1, restraint_wt=1, restraintmask='@C1'',\nO4'''"),
                      "restraints.atoms=ambmask \"@C1',O4'\"");
}

static void options_keep_their_meaning(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {CNTRL("ntt=3, gamma_ln=4, temp0=310, tempi=10, ig=7"),
         "dynamics.thermostat=langevin\ndynamics.thermostat_time=0.25 ps\ndynamics.temperature=310 K\n"
         "dynamics.velocity_temperature=10 K\ndynamics.seed=7\ndynamics.com_motion="},
        {CNTRL("ntt=3"), "dynamics.thermostat=none"},
        {CNTRL("ntt=1, tautp=0.5, nscm=0"),
         "dynamics.thermostat=bussi\ndynamics.thermostat_time=0.5 ps\ndynamics.com_motion=keep"},
        {CNTRL("ntt=2, vrand=500, dt=0.004"), "dynamics.thermostat=langevin\ndynamics.thermostat_time=2 ps"},
        {CNTRL("ischeme=1, ithermostat=1, therm_par=5"),
         "dynamics.thermostat=langevin\ndynamics.thermostat_time=0.2 ps"},
        {CNTRL("ntx=5, ntc=2, ntf=2"),
         "dynamics.velocities=file\ndynamics.velocity_temperature=\ndynamics.constraints=h-bonds"},
        {CNTRL("ntp=1, taup=2"),
         "dynamics.barostat=isotropic\ndynamics.barostat_time=2 ps\ndynamics.compressibility=4.46e-05 /bar"},
        {CNTRL("ntp=1"), "dynamics.thermostat=none\ndynamics.temperature=0 K"},
        {CNTRL("ntp=1, barostat=2, temp0=280, ntx=5, ig=7"), "dynamics.temperature=280 K\ndynamics.seed=7"},
        {CNTRL("ntt=1, ntp=1, ntx=5, ig=7"), "dynamics.temperature=300 K\ndynamics.seed="},
        {CNTRL("ntp=2, barostat=2, taup=2, baroscalingdir=3"),
         "dynamics.pressure=none none 1 bar\ndynamics.barostat_time="},
        {CNTRL("ntp=3, csurften=2, gamma_ten=10"),
         "dynamics.barostat=semi-isotropic\ndynamics.normal_axis=y\ndynamics.surface_tension=20 dyn/cm"},
        {CNTRL("cut=12, fswitch=10"),
         "forces.lj=charmm-force-switch\nforces.switch_from=10 A\nforces.tail_correction=no\nforces.shift_14=no"},
        {CNTRL("lj1264=0, dielc=2") " &ewald vdwmeth=0, nfft1=64 /",
         "forces.c4_terms=no\nforces.epsilon_r=2\nforces.tail_correction=no\npme.grid="},
        {CNTRL("igb=6"), "system.periodic=none\nforces.cutoff=none\nforces.coulomb=truncate"},
        {CNTRL("ntb=0, cut=16"), "system.periodic=none\nforces.cutoff=16 A\nforces.tail_correction=no"},
        {CNTRL("imin=1, maxcyc=70, nstlim=5, ntt=3"),
         "dynamics.method=minimize\ndynamics.steps=70\ndynamics.thermostat="},
        {CNTRL("ntwx=5, ntwprt=9, ntwv=-1, ntwr=20, iwrap=1"),
         "output.trajectory=trajectory.nc\noutput.trajectory_every=5\noutput.trajectory_atoms=index 1 to 9\n"
         "output.trajectory_fields=velocity\noutput.checkpoint_every=20\noutput.wrap=molecules"},
        {CNTRL("ntwx=5, ntwprt=9, ntwv=2, ntwf=-1"),
         "output.trajectory_every=5\noutput.trajectory_fields=force\noutput.second_trajectory=velocities.nc\n"
         "output.second_trajectory_every=2\noutput.second_trajectory_atoms=index 1 to 9\n"
         "output.second_trajectory_fields=velocity"},
        {CNTRL("ntwv=4, ntwf=6"), "output.trajectory=velocities_forces.nc\noutput.trajectory_every=2\n"
                                  "output.trajectory_fields=velocity force\noutput.second_trajectory="},
        {CNTRL("ibelly=1, bellymask=':WAT'"), "dynamics.frozen=not (ambmask \":WAT\")"},
        {CNTRL("ibelly=1, bellymask=':1,3-4@C=,1H | :0GB<@5 | @%C\\*,1'"),
         "dynamics.frozen=not (ambmask \":1,3-4@C=,1H | :0GB<@5 | @%C\\*,1\")"},
        {CNTRL("igb=6, cut=6"), "forces.cutoff=6 A"},
        {CNTRL("") "DISANG=a.rest\n", "system.disang="},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_translated(cases[k][0], cases[k][1]);
    assert_read(translate(CNTRL("ntt=1, efz=2, skinnb=3")));
    assert_true(fabs(strtod(ts_entries_text(&entries, "forces.electric_field") + 4, NULL) - 0.867282) < 1e-6);
    assert_string_equal(entries.notes, "standing in: bussi for Berendsen's thermostat; passed over: skinnb");
}

static void changes_of_temp0_make_a_schedule(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {CNTRL(LANGEVIN) TEMP0("istep1=0, istep2=900, value1=0, value2=300")
             TEMP0("istep1=901, istep2=1000, value1=300, value2=300") " &wt type='END' /",
         "dynamics.temperature=0 K at 0 ps, 300 K at 1.8 ps"},
        {CNTRL(LANGEVIN) TEMP0("istep1=100, istep2=500, value1=100, value2=200"),
         "dynamics.temperature=300 K at 0 ps, 300 K at 0.198 ps, 100 K at 0.2 ps, 200 K at 1 ps, 300 K at 1.002 ps"},
        {CNTRL(LANGEVIN) TEMP0("value1=50") TEMP0("value1=100, value2=200"), "dynamics.temperature=100 K"},
        {CNTRL(LANGEVIN) TEMP0("istep2=1000, value1=100, value2=300, iinc=250"),
         "dynamics.temperature=100 K at 0 ps, 300 K at 2 ps, every 0.5 ps"},
        {CNTRL(LANGEVIN ", nmropt=0") TEMP0("value1=50"), "dynamics.temperature=300 K"},
        {CNTRL(LANGEVIN) " &wt type='END' /\n" TEMP0("value1=50"), "dynamics.temperature=300 K"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_translated(cases[k][0], cases[k][1]);
}

static void steps_have_the_length_that_the_command_line_gives(void **state)
{
    (void)state;
    assert_read(translate_with(CNTRL(LANGEVIN ", ntt=2, vrand=500")
                                   TEMP0("istep2=1000, value1=0, value2=300, iinc=250"),
                               "dynamics.timestep=1 fs"));
    assert_string_equal(ts_entries_text(&entries, "dynamics.temperature"), "0 K at 0 ps, 300 K at 1 ps, every 0.25 ps");
    assert_string_equal(ts_entries_text(&entries, "dynamics.thermostat_time"), "0.5 ps");
}

static void group_input_gives_a_set_of_restraints_for_each_weight(void **state)
{
    (void)state;
    assert_translated(
        CNTRL("ntr=1, nmropt=1") " &wt type='END' /\nDISANG = a.rest\nLISTOUT=POUT\n&end\n"
                                 "Protein\n10.0\nRES 1 3 7 7\nATOM 90 95\nEND\n"
                                 "Heads\n2.5\nFIND\nP * * POPC\n* OH M *\nSEARCH\nRES -1 999\nEND\nEND\nA remark\n",
        "restraints.atoms=ambmask \":1-3,7 | @90-95\" and not (ambmask \":1-999\" and "
        "(name \"P\" and resname \"POPC\" or type \"OH\" and tree_type \"M\"))\nrestraints.k=20 kcal/mol/A^2\n"
        "restraints group_2.k=5 kcal/mol/A^2\nrestraints group_2.reference=a.rst7\n"
        "restraints group_2.reference_box=start\nsystem.disang=a.rest");
    assert_translated(CNTRL("ntr=1, ibelly=1") "\n1\nres 1\nend\nB\n1.\nRES 2\nEND\nEND\nMoving\nRES 1 4\nEND\nEND\n",
                      "restraints.atoms=ambmask \":1\" or ambmask \":2\"\ndynamics.frozen=not (ambmask \":1-4\")");
}

static void faults_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"t\n cntrl cut=9 /\n", "a.mdin: has no &cntrl"},
        {"t\n &cntrl\n cut=9\n", "a.mdin:2: the file ends within &cntrl"},
        {"t\n &cntrl cut=9\n &ewald /\n", "a.mdin:3: &ewald begins within &cntrl"},
        {CNTRL("\nwatnam='WAT"), "a.mdin:3: the file ends within &cntrl; close the quotes"},
        {CNTRL("dt=1/500"), "a.mdin:2: &cntrl ends before '500"},
        {CNTRL("cut 9"), "cannot be read at 'cut 9"},
        {CNTRL("cut=9,5"), "cut has more than one value"},
        {CNTRL("cut=\u00A09"), "no-break space"},
        {CNTRL("cut=nine"), "cut = nine cannot be read"},
        {CNTRL("nstlin=5"), "did you mean nstlim?"},
        {CNTRL("ntr=1, restraintmask=@/H"), "is not in quotes"},
        {CNTRL("restraintmask=:1"), "is not in quotes"},
        {CNTRL("restraintmask=\u2018@CA,C\u2019"), "is not in quotes"},
        {CNTRL("igb=5"), "igb = 5 asks for implicit solvent"},
        {CNTRL("icfe=1"), "icfe = 1 is not built"},
        {CNTRL("ntt=9"), "ntt = 9 is not built"},
        {CNTRL("imin=5"), "imin = 5 is not built"},
        {CNTRL("ntf=2"), "ntf = 2 leaves out terms"},
        {CNTRL("ntb=2"), "ntb = 2 contradicts ntp"},
        {CNTRL("ntp=3"), "add csurften"},
        {CNTRL("irest=1"), "add ntx = 5"},
        {CNTRL("ntb=0"), "a.mdin:2: a cut of 8 A is too short for ntb = 0"},
        {CNTRL("ntwr=-20"), "ntwr = -20 asks for numbered restart files"},
        {CNTRL("ntr=1, restraintmask='@1-5, CA,9'"), "write that list as (@1-5,9 | @CA)"},
        {CNTRL("ibelly=1, bellymask='!(:WAT,1-4)'"), "write that list as (:1-4 | :WAT)"},
        {CNTRL("ntr=1, restraintmask='@%CT,C*'"), "write @%C\\* for the type of that name, or @%C= for any ending"},
        {CNTRL("ntr=1, restraintmask=':1@H=1'"), "drops what follows the wildcard in H=1"},
        {CNTRL("ntr=1, restraintmask='@*A'"), "drops what follows the wildcard in *A"},
        {CNTRL("ntr=1"), "ntr = 1 names no atoms"},
        {CNTRL("ntr=1") "Title\nRES 1 2\nEND\nEND\n", "a.mdin:4: 'RES' is not a force constant"},
        {CNTRL("ntr=1") "Title\n1\nRES 1 2\n", "a.mdin:5: the group input ends"},
        {CNTRL("ntr=1") "Title\n1\nRES 4 2\nEND\nEND\n", "a.mdin:5: the range 4 to 2 falls"},
        {CNTRL(LANGEVIN) " &wt type='REST', value1=0.1 /", "a.mdin:3: &wt type = 'REST' is not built"},
        {CNTRL(LANGEVIN) TEMP0("istep1=30, istep2=500, value1=0, value2=300, iinc=100"), "remove iinc"},
        {CNTRL(LANGEVIN) "NOESY=noe\n", "NOESY = noe is not built"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_refused(translate(cases[k][0]), cases[k][1]);
}

/* `count` times the part, between a head and a tail. */
static const char *repeated(const char *head, const char *part, int count, const char *tail)
{
    static char text[1 << 16];
    char *end = stpcpy(text, head);
    for (int k = 0; k < count; k++)
        end = stpcpy(end, part);
    stpcpy(end, tail);
    return text;
}

static void input_past_a_limit_is_refused(void **state)
{
    (void)state;
    assert_refused(translate(CNTRL("mlimit=999999999*1")), "over 4095 characters");
    assert_refused(translate(repeated(CNTRL(""), "&wt /\n", 1001, "")), "over 1000 &wt");
    assert_refused(translate(repeated(CNTRL(""), "\n", 10001, "")), "over 10000 lines");
    assert_refused(translate(repeated(CNTRL("ntr=1"), "T\n1\nRES 1\nEND\n", 41, "END\n")), "over 40 groups");
    assert_refused(translate(repeated(CNTRL("ntr=1") "T\n1\n", "RES 1\n", 1000, "END\n")), "over 4095 characters");
    assert_refused(translate(repeated(CNTRL("ntr=1") "T\n1\nRES", " 1", 200, "\nEND\n")), "over 255 characters");
}

static ts_status read_disang(const char *text)
{
    const char *overrides[] = {"system.topology=a.prmtop", "system.coordinates=a.rst7"};
    error = (ts_error){0};
    write_file("a.prmtop", USUAL_PRMTOP);
    write_file("a.mdin", CNTRL("nmropt=1") "DISANG=a.rest\n");
    write_file("a.rest", text);
    assert_read(ts_read_settings(&comm, "a.mdin", overrides, 2, &settings, &error));
    ts_topology_destroy(&topology);
    return ts_read_topology(&comm, &settings, &topology, &error);
}

static void restraints_that_are_not_built_or_make_no_sense_are_refused(void **state)
{
    (void)state;
    assert_read(read_disang("# none\n"));
    assert_read(read_disang(" &rst iat=1,6, r4=9, ifvari=0, fxyz=1,1,1, ixpk=3 /\n &rst iat=0 /\n &rst iat=1,99 /"));
    static const char *const cases[][2] = {
        {"1 2 3.0\n", "a.rest: holds no &rst"},
        {"\n&rst iat=1,15 /", "a.rest:2: iat names atom 15"},
        {"&rst iat=1,1 /", "atom 1 twice"},
        {"&rst iat=1 /", "iat has 1 entries"},
        {"&rst iat=1,,2 /", "has a gap"},
        {"&rst iat=-1,2, igr1=3,4 /", "the centre of a group"},
        {"&rst iresid=1, iat=1,2, atnam='C2','K+' /", "residue 2 has no atom 'K+'"},
        {"&rst iat=1,2, r2=3, r3=2, r4=5 /", "rising order"},
        {"&rst iat=1,2, rk2=FC /", "CHARMM-GUI's blank"},
        {"&rst iat=1,2,\n ifvari=1 /", "a.rest:2: ifvari asks for"},
        {"&rst restraint='distance(1 2)' /", "a restraint in words"},
        {"&rst iat=1,2, r0=3 /", "add k0"},
        {"&rst iat=1,2, rk4=1 /", "no option rk4"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_refused(read_disang(cases[k][0]), cases[k][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_has_ambers_default),
        cmocka_unit_test(namelists_are_read_as_people_write_them),
        cmocka_unit_test(options_keep_their_meaning),
        cmocka_unit_test(changes_of_temp0_make_a_schedule),
        cmocka_unit_test(steps_have_the_length_that_the_command_line_gives),
        cmocka_unit_test(group_input_gives_a_set_of_restraints_for_each_weight),
        cmocka_unit_test(faults_are_refused_with_their_line),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(restraints_that_are_not_built_or_make_no_sense_are_refused),
    };
    const int failures = cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
    ts_entries_clear(&entries);
    return failures;
}
