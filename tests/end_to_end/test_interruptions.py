"""Runs that are signalled, killed, out of time or out of space, and the lock on their folder."""

import os
import pty
import resource
import signal
import subprocess

import pytest
from harness import (
    PATIENCE_S,
    PEPTIDE,
    PROGRAM,
    ROOT,
    endless_run,
    finish,
    job_environment,
    logged_steps,
    message_of,
    ranks_under,
    report,
    run_peptide,
    saved_step,
    summary,
    tessera,
    wait_until,
)


def assert_continues_without_a_seam(folder):
    last = saved_step(folder / "checkpoint.h5") // 10 * 10 + 20
    run_peptide(folder, last, "--restart", "auto")
    assert logged_steps(folder) == list(range(0, last + 1, 10))


def assert_stopped_at_a_checkpoint(folder):
    assert summary(folder)["status"] == "stopped"
    assert summary(folder)["step"] == saved_step(folder / "checkpoint.h5")
    assert_continues_without_a_seam(folder)


@pytest.mark.parametrize(
    ("name", "ranks"), [("SIGTERM", 1), ("SIGINT", 1), ("SIGUSR2", 1), ("SIGXCPU", 1), ("SIGUSR1", 3)]
)
def test_a_signal_stops_the_run_at_a_checkpoint(name, ranks, device, tmp_path):
    with endless_run(tmp_path, ranks=ranks, device=device) as process:
        # Not every mpirun forwards signals, so one rank gets it.
        os.kill(ranks_under(process.pid)[-1] if ranks > 1 else process.pid, signal.Signals[name])
        assert "stopped by a signal" in finish(process, status=75).stdout
    assert saved_step(tmp_path / "checkpoint.h5") > 20
    assert_stopped_at_a_checkpoint(tmp_path)


def test_closing_the_terminal_stops_the_run_at_a_checkpoint(tmp_path):
    window, terminal = pty.openpty()
    run = (
        PROGRAM,
        "run",
        PEPTIDE,
        "--out",
        tmp_path,
        "--set=dynamics.steps=1000000000",
        "--set=output.energy_every=10",
    )
    command = ("setsid", "--ctty", "env", "--default-signal=HUP", *run, "--device=cpu")
    with (
        job_environment(is_one_rank=True) as environment,
        subprocess.Popen(command, env=environment, stdin=terminal, stdout=terminal, stderr=terminal) as process,
    ):
        try:
            os.close(terminal)
            shown = b""
            while b"ns/day" not in shown:
                shown += os.read(window, 4096)
            os.close(window)
            assert process.wait(PATIENCE_S) == 75
        finally:
            process.kill()
    assert_stopped_at_a_checkpoint(tmp_path)


def test_under_nohup_a_hangup_is_ignored_and_sigcont_saves_without_stopping(tmp_path):
    with endless_run(tmp_path, command=("nohup", PROGRAM)) as process:
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGCONT)
        wait_until((tmp_path / "checkpoint.previous.h5").exists, process)
        rows = (tmp_path / "energy.csv").read_text().count("\n")
        wait_until(lambda: (tmp_path / "energy.csv").read_text().count("\n") > rows + 2, process)
    assert saved_step(tmp_path / "checkpoint.h5") > 20
    assert logged_steps(tmp_path) == list(range(0, logged_steps(tmp_path)[-1] + 1, 10))


def test_max_time_stops_the_run_at_a_checkpoint(tmp_path):
    assert "--max-time" in run_peptide(tmp_path, 10**9, "--max-time", "0-00:00:01", ranks=2, status=75).stdout
    assert_stopped_at_a_checkpoint(tmp_path)


def test_a_large_system_stops_before_its_next_rebuild(tmp_path):
    """A cold crystal keeps its lists for 100 steps, which no core takes within a second for so many atoms."""
    settings = {"system.replicate": "50 50 50", "dynamics.temperature": "1 K"}
    copper = ROOT / "run/examples/copper/run.ini"
    tessera("run", copper, "--out", tmp_path, "--max-time", "0:00:01", settings=settings, device="cpu", status=75)
    assert summary(tmp_path)["step"] == saved_step(tmp_path / "checkpoint.h5") < 100


def test_a_batch_log_gets_whole_lines_of_progress(tmp_path):
    with endless_run(tmp_path, ranks=2) as process:
        line = next(line for line in process.stdout if "ns/day" in line)
    assert line.startswith("step ")
    assert line.endswith(" left\n")


def test_checkpoints_follow_the_clock(tmp_path):
    with endless_run(tmp_path, settings={"output.checkpoint_every": "0.2 s"}) as process:
        wait_until((tmp_path / "checkpoint.previous.h5").exists, process)
        process.kill()
        process.wait()
    assert max(saved_step(checkpoint) for checkpoint in tmp_path.glob("*.h5")) > 0


def test_a_folder_is_locked_until_its_run_is_killed(tmp_path):
    with endless_run(tmp_path) as process:
        assert "locked by a run" in message_of(run_peptide(tmp_path, 10, "--overwrite", ranks=2, status=2))
        process.kill()
        finish(process, status=-signal.SIGKILL)
    assert saved_step(tmp_path / "checkpoint.h5") == 0
    assert_continues_without_a_seam(tmp_path)


def test_a_run_killed_while_it_saves_continues(tmp_path):
    with endless_run(tmp_path, settings={"output.checkpoint_every": 5}) as process:
        wait_until((tmp_path / "checkpoint.new").exists, process)
        process.kill()
        process.wait()
    last = logged_steps(tmp_path)[-1] + 20
    run_peptide(tmp_path, last, "--restart", "auto")
    assert logged_steps(tmp_path) == list(range(0, last + 1, 10))


@pytest.mark.parametrize(
    ("name", "setting"), [("energy.csv", "output.energy_every"), ("checkpoint.new", "output.checkpoint_every")]
)
def test_running_out_of_room_fails_with_the_last_checkpoint_whole(name, setting, tmp_path):
    settings = {"output.energy_every": 10**6, setting: 10}
    with endless_run(tmp_path, past_step=-1, settings=settings) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (2000, 2000))
        assert f"{name}: cannot write" in message_of(finish(process, status=3))
    assert report("inspect", tmp_path / "checkpoint.h5")["whole"]
    last = saved_step(tmp_path / "checkpoint.h5") + 10
    run_peptide(tmp_path, last, "--restart", "auto", settings={"output.energy_every": 10**6})
    assert logged_steps(tmp_path) == [0, last]
