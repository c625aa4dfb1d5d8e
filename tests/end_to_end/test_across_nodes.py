"""Four ranks on one GPU that pose as two nodes of two, and run at the same moment under a private MPS server."""

import os
import shutil
import signal
import subprocess
import tempfile

import pytest
from harness import PATIENCE_S, PEPTIDE, ROOT, endless_run, finish, refusal, report, summary, tessera
from mishaps import assert_same_bits
from routes import ON_OWN_HOST, require
from test_stalls import assert_restarts, ranks_of, stalled_step

COPPER = ROOT / "run/examples/copper/run.ini"
TWO_NODES = {"parallel.pose_as_nodes_of": 2}
BETWEEN_NODES = {
    "nccl": {},
    "cuda-mpi": {"parallel.transport": "peer"},
    "host": {"parallel.transport": "peer", "parallel.gpu_aware_mpi": "no"},
}
TIMEOUT_S = 20


@pytest.fixture
def mps(gpu):
    """The environment of the server's clients. One that is running already serves too.

    Each test starts its own, since a server whose client was killed may refuse the next.
    """
    if "CUDA_MPS_PIPE_DIRECTORY" in os.environ:
        yield {}
        return
    if not shutil.which("nvidia-cuda-mps-control"):
        pytest.skip("MPS is not installed")
    with tempfile.TemporaryDirectory() as folder:
        clients = {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        subprocess.run(["nvidia-cuda-mps-control", "-d"], env=os.environ | clients, check=True)
        yield clients
        subprocess.run(["nvidia-cuda-mps-control"], input=b"quit -t 10\n", env=os.environ | clients, check=True)


@pytest.fixture(params=BETWEEN_NODES)
def between(request, gpu):
    require(request.param)
    return request.param


@pytest.fixture
def on_two_nodes(between, mps):
    """Gives the keywords of a run, with further settings."""
    common = {"ranks": 4, "device": "gpu", "command": ON_OWN_HOST, "environment": mps}
    return lambda settings: common | {"settings": TWO_NODES | BETWEEN_NODES[between] | settings}


@pytest.mark.parametrize("run_file", [PEPTIDE, COPPER], ids=["peptide", "copper"])
def test_a_run_with_migration_and_a_barostat_has_one_rank_s_bits(run_file, between, on_two_nodes, mps, tmp_path):
    physics = {
        "dynamics.reproducible": "yes",
        "dynamics.steps": 2000,
        "dynamics.thermostat": "bussi",
        "dynamics.thermostat_time": "0.2 ps",
        "dynamics.barostat": "isotropic",
        "dynamics.pressure": "1 bar",
        "output.energy_every": 170,
        "output.trajectory": "a.h5md",
        "output.trajectory_every": 330,
    }
    tessera("run", run_file, "--out", tmp_path / "alone", settings=physics, device="gpu", environment=mps)
    tessera("run", run_file, "--out", tmp_path / "shared", **on_two_nodes(physics))
    assert_same_bits(tmp_path / "shared", tmp_path / "alone")
    plan = summary(tmp_path / "shared")["plan"]
    assert (plan["transport"], plan["peer_wait"]) == (f"peer+{between}", "kernel")


def test_the_host_waits_between_rebuilds_only_for_mpi(between, on_two_nodes):
    found = report("bench", PEPTIDE, "--steps=400", **on_two_nodes({}))
    assert found["plan"]["couple_every"] < found["plan"]["search_every"]
    assert (found["host_waits"]["most"] == 0) == (between == "nccl")


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_a_rank_that_is_lost_ends_the_others(blow, on_two_nodes, tmp_path):
    how = on_two_nodes({"parallel.timeout": f"{TIMEOUT_S} s", "output.checkpoint_every": 200})
    with endless_run(tmp_path, past_step=600, **how) as process, ranks_of(process) as pids:
        os.kill(pids[3], blow)
        if blow == signal.SIGSTOP:
            assert stalled_step(finish(process, status=3), 0, TIMEOUT_S) > 600
        else:
            process.communicate(timeout=PATIENCE_S)
            assert process.returncode != 0
    assert_restarts(tmp_path)


def test_ranks_that_nccl_refuses_go_on_without_it(gpu):
    require("nccl")
    settings = TWO_NODES | {"parallel.gpu_aware_mpi": "no"}
    how = {"device": gpu, "ranks": 4, "environment": {"CUDA_VISIBLE_DEVICES": "0"}}
    result = tessera("energy", PEPTIDE, settings=settings, **how)
    assert "transport peer+host" in result.stdout
    assert result.stderr.count("staged through the host, which is slower: NCCL cannot join the ranks") == 1
    assert "NCCL cannot join" in refusal("energy", PEPTIDE, settings={"parallel.transport": "nccl"}, **how)


def test_ranks_of_one_core_go_without_nccl(gpu):
    require("nccl")
    on_one_core = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *ON_OWN_HOST)
    result = tessera(
        "energy", PEPTIDE, device=gpu, ranks=2, settings={"parallel.pose_as_nodes_of": 1}, command=on_one_core
    )
    assert "nccl" not in result.stdout
    assert "give each more" in result.stderr


def test_a_thermostat_s_sum_passes_two_levels_of_ranks(tmp_path):
    physics = {"dynamics.reproducible": "yes", "dynamics.steps": 21, "dynamics.thermostat_time": "0.1 ps"}
    tessera("run", PEPTIDE, "--out", tmp_path / "alone", settings=physics, device="cpu")
    tessera("run", PEPTIDE, "--out", tmp_path / "shared", settings=physics, device="cpu", ranks=18)
    assert_same_bits(tmp_path / "shared", tmp_path / "alone")
