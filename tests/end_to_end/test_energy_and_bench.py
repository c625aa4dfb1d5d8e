import shutil

import numpy as np
import pytest
from harness import PEPTIDE, PEPTIDE_ATOMS, refusal, report, run_peptide, snapshot, tessera


def test_energy_reports_each_term_and_the_plan(device):
    found = report("energy", PEPTIDE, device=device, ranks=2)
    assert (found["atoms"], found["ranks"], found["device"], found["units"]) == (PEPTIDE_ATOMS, 2, device, "md")
    potential = found["energy"].pop("potential")
    assert set(found["energy"]) == {"bond", "angle", "dihedral", "lj", "coulomb"}
    assert all(found["energy"].values())
    assert potential == pytest.approx(sum(found["energy"].values()))
    assert np.array_equal(found["virial"], np.transpose(found["virial"]))
    np.testing.assert_allclose(found["box"], 2.48 * np.eye(3))
    assert found["settings"]["system"]["replicate"] == "1 1 1"
    assert sorted(found["plan"]["domains"].split()) == ["1", "1", "2"]
    assert {"pencils", "solve_order", "transport", "pair_kernel", "precision"} <= set(found["plan"])


def test_energy_as_text_gives_the_same_potential():
    (line,) = (line for line in tessera("energy", PEPTIDE).stdout.splitlines() if "potential" in line)
    assert float(line.split()[1]) == pytest.approx(report("energy", PEPTIDE)["energy"]["potential"])


def test_forces_are_in_input_order_on_any_rank_count(device, tmp_path):
    settings = {"system.replicate": "2 2 2"}  # Enough atoms for a rank to send its share in several pieces.
    for ranks in (1, 3):
        tessera("energy", PEPTIDE, "--forces", tmp_path / str(ranks), ranks=ranks, device=device, settings=settings)
    alone, shared = np.loadtxt(tmp_path / "1"), np.loadtxt(tmp_path / "3")
    assert alone.shape == (8 * PEPTIDE_ATOMS, 3)
    assert alone.std() > 100
    np.testing.assert_allclose(shared, alone, atol=10)
    np.testing.assert_allclose(shared, np.tile(alone[:PEPTIDE_ATOMS], (8, 1)), atol=10)


def test_a_forces_file_that_cannot_be_created_is_refused(tmp_path):
    assert "absent/forces" in refusal("energy", PEPTIDE, "--forces", tmp_path / "absent/forces", ranks=2)


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("--forces", "peptide.gro"),
        ("--forces", "forcefield.itp"),
        ("--forces", "groups.ndx"),
        ("--per-atom", "peptide.top"),
        ("--per-atom", "run.ini"),
    ],
)
def test_rows_do_not_replace_an_input(option, name, example):
    index = example.with_name("groups.ndx")
    index.write_text("[ ends ]\n1 2\n")
    before = snapshot(example.parent)
    settings = {"groups.ends": f"ndx {index} ends"}
    assert "this command reads" in refusal(
        "energy", example, option, example.with_name(name), settings=settings, ranks=2
    )
    assert snapshot(example.parent) == before


def test_rows_replace_earlier_rows_but_no_output_of_a_run(tmp_path):
    out = tmp_path / "out"
    run_peptide(out, 1, settings={"output.trajectory": "earlier.dcd"})
    later = {"output.trajectory": "a.xtc", "output.trajectory_every": 1, "output.final": "a.gro"}
    run_peptide(out, 2, "--restart=auto", settings=later)
    shutil.copy(out / "checkpoint.h5", out / "kept")
    (tmp_path / "link").symlink_to(out / "energy.csv")
    before = snapshot(out)
    for name in ("checkpoint.h5", "kept", "energy.csv", "../link", "earlier.dcd", "a.xtc", "a.gro"):
        assert "would replace" in refusal("energy", PEPTIDE, "--forces", out / name)
    assert snapshot(out) == before
    for option, columns in [("--forces", 3), ("--per-atom", 7)]:
        tessera("energy", PEPTIDE, option, out / "rows")
        assert np.loadtxt(out / "rows").shape == (PEPTIDE_ATOMS, columns)


def test_forces_and_shares_may_go_to_one_stream_but_not_to_one_file(tmp_path):
    (tmp_path / "link").symlink_to("rows")
    for second in ("rows", "link"):
        assert "both name" in refusal(
            "energy", PEPTIDE, "--forces", tmp_path / "rows", "--per-atom", tmp_path / second, ranks=2
        )
        assert [path.name for path in tmp_path.iterdir()] == ["link"]
    for stream, rows in [("/dev/null", 0), ("/dev/stdout", 2)]:
        stdout = tessera("energy", PEPTIDE, "--forces", stream, "--per-atom", stream).stdout
        assert stdout.count("\n") // PEPTIDE_ATOMS == rows


@pytest.mark.parametrize("command", ["energy", "check", "bench"])
def test_a_checkpoint_in_place_of_the_run_file_is_pointed_to_coordinates(command, finished_run):
    message = refusal(command, finished_run / "checkpoint.h5")
    assert f"is a checkpoint, and {command} needs a run file" in message
    assert f"system.coordinates={finished_run}/checkpoint.h5" in message


def test_forces_lost_to_a_full_disk_are_a_failure():
    assert "No space left" in tessera("energy", PEPTIDE, "--forces", "/dev/full", ranks=2, status=3).stderr


def test_the_rates_of_bench_follow_from_its_steps_and_seconds(device):
    found = report("bench", PEPTIDE, "--steps", 20, device=device, ranks=2)
    assert (found["atoms"], found["ranks"], found["device"], found["steps"]) == (PEPTIDE_ATOMS, 2, device, 20)
    steps_per_second = 20 / found["seconds"]
    assert found["us_per_step"] == pytest.approx(1e6 / steps_per_second)
    assert found["ns_per_day"] == pytest.approx(2e-6 * 86400 * steps_per_second)
    assert found["atom_steps_per_second"] == pytest.approx(PEPTIDE_ATOMS * steps_per_second)
    assert sum(found["phases"].values()) > 0


def test_bench_times_at_least_one_step():
    assert "\n1 steps in" in tessera("bench", PEPTIDE, "--seconds", 1e-9).stdout
