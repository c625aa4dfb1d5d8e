"""A run goes on as the release that began it would have. Each folder of tests/checkpoints has a run's files, its
step 10 as the release of that format saved it, and that release's whole log."""

import gzip
import re
import shutil

import numpy as np
import pytest
from frames import read_frames
from harness import ROOT, energy_log, report, summary, tessera

KEPT = ROOT / "tests/checkpoints"
NEWEST = 4

# The defaults that are no longer those of each run, and whether its files now give another system.
CHANGES = {
    "mixture": ("", False),
    "water": ("forces.lj dynamics.constraints forces.tail_covers dynamics.com_motion", False),
    "held": ("dynamics.held_atoms dynamics.compressibility", False),
    "chains": ("forces.coulomb dynamics.com_motion", True),
    "table": ("dynamics.com_motion", True),
}


def unpacked(name, folder):
    checkpoint = folder / "kept.h5"
    checkpoint.write_bytes(gzip.decompress((KEPT / name / "format-2.h5.gz").read_bytes()))
    shutil.copy(KEPT / name / "format-2.csv", folder / "energy.csv")
    return checkpoint, energy_log(folder)


@pytest.mark.parametrize("name", CHANGES)
def test_a_run_of_format_2_keeps_its_physics_through_two_restarts(name, tmp_path, device):
    checkpoint, expected = unpacked(name, tmp_path)
    found = report("inspect", checkpoint)
    assert (found["whole"], found["format_version"], found["step"]) == (True, 2, 10)

    out, run = tmp_path / "out", ("run", KEPT / name / "run.ini", "--out", tmp_path / "out", "--restart")
    tessera(*run, checkpoint, settings={"dynamics.steps": 15}, device=device, ranks=2)
    assert report("inspect", out / "checkpoint.h5")["format_version"] == NEWEST
    tessera(*run, "auto", device=device)
    for column, values in energy_log(out).items():
        assert values == pytest.approx(expected[column][1:], abs=0.2 if "pressure" in column else 5e-3), column

    warnings = "\n".join(summary(out)["warnings"])
    named = " ".join(re.findall(r"the default of (\S+) has changed", warnings))
    assert (named, "a new run would make another" in warnings) == CHANGES[name]


def test_a_folder_of_format_2_goes_on_with_its_log_trajectory_and_final_structure(tmp_path, device):
    """It has a Nose-Hoover chain, a barostat, restraints and frozen atoms. `whole` is the release's unbroken run."""
    shutil.unpack_archive(KEPT / "held/format-2-folders.tar.gz", tmp_path)
    out, whole = tmp_path / "stopped", tmp_path / "whole"
    for steps, ranks in ((27, 3), (40, 1)):
        more = {"settings": {"dynamics.steps": steps}, "device": device, "ranks": ranks}
        tessera("run", out / "checkpoint.h5", "--out", out, **more)
    for column, values in energy_log(out).items():
        expected = energy_log(whole)[column]
        assert values == pytest.approx(expected, abs=0.2 if "pressure" in column else 5e-3), column
    found, expected = ([frame.positions for frame in read_frames(folder / "a.h5md")] for folder in (out, whole))
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-4)
    assert (out / "end.gro").read_text().splitlines()[-1] == (whole / "end.gro").read_text().splitlines()[-1]


def test_a_checkpoint_of_format_2_starts_a_stage(tmp_path):
    checkpoint, expected = unpacked("mixture", tmp_path)
    stage = {"system.coordinates": checkpoint, "system.topology": ""}
    energy = report("energy", KEPT / "mixture/run.ini", settings=stage, device="cpu")["energy"]
    assert energy["angle"] == pytest.approx(expected["angle"][1], abs=5e-3)


def test_a_stage_after_format_2_names_the_old_defaults_that_it_keeps(tmp_path):
    stage = {"system.coordinates": unpacked("water", tmp_path)[0]}
    stderr = tessera("energy", KEPT / "water/run.ini", settings=stage, device="cpu").stderr
    assert "the default of forces.lj has changed since the stage before began" in stderr
