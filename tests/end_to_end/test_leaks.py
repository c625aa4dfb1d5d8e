"""In a sanitized build a leak changes the exit status. CTest supplies the options that excuse Open MPI's."""

import os

import pytest
from harness import IS_SANITIZED, PEPTIDE, logged_steps, refusal, report, run_peptide

pytestmark = pytest.mark.skipif(not IS_SANITIZED, reason="the build has no sanitizers")

WATCHED = {"environment": {"LSAN_OPTIONS": os.environ.get("LSAN_OPTIONS", "")}}


def test_a_run_its_restart_and_its_inspection_leak_nothing(tmp_path):
    outputs = {"output.trajectory": "a.xtc", "output.trajectory_every": 5, "output.final": "a.data"}
    run_peptide(tmp_path, 25, ranks=2, settings=outputs, **WATCHED)
    run_peptide(tmp_path, 30, "--restart", "auto", settings=outputs | {"output.trajectory": "a.h5md"}, **WATCHED)
    assert report("inspect", tmp_path / "checkpoint.h5", **WATCHED)["step"] == logged_steps(tmp_path)[-1]


def test_energy_leaks_nothing(tmp_path):
    assert report("energy", PEPTIDE, "--forces", tmp_path / "forces", ranks=2, device="cpu", **WATCHED)["energy"]


def test_bad_input_leaks_nothing(example):
    example.with_name("peptide.gro").write_text("Too few atoms\n1\n")
    assert "peptide.gro" in refusal("energy", example, **WATCHED)
