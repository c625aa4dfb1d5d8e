"""A run that starts from another's checkpoint, and the selections that checkpoints keep."""

import h5py
import numpy as np
import pytest
from harness import ROOT, energy_log, message_of, refusal, report, run_peptide, snapshot, summary, tessera
from systems import CHAIN, STARS, WATER, scattered, write_input

OURS = "parameters/tessera/"
SYSTEM = scattered([[2.2, 0, 0], [0.4, 2.1, 0], [-0.3, 0.5, 2.3]], (CHAIN,) * 3 + STARS + (WATER,) * 6, seed=3)
ATOMS = len(SYSTEM.positions)
FIRST = {"dynamics.temperature": "300 K", "dynamics.thermostat": "langevin", "dynamics.seed": 1, "dynamics.steps": 20}


def run(run_file, folder, settings, *options, **how):
    tessera("run", run_file, "--out", folder, *options, settings=settings, device="cpu", **how)
    return folder / "checkpoint.h5"


def saved(checkpoint, name):
    with h5py.File(checkpoint) as file:
        return file[name][()]


def members(checkpoint, group):
    bit = list(saved(checkpoint, OURS + "atom_groups/name")).index(group.encode())
    return list(np.flatnonzero(saved(checkpoint, OURS + "group_mask") >> bit & 1))


def unwrapped(checkpoint):
    position, image, box = (
        saved(checkpoint, f"particles/all/{name}/value")[0] for name in ("position", "image", "box/edges")
    )
    return position + image @ box


def potential(run_file, settings, **how):
    return report("energy", run_file, settings=settings, device="cpu", **how)["energy"]["potential"]


@pytest.fixture(scope="module")
def run_file(tmp_path_factory):
    return write_input(SYSTEM, tmp_path_factory.mktemp("input"))


@pytest.fixture(scope="module")
def first(run_file):
    """The checkpoint of a first stage, which was given constraints and a box."""
    given = {"dynamics.constraints": "h-bonds", "system.box": "2.3 2.3 2.4 nm"}
    return run(run_file, run_file.parent / "first", FIRST | given)


def test_a_stage_takes_over_the_atoms_with_or_without_a_topology(run_file, first, tmp_path):
    last_row = {name: column[-1] for name, column in energy_log(first.parent).items()}
    for name, ranks, system in [("files", 1, {"dynamics.constraints": "h-bonds"}), ("own", 2, {"system.topology": ""})]:
        settings = system | {"system.coordinates": first, "dynamics.steps": 0}
        second = run(run_file, tmp_path / name, settings, ranks=ranks)
        assert unwrapped(second) == pytest.approx(unwrapped(first), abs=1e-6)
        log = energy_log(tmp_path / name)
        assert list(log["step"]) == [0]
        for column in ("potential", "kinetic", "volume"):
            assert log[column][0] == pytest.approx(last_row[column], rel=1e-4)
        assert summary(tmp_path / name)["settings"]["dynamics"]["constraints"] == "h-bonds"
    run(run_file, tmp_path / "own", settings | {"dynamics.steps": 2}, "--restart", "auto")
    assert summary(tmp_path / "own")["step"] == 2


def test_each_stage_has_its_own_noise_and_repeats_it(run_file, first, tmp_path):
    def stage(name, start):
        return run(
            run_file,
            tmp_path / name,
            FIRST | {"system.coordinates": start, "dynamics.velocities": "random", "dynamics.steps": 0},
        )

    second, again = stage("second", first), stage("again", first)
    third = stage("third", second)
    keys = [int(saved(checkpoint, OURS + "stage_key")) for checkpoint in (first, second, third, again)]
    assert keys[0] == 0
    assert len(set(keys)) == 3
    velocities = [saved(checkpoint, "particles/all/velocity/value").ravel() for checkpoint in (second, again, third)]
    assert np.array_equal(velocities[0], velocities[1])
    assert abs(np.corrcoef(velocities[0], velocities[2])[0, 1]) < 0.5


def test_a_converged_minimisation_is_finished_and_hands_on_no_velocities(run_file, tmp_path):
    minimise = FIRST | {"dynamics.method": "minimize", "dynamics.force_tolerance": "100 kJ/mol/nm"}
    out = tmp_path / "out"
    run(run_file, out, minimise | {"dynamics.steps": 2})
    assert not summary(out)["has_converged"]
    assert summary(out)["largest_force"] > 100
    checkpoint = run(run_file, out, minimise | {"dynamics.steps": 5000}, "--restart", "auto")
    assert (summary(out)["status"], summary(out)["has_converged"]) == ("finished", True)
    assert 0 < summary(out)["largest_force"] <= 100
    before = snapshot(out)
    run(run_file, out, minimise | {"dynamics.steps": 9000}, "--restart", "auto")
    assert snapshot(out) == before

    run(run_file, tmp_path / "heated", FIRST | {"system.coordinates": checkpoint, "dynamics.steps": 0})
    assert energy_log(tmp_path / "heated")["temperature"][0] == pytest.approx(300, rel=0.01)


def test_baths_and_a_changed_box_outlast_a_restart_and_reach_the_next_stage(run_file, first, tmp_path):
    settings = FIRST | {
        "system.coordinates": first,
        "system.box": "2.3 2.3 2.4 nm",
        "dynamics.thermostat": "nose-hoover",
        "dynamics.thermostat_time": "0.02 ps",
        "dynamics.barostat": "anisotropic",
        "dynamics.barostat_time": "0.1 ps",
        "dynamics.pressure": "100 100 none bar",
        "dynamics.strain_rate": "0 0 1 /ps",
        "dynamics.timestep": "1 fs",
        "dynamics.steps": 60,
        "restraints.atoms": "index 1 to 5",
        "restraints.k": "1000 kJ/mol/nm^2",
        "restraints.reference": first,
        "forces.precision": "double",
        "output.energy_every": 10,
    }
    checkpoint = run(run_file, tmp_path / "whole", settings)
    for steps in (25, 60):
        run(run_file, tmp_path / "broken", settings | {"dynamics.steps": steps}, "--restart", "auto")
    whole, broken = energy_log(tmp_path / "whole"), energy_log(tmp_path / "broken")
    assert whole["box_cz"][-1] == pytest.approx(1.06 * whole["box_cz"][0])
    assert whole["box_ax"][-1] != pytest.approx(whole["box_ax"][0], rel=0.005)
    for column in ("restraint", "kinetic", "conserved", "volume"):
        assert broken[column] == pytest.approx(whole[column], rel=1e-6, abs=1e-6)

    energy = report("energy", run_file, settings=settings | {"system.coordinates": checkpoint}, device="cpu")["energy"]
    for term in ("restraint", "bond", "lj"):
        assert energy[term] == pytest.approx(whole[term][-1], rel=1e-6)


def test_a_stage_replicates_once(run_file, first, tmp_path):
    doubled = {"system.coordinates": first, "system.replicate": "1 2 1", "dynamics.steps": 0, "pme.accuracy": 1e-6}
    second = run(run_file, tmp_path / "doubled", doubled, ranks=3)
    assert unwrapped(second)[ATOMS:] - unwrapped(second)[:ATOMS] == pytest.approx(
        np.tile(saved(first, "particles/all/box/edges/value")[0, 1], (ATOMS, 1))
    )
    expected = energy_log(second.parent)["potential"][0]
    for change in ({}, {"system.replicate": ""}, {"system.replicate": "", "system.topology": ""}):
        assert potential(run_file, doubled | {"system.coordinates": second} | change) == pytest.approx(
            expected, rel=1e-5
        )
    turned = {"system.coordinates": second, "system.replicate": "2 1 1"}
    assert "replicate = 1 2 1" in refusal("energy", run_file, settings=turned)


def test_a_crystal_goes_on_with_or_without_its_lattice_and_potential(tmp_path):
    copper = ROOT / "run/examples/copper/run.ini"
    small = {"system.replicate": "3 3 3", "dynamics.steps": 5}
    stage = small | {"system.coordinates": run(copper, tmp_path, small)}
    expected = energy_log(tmp_path)["potential"][-1]
    for change in ({}, {"system.lattice": ""}, {"system.lattice": "", "forces.eam": "", "forces.elements": ""}):
        assert potential(copper, stage | change) == pytest.approx(expected, rel=1e-6)


def test_a_stage_that_does_not_fit_is_refused(run_file, first, tmp_path):
    def message(settings, file=run_file):
        return refusal("energy", file, settings={"system.coordinates": first} | settings)

    def written(name, molecules):
        (tmp_path / name).mkdir()
        return write_input(scattered(SYSTEM.box, molecules, seed=1), tmp_path / name)

    assert "dynamics.constraints was h-bonds" in message({"system.topology": "", "dynamics.constraints": "none"})
    assert f"holds {ATOMS} atoms, but the system has 3" in message({}, written("fewer", (WATER,)))
    assert "atom 1 is C in the checkpoint" in message({}, written("reordered", SYSTEM.molecules[::-1]))

    content = bytearray(first.read_bytes())
    with h5py.File(first) as file:
        content[file["particles/all/position/value"].id.get_offset()] ^= 1
    (tmp_path / "damaged.h5").write_bytes(content)
    assert "fails its checksum" in message({"system.coordinates": tmp_path / "damaged.h5"})


def test_a_restart_keeps_the_roles_without_their_files(run_file, first, tmp_path):
    index, reference = tmp_path / "groups.ndx", tmp_path / "reference.h5"
    index.write_text(f"[ ends ]\n1 {ATOMS - 2}\n")
    reference.write_bytes(first.read_bytes())
    settings = FIRST | {
        "groups.low": "z < 1.1 nm and not water",
        "restraints.atoms": f"low or ndx {index} ends",
        "restraints.k": "10 kJ/mol/nm^2",
        "restraints.reference": reference,
        "dynamics.frozen": "index 6 to 10",
        "dynamics.steps": 0,
    }
    checkpoint = run(run_file, tmp_path / "out", settings, ranks=2)
    fractions, fixed = (saved(checkpoint, OURS + "modules/restraints/" + name) for name in ("reference", "offset"))
    held, frozen = members(checkpoint, "restraints/atoms"), members(checkpoint, "frozen/atoms")
    low = (unwrapped(checkpoint)[:, 2] < 1.1) & (np.arange(ATOMS) < ATOMS - 18)
    assert set(held) == {0, ATOMS - 3, *np.flatnonzero(low)}
    assert frozen == [5, 6, 7, 8, 9]
    offsets = fractions - (unwrapped(first) - fixed) @ np.linalg.inv(saved(first, "particles/all/box/edges/value")[0])
    assert offsets == pytest.approx(np.round(offsets), abs=1e-9)

    index.unlink()
    reference.unlink()
    frames = {"dynamics.steps": 10, "output.trajectory": "water.xtc", "output.trajectory_atoms": "water"}
    run(run_file, tmp_path / "out", settings | frames, "--restart", "auto", ranks=3)
    assert (members(checkpoint, "restraints/atoms"), members(checkpoint, "frozen/atoms")) == (held, frozen)
    assert np.array_equal(saved(checkpoint, OURS + "modules/restraints/reference"), fractions)
    selected = {"frozen": 5, "restrained": len(held), "in_trajectory": 18}
    assert report("inspect", checkpoint)["selected"] == summary(tmp_path / "out")["selected"] == selected


def test_a_stage_restarts_without_its_coordinates_being_named_again(run_file, first, tmp_path):
    own = FIRST | {"system.topology": ""}
    run(run_file, tmp_path, own | {"system.coordinates": first, "dynamics.steps": 1})
    for steps, named in [(2, {"system.coordinates": ""}), (3, {})]:
        run(run_file, tmp_path, own | named | {"dynamics.steps": steps}, "--restart", "auto")
        assert (summary(tmp_path)["step"], summary(tmp_path)["settings"]["dynamics"]["constraints"]) == (
            steps,
            "h-bonds",
        )
    changed = own | {"dynamics.constraints": "none"}
    assert "but was h-bonds" in refusal("run", run_file, "--out", tmp_path, "--restart", "auto", settings=changed)


@pytest.mark.parametrize(
    ("key", "name"), [("system.coordinates", "checkpoint.h5"), ("restraints.reference", "checkpoint.previous.h5")]
)
def test_a_run_does_not_replace_a_checkpoint_that_it_reads(finished_run, key, name):
    before = snapshot(finished_run)
    settings = {key: finished_run / ".." / finished_run.name / name}
    message = message_of(run_peptide(finished_run, 1, "--overwrite", settings=settings, status=2))
    assert f"{name}, which it reads as {key}" in message
    assert snapshot(finished_run) == before


def test_a_stage_without_its_checkpoint_is_told_of_it(run_file, first):
    assert "checkpoint.h5" in refusal("energy", ROOT / "run/examples/peptide/heat.ini")
    for system in ({}, {"system.topology": ""}):
        assert str(first) in refusal("energy", run_file, settings=system | {"system.coordinates": first.parent})


def test_the_energy_of_a_checkpoint_has_the_lj_scale_of_its_step(run_file, tmp_path):
    ramp = FIRST | {"forces.lj_scale": "0.5 to 1", "output.checkpoint_every": 10, "output.energy_every": 10}
    last = run(run_file, tmp_path / "out", ramp)
    for checkpoint, row in [(last.with_name("checkpoint.previous.h5"), 1), (last, 2)]:
        energy = report("energy", run_file, settings=ramp | {"system.coordinates": checkpoint}, device="cpu")["energy"]
        assert energy["lj"] == pytest.approx(energy_log(last.parent)["lj"][row], rel=1e-4)
    run(run_file, tmp_path / "again", ramp | {"system.coordinates": last})
    assert energy_log(tmp_path / "again")["lj"][0] == pytest.approx(energy["lj"] / 2, rel=1e-4)


def test_a_finished_ramp_points_to_a_new_stage(tmp_path):
    ramp = {"dynamics.temperature": "300 to 310 K"}
    run_peptide(tmp_path, 2, settings=ramp)
    assert "new stage" in run_peptide(tmp_path, 2, "--restart", "auto", settings=ramp).stdout
