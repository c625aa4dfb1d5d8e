import numpy as np
import pytest
from harness import (
    PEPTIDE,
    energy_log,
    logged_steps,
    message_of,
    refusal,
    report,
    run_peptide,
    saved_step,
    summary,
    tessera,
)
from systems import mixture, write_input


def test_a_run_leaves_its_log_its_summary_and_two_checkpoints(device, tmp_path):
    folder = tmp_path / "new/out"
    printed = run_peptide(folder, 25, device=device, ranks=2).stdout
    assert printed.count("finished at step 25") == 1
    assert "\r" not in printed
    outputs = {"energy.csv", "summary.json", "checkpoint.h5", "checkpoint.previous.h5", ".lock"}
    assert {path.name for path in folder.iterdir()} == outputs
    assert logged_steps(folder) == [0, 10, 20, 25]
    found = summary(folder)
    assert (found["status"], found["steps"], found["ranks"], found["device"]) == ("finished", 25, 2, device)
    assert found["settings"]["forces"]["cutoff"] == "0.9 nm"
    assert found["settings"]["output"]["checkpoint_every"]  # A default is in force too.
    assert all(found[key] for key in ("versions", "hardware", "plan", "phases", "ns_per_day"))


def test_the_speed_leaves_out_the_checkpoints(finished_run):
    found = summary(finished_run)
    assert found["us_per_step"] == pytest.approx(1e6 * found["timed_seconds"] / found["timed_steps"])
    assert found["timed_seconds"] < found["seconds"]
    assert 0 < found["checkpoint_seconds"] < found["wall_seconds"] - found["timed_seconds"]


def test_the_columns_of_the_log_have_units_and_fit_together(finished_run):
    header = (finished_run / "energy.csv").read_text().splitlines()[0]
    assert header.startswith(
        "step,time (ps),potential (kJ/mol),kinetic (kJ/mol),total (kJ/mol),conserved (kJ/mol),temperature (K),"
        "pressure (bar),volume (nm^3),density (kg/m^3),"
    )
    log = energy_log(finished_run)
    assert np.array_equal(log["total"], log["potential"] + log["kinetic"])  # Exact only with every digit.
    assert log["time"] == pytest.approx(0.002 * log["step"])
    assert log["potential"] == pytest.approx(sum(log[term] for term in ("bond", "angle", "dihedral", "lj", "coulomb")))
    assert log["pressure"] == pytest.approx((log["pressure_xx"] + log["pressure_yy"] + log["pressure_zz"]) / 3)
    assert log["volume"] == pytest.approx(log["box_ax"] * log["box_by"] * log["box_cz"])
    last = report("energy", PEPTIDE, settings={"system.coordinates": finished_run / "checkpoint.h5"})
    assert log["potential"][-1] == pytest.approx(last["energy"]["potential"], rel=1e-4)
    assert log["potential"][0] == pytest.approx(report("energy", PEPTIDE)["energy"]["potential"], rel=0.01)


def test_checkpoints_follow_the_steps(tmp_path):
    run_peptide(tmp_path, 300, settings={"output.checkpoint_every": 150})
    assert saved_step(tmp_path / "checkpoint.previous.h5") == 150


def test_the_example_is_calm_from_its_start(tmp_path):
    run_peptide(tmp_path, 200)
    assert energy_log(tmp_path)["temperature"] == pytest.approx(300, abs=60)


def test_a_drawn_seed_is_recorded_and_repeats_the_run(tmp_path):
    for name in ("first", "second"):
        run_peptide(tmp_path / name, 5, ranks=2, settings={"dynamics.seed": ""})
    seeds = [summary(tmp_path / name)["settings"]["dynamics"]["seed"] for name in ("first", "second")]
    assert seeds[0] != seeds[1]
    run_peptide(tmp_path / "again", 5, settings={"dynamics.seed": seeds[0]})
    first, again = energy_log(tmp_path / "first"), energy_log(tmp_path / "again")
    assert again["potential"] == pytest.approx(first["potential"], rel=1e-4)


def test_atoms_start_at_rest_without_velocities_or_a_temperature(tmp_path):
    run_peptide(tmp_path, 0, settings={"dynamics.temperature": "", "dynamics.thermostat": "none"})
    assert energy_log(tmp_path)["temperature"] == pytest.approx([0], abs=1)


@pytest.mark.parametrize(("source", "temperature"), [("auto", 300), ("file", 0), ("random", 300)])
def test_velocities_come_from_where_the_run_file_says(source, temperature, example, tmp_path):
    coordinates = example.with_name("peptide.gro")
    title, count, *atoms, box = coordinates.read_text().splitlines()
    coordinates.write_text("\n".join([title, count, *(atom + "  0.0000" * 3 for atom in atoms), box, ""]))
    run_peptide(tmp_path / "out", 0, settings={"system.coordinates": coordinates, "dynamics.velocities": source})
    assert energy_log(tmp_path / "out")["temperature"] == pytest.approx([temperature], abs=30)


def test_a_folder_that_holds_a_run_needs_restart_or_overwrite(finished_run):
    assert "--overwrite" in refusal("run", PEPTIDE, "--out", finished_run)
    (finished_run / "notes.txt").write_text("mine")
    run_peptide(finished_run, 10, "--overwrite", settings={"dynamics.seed": 2})
    assert logged_steps(finished_run) == [0, 10]
    assert report("inspect", finished_run / "checkpoint.previous.h5")["settings"]["dynamics"]["seed"] == "2"
    assert (finished_run / "notes.txt").read_text() == "mine"


def test_a_blow_up_ends_every_rank_with_status_3_and_a_whole_checkpoint(tmp_path):
    failure = run_peptide(tmp_path, 1000, ranks=2, status=3, settings={"dynamics.temperature": "1e7 K"})
    assert summary(tmp_path)["status"] == "failed"
    assert message_of(failure).endswith(summary(tmp_path)["error"])
    assert "whole checkpoint" in tessera("inspect", tmp_path / "checkpoint.h5").stdout


def test_a_minimisation_logs_its_largest_force_and_says_how_it_ended(tmp_path):
    run_file = write_input(mixture(np.diag([2.6, 2.5, 2.7])), tmp_path)
    settings = {"dynamics.method": "minimize", "dynamics.force_tolerance": "200 kJ/mol/nm", "output.final": "min.gro"}
    command = ("run", run_file, "--out", tmp_path / "out", "--restart=auto")
    assert "without converging at step 2:" in tessera(*command, settings=settings | {"dynamics.steps": 2}).stdout
    settings["dynamics.steps"] = 5000
    printed, log = tessera(*command, settings=settings).stdout, energy_log(tmp_path / "out")
    assert log["largest_force"][-1] < 200 < log["largest_force"][0]
    assert f"converged at step {log['step'][-1]:.0f}: largest force {log['largest_force'][-1]:.4g} kJ/mol/nm" in printed
    assert len((tmp_path / "out/min.gro").read_text().splitlines()[2]) == 44  # no velocities
    assert "it has converged" in tessera(*command, settings=settings).stdout


def test_a_blow_up_says_where_the_last_good_state_is(tmp_path):
    message = message_of(run_peptide(tmp_path, 1000, settings={"dynamics.temperature": "300 to 1e6 K"}, status=3))
    checkpoint = tmp_path / "checkpoint.h5"
    assert message.endswith(f"the last good state, of step {saved_step(checkpoint)}, is in {checkpoint}")
