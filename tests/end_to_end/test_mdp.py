"""A study from .mdp files: its stages, restarts and groups, and the run file that it is converted to."""

import shutil
import subprocess

import numpy as np
import pytest
from frames import frame_steps
from harness import (
    PEPTIDE,
    PEPTIDE_ATOMS,
    PROGRAM,
    energy_log,
    job_environment,
    refusal,
    report,
    saved_state,
    summary,
    tessera,
)

EXAMPLE = PEPTIDE.parent
FILES = ("--topology", EXAMPLE / "peptide.top", "--coordinates", EXAMPLE / "peptide.gro")
FORCES = "coulombtype = PME\nrcoulomb = 0.9\nrvdw = 0.9\nconstraints = h-bonds\n"
BATHS = "dt = 0.002\ntcoupl = v-rescale\ntc-grps = Protein non-Protein\ntau-t = 0.1 0.1\nref-t = 300 300\n"


def mdp(folder, text, name="md.mdp"):
    (folder / name).write_text(FORCES + text)
    return folder / name


def test_stages_follow_each_other_and_a_run_is_extended(tmp_path):
    em, nvt = tmp_path / "em", tmp_path / "nvt"
    tessera("run", mdp(tmp_path, "integrator = steep\nnsteps = 2\n"), *FILES, "--out", em, device="cpu")
    stage = (*FILES[:2], "--coordinates", em / "checkpoint.h5", "--reference", em / "confout.gro", "--out", nvt)
    heating = BATHS + "define = -DUNUSED\ngen-vel = yes\ngen-temp = 50\nnstenergy = 2\nnstxtcout = 2\nnstlist = 5\n"
    heating += "nstvout = 4\n"
    first = tessera("run", mdp(tmp_path, heating + "nsteps = 2\n"), *stage, device="cpu")
    assert "md.mdp: passed over: nstlist\n" in first.stderr
    assert "md.mdp:10: the topology never uses the macro UNUSED" in first.stderr
    size = (nvt / "traj_comp.xtc").stat().st_size

    tessera("run", mdp(tmp_path, heating + "nsteps = 4\n"), *stage, "--restart", "auto", device="cpu")
    log = energy_log(nvt)
    assert list(log["step"]) == [0, 2, 4]
    assert log["temperature_non_protein"][0] == pytest.approx(50, rel=0.01)
    assert (nvt / "traj_comp.xtc").stat().st_size == pytest.approx(1.5 * size, rel=0.02)
    assert frame_steps(nvt / "traj.trr") == [0, 4]
    assert summary(nvt)["settings"]["thermostat protein"]["atoms"] == "gmx Protein"

    hotter = mdp(tmp_path, heating.replace("300 300", "310 310") + "nsteps = 6\n")
    assert "md.mdp:9: dynamics.temperature is 310 K" in refusal("run", hotter, *stage, "--restart", "auto")


def test_the_converted_file_finds_its_files_from_where_it_is_written(tmp_path):
    study = tmp_path / "a study"
    (study / "ff").mkdir(parents=True)
    shutil.copy(EXAMPLE / "forcefield.itp", study / "ff")
    for name in ("peptide.top", "peptide.gro"):
        shutil.copy(EXAMPLE / name, study)
    (study / "index.ndx").write_text("[ Cap ]\n1 4 5 6\n")
    mdp(study, "include = -Iff\nfreezegrps = cap\nfreezedim = Y Y Y\n")
    command = [PROGRAM, "convert", "md.mdp", "--topology=peptide.top", "--coordinates=peptide.gro", "--index=index.ndx"]
    expected = report("energy", PEPTIDE, device="cpu")["energy"]
    for path in (study / "run.ini", tmp_path / "run.ini"):
        with open(path, "w") as file, job_environment(is_one_rank=True) as environment:
            subprocess.run([*command, "--set=groups.a=ndx index.ndx Cap"], cwd=study, stdout=file, env=environment)
        assert (str(study) in path.read_text()) == (path.parent != study)
        assert report("energy", path, device="cpu")["energy"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("command", [("bench", "--steps=1"), ("check",)])
def test_other_commands_take_the_files_and_a_reference_that_nothing_needs(tmp_path, command):
    result = report(*command, mdp(tmp_path, BATHS), *FILES, "--reference", FILES[3], device="cpu")
    assert result["atoms"] == PEPTIDE_ATOMS


def test_atoms_outside_the_thermostats_groups_are_refused(tmp_path):
    partly = mdp(tmp_path, "tcoupl = v-rescale\ntc-grps = Protein\ntau-t = 1\nref-t = 300\n")
    assert "md.mdp:6: atom 43 (NA of NA) is in no thermostat's group" in refusal("check", partly, *FILES)
    report("check", partly, *FILES, settings={"dynamics.thermostats_cover": "some"}, device="cpu")


def test_flexible_water_keeps_its_angle(tmp_path):
    files = {"system.topology": tmp_path / "w.top", "system.coordinates": tmp_path / "w.gro"}
    files["system.topology"].write_text(
        "[ defaults ]\n1 2\n[ atomtypes ]\nO 8 16 0 A 0 0\nH 1 1 0 A 0 0\n[ moleculetype ]\nSOL 2\n[ atoms ]\n"
        "1 O 1 SOL OW 1\n2 H 1 SOL HW1 1\n3 H 1 SOL HW2 1\n[ bonds ]\n1 2 1 0.09 1000\n1 3 1 0.09 1000\n"
        "[ angles ]\n2 1 3 1 120 200\n[ system ]\nW\n[ molecules ]\nSOL 1\n"
    )
    atoms = [("OW", 1, 1), ("HW1", 1.1, 1), ("HW2", 1, 1.1)]
    rows = "".join(f"    1SOL  {name:>5}{1:5}{x:8.3f}{y:8.3f}   1.000\n" for name, x, y in atoms)
    files["system.coordinates"].write_text(f"water\n3\n{rows}3 3 3\n")
    energy = report("energy", mdp(tmp_path, ""), settings=files, device="cpu")["energy"]
    assert energy["potential"] == pytest.approx(100 * (np.pi / 6) ** 2, rel=1e-5)


def test_deform_moves_an_edge_at_its_speed_across_a_restart(tmp_path, device):
    for steps in (10, 20):
        stretched = mdp(tmp_path, f"dt = 0.001\ndeform = 0 0 0.5 0 0 0\nnsteps = {steps}\n")
        tessera("run", stretched, *FILES, "--out", tmp_path / "out", "--restart", "auto", device=device)
    assert np.diag(saved_state(tmp_path / "out")[2]) == pytest.approx([2.48, 2.48, 2.49], rel=1e-9)


@pytest.mark.parametrize(
    ("option", "name", "remedy"),
    [("--topology", "md.tpr", "the .top as --topology"), ("--coordinates", "md.cpt", "last .gro file")],
)
def test_binary_files_of_gromacs_are_refused_with_what_to_give(tmp_path, option, name, remedy):
    (tmp_path / name).write_bytes(b"\0\0\0\x10\0\0\0\x0fVERSION 2026.3\0\0")
    files = dict(zip(FILES[::2], FILES[1::2], strict=True)) | {option: tmp_path / name}
    assert remedy in refusal("check", mdp(tmp_path, ""), *(word for pair in files.items() for word in pair))


def test_leapfrog_reads_and_writes_the_velocities_of_half_a_step_before(tmp_path):
    def positions_and_velocities(structure):
        rows = structure.read_text().splitlines()[2:-1]
        return np.array([[float(row[k : k + 8]) for k in range(20, 68, 8)] for row in rows]).reshape(-1, 2, 3)

    def run(steps, name, *files):
        text = f"dt = 0.002\nnsteps = {steps}\ncomm-mode = none\n" + ("" if files else "gen-vel = yes\ngen-seed = 1\n")
        tessera("run", mdp(tmp_path, text), *FILES[:2], *(files or FILES[2:]), "--out", tmp_path / name, device="cpu")
        return saved_state(tmp_path / name)[0], positions_and_velocities(tmp_path / name / "confout.gro")[:, 1]

    (before, _), (now, written) = run(2, "before"), run(3, "now")
    np.testing.assert_allclose(written, (now - before) / 0.002, atol=1e-3)
    _, again = run(0, "again", "--coordinates", tmp_path / "now/confout.gro")
    np.testing.assert_array_equal(again, written)


def test_a_frozen_group_may_have_a_bath(tmp_path):
    text = BATHS.replace("v-rescale", "nose-hoover")
    text += "freezegrps = Protein\nfreezedim = Y Y Y\ngen-vel = yes\nnsteps = 2\n"
    tessera("run", mdp(tmp_path, text), *FILES, "--out", tmp_path / "a", device="cpu")
    log = energy_log(tmp_path / "a")
    assert (log["temperature_protein"] == 0).all()
    assert log["temperature_non_protein"][0] == pytest.approx(300, rel=1e-3)


def test_a_stage_has_the_forces_of_its_own_file_and_says_that_the_one_before_is_unfinished(tmp_path):
    first = (mdp(tmp_path, "nsteps = 1000000\n"), *FILES, "--out", tmp_path / "a", "--max-time=0:00:01")
    tessera("run", *first, settings={"forces.lj_scale": 0.5}, device="cpu", status=75)
    stage = (mdp(tmp_path, ""), *FILES[:2], "--coordinates", tmp_path / "a/checkpoint.h5", "--out", tmp_path / "b")
    assert "of a run of 1000000, not at its end" in tessera("run", *stage, device="cpu").stderr
    assert summary(tmp_path / "b")["settings"]["forces"]["lj_scale"] == "1"
