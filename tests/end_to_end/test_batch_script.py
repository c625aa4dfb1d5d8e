"""run/cluster/until-done.sbatch, with stand-ins for Slurm's commands. tests/multinode/slurm uses the real ones."""

import subprocess

import pytest
from harness import PATIENCE_S, PEPTIDE, PROGRAM, ROOT, job_environment, logged_steps, summary

STAND_INS = {
    "date": "echo 1000000",
    "squeue": '[[ $* == *%e ]] && echo "$END" || cat state',
    "scontrol": 'echo "$*" >>requests',
    "program": 'echo "$*" >arguments; eval "$ACTION"',
}
TIME_LIMIT = "echo COMPLETING TimeLimit >state; kill -TERM $PPID"


@pytest.fixture
def batch(tmp_path):
    """Runs the script, and returns its status and what it has asked of scontrol so far."""
    for name, body in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "state").write_text("RUNNING None\n")
    (tmp_path / "requests").touch()

    def run(*words, left_s=3600, **variables):
        job = {"SLURM_JOB_ID": "7", "END": str(1000000 + left_s) if left_s else "NONE"}
        with job_environment() as environment:
            status = subprocess.run(
                [ROOT / "run/cluster/until-done.sbatch", *(words or ("program", "--out", "."))],
                env=environment | job | {"PATH": f"{tmp_path}:{environment['PATH']}"} | variables,
                cwd=tmp_path,
                timeout=PATIENCE_S,
            ).returncode
        return status, (tmp_path / "requests").read_text().splitlines()

    return run


def test_a_run_is_requeued_and_then_finishes(batch, tmp_path):
    run = (PROGRAM, "run", PEPTIDE, "--out", "my run", "--device=cpu", "--set=output.energy_every=10")
    assert batch("--margin", "59", *run, "--set=dynamics.steps=1000000000", left_s=60) == (75, ["requeue 7"])
    last = summary(tmp_path / "my run")["step"] // 10 * 10 + 20
    assert batch(*run, f"--set=dynamics.steps={last}") == (0, ["requeue 7"])
    assert logged_steps(tmp_path / "my run") == list(range(0, last + 1, 10))


@pytest.mark.parametrize("status", [0, 1, 2, 3, 137])
def test_no_other_status_is_requeued(batch, status):
    assert batch(ACTION=f"exit {status}") == (status, [])


@pytest.mark.parametrize(
    ("margin", "left_s", "ending"),
    [
        ([], 600, " --max-time 0:09:00"),
        ([], 2 * 86400, " --max-time 47:55:00"),
        (["--margin=090"], 3600, " --max-time 0:58:30"),
        ([], None, ""),
    ],
)
def test_the_run_gets_the_time_that_is_left_less_a_margin(batch, tmp_path, margin, left_s, ending):
    assert batch(*margin, "program", "--out=a", left_s=left_s) == (0, [])
    assert (tmp_path / "arguments").read_text() == f"--out=a --restart auto{ending}\n"


def test_a_cancelled_job_stays_cancelled(batch):
    assert batch(ACTION="echo COMPLETING None >state; kill -TERM $PPID; sleep 0.1; exit 75") == (75, [])


def test_a_job_that_meets_its_limit_is_requeued_only_if_it_has_saved(batch):
    assert batch(ACTION=f"{TIME_LIMIT}; exit 1") == (1, [])
    assert batch(ACTION=f"{TIME_LIMIT}; sleep 0.1; touch checkpoint.h5; exit 1") == (1, ["requeue 7"])
    assert batch(ACTION=f"{TIME_LIMIT}; exit 1") == (1, ["requeue 7"])


def test_a_task_of_an_array_requeues_itself_alone(batch):
    assert batch(ACTION="exit 75", SLURM_ARRAY_JOB_ID="7", SLURM_ARRAY_TASK_ID="0") == (75, ["requeue 7_0"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("program --out a --restart b.h5", "leave out --restart"),
        ("program --out a --overwrite", "leave out --overwrite"),
        ("program --out a --max-time=1:00:00", "leave out --max-time"),
        ("program", "give a whole command"),
        ("--margin 5min program --out a", "whole seconds"),
        ("--margin 3600 program --out a", "leaves nothing"),
    ],
)
def test_bad_usage_starts_nothing(batch, tmp_path, capfd, words, cause):
    assert batch(*words.split()) == (2, [])
    assert cause in capfd.readouterr().err
    assert not (tmp_path / "arguments").exists()
