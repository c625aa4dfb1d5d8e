import re
import shutil

import pytest
from harness import (
    PEPTIDE,
    ROOT,
    endless_run,
    energy_log,
    finish,
    logged_steps,
    message_of,
    report,
    run_peptide,
    saved_step,
    snapshot,
    summary,
    tessera,
)

AUTO = ("--restart", "auto")


def refusal_to_continue(folder, *options, **how):
    """The message of a restart that must be refused, and must change nothing."""
    before = snapshot(folder)
    message = message_of(run_peptide(folder, 40, *options, status=2, **how))
    assert snapshot(folder) == before
    return message


def damage(checkpoint):
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1000])


@pytest.mark.parametrize("thermostat", ["bussi", "langevin"])
def test_a_run_continued_on_other_ranks_follows_the_unbroken_one(thermostat, device, tmp_path):
    settings = {"dynamics.thermostat": thermostat}
    run_peptide(tmp_path / "unbroken", 60, device=device, settings=settings)
    for steps, ranks, where in [(25, 4, device), (40, 3, "cpu"), (60, 1, device)]:
        run_peptide(tmp_path / "broken", steps, *AUTO, ranks=ranks, device=where, settings=settings)
    unbroken, broken = energy_log(tmp_path / "unbroken"), energy_log(tmp_path / "broken")
    assert list(broken["step"]) == list(unbroken["step"])
    for column in ("potential", "kinetic", "conserved"):
        assert broken[column] == pytest.approx(unbroken[column], abs=3)


def test_a_restart_reads_no_input_but_the_run_file(finished_run, tmp_path):
    run_file = shutil.copy(PEPTIDE, tmp_path)
    tessera("run", run_file, "--out", finished_run, *AUTO, settings={"dynamics.steps": 30, "dynamics.seed": ""})
    assert logged_steps(finished_run) == [0, 10, 20, 30]
    assert summary(finished_run)["settings"]["dynamics"]["seed"] == "1"


@pytest.mark.parametrize("steps", [25, 15])
def test_a_finished_run_is_left_as_it_is(steps, finished_run):
    before = snapshot(finished_run)
    assert "already finished" in run_peptide(finished_run, steps, *AUTO, ranks=2).stdout
    assert snapshot(finished_run) == before


def test_a_stopped_run_that_is_past_its_steps_is_not_called_finished(tmp_path):
    with endless_run(tmp_path, past_step=50) as process:
        process.terminate()
        finish(process, status=75)
    assert "ends the run at step 40, but it was stopped at step" in refusal_to_continue(tmp_path, *AUTO)


def test_a_run_killed_just_before_its_summary_is_completed(finished_run):
    (finished_run / "summary.json").unlink()
    run_peptide(finished_run, 25, *AUTO)
    assert logged_steps(finished_run) == [0, 10, 20, 25]
    assert summary(finished_run)["status"] == "finished"


@pytest.mark.parametrize(("every", "rows"), [(10, [30, 35]), (5, [25, 30, 35]), (7, [28, 35])])
def test_an_extended_run_keeps_only_scheduled_rows(every, rows, finished_run):
    run_peptide(finished_run, 35, *AUTO, settings={"output.energy_every": every})
    assert logged_steps(finished_run) == [0, 10, 20, *rows]


def test_rows_past_the_checkpoint_are_cut_back(finished_run):
    log = finished_run / "energy.csv"
    text = log.read_text()
    (finished_run / "checkpoint.previous.h5").replace(finished_run / "checkpoint.h5")
    log.write_text(text + "30,0.06,-1")
    run_peptide(finished_run, 30, *AUTO)
    assert logged_steps(finished_run) == [0, 10, 20, 30]
    assert log.read_text().splitlines()[:4] == text.splitlines()[:4]


def test_a_log_that_is_too_short_is_reported(finished_run):
    log = finished_run / "energy.csv"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3])[:-5])
    assert "too short" in run_peptide(finished_run, 30, *AUTO).stderr
    assert logged_steps(finished_run) == [0, 30]


def test_a_log_with_other_columns_is_refused(finished_run):
    (finished_run / "energy.csv").write_text("step,mine\n0,1\n")
    assert "energy.csv:1" in refusal_to_continue(finished_run, *AUTO)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n")])
def test_a_log_that_an_editor_has_saved_goes_on_as_a_clean_one(encoding, newline, finished_run, tmp_path):
    clean, log = shutil.copytree(finished_run, tmp_path / "clean"), finished_run / "energy.csv"
    log.write_text("\n" + log.read_text().replace("\n10,", "\n\n10,") + "\n", encoding=encoding, newline=newline)
    for folder in (clean, finished_run):
        assert not run_peptide(folder, 40, *AUTO).stderr
    assert log.read_text(encoding=encoding).lstrip().replace("\n\n", "\n") == (clean / "energy.csv").read_text()


def test_changed_physics_is_refused_by_name(finished_run):
    for key, value in {"forces.cutoff": "1 nm", "dynamics.seed": 2}.items():
        assert key in refusal_to_continue(finished_run, *AUTO, ranks=2, settings={key: value})


@pytest.mark.parametrize("mishap", [damage, lambda path: path.unlink()], ids=["damaged", "missing"])
def test_a_restart_falls_back_to_the_previous_checkpoint_and_says_so(mishap, finished_run):
    mishap(finished_run / "checkpoint.h5")
    stderr = run_peptide(finished_run, 30, *AUTO, ranks=3).stderr
    assert stderr.count("falling back") == 1
    assert all(line.startswith("tessera: warning: ") for line in stderr.splitlines())
    assert summary(finished_run)["first_step"] == 20
    assert logged_steps(finished_run) == [0, 10, 20, 30]
    assert report("inspect", finished_run / "checkpoint.previous.h5")["step"] == 20


@pytest.mark.parametrize(("mishap", "cause"), [(damage, "damaged"), (lambda path: path.unlink(), "no checkpoint")])
def test_outputs_without_a_whole_checkpoint_are_not_overwritten(mishap, cause, finished_run):
    for checkpoint in finished_run.glob("*.h5"):
        mishap(checkpoint)
    assert cause in refusal_to_continue(finished_run, *AUTO, ranks=2)


def test_a_named_checkpoint_takes_a_run_back(finished_run, tmp_path):
    early = shutil.copy(finished_run / "checkpoint.previous.h5", tmp_path / "early.h5")
    run_peptide(finished_run, 50, *AUTO)
    run_peptide(finished_run, 30, "--restart", early)
    assert logged_steps(finished_run) == [0, 10, 20, 30]
    assert [saved_step(finished_run / name) for name in ("checkpoint.previous.h5", "checkpoint.h5")] == [20, 30]


def test_a_named_checkpoint_continues_in_a_new_folder(finished_run, tmp_path):
    before = snapshot(finished_run)
    assert not run_peptide(tmp_path / "new", 40, "--restart", finished_run / "checkpoint.h5").stderr
    assert logged_steps(tmp_path / "new") == [30, 40]
    assert snapshot(finished_run) == before


def test_a_named_checkpoint_is_not_spliced_onto_another_run(finished_run, tmp_path):
    run_peptide(tmp_path / "other", 0, settings={"dynamics.seed": 2})
    assert "other physics" in refusal_to_continue(tmp_path / "other", "--restart", finished_run / "checkpoint.h5")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")])
def test_a_log_that_cannot_be_read_is_kept(encoding, newline, finished_run):
    log = finished_run / "energy.csv"
    log.write_text(log.read_text(), encoding=encoding, newline=newline)
    saved = log.read_bytes()
    assert "kept as" in run_peptide(finished_run, 40, *AUTO).stderr
    assert (finished_run / "energy.part1.csv").read_bytes() == saved
    assert logged_steps(finished_run) == [30, 40]


def other_coordinates(folder):
    """A file of the example's name, with one atom moved."""
    lines = PEPTIDE.with_name("peptide.gro").read_text().splitlines(keepends=True)
    lines[2] = f"{lines[2][:20]}{float(lines[2][20:28]) + 0.01:8.3f}{lines[2][28:]}"
    (folder / "peptide.gro").write_text("".join(lines))
    return folder / "peptide.gro"


def test_a_named_checkpoint_is_not_spliced_onto_a_run_from_other_coordinates(finished_run, tmp_path):
    other = tmp_path / "other"
    run_peptide(other, 30, settings={"system.coordinates": other_coordinates(tmp_path)})
    foreign = finished_run / "checkpoint.previous.h5"
    assert "another start" in refusal_to_continue(other, "--restart", foreign, ranks=2)


def test_a_runs_own_checkpoint_is_taken_after_its_files_have_moved(finished_run, example, tmp_path):
    early = shutil.copy(finished_run / "checkpoint.previous.h5", tmp_path / "early.h5")
    moved = {"system.coordinates": example.with_name("peptide.gro")}
    assert not run_peptide(finished_run, 40, *AUTO, settings=moved).stderr
    folder = finished_run.rename(tmp_path / "moved")
    assert not run_peptide(folder, 30, "--restart", early).stderr
    assert logged_steps(folder) == [0, 10, 20, 30]


def test_a_restart_does_not_replace_the_structure_that_it_is_given(tmp_path):
    run_peptide(tmp_path, 1, settings={"output.final": "end.gro"})
    settings = {"output.final": "end.gro", "system.coordinates": tmp_path / "end.gro"}
    before = snapshot(tmp_path)
    assert "would replace" in run_peptide(tmp_path, 2, *AUTO, settings=settings, status=2, ranks=2).stderr
    assert snapshot(tmp_path) == before


def test_a_log_that_contradicts_a_checkpoint_of_the_same_start_gets_a_warning(finished_run, tmp_path):
    early = shutil.copy(finished_run / "checkpoint.previous.h5", tmp_path / "early.h5")
    log = finished_run / "energy.csv"
    log.write_text(re.sub(r"(?m)^(20,[^,]*,[^,]*,)", r"\g<1>1", log.read_text()))
    assert "another energy" in run_peptide(finished_run, 30, "--restart", early).stderr


@pytest.mark.parametrize("key", ["system.coordinates", "restraints.reference"])
def test_another_structure_at_a_restart_is_never_taken_in_silence(key, tmp_path):
    out, used = tmp_path / "out", PEPTIDE.with_name("peptide.gro")
    settings = {"restraints.atoms": "name CA", "restraints.k": "10 kJ/mol/nm^2", "restraints.reference": used}
    run_peptide(out, 1, settings=settings)
    other = {"settings": settings | {key: other_coordinates(tmp_path)}, "ranks": 2}
    if key == "restraints.reference":
        assert "is not the reference" in message_of(run_peptide(out, 2, *AUTO, status=2, **other))
        assert run_peptide(out, 2, *AUTO, settings=settings | {key: ""}).stderr == ""
        return
    stderr = run_peptide(out, 2, *AUTO, **other).stderr
    assert stderr.count("is not read") == 1
    section, name = key.split(".")
    for record in (summary(out), report("inspect", out / "checkpoint.h5")):
        assert record["settings"][section][name] == str(used)


def test_coordinates_may_move_or_go_and_editing_them_gets_a_warning(example, tmp_path):
    def run(steps, path):
        return run_peptide(tmp_path / "out", steps, *AUTO, settings={"system.coordinates": path}).stderr

    first, second = example.with_name("peptide.gro"), tmp_path / "renamed.gro"
    run(1, first)
    first.rename(second)
    assert run(2, first) == run(3, second) == ""
    other_coordinates(tmp_path).replace(second)
    assert "is no longer the file" in run(4, second)


def test_a_data_file_with_other_coordinates_gets_a_warning_and_is_not_recorded(tmp_path):
    beads, out = ROOT / "run/examples/bead-spring/run.ini", tmp_path / "out"
    tessera("run", beads, "--out", out, settings={"dynamics.steps": 1, "output.final": "end.data"}, device="cpu")
    settings = {"dynamics.steps": 2, "system.topology": out / "end.data"}
    assert (
        "coordinates are not read" in tessera("run", beads, "--out", out, *AUTO, settings=settings, device="cpu").stderr
    )
    assert summary(out)["settings"]["system"]["topology"] == str(beads.with_name("melt.data"))


def with_another_force_field(example):
    force_field = example.parent / "forcefield.itp"
    text, changes = re.subn(r"(?m)^(\s*1\s+2\s+yes\s+)0\.5", r"\g<1>0.4", force_field.read_text())
    assert changes == 1
    force_field.write_text(text)
    return {"system.topology": example.parent / "peptide.top"}


def test_a_named_checkpoint_is_not_spliced_onto_another_system(finished_run, example, tmp_path):
    run_peptide(tmp_path / "other", 0, settings=with_another_force_field(example))
    assert "other physics" in refusal_to_continue(tmp_path / "other", "--restart", finished_run / "checkpoint.h5")


def test_another_topology_file_is_refused_if_it_gives_another_system(finished_run, example):
    message = refusal_to_continue(finished_run, *AUTO, ranks=2, settings=with_another_force_field(example))
    assert "system.topology names another file" in message


def test_input_files_may_move_and_editing_them_is_refused(finished_run, example):
    moved = {"system.topology": example.parent / "peptide.top"}
    assert not run_peptide(finished_run, 30, *AUTO, settings=moved).stderr
    with_another_force_field(example)
    assert "forcefield.itp has been edited" in refusal_to_continue(finished_run, *AUTO, ranks=2, settings=moved)


@pytest.mark.parametrize("name", ["copper", "bead-spring", "lj-melt"])
def test_unchanged_materials_continue_without_a_warning(name, tmp_path):
    run_file = ROOT / "run/examples" / name / "run.ini"
    for steps in (5, 10):
        settings = {"dynamics.time": "", "dynamics.steps": steps}
        assert not tessera("run", run_file, "--out", tmp_path, *AUTO, settings=settings, device="cpu").stderr
