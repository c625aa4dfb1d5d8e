"""The table of modules: state of their own, and sections that repeat with a name."""

import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest
from checkpoint_format import OURS
from harness import PEPTIDE, PROGRAM, energy_log, refusal, report, run_peptide, saved_state, summary, tessera
from mishaps import assert_same_bits
from simulations import BOLTZMANN, BOX, MIXTURE, NO_FORCES, thermostat
from systems import ARGON, WATER, coordinates_text, scattered, write_input

WITH_COUNTER = (PROGRAM.parent / "tests/tessera_with_counter",)


def module_data(folder, name):
    with h5py.File(folder / "checkpoint.h5") as file:
        return file[f"{OURS}modules/{name}"][()]


@pytest.mark.parametrize("ranks", [(1, 3, 1), (3, 2, 4)], ids=str)
def test_state_stays_right_through_redone_intervals_migration_and_restarts_on_other_ranks(ranks, device, tmp_path):
    """From rest the first lists are far too thin, so intervals are redone."""
    run_file, out, atoms = write_input(MIXTURE, tmp_path), tmp_path / "out", len(MIXTURE.positions)
    counters = {"counter": (np.arange(atoms), 1), "counter five": (np.arange(40), 5), "counter two": (np.arange(7), 2)}
    settings = {"dynamics.temperature": "0 K", "dynamics.timestep": "1 fs", "counter.atoms": "all"}
    settings |= {"counter five.atoms": "index 1 to 40", "counter five.every": 5}
    settings |= {"counter.two.atoms": "index 1 to 7", "counter.two.every": 2}
    redone = []
    for steps, count in zip((237, 1500, 1501), ranks, strict=True):
        before = saved_state(out)[0] if out.exists() else None
        how = {"settings": settings | {"dynamics.steps": steps}, "command": WITH_COUNTER, "ranks": count}
        tessera("run", run_file, "--out", out, "--restart=auto", device=device, **how)
        redone.append(summary(out)["plan"]["redone_intervals"])
        for name, (members, every) in counters.items():
            due = np.arange(0, steps, every)
            expected = np.arange(atoms) / 4
            expected[members] += (members + 1) * due.sum()
            assert np.array_equal(module_data(out, f"{name}/by_atom")[:, 0], expected), name
            assert list(module_data(out, f"{name}/on_device")) == [len(due), len(members) * due.sum()], name
            assert module_data(out, f"{name}/on_host")[0] == np.arange(50, steps + 1, 50).sum(), name
        if steps == 1500:
            cells = [np.floor(2 * x @ np.linalg.inv(MIXTURE.box)) for x in (before, saved_state(out)[0])]
            assert (cells[0] != cells[1]).any(axis=0).all(), "atoms must cross the middle of the box along each axis"
    assert redone[0] > 0
    np.testing.assert_allclose(module_data(out, "counter/by_atom")[:, 1:], before, atol=1e-9)


def test_a_program_refuses_to_continue_a_run_with_a_module_that_it_lacks(tmp_path):
    run_peptide(tmp_path, 5, settings={"counter.atoms": "water"}, command=WITH_COUNTER)
    assert "counter.atoms, which Tessera" in run_peptide(tmp_path, 10, "--restart=auto", status=2).stderr
    assert "use a newer Tessera" in refusal("run", tmp_path / "checkpoint.h5", "--out", tmp_path / "other")


@pytest.mark.parametrize("ranks", [1, 3])
def test_two_sets_of_restraints_add_up_each_with_its_own_reference(tmp_path, device, ranks):
    away = np.random.default_rng(1).normal(0, 0.1, (2, *MIXTURE.positions.shape))
    for name, shift in zip("ab", away, strict=True):
        moved = replace(MIXTURE, positions=MIXTURE.positions - shift)
        (tmp_path / f"{name}.gro").write_text("\n".join(coordinates_text(moved)))
    run_file = write_input(MIXTURE, tmp_path)
    how = {"settings": NO_FORCES, "device": device, "ranks": ranks}
    report("energy", run_file, "--forces", tmp_path / "free", **how)
    with open(run_file, "a") as file:
        file.write("[restraints]\natoms = name C\nk = 500 kJ/mol/nm^2\nreference = a.gro\n")
        file.write("[ Restraints  Side-Chains ]\natoms = name C O\nk = 2 kJ/mol/A^2\naxes = z\nreference = b.gro\n")
    found = report("energy", run_file, "--forces", tmp_path / "bound", **how)
    is_c, is_o = (np.array(MIXTURE.elements())[:, None] == element for element in "CO")
    forces = np.array([-500 * away[0] * is_c, -200 * away[1] * (0, 0, 1) * (is_c | is_o)])
    assert found["energy"]["restraint"] == pytest.approx(-(forces * away).sum() / 2, rel=1e-6)
    np.testing.assert_allclose(np.loadtxt(tmp_path / "bound") - np.loadtxt(tmp_path / "free"), sum(forces), atol=1e-3)
    assert found["selected"]["restraints side_chains/atoms"] == (is_c | is_o).sum()


def two_baths(first, second):
    return {
        "dynamics.temperature": "300 K",
        **{f"thermostat cold.{key}": value for key, value in (first | {"temperature": "150 K"}).items()},
        **{f"thermostat hot.{key}": value for key, value in (second | {"temperature": "600 K"}).items()},
    }


@pytest.mark.parametrize(
    ("cold", "hot", "ranks"), [("bussi", "bussi", 1), ("langevin", "langevin", 2), ("langevin", "bussi", 3)]
)
def test_two_baths_hold_their_own_atoms_at_their_own_temperatures(simulate, cold, hot, ranks):
    gas = scattered(BOX, (ARGON,) * 30 + (WATER,) * 20, seed=2)
    baths = two_baths(
        {"atoms": "name Ar", "method": cold, "time": "0.04 ps"},
        {"atoms": "not name Ar", "method": hot, "time": "0.1 ps"},
    )
    rows, without_centre = 150, 3 * (cold == "bussi")
    log = simulate(gas, 100 * rows, 100, NO_FORCES | baths, ranks=ranks).log
    for name, target, freedoms in (("cold", 150, 90 - without_centre), ("hot", 600, 120 - without_centre)):
        found, spread = log[f"temperature_{name}"][3:], np.sqrt(2 / freedoms)
        assert found.mean() == pytest.approx(target, rel=5 * spread / np.sqrt(rows))
        assert found.std() == pytest.approx(target * spread, rel=0.3)
    if not without_centre:
        both = 90 * log["temperature_cold"] + 120 * log["temperature_hot"]
        assert log["kinetic"] == pytest.approx(both * BOLTZMANN / 2, rel=1e-5)
    if hot == "bussi":  # Under so strong a friction, the splitting of Langevin dynamics drifts for rigid water.
        assert np.ptp(log["conserved"]) < 0.05 * np.ptp(log["total"])


def test_atoms_in_no_bath_are_left_alone(simulate):
    gas = replace(scattered(BOX, (ARGON,) * 20, seed=2), velocities=np.full((20, 3), 0.25))
    for method in ("langevin", "bussi", "nose-hoover"):
        bath = {"thermostat a.atoms": "index 1 to 10", "thermostat a.method": method, "dynamics.temperature": "300 K"}
        end = simulate(
            gas, 200, 100, NO_FORCES | bath | ({} if method == "langevin" else {"dynamics.com_motion": "keep"})
        )
        assert end.velocities[10:] == pytest.approx(gas.velocities[10:], abs=1e-7)


def test_named_sections_keep_their_bits_on_other_ranks_and_across_a_restart_that_leaves_them_out(device, tmp_path):
    run_file = write_input(MIXTURE, tmp_path)
    common = {"dynamics.reproducible": "yes", "dynamics.seed": 3, "dynamics.timestep": "1 fs", "dynamics.steps": 130}
    common |= {"output.energy_every": 7, "output.checkpoint_every": 67, "dynamics.frozen": "index 1 2"}
    sections = two_baths(
        {"atoms": "index 1 to 40", "method": "nose-hoover", "time": "0.05 ps"},
        {"atoms": "water", "method": "bussi", "time": "0.02 ps"},
    )
    sections |= {"thermostat ions.atoms": "name Ar", "thermostat ions.method": "langevin"}
    sections |= {"restraints a.atoms": "name N", "restraints a.k": "500 kJ/mol/nm^2"}
    sections |= {"restraints b.atoms": "name N C", "restraints b.k": "90 kJ/mol/nm^2", "restraints b.axes": "y"}
    sections |= {"dynamics.barostat": "isotropic", "dynamics.barostat_time": "0.5 ps"}
    tessera("run", run_file, "--out", tmp_path / "a", settings=common | sections, device=device)
    backwards = dict(reversed((common | sections).items()))
    tessera("run", run_file, "--out", tmp_path / "b", settings=backwards, device=device, ranks=3)
    assert_same_bits(tmp_path / "b", tmp_path / "a")
    earlier = shutil.copytree(tmp_path / "a", tmp_path / "c") / "checkpoint.previous.h5"
    tessera("run", run_file, "--out", tmp_path / "c", "--restart", earlier, settings=common, device=device, ranks=2)
    assert_same_bits(tmp_path / "c", tmp_path / "a")
    assert {"temperature_cold", "temperature_hot", "temperature_ions"} < set(energy_log(tmp_path / "c"))


def test_a_restart_refuses_a_new_section_a_changed_one_and_an_edited_reference(tmp_path):
    reference = shutil.copy(PEPTIDE.with_name("peptide.gro"), tmp_path / "r.gro")
    held = {"restraints a.atoms": "protein", "restraints a.k": "9 kJ/mol/nm^2", "restraints a.reference": reference}
    run_peptide(tmp_path / "out", 2, settings=held)

    def refused(more):
        return run_peptide(tmp_path / "out", 4, "--restart=auto", settings=held | more, status=2).stderr

    assert "restraints b.atoms is water" in refused({"restraints b.atoms": "water", "restraints b.k": "1 eV/A^2"})
    assert "restraints a.k is 8 kJ" in refused({"restraints a.k": "8 kJ/mol/nm^2"})
    reference.write_text("edited " + reference.read_text())
    assert "is not the reference that the run started with" in refused({})


BATH = {"dynamics.thermostat": "none", "thermostat a.method": "bussi", "thermostat a.atoms": "water"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (BATH | thermostat("bussi", 1), "dynamics.thermostat acts on all atoms"),
        (BATH | {"thermostat a.atoms": ""}, "thermostat a.method needs atoms"),
        (BATH | {"thermostat a.method": ""}, "thermostat a.atoms has no effect without a method"),
        (BATH | {"thermostat a.atoms": "name OW"}, "only a part of the atoms that are held rigid"),
        (BATH | {"thermostat b.atoms": "all", "thermostat b.method": "bussi"}, "which another thermostat has"),
        (
            BATH | {"thermostat a.temperature": "9 K", "dynamics.temperature": "1 to 2 K"},
            "only a thermostat can follow",
        ),
        (BATH | {"dynamics.frozen": "water"}, "takes only frozen atoms"),
        (BATH | {"thermostat a.tim": "1 ps"}, "did you mean thermostat a.time?"),
        ({"thermostat.method": "bussi"}, "with a name, such as [thermostat first]"),
        ({"electric field a.field": "0 0 1 V/nm"}, "such as [electric_field first]"),
        (BATH | {"dynamics.thermostat_time": "2 ps"}, "has no effect on a [thermostat NAME] section"),
        ({"restraints a,b.atoms": "all"}, "'a,b' cannot name a section"),
        ({"restraints a.atoms": "all"}, "restraints a.atoms needs a force constant"),
        ({"barostat a.time": "1 ps"}, "unknown section [barostat a]"),
        ({f"restraints s{n}.atoms": "all" for n in range(60)}, "use fewer named sections"),
    ],
)
def test_sections_that_make_no_sense_are_refused(settings, cause, tmp_path):
    assert cause in refusal("run", PEPTIDE, "--out", tmp_path, settings=settings, device="cpu")
