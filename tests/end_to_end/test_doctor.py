"""`tessera doctor` on a sound machine, and on one with a faulty network, disk or node."""

import json

import pytest
from harness import PATIENCE_S, PEPTIDE, PEPTIDE_ATOMS, PROGRAM, ROOT, message_of, refusal, report, started, tessera

MELT = ROOT / "run/examples/lj-melt/run.ini"
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
# Few steps, for tests of something else.
QUICK = {"dynamics.steps": 2}


def preloading(library, **variables):
    shim = PROGRAM.parent / f"tests/lib{library}.so"
    assignments = (f"{name}={value}" for name, value in variables.items())
    return ("env", f"LD_PRELOAD={shim}", "ASAN_OPTIONS=verify_asan_link_order=0", *assignments, PROGRAM)


def diagnosis(*arguments, **how):
    """The report and the message of a doctor that finds a fault."""
    result = tessera("doctor", *arguments, "--json", status=3, **how)
    found = json.loads(result.stdout)
    assert not found["healthy"]
    return found, message_of(result)


def assert_is_measured(speed):
    sizes = {row["bytes"]: row["us"] for row in speed["by_size"]}
    assert min(sizes) <= 8
    assert max(sizes) >= 4e6
    assert 0 < speed["latency_us"] == sizes[min(sizes)]
    plain_gb_per_s = 1e-3 * max(sizes) / sizes[max(sizes)]
    assert plain_gb_per_s <= speed["bandwidth_GB_per_s"] <= 2.001 * plain_gb_per_s


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_a_sound_machine_passes_with_no_input(device, ranks, tmp_path):
    found = report("doctor", "--out", tmp_path / "new/out", ranks=ranks, device=device)
    assert found["healthy"]
    assert found["folder"]["passed"]
    assert found["folder"]["free_bytes"] > 0
    assert not any(tmp_path.iterdir())
    assert (found["device"], found["nodes"], found["ranks_a_node"]) == (device, 1, ranks)
    assert len(found["placement"]) == ranks
    assert (found["gpu_bytes"] > 1e9) == (device == "gpu")
    rows = found["transports"]
    assert list(rows) == (["host", "peer", "nccl", "cuda-mpi", "auto"] if device == "gpu" else ["host", "auto"])
    assert rows["host"]["status"] == rows["auto"]["status"] == "works"
    for row in rows.values():
        if row["status"] == "works":
            assert_is_measured(row["within_node"])
        else:
            assert row["status"] == "unavailable"
            assert row["problem"]
        assert row["between_nodes"] is None
    (run,) = found["runs"]
    assert run["passed"]
    assert run["pme"]
    assert run["steps"] > 100
    assert run["routes"] == rows["auto"]["routes"] == ("peer" if device == "gpu" else "host")
    # Exactly none would mean that one path was compared with itself.
    assert all(0 < difference["found"] < difference["limit"] for difference in run["differences"].values())


@pytest.mark.parametrize(("ranks", "node_ranks", "nodes"), [(4, 2, 2), (3, 2, 2), (2, 1, 2)])
def test_the_ways_within_and_between_nodes_are_timed_apart(device, ranks, node_ranks, nodes):
    settings = QUICK | {"parallel.pose_as_nodes_of": node_ranks}
    found = report("doctor", ranks=ranks, device=device, settings=settings)
    assert (found["nodes"], found["ranks_a_node"]) == (nodes, node_ranks)
    for row in (found["transports"]["host"], found["transports"]["auto"]):
        assert_is_measured(row["between_nodes"])
        assert (row["within_node"] is None) == (node_ranks == 1)
    if device == "gpu":
        assert found["transports"]["peer"]["between_nodes"] is None
        assert (found["transports"]["peer"]["status"] == "works") == (node_ranks > 1)


def test_a_run_file_is_compared_with_a_drawn_seed_and_a_given_grid(device):
    settings = {"dynamics.seed": "", "parallel.domains": "2 1 1", "dynamics.thermostat": "langevin"}
    (run,) = report("doctor", PEPTIDE, ranks=2, device=device, settings=settings)["runs"]
    assert (run["run_file"], run["atoms"], run["domains"]) == (str(PEPTIDE), PEPTIDE_ATOMS, [2, 1, 1])
    assert run["passed"]
    assert run["differences"]


def test_water_is_compared_in_the_place_of_a_system_too_large_for_one_rank():
    settings = QUICK | {"system.replicate": "37 37 37"}
    own, water = report("doctor", MELT, ranks=2, device="cpu", settings=settings)["runs"]
    assert own["passed"]
    assert own["atoms"] == 4 * 37**3
    assert own["differences"] is None
    assert water["passed"]
    assert water["run_file"] is None
    assert water["differences"]


def test_a_rank_with_other_physics_is_found(device):
    command = ("sh", "-c", f'exec "$0" "$@" --set forces.epsilon_r=1.0{RANK}', PROGRAM)
    found, message = diagnosis(ranks=2, device=device, settings=QUICK, command=command)
    assert "differ from one rank's" in message
    assert found["runs"][0]["differences"]["forces"]["found"] > 1e-3


def test_a_network_that_garbles_only_large_messages_is_found(device):
    command = preloading("faulty_network", FAULT_KIND="garble", FAULT_BYTES=100_000)
    settings = {"parallel.transport": "host", "parallel.gpu_aware_mpi": "no", "parallel.pose_as_nodes_of": 1}
    found, message = diagnosis(ranks=2, device=device, settings=settings, command=command)
    assert "arrived with wrong data" in message
    assert found["transports"]["host"]["status"] == "broken"
    assert found["transports"]["host"]["within_node"] is None
    assert found["runs"] == []


def test_a_crash_leaves_the_lines_before_it_and_no_files(tmp_path):
    command = preloading("faulty_network", FAULT_KIND="kill", FAULT_BYTES=100_000)
    with started("doctor", "--out", tmp_path, ranks=2, device="cpu", command=command) as process:
        text = process.communicate(timeout=PATIENCE_S)[0]
    assert process.returncode != 0
    assert "passed" in text
    assert "between nodes" in text
    assert "works" not in text
    assert not any(tmp_path.iterdir())


def test_a_transport_that_the_run_cannot_have_is_a_fault_with_a_remedy():
    found, message = diagnosis(ranks=2, device="cpu", settings={"parallel.transport": "peer"})
    assert "not on GPUs" in message
    assert found["transports"]["peer"]["status"] == "unavailable"
    assert any(line.startswith("set parallel.transport = auto") for line in found["advice"])


def test_device_buffers_are_not_tried_against_the_user_s_word(gpu):
    result = tessera("doctor", ranks=2, device=gpu, settings=QUICK | {"parallel.gpu_aware_mpi": "no"})
    assert "cuda-mpi unavailable: parallel.gpu_aware_mpi = no" in result.stdout
    assert "cuda-mpi is next" not in result.stdout


def test_a_run_s_folder_is_left_as_it_was(finished_run):
    def state():
        return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in finished_run.iterdir()}

    before = state()
    assert report("doctor", "--out", finished_run, ranks=2, device="cpu", settings=QUICK)["folder"]["passed"]
    assert state() == before


def test_a_folder_that_the_ranks_do_not_share_is_found(tmp_path):
    for rank in "01":
        (tmp_path / rank).mkdir()
    command = ("sh", "-c", f'cd "{tmp_path}/{RANK}" && exec "$0" "$@"', PROGRAM)
    found, message = diagnosis("--out", "out", ranks=2, device="cpu", settings=QUICK, command=command)
    assert found["folder"]["failed_test"] == "shared"
    assert "rank 1" in message
    assert "all hosts share" in message
    assert found["runs"][0]["passed"]
    assert not list(tmp_path.glob("*/*"))


@pytest.mark.parametrize(
    ("at", "kind", "failed_test"),
    [
        ("0 checkpoint.new 0", "full", "create"),
        ("1 checkpoint.new 3", "once", "write"),
        ("1 checkpoint.new 3", "lost", "read back"),
        ("1 checkpoint.new 12", "lost", "read back"),
        ("0 checkpoint.h5 0", "once", "rename"),
    ],
)
def test_a_faulty_disk_is_found_and_left_clean(at, kind, failed_test, tmp_path):
    out = tmp_path.resolve()
    place = at.replace(" ", " tessera-doctor-XXXXXX/", 1)
    command = preloading("faulty_disk", FAULT_FOLDER=out, FAULT_AT=place, FAULT_KIND=kind)
    found, message = diagnosis("--out", out, ranks=2, device="cpu", settings=QUICK, command=command)
    assert found["folder"]["failed_test"] == failed_test
    assert found["folder"]["problem"] in message
    assert not any(out.iterdir())


def test_a_folder_without_flock_passes(tmp_path):
    command = preloading("faulty_disk", FAULT_FOLDER=tmp_path.resolve(), FAULT_FLOCK=38)
    found = report("doctor", "--out", tmp_path.resolve(), ranks=2, device="cpu", settings=QUICK, command=command)
    assert found["folder"]["passed"]


def test_a_file_in_the_folder_s_place_is_kept(tmp_path):
    (tmp_path / "out").write_text("mine")
    assert "Not a directory" in diagnosis("--out", tmp_path / "out", device="cpu", settings=QUICK)[1]
    assert (tmp_path / "out").read_text() == "mine"


def test_bad_input_is_refused_as_a_run_would(finished_run):
    assert "parallel.transprot" in refusal("doctor", settings={"parallel.transprot": "host"})
    assert "needs a run file" in refusal("doctor", finished_run / "checkpoint.h5", "--out", finished_run)


def test_a_grid_that_does_not_suit_the_ranks_is_bad_input():
    assert "does not match" in refusal("doctor", ranks=2, device="cpu", settings={"parallel.domains": "3 1 1"})
