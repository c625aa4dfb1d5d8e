"""What a key that is left out means, and the keys that are refused because they would not act."""

import numpy as np
import pytest
from harness import ROOT, energy_log, refusal, report, saved_state, summary, tessera
from small_inputs import SPC_FW, cyanide, data, prmtop_water, psf_water, tabulated_lattice, top, write

CUTOFF = {"forces.cutoff": "0.9 nm"}
REAL = CUTOFF | {"system.units": "real"}
STEPS = {"dynamics.steps": 4, "dynamics.seed": 1}
WARM = STEPS | {"dynamics.temperature": "300 K"}
BATH = WARM | {"dynamics.thermostat": "bussi"}
PAIR = [("C", 12), ("O", 16)], [(0.12, 1e5)]
BEADS = [("Q5", 72.0), ("C1", 72.0)], [(0.2, 7000)]


def energy(run_file, settings=None, **how):
    return report("energy", run_file, settings=settings, device="cpu", **how)


def run(run_file, name, settings, *options, **how):
    """Gives the summary."""
    out = run_file.parent / name
    tessera("run", run_file, "--out", out, *options, settings=settings, device="cpu", **how)
    return summary(out)


def after(run_file, name):
    return {"system.coordinates": run_file.parent / name / "checkpoint.h5"}


def forms(run_file, settings=None):
    forces = energy(run_file, settings)["settings"]["forces"]
    keys = ("cutoff", "lj", "switch_from", "tail_correction", "coulomb", "epsilon_r", "epsilon_rf")
    return ", ".join(forces[key] for key in keys if key in forces)


CHARMM = "1.2 nm, charmm-force-switch, 1 nm, no, auto, 1"
CHARMM_TOP = "1.2 nm, force-switch, 1 nm, no, auto, 1"


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (psf_water, CHARMM),
        (prmtop_water, "0.8 nm, truncate, yes, auto, 1"),
        (lambda f: prmtop_water(f, title="CTITLE"), CHARMM),
        (lambda f: top(f, *PAIR, head=["#define _FF_CHARMM"]), CHARMM_TOP),
        (
            lambda f: top(f, *PAIR, defaults="1 2 yes 1.0 1.0", tail=["[ angletypes ]", "C O C 5 110 300 0 0"]),
            CHARMM_TOP,
        ),
        (lambda f: top(f, *PAIR, head=["#define _FF_GROMOS96"]), "1.4 nm, shift, no, reaction-field, 1, 61"),
        (lambda f: top(f, *BEADS), "1.1 nm, shift, no, reaction-field, 15, inf"),
        (lambda f: top(f, *BEADS, tail=["POL 24 0 A 0 0"]), "1.1 nm, shift, no, reaction-field, 2.5, inf"),
    ],
)
def test_a_force_field_gets_its_own_forms(make, expected, tmp_path):
    assert forms(make(tmp_path)) == expected


def test_a_force_fields_forms_give_way_to_keys(tmp_path):
    psf, prmtop = psf_water(tmp_path / "psf"), prmtop_water(tmp_path / "prmtop")
    vacuum = {"forces.cutoff": "none", "forces.coulomb": "truncate", "system.periodic": "none"}
    assert forms(psf, {"forces.lj": "shift"}) == "1.2 nm, shift, no, auto, 1"
    assert forms(psf, CUTOFF) == "0.9 nm, charmm-force-switch, 0.7 nm, no, auto, 1"
    assert forms(psf, {"forces.preset": "amber"}) == "0.8 nm, truncate, yes, auto, 1"
    assert forms(psf, vacuum) == forms(prmtop, vacuum) == "none, truncate, no, truncate, 1"
    assert forms(top(tmp_path / "martini", *BEADS), {"forces.coulomb": "pme"}) == "1.1 nm, shift, no, pme, 15"
    assert "forces.cutoff" in refusal("energy", top(tmp_path / "other", *PAIR, defaults="1 2 yes 1 1"))


@pytest.mark.parametrize(
    ("style", "given", "expected"),
    [
        ("# lj/cut/omp", {}, ("none", "geometric", "shift")),
        ("#LJ/cut/coul/cut", {}, ("truncate", "geometric", "shift")),
        ("# lj/cut/coul/long", {}, ("auto", "geometric", "shift")),
        ("# lj/charmm/coul/long", {"forces.switch_from": "7 A"}, ("auto", "arithmetic", "charmm-switch")),
        ("# lj/charmmfsw/coul/long", {"forces.switch_from": "7 A"}, ("auto", "arithmetic", "charmm-force-switch")),
        ("", {"forces.coulomb": "pme"}, ("pme", "geometric", "shift")),
    ],
)
def test_a_pair_style_gives_the_forms(style, given, expected, tmp_path):
    run_file = data(tmp_path, style)
    found = energy(run_file, REAL | given, ranks=2)
    stated = dict(zip(("forces.coulomb", "forces.mixing", "forces.lj"), expected, strict=True))
    assert {key: found["settings"]["forces"][key.split(".")[1]] for key in stated} == stated
    assert found["energy"] == pytest.approx(energy(run_file, REAL | given | stated, ranks=2)["energy"], rel=1e-6)


def test_the_plan_rounds_a_default_from_other_units(tmp_path):
    settings = REAL | {"dynamics.method": "minimize", "dynamics.steps": 1}
    text = tessera("run", data(tmp_path, "# lj/cut"), "--out", tmp_path / "out", settings=settings, device="cpu").stdout
    assert f"force_tolerance = {1 / 4.184:.8g} kcal/mol/A\n" in text


def test_what_lammps_files_do_not_tell_is_required(tmp_path):
    assert "forces.coulomb is not given" in refusal("energy", data(tmp_path), settings=REAL)
    assert "forces.lj is not given" in refusal("energy", data(tmp_path, more="0.1 2"), settings=REAL)
    assert "system.units is not given" in refusal("energy", data(tmp_path, "# lj/cut"), settings=CUTOFF, ranks=2)
    assert "system.units is not given" in refusal("energy", tabulated_lattice(tmp_path))
    written = data(tmp_path, "# lj/cut", "LAMMPS data file via write_data, timestep = 0, units = metal")
    assert energy(written, CUTOFF)["units"] == "metal"
    assert energy(tabulated_lattice(tmp_path, "# UNITS: real"))["units"] == "real"


@pytest.mark.parametrize(
    ("make", "settings", "by_step"),
    [
        (psf_water, {}, {0.5: "water", 2: "h-bonds"}),
        (prmtop_water, {}, {1: "water"}),
        (lambda f: prmtop_water(f, SPC_FW), {}, {1: "none"}),
        (cyanide, CUTOFF, {1: "none", 2: "h-bonds"}),
        (lambda f: top(f, *BEADS), {}, {20: "none"}),
        (lambda f: data(f, "# lj/cut", bond=550), REAL, {1: "none", 2: "h-bonds"}),
        (lambda f: data(f, "# lj/cut", bond=0), REAL, {1: "h-bonds"}),
    ],
)
def test_constraints_are_what_the_model_and_the_step_need(make, settings, by_step, tmp_path):
    run_file = make(tmp_path)
    for step, expected in by_step.items():
        given = settings | WARM | {"dynamics.timestep": f"{step} fs"}
        assert run(run_file, f"chosen{step}", given)["settings"]["dynamics"]["constraints"] == expected
        assert energy(run_file, given)["settings"]["dynamics"]["constraints"] == expected
        run(run_file, f"stated{step}", given | {"dynamics.constraints": expected})
        assert (tmp_path / f"chosen{step}/energy.csv").read_text() == (
            tmp_path / f"stated{step}/energy.csv"
        ).read_text()


def test_a_flexible_water_model_is_never_made_rigid_unasked(tmp_path):
    run_file = prmtop_water(tmp_path, SPC_FW)
    assert "too long for the free bond" in refusal("run", run_file, "--out", tmp_path / "out", settings=WARM)


def test_without_a_step_only_a_rigid_water_is_held(tmp_path):
    """So a later stage with a short step is as flexible as a first one would be."""
    run_file = cyanide(tmp_path)
    assert energy(run_file, CUTOFF)["settings"]["dynamics"]["constraints"] == "none"
    run(run_file, "minimum", CUTOFF | STEPS | {"dynamics.method": "minimize"})
    for step, expected in {0.5: "none", 2: "h-bonds"}.items():
        stage = after(run_file, "minimum") | WARM | {"dynamics.timestep": f"{step} fs"}
        assert run(run_file, f"at{step}", stage)["settings"]["dynamics"]["constraints"] == expected
    assert energy(psf_water(tmp_path))["settings"]["dynamics"]["constraints"] == "water"


def test_a_rigid_water_model_from_lammps_is_held_in_dynamics(tmp_path):
    first = prmtop_water(tmp_path)
    run(first, "first", WARM | {"output.final": "end.gro"})
    atoms = saved_state(tmp_path / "first")[0] * 10
    lines = ["TIP3P", "24 atoms", "2 atom types", "16 bonds", "1 bond types", "8 angles", "1 angle types"]
    lines += [f"0 26 {axis}lo {axis}hi" for axis in "xyz"] + ["Masses", "1 15.9994", "2 1.008"]
    lines += ["Bond Coeffs # harmonic", "1 450 0.9572", "Angle Coeffs # harmonic", "1 55 104.52", "Atoms # angle"]
    lines += [f"{i + 1} {i // 3 + 1} {1 + (i % 3 > 0)} {x} {y} {z}" for i, (x, y, z) in enumerate(atoms)]
    lines += ["Bonds", *(f"{b + 1} 1 {b // 2 * 3 + 1} {b // 2 * 3 + 2 + b % 2}" for b in range(16))]
    lines += ["Angles", *(f"{m + 1} 1 {3 * m + 2} {3 * m + 1} {3 * m + 3}" for m in range(8))]
    run_file = write(tmp_path, {"w.data": lines}, topology="w.data", units="real")
    assert run(run_file, "out", WARM | {"forces.lj": "none"})["settings"]["dynamics"]["constraints"] == "water"


def test_a_molecule_in_vacuum_has_all_its_pairs(tmp_path):
    bare = {"forces.coulomb": "truncate"}
    assert forms(prmtop_water(tmp_path), bare | {"system.periodic": "none"}) == "none, truncate, no, truncate, 1"
    assert "forces.cutoff" in refusal("energy", prmtop_water(tmp_path), settings=bare)


def test_gromos_is_told_by_its_quartic_bonds(tmp_path):
    run_file = top(tmp_path, *PAIR, defaults="1 1 no 1.0 1.0")
    topology = tmp_path / "c.top"
    topology.write_text(topology.read_text().replace("1 2 1 0.12", "1 2 2 0.12"))
    assert forms(run_file) == "1.4 nm, shift, no, reaction-field, 1, 61"


def test_bead_spring_chains_need_their_special_weights():
    melt = ROOT / "run/examples/bead-spring/run.ini"
    assert "forces.special_lj is not given" in refusal("energy", melt, settings={"forces.special_lj": ""})


def test_a_cutoff_that_no_pair_takes_is_refused(tmp_path):
    run_file = data(tmp_path, "# lj/cut", more="9")
    assert energy(run_file, REAL)["energy"] == energy(run_file, {"system.units": "real"})["energy"]
    assert "forces.cutoff has no effect" in refusal("energy", run_file, settings=REAL | {"forces.cutoff": "12 A"})


def test_the_same_atoms_in_another_order_are_refused(tmp_path):
    run_file, text = data(tmp_path, "# lj/cut"), (tmp_path / "s.data").read_text()
    run(run_file, "first", REAL | WARM)
    retyped = text.replace("\n1 1 1 0.2", "\n1 1 2 -0.2")
    (tmp_path / "retyped.data").write_text(retyped)
    (tmp_path / "swapped.data").write_text(retyped.replace("\n2 1 2 -0.2", "\n2 1 1 0.2"))
    for other in ({"system.coordinates": "{}"}, after(run_file, "first") | {"system.topology": "{}"}):
        swapped, changed = (
            REAL | {key: str(value).format(tmp_path / name) for key, value in other.items()}
            for name in ("swapped.data", "retyped.data")
        )
        assert "in another order" in refusal("energy", run_file, settings=swapped, ranks=2)
        assert energy(run_file, changed)["atoms"] == 16


def test_a_missing_topology_is_not_blamed_on_a_key(tmp_path):
    settings = REAL | {"system.topology": tmp_path / "gone.data", "forces.switch_from": "8 A"}
    assert "gone.data" in refusal("energy", data(tmp_path), settings=settings)


def test_a_polarisable_water_is_held(tmp_path):
    run_file = prmtop_water(tmp_path, has_drude=True)
    run(run_file, "out", WARM | {"dynamics.constraints": "water", "dynamics.timestep": "1 fs", "dynamics.steps": 20})
    atoms = saved_state(tmp_path / "out")[0].reshape(8, 4, 3)
    assert np.linalg.norm(atoms[:, 1:3] - atoms[:, :1], axis=2) == pytest.approx(0.09572, abs=1e-5)


def test_a_step_too_long_for_a_free_bond_is_refused(tmp_path):
    run_file = cyanide(tmp_path)
    free = CUTOFF | WARM | {"dynamics.constraints": "none", "dynamics.timestep": "2.5 fs"}
    for command in (("run", "--out", tmp_path / "out"), ("bench",), ("check",)):
        message = refusal(command[0], run_file, *command[1:], settings=free)
        assert "atoms 1 (H) and 2 (C) of molecule chain, whose period is 10.9 fs" in message
    assert energy(run_file, free)["settings"]["dynamics"]["constraints"] == "none"
    run(run_file, "minimised", free | {"dynamics.method": "minimize"})
    run(run_file, "frozen", free | {"dynamics.frozen": "name H C"}, ranks=2)
    assert "(H)" in refusal("check", run_file, settings=free | {"dynamics.frozen": "index 1 to 21"}, ranks=2)

    long = CUTOFF | WARM | {"dynamics.timestep": "4 fs"}
    assert "2 (C) and 3 (N)" in refusal("check", run_file, settings=long)
    heavy = long | {"dynamics.hydrogen_mass": "3.024 amu"}
    run(run_file, "heavy", heavy)
    assert "2 (C) and 3 (N)" in refusal("check", run_file, settings=heavy | {"dynamics.timestep": "4.5 fs"})


def test_a_bead_spring_melt_takes_its_usual_step_and_no_more():
    melt = ROOT / "run/examples/bead-spring/run.ini"
    tessera("check", melt, settings={"dynamics.timestep": 0.012})
    assert "period is 0.14" in refusal("check", melt, settings={"dynamics.timestep": 0.03})


@pytest.mark.parametrize("topology", [{}, {"system.topology": ""}])
def test_a_stage_keeps_its_forces_and_masses_but_not_its_baths(topology, tmp_path):
    run_file = cyanide(tmp_path)
    forces = {"lj": "force-switch", "switch_from": "0.7 nm", "coulomb": "reaction-field", "epsilon_rf": 50}
    driven = {"dynamics.barostat": "isotropic", "dynamics.frozen": "index 3", "forces.lj_scale": "0.5 to 1"}
    kept = CUTOFF | {f"forces.{key}": value for key, value in forces.items()} | {"dynamics.hydrogen_mass": "3 amu"}
    run(run_file, "first", kept | BATH | driven | {"forces.tail_correction": "yes", "system.units": "real"})
    stage = after(run_file, "first") | topology
    record = run(run_file, "second", stage | STEPS | {"dynamics.timestep": "0.5 fs"})["settings"]
    first, second = energy_log(tmp_path / "first"), energy_log(tmp_path / "second")
    for column in ("lj", "coulomb", "bond", "kinetic"):
        assert second[column][0] == pytest.approx(first[column][-1], rel=2e-3)
    assert (record["dynamics"]["thermostat"], record["dynamics"]["barostat"]) == ("none", "none")
    assert (record["forces"]["lj_scale"], record["dynamics"].get("frozen")) == ("1", None)

    assert forms(run_file, stage | {"forces.lj": "shift"}) == "9 A, shift, yes, reaction-field, 1, 50"
    assert forms(run_file, stage | {"forces.coulomb": "pme"}) == "9 A, force-switch, 7 A, yes, pme, 1"
    assert forms(run_file, stage | {"forces.preset": "amber"}) == "8 A, truncate, yes, reaction-field, 1, 50"


@pytest.mark.parametrize("topology", [{}, {"system.topology": ""}])
def test_a_stage_gets_the_constraints_of_its_step_unless_fewer_were_asked_for(topology, tmp_path):
    run_file = cyanide(tmp_path)
    minimise = CUTOFF | STEPS | {"dynamics.method": "minimize"}
    run(run_file, "short", minimise | {"dynamics.timestep": "1 fs"})
    run(run_file, "free", CUTOFF | WARM | {"dynamics.constraints": "none"})
    for name, expected in (("short", "h-bonds"), ("free", "none")):
        record = run(run_file, f"after-{name}", after(run_file, name) | topology | BATH)["settings"]
        assert record["dynamics"]["constraints"] == expected
    atoms = saved_state(tmp_path / "after-short")[0].reshape(8, 3, 3)
    assert np.linalg.norm(atoms[:, 0] - atoms[:, 1], axis=1) == pytest.approx(0.107, abs=1e-5)


def test_a_stage_can_change_its_kind_of_potential(tmp_path):
    run_file = tabulated_lattice(tmp_path)
    run(run_file, "first", STEPS | {"system.units": "metal"})
    stage = after(run_file, "first") | {"system.lattice": "", "forces.table": "", "forces.table_pairs": ""}
    whole = energy(run_file, stage)["energy"]["table"]
    assert whole == pytest.approx(energy_log(tmp_path / "first")["table"][-1], rel=1e-5)
    assert energy(run_file, stage | {"forces.cutoff": "3 A"})["energy"]["table"] < 0.9 * whole
    assert energy(run_file, stage | {"forces.table": "none", "forces.lj": "none"})["energy"]["potential"] == 0


def test_the_centre_of_mass_is_stopped_only_where_the_run_set_it_moving(tmp_path):
    run_file = cyanide(tmp_path)

    def motion(name, settings, *options):
        return run(run_file, name, CUTOFF | settings, *options)["settings"]["dynamics"]["com_motion"]

    assert motion("drawn", WARM) == "remove"
    assert motion("drawn", WARM | {"dynamics.steps": 6, "dynamics.com_motion": "auto"}, "--restart=auto") == "remove"
    assert motion("read", STEPS) == motion("after-read", STEPS | after(run_file, "read")) == "auto"
    assert motion("bath", WARM | {"dynamics.thermostat": "langevin"}) == "auto"
    assert motion("after-bath", STEPS | after(run_file, "bath")) == "remove"
    assert motion("held", WARM | {"dynamics.frozen": "index 3"}) == "auto"


def test_keys_that_would_not_act_are_refused(tmp_path):
    chains, copper = cyanide(tmp_path / "chains"), ROOT / "run/examples/copper/run.ini"
    run(chains, "first", CUTOFF | WARM)
    base = CUTOFF | STEPS
    cases = [
        (chains, base | after(chains, "first"), "dynamics.temperature", "310 K"),
        (chains, base, "dynamics.thermostat_time", "1 ps"),
        (chains, base | WARM, "dynamics.barostat", "isotropic"),
        (chains, base, "dynamics.held_atoms", "scale"),
        (chains, base | {"dynamics.timestep": "1 fs"}, "dynamics.constraints", "water"),
        (chains, base, "forces.tail_covers", "beyond-cutoff"),
        (chains, base | {"forces.coulomb": "none"}, "forces.epsilon_r", 2),
        (chains, base, "system.parameters", "a.prm"),
        (psf_water(tmp_path / "water"), STEPS, "dynamics.hydrogen_mass", "3 amu"),
        (copper, {}, "forces.cutoff", "5 A"),
        (copper, {}, "forces.tail_correction", "yes"),
        (copper, {}, "forces.preset", "amber"),
        (copper, {}, "system.bond_style", "harmonic"),
        (copper, {}, "forces.mixing", "arithmetic"),
    ]
    for run_file, settings, key, value in cases:
        assert f"--set: {key} " in refusal("check", run_file, settings=settings | {key: value})
    tessera("check", chains, settings=base | {"pme.order": 5, "forces.coulomb": "none"})
    tessera("check", chains, settings=base | {"dynamics.thermostat": "none", "dynamics.thermostat_time": "1 ps"})
    tessera("check", ROOT / "run/examples/peptide/minimize.ini", settings={"forces.lj": "none"})


def test_slips_of_the_unit_are_refused(tmp_path):
    water = psf_water(tmp_path)
    for key, value in {"forces.cutoff": "1.2 A", "forces.switch_from": "1 A", "system.box": "2.6 2.6 2.6 A"}.items():
        shifted = {"forces.lj": "shift"} if key == "forces.cutoff" else {}
        assert f"--set: {key} " in refusal("energy", water, settings=shifted | {key: value})
    assert "system.lattice" in refusal(
        "energy", ROOT / "run/examples/copper/run.ini", settings={"system.lattice": "fcc 0.361 A"}
    )


def test_a_net_charge_under_pme_gets_a_warning(tmp_path):
    run_file = cyanide(tmp_path)
    assert tessera("energy", run_file, settings=CUTOFF).stderr == ""
    (tmp_path / "c.top").write_text((tmp_path / "c.top").read_text().replace(" -0.2", " 0.3"))
    assert tessera("energy", run_file, settings=CUTOFF, ranks=2).stderr.count("net charge of 4,") == 1
    assert tessera("energy", run_file, settings=CUTOFF | {"forces.coulomb": "truncate"}).stderr == ""


def test_a_restart_takes_the_keys_that_it_leaves_out(tmp_path):
    run_file = cyanide(tmp_path)
    given = CUTOFF | BATH | {"dynamics.timestep": "0.5 fs", "groups.end": "index 1", "dynamics.frozen": "end"}
    first = run(run_file, "out", given | {"forces.lj": "force-switch", "forces.switch_from": "7 A"})["settings"]
    second = run(run_file, "out", {"dynamics.time": "4 fs"}, "--restart=auto", ranks=2)
    first["dynamics"]["steps"] = "8"
    assert (second["step"], second["settings"]) == (8, first)
    for key, value in {"forces.lj": "shift", "forces.preset": "amber"}.items():
        assert "but was" in refusal("run", run_file, "--out", tmp_path / "out", "--restart=auto", settings={key: value})


@pytest.mark.parametrize(
    ("make", "settings", "name", "old", "new"),
    [
        (psf_water, {}, "w.prm", "-0.15", "-0.16"),
        (psf_water, {}, "w.psf", "!NBOND", "!NBOND\nx"),
        (tabulated_lattice, {"system.units": "metal"}, "t.table", "0.250000", "0.260000"),
    ],
)
def test_a_restart_refuses_an_edited_file_but_not_a_missing_one(make, settings, name, old, new, tmp_path):
    run_file = make(tmp_path)
    run(run_file, "out", STEPS | settings)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    longer = {"dynamics.steps": 6}
    assert name in refusal("run", run_file, "--out", tmp_path / "out", "--restart=auto", settings=longer, ranks=2)
    (tmp_path / name).unlink()
    assert run(run_file, "out", longer, "--restart=auto")["step"] == 6
