"""Ranks that die or stall, and healthy runs that must not be taken for such.

TESSERA_STALL_SETTINGS adds settings to every run, as in "parallel.transport=peer parallel.balance=no".
"""

import contextlib
import json
import os
import re
import signal
import socket
import time
from pathlib import Path

import pytest
from harness import (
    PATIENCE_S,
    PEPTIDE,
    PROGRAM,
    endless_run,
    finish,
    logged_steps,
    message_of,
    peptide_run,
    ranks_under,
    report,
    run_peptide,
    saved_step,
    started,
    tessera,
    wait_until,
)
from mishaps import SHIM
from test_interruptions import assert_continues_without_a_seam
from test_library import host, host_command, output_of

EXTRA = dict(word.split("=") for word in os.environ.get("TESSERA_STALL_SETTINGS", "").split())
MPI_SHIM = SHIM.with_name("libfaulty_mpi.so")
TURN_S = 3  # Rank 1 waits this much longer than rank 0.


@pytest.fixture
def timeout_s(device):
    """Enough to open the device, or to write a checkpoint, on a busy machine."""
    return 15 if device == "gpu" else 5


@pytest.fixture
def how(device, timeout_s):
    """The keywords for a run on two ranks."""
    return {"ranks": 2, "device": device, "settings": {"parallel.timeout": f"{timeout_s} s"} | EXTRA}


def with_settings(how, settings):
    return how | {"settings": how["settings"] | settings}


def preloading(shim, *variables):
    return ("env", f"LD_PRELOAD={shim}", "ASAN_OPTIONS=verify_asan_link_order=0", *variables, PROGRAM)


def state_of(pid):
    """T for a process that is stopped, and Z for one that has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


@contextlib.contextmanager
def ranks_of(process):
    """Their process IDs by rank. None may outlive the job."""

    def rank(pid):
        return int(re.search(rb"(?:OMPI_COMM_WORLD|PMI)_RANK=(\d+)", Path(f"/proc/{pid}/environ").read_bytes())[1])

    pids = sorted(ranks_under(process.pid), key=rank)
    handles = [os.pidfd_open(pid) for pid in pids]
    try:
        yield pids
        deadline = time.monotonic() + PATIENCE_S
        while any(state_of(pid) != "Z" for pid in pids):
            assert time.monotonic() < deadline, "a rank has stayed behind"
            time.sleep(0.01)
    finally:
        for handle in handles:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(handle, signal.SIGKILL)
            os.close(handle)


def stalled_step(result, rank, seconds):
    """As the one message gives it."""
    start = f"tessera: error: rank {rank}: no progress for {seconds} s on host {socket.gethostname()} at step "
    message = message_of(result)
    assert message.startswith(start)
    assert "restart from the last checkpoint" in message
    assert message.endswith("raise parallel.timeout")
    return int(message.removeprefix(start).split(",")[0])


def last_checkpoint(folder):
    """A rank may stop after it has renamed the last one, and before the next is in its place."""
    newest = folder / "checkpoint.h5"
    return newest if newest.exists() else folder / "checkpoint.previous.h5"


def assert_restarts(folder):
    assert report("inspect", last_checkpoint(folder))["whole"]
    assert_continues_without_a_seam(folder)


@pytest.mark.parametrize(("ranks", "stopped", "speaker"), [(3, 1, 0), (2, 0, 1)])
def test_a_stopped_rank_ends_the_job(ranks, stopped, speaker, how, timeout_s, tmp_path):
    how = with_settings(how, {"output.checkpoint_every": 20}) | {"ranks": ranks}
    with endless_run(tmp_path, past_step=250, **how) as process, ranks_of(process) as pids:
        os.kill(pids[stopped], signal.SIGSTOP)
        result = finish(process, status=3)
    assert stalled_step(result, speaker, timeout_s + TURN_S * speaker) > 250
    assert saved_step(last_checkpoint(tmp_path)) > 0
    assert_restarts(tmp_path)


def test_a_killed_rank_ends_the_job(how, tmp_path):
    with endless_run(tmp_path, **how) as process, ranks_of(process) as pids:
        os.kill(pids[1], signal.SIGKILL)
        process.communicate(timeout=PATIENCE_S)
    assert process.returncode != 0
    assert_restarts(tmp_path)


def test_a_killed_rank_ends_the_others_though_the_launcher_does_not(how, timeout_s, tmp_path):
    if "(Open MPI) 4" not in output_of("mpirun", "--version"):
        pytest.skip("the launcher may have no way to leave the other ranks running")
    # This launcher's own status is 0 whatever happens, so a shell reports the ranks'.
    command = ("sh", "-c", '"$0" "$@"; echo "status $?"', PROGRAM)
    lenient = {"OMPI_MCA_orte_enable_recovery": "1"}
    with endless_run(tmp_path, command=command, environment=lenient, **how) as process, ranks_of(process) as pids:
        os.kill(pids[1], signal.SIGKILL)
        result = finish(process)
    assert stalled_step(result, 0, timeout_s) > 20
    assert "status 3" in result.stdout
    assert_restarts(tmp_path)


def test_a_stall_in_a_checkpoint_leaves_the_last_one_whole(how, timeout_s, tmp_path):
    how = with_settings(how, {"output.checkpoint_every": 100})
    trial, out, trace = tmp_path.resolve() / "trial", tmp_path.resolve() / "out", tmp_path / "trace"
    run_peptide(trial, 100, command=preloading(SHIM, f"FAULT_FOLDER={trial}", f"FAULT_TRACE={trace}"), **how)
    calls = trace.read_text().count("1 checkpoint.new ")
    faulty = preloading(SHIM, f"FAULT_FOLDER={out}", f"FAULT_AT=1 checkpoint.new {calls}", "FAULT_KIND=stop")
    result = run_peptide(out, 10**9, command=faulty, status=3, **how)
    assert stalled_step(result, 0, timeout_s) >= 200
    assert_restarts(out)


@pytest.mark.parametrize("fault", ["abort-hangs", "abort-crashes"])
def test_the_job_ends_though_mpi_cannot_abort(fault, how, timeout_s, tmp_path):
    command = preloading(MPI_SHIM, f"FAULT_MPI={fault}")
    with endless_run(tmp_path, command=command, **how) as process, ranks_of(process) as pids:
        os.kill(pids[1], signal.SIGSTOP)
        assert stalled_step(finish(process, status=3), 0, timeout_s) > 20


def test_a_stall_in_shutting_down_ends_the_job(how, timeout_s, tmp_path):
    result = run_peptide(tmp_path, 10, command=preloading(MPI_SHIM, "FAULT_MPI=finalize-stops"), status=3, **how)
    assert stalled_step(result, 0, timeout_s) == 10


def test_a_job_that_was_suspended_goes_on(how, timeout_s, tmp_path):
    with endless_run(tmp_path, **how) as process, ranks_of(process) as pids:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        time.sleep(timeout_s + TURN_S + 1)
        reached = logged_steps(tmp_path)[-1]
        # Rank 0 wakes first, and finds nothing moving.
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
            time.sleep(0.5)
        wait_until(lambda: saved_step(tmp_path / "checkpoint.h5") >= reached, process)
        os.kill(pids[0], signal.SIGUSR1)
        finish(process, status=75)


@pytest.mark.parametrize("method", ["dynamics", "minimize"])
def test_a_run_without_output_outlasts_the_timeout(method, how, timeout_s, tmp_path):
    endless = {"dynamics.steps": 10**9, "output.energy_every": 10**9, "output.checkpoint_every": 10**9}
    if method == "minimize":
        endless["dynamics.force_tolerance"] = "1e-12 kJ/mol/nm"
    run_file = PEPTIDE.with_name("minimize.ini") if method == "minimize" else PEPTIDE
    with started("run", run_file, "--out", tmp_path, **with_settings(how, endless)) as process:
        wait_until((tmp_path / "energy.csv").exists, process)
        with ranks_of(process) as pids:
            time.sleep(timeout_s + 2)
            os.kill(pids[0], signal.SIGUSR1)
            finish(process, status=75)


def test_a_benchmark_outlasts_the_timeout(how, timeout_s):
    assert report("bench", PEPTIDE, "--seconds", timeout_s + 2, **how)["ranks"] == 2


def test_long_work_of_one_rank_on_files_is_no_stall(how, timeout_s, finished_run):
    """Rank 0 is held up while it copies the outputs of a run that is taken back."""
    out = finished_run.resolve()
    command = preloading(SHIM, f"FAULT_FOLDER={out}", "FAULT_AT=0 kept.new/energy.csv 0", "FAULT_KIND=stop")
    arguments, how = peptide_run(out, 30, "--restart", out / "checkpoint.previous.h5", command=command, **how)
    with started(*arguments, **how) as process:
        wait_until(lambda: "T" in map(state_of, ranks_under(process.pid)), process)
        with ranks_of(process) as pids:
            time.sleep(timeout_s + TURN_S + 1)
            os.kill(pids[0], signal.SIGCONT)
            finish(process)
    assert logged_steps(out) == [0, 10, 20, 30]


def test_the_librarys_caller_may_take_its_time(how, timeout_s):
    host("dawdle", 2, device=how["device"], settings=how["settings"], seconds=timeout_s + 1)


def test_the_library_tells_its_caller_of_a_stall(how, timeout_s):
    arguments = json.dumps({"device": how["device"], "settings": how["settings"]})
    result = tessera("stall", arguments, ranks=2, command=host_command(), status=7)
    assert f"on_abort 0: no progress for {timeout_s} s" in result.stdout
