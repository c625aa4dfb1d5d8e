"""Runs the program that the environment variable TESSERA names, and reads what it leaves."""

import contextlib
import csv
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TESSERA", ROOT / "build/tessera")).resolve()
IS_SANITIZED = b"__asan_init" in PROGRAM.read_bytes()
PEPTIDE = ROOT / "run/examples/peptide/run.ini"
PEPTIDE_ATOMS = 1495

# Only a hang should ever reach this.
PATIENCE_S = 300

ENVIRONMENT = os.environ | {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",  # There may be more ranks than cores.
    "OMPI_MCA_rmaps_base_oversubscribe": "1",  # MPICH's mpirun would refuse --oversubscribe.
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",  # The same for Open MPI 5.
    "OMPI_MCA_pml": "ob1",  # Looking for a fast network takes longer than most tests.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # mpirun would linger after each status but 0.
    "LSAN_OPTIONS": "detect_leaks=0",  # Telling our leaks from Open MPI's is slow, so test_leaks.py alone does it.
}


@contextlib.contextmanager
def job_environment(is_one_rank=False):
    """With a temporary folder of its own, since an Open MPI job that ends removes the shared one under another's start.

    One rank starts in half the time without Open MPI's daemon.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as session:  # A stopped job may still be ending.
        alone = {"OMPI_MCA_ess_singleton_isolated": "1"} if is_one_rank else {}
        yield ENVIRONMENT | alone | {"OMPI_MCA_orte_tmpdir_base": session}


@contextlib.contextmanager
def started(*arguments, ranks=1, device=None, settings=None, environment=None, command=(PROGRAM,)):
    """The running program. `settings` maps "section.key" to a value, for --set. Each rank runs `command`."""
    launcher = ["mpirun", "--bind-to", "none", "-n", ranks] if ranks > 1 else []
    options = [f"--set={key}={value}" for key, value in (settings or {}).items()]
    options += [f"--device={device}"] if device else []
    with (
        job_environment(is_one_rank=ranks == 1) as common,
        subprocess.Popen(
            [str(word) for word in (*launcher, *command, *arguments, *options)],
            env=common | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            # mpirun takes its ranks with it only if it is asked politely.
            (process.terminate if ranks > 1 else process.kill)()


def ranks_under(pid):
    """The process IDs of a launcher's ranks. Open MPI's are its children, and MPICH's those of a proxy."""
    children = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True).stdout.split()
    return [rank for child in map(int, children) for rank in ranks_under(child) or [child]]


def finish(process, status=0):
    """Waits for the end, and holds the program to its exit status."""
    stdout, stderr = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == status, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def tessera(*arguments, status=0, **how):
    """Runs the program to its end; `how` is as for `started`."""
    with started(*arguments, **how) as process:
        return finish(process, status)


def report(*arguments, **how):
    """What a command prints with --json."""
    return json.loads(tessera(*arguments, "--json", **how).stdout)


def message_of(result):
    """The one error message of a program that failed. mpirun may have added words of its own."""
    messages = [line for line in result.stderr.splitlines() if line.startswith("tessera: error: ")]
    assert len(messages) == 1, result.stderr
    return messages[0]


def refusal(*arguments, **how):
    """The message of a command that must end with status 2."""
    return message_of(tessera(*arguments, status=2, **how))


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def energy_log(folder):
    """The columns of energy.csv, by their names without the units."""
    with open(folder / "energy.csv", newline="") as file:
        header, *rows = csv.reader(file)
    table = np.array(rows, dtype=float).reshape(len(rows), len(header))
    return {title.split(" (")[0]: column for title, column in zip(header, table.T, strict=True)}


def logged_steps(folder):
    return [int(step) for step in energy_log(folder)["step"]]


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def saved_step(checkpoint):
    with h5py.File(checkpoint) as file:
        return int(file["particles/all/position/step"][0])


def saved_state(folder):
    """The unwrapped positions, the velocities and the box of the newest checkpoint."""
    with h5py.File(folder / "checkpoint.h5") as file:
        position, image, velocity, box = (
            file[f"particles/all/{name}/value"][0] for name in ("position", "image", "velocity", "box/edges")
        )
    return position + image @ box, velocity, box


def snapshot(folder):
    """Equal before and after, if no file was touched."""
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


def peptide_run(folder, steps, *options, settings=None, device="cpu", **how):
    """The arguments and keywords that run the example for `steps` in all, with a row every ten."""
    settings = {"dynamics.steps": steps, "output.energy_every": 10} | (settings or {})
    return ("run", PEPTIDE, "--out", folder, *options), {"settings": settings, "device": device, **how}


def run_peptide(*arguments, **keywords):
    """Takes what `peptide_run` and `tessera` take."""
    arguments, how = peptide_run(*arguments, **keywords)
    return tessera(*arguments, **how)


@contextlib.contextmanager
def endless_run(folder, *options, past_step=20, **keywords):
    """A run of the example that has logged a step past `past_step`, and goes on until it is stopped."""

    def under_way():
        rows = (folder / "energy.csv").read_text().split("\n")[1:-1] if (folder / "energy.csv").exists() else []
        return rows and int(rows[-1].split(",")[0]) > past_step

    arguments, how = peptide_run(folder, 10**9, *options, **keywords)
    with started(*arguments, **how) as process:
        wait_until(under_way, process)
        yield process
