"""Who may write to a run's folder, and what is kept of the files in it."""

import errno
import json
import os
import shutil
import signal

import pytest
from frames import FORMATS, frame_steps
from harness import (
    PROGRAM,
    endless_run,
    finish,
    logged_steps,
    message_of,
    peptide_run,
    run_peptide,
    saved_step,
    snapshot,
    started,
    summary,
    wait_until,
)
from mishaps import SHIM, about_the_run

AUTO = "--restart=auto"


def outputs(kind="xtc"):
    return {"output.trajectory": f"a.{kind}", "output.trajectory_every": 10, "output.final": "end.gro"}


def with_flock_giving(cause, folder, *faults):
    variables = (f"FAULT_FOLDER={folder.resolve()}", f"FAULT_FLOCK={cause}", "HDF5_USE_FILE_LOCKING=TRUE", *faults)
    return {"command": ("env", f"LD_PRELOAD={SHIM}", "ASAN_OPTIONS=verify_asan_link_order=0", *variables, PROGRAM)}


def make_owner_seem_elsewhere(folder):
    with open(folder / ".owner", "r+") as owner:
        owner.write("elsewhere")


@pytest.mark.parametrize("cause", [errno.ENOSYS, errno.ENOLCK, 0], ids=["ENOSYS", "ENOLCK", "local"])
def test_without_flock_a_folder_has_one_run_and_outlives_its_kill(cause, tmp_path):
    how = with_flock_giving(cause, tmp_path)
    with endless_run(tmp_path, past_step=0, **how) as process:
        assert "locked by a run" in message_of(run_peptide(tmp_path, 10, "--overwrite", status=2, **how))
        process.kill()
        finish(process, status=-signal.SIGKILL)
    run_peptide(tmp_path, 20, AUTO, ranks=2 if cause == errno.ENOLCK else 1, **how)
    assert logged_steps(tmp_path) == [0, 10, 20]
    assert not list(tmp_path.glob(".owner*"))


def test_a_run_on_another_host_keeps_its_folder_until_it_falls_silent(tmp_path):
    how = with_flock_giving(0, tmp_path) | {"settings": outputs()}
    with endless_run(tmp_path, past_step=0, **how) as process:
        make_owner_seem_elsewhere(tmp_path)
        assert "locked by a run" in message_of(run_peptide(tmp_path, 20, AUTO, status=2, **how))
        process.send_signal(signal.SIGSTOP)
        run_peptide(tmp_path, 20, AUTO, **how)
        after = snapshot(tmp_path)
        process.send_signal(signal.SIGCONT)
        assert "another run has taken the folder" in message_of(finish(process, status=3))
    assert snapshot(tmp_path) == after
    assert logged_steps(tmp_path) == frame_steps(tmp_path / "a.xtc") == [0, 10, 20]


@pytest.mark.parametrize("file", ["energy.csv", "a.xtc"])
def test_a_run_that_is_suspended_in_a_write_cannot_finish_it_in_the_next_run_s_file(file, tmp_path):
    run_peptide(tmp_path, 10, settings=outputs())  # A trajectory with no frame to keep would be made anew.
    suspension = with_flock_giving(0, tmp_path, f"FAULT_AT=0 {file} 12", "FAULT_KIND=stop")
    arguments, how = peptide_run(tmp_path, 10**9, AUTO, settings=outputs(), **suspension)
    with started(*arguments, **how) as process:
        assert os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code == os.CLD_STOPPED
        make_owner_seem_elsewhere(tmp_path)
        run_peptide(tmp_path, 20, AUTO, settings=outputs(), **with_flock_giving(0, tmp_path))
        after = snapshot(tmp_path)
        process.send_signal(signal.SIGCONT)
        assert "another run has taken the folder" in message_of(finish(process, status=3))
    assert snapshot(tmp_path) == after
    assert logged_steps(tmp_path) == frame_steps(tmp_path / "a.xtc") == [0, 10, 20]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.name != ".lock"}


@pytest.mark.parametrize(
    ("way", "kind"), [*(("named", kind) for kind in FORMATS), ("previous", "xtc"), ("damaged", "xtc"), ("put", "xtc")]
)
def test_going_back_keeps_what_came_later(way, kind, tmp_path):
    out, settings = tmp_path / "out", outputs(kind)
    run_peptide(out, 10, settings=settings)
    early = shutil.copy(out / "checkpoint.h5", tmp_path / "early.h5")
    run_peptide(out, 30, AUTO, settings=settings)
    assert not list(out.glob("kept*"))
    if way == "damaged":
        os.truncate(out / "checkpoint.h5", 100)
    if way == "put":
        shutil.copy(early, out / "checkpoint.h5")
    later = contents(out)
    restart = {"named": early, "previous": out / "checkpoint.previous.h5"}.get(way, "auto")
    stdout = run_peptide(out, 20, "--restart", restart, settings=settings, ranks=2 if kind == "dcd" else 1).stdout
    assert stdout.count(f"kept in {out / 'kept-1'}") == 1
    assert contents(out / "kept-1") == later
    assert logged_steps(out) == frame_steps(out / f"a.{kind}") == [0, 10, 20]


@pytest.mark.parametrize("kind", FORMATS)
def test_going_back_past_a_part_goes_on_in_that_part(kind, tmp_path):
    out, settings = tmp_path / "out", outputs(kind)
    run_peptide(out, 10, settings=settings)
    early = shutil.copy(out / "checkpoint.h5", tmp_path / "early.h5")
    run_peptide(out, 20, AUTO, settings=settings)
    run_peptide(out, 40, AUTO, settings=settings | {"output.wrap": "atoms"})
    run_peptide(out, 60, AUTO, settings=settings)
    later = contents(out)
    run_peptide(out, 30, "--restart", early, settings=settings)
    assert contents(out / "kept-1") == later
    assert [path.name for path in out.glob("a.*")] == [f"a.{kind}"]
    assert frame_steps(out / f"a.{kind}") == [0, 10, 20, 30]


def test_the_previous_checkpoint_put_in_place_after_a_kill_keeps_what_came_later(tmp_path):
    with endless_run(tmp_path, past_step=250, settings={"output.checkpoint_every": 100}) as process:
        wait_until(lambda: (tmp_path / "checkpoint.previous.h5").exists(), process)
        process.kill()
        finish(process, status=-signal.SIGKILL)
    log = (tmp_path / "energy.csv").read_text()
    previous = shutil.copy(tmp_path / "checkpoint.previous.h5", tmp_path / "checkpoint.h5")
    run_peptide(tmp_path, saved_step(previous) + 1, AUTO)
    assert (tmp_path / "kept-1/energy.csv").read_text() == log


def test_a_run_outlives_the_removal_of_its_owner_file(tmp_path):
    with endless_run(tmp_path, past_step=0) as process:
        (tmp_path / ".owner").unlink()
        wait_until((tmp_path / ".owner").exists, process)
        process.terminate()
        finish(process, status=75)


def test_overwrite_that_is_stopped_at_once_leaves_the_old_run(tmp_path):
    run_peptide(tmp_path, 10, settings=outputs())
    before = snapshot(tmp_path)
    large = {"system.replicate": "6 6 6"}
    arguments, how = peptide_run(tmp_path, 1000, "--overwrite", settings=large)
    with started(*arguments, **how) as process:
        wait_until((tmp_path / ".owner").exists, process)
        process.send_signal(signal.SIGINT)
        assert "is left as it was" in message_of(finish(process, status=2))
    assert snapshot(tmp_path) == before


def test_overwrite_keeps_a_trajectory_that_was_replaced_and_what_format_2_cannot_vouch_for(tmp_path):
    run_peptide(tmp_path, 10, settings=outputs())
    (tmp_path / "a.xtc").write_text("centred")
    run_peptide(tmp_path, 10, "--overwrite", settings=outputs())
    assert (tmp_path / "a.part1.xtc").read_text() == "centred"

    final = (tmp_path / "end.gro").read_bytes()
    released = {key: summary(tmp_path)[key] for key in ("status", "step", "settings")}
    (tmp_path / "summary.json").write_text(json.dumps(released))
    run_peptide(tmp_path, 10, "--overwrite")
    assert contents(tmp_path / "kept-1") == {"a.part1.xtc": b"centred", "end.gro": final}
    assert not [*tmp_path.glob("*.xtc"), *tmp_path.glob("*.gro")]


@pytest.mark.parametrize("ranks", [1, 2])
def test_overwrite_by_a_run_that_soon_blows_up_leaves_the_old_one(ranks, tmp_path):
    run_peptide(tmp_path, 10, settings=outputs())
    before = snapshot(tmp_path)
    unstable = outputs() | {"dynamics.temperature": "1e9 K"}
    failure = run_peptide(tmp_path, 1000, "--overwrite", settings=unstable, ranks=ranks, status=3)
    assert "is left as it was" in message_of(failure)
    assert snapshot(tmp_path) == before


def test_overwrite_gives_the_bits_of_a_fresh_run(device, tmp_path):
    settings = outputs() | {"dynamics.reproducible": "yes"}
    run_peptide(tmp_path, 10, settings=settings, device=device)
    first = contents(tmp_path)
    run_peptide(tmp_path, 10, "--overwrite", settings=settings, device=device)
    assert all(contents(tmp_path)[name] == first[name] for name in ("a.xtc", "energy.csv", "end.gro"))


@pytest.mark.parametrize("option", [AUTO, "--overwrite"])
def test_an_edited_final_and_other_programs_files_are_kept(option, tmp_path):
    (tmp_path / "a.xtc").write_text("mine")
    (tmp_path / "b.xtc").write_text("mine too")
    run_peptide(tmp_path, 1, settings=outputs())
    edited = (tmp_path / "end.gro").read_text().replace("SOL", "LIG", 1)
    (tmp_path / "end.gro").write_text(edited)
    run_peptide(tmp_path, 2, option, settings=outputs() | {"output.trajectory": "b.xtc"})
    kept = {path.name: path.read_text() for path in tmp_path.glob("*.part*")}
    assert kept == {"a.part1.xtc": "mine", "b.part1.xtc": "mine too", "end.part1.gro": edited}


def test_warnings_are_recorded_across_restarts_whatever_their_bytes(tmp_path):
    out = tmp_path / os.fsdecode(b"caf\xe9-\xc3\xa9")
    out.mkdir()
    (out / "a.xtc").write_text("mine")
    quiet = {"command": ("sh", "-c", 'exec "$@" >/dev/null 2>&1', "sh", PROGRAM)}
    run_peptide(out, 1, settings=outputs(), **quiet)
    (out / "end.gro").write_text("mine")
    run_peptide(out, 2, AUTO, settings=outputs(), ranks=2, **quiet)
    first, second = about_the_run("\n".join(summary(out)["warnings"])).splitlines()
    assert "caf\\xe9-é/a.part1.xtc" in first
    assert "end.part1.gro" in second
    run_peptide(out, 1, "--overwrite", **quiet)
    assert summary(out)["warnings"] == []


def test_a_killed_run_has_recorded_its_warnings_up_to_its_checkpoint(tmp_path):
    """The log is set aside only after the first summary has been written."""
    run_peptide(tmp_path, 1)
    (tmp_path / "energy.csv").write_text("x" * 1000)
    with endless_run(tmp_path, AUTO, settings={"output.checkpoint_every": 10}) as process:
        wait_until(lambda: "energy.part1.csv" in "".join(summary(tmp_path)["warnings"]), process)
    assert summary(tmp_path)["status"] == "running"
    assert max(map(saved_step, tmp_path.glob("*.h5"))) > 1


def test_a_link_whose_folder_is_gone_is_refused(tmp_path):
    (tmp_path / "out").symlink_to(tmp_path / "purged")
    assert "cannot follow the link" in message_of(run_peptide(tmp_path / "out", 10, status=2))
