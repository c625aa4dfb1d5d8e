"""`tessera check` for a given cluster: the network that doctor measured, and the size of its GPUs."""

import gzip
import json

import pytest
from harness import PEPTIDE, message_of, refusal, report, tessera

# A longer Coulomb cutoff on more ranks would take more memory.
LARGE = {"system.replicate": "30 30 30", "forces.coulomb_cutoff": "0.9 nm"}


def speed(latency_us, gb_per_s):
    return {"latency_us": latency_us, "bandwidth_GB_per_s": gb_per_s}


def row(routes, within, between):
    return {"status": "works", "routes": routes, "within_node": within, "between_nodes": between}


CLUSTER = {
    "doctor_format": 1,
    "device": "gpu",
    "ranks": 8,
    "ranks_a_node": 4,
    "gpu_bytes": 16_000_000_000,
    "transports": {
        "host": row("host", speed(30, 8), speed(40, 6)),
        "peer": row("peer+host", speed(4, 200), None),
        "nccl": row("nccl", speed(9, 150), speed(16, 21)),
        "cuda-mpi": {"status": "unavailable", "problem": "no device buffers"},
        "auto": row("peer+nccl", speed(5, 190), speed(15, 20)),
    },
}


@pytest.fixture
def network(tmp_path):
    def write(content=CLUSTER):
        path = tmp_path / "network.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return "--network", path

    return write


def figures(plan):
    return plan["modelled"]["latency_us"], plan["modelled"]["bandwidth_GB_per_s"]


def test_check_takes_what_doctor_wrote(device, network):
    found = report("doctor", ranks=2, device=device, settings={"dynamics.steps": 2})
    measured = found["transports"]["auto"]["within_node"]
    plan = report("check", PEPTIDE, "--ranks", 2, *network(found))
    assert plan["device"] == device
    assert figures(plan) == pytest.approx((measured["latency_us"], measured["bandwidth_GB_per_s"]))
    assert plan.get("gpu_fit", {"gpu_bytes": 0})["gpu_bytes"] == found["gpu_bytes"]
    assert "on one node" in tessera("check", PEPTIDE, "--ranks", 4, *network(found)).stderr


@pytest.mark.parametrize(
    ("transport", "ranks", "expected"),
    [
        ("auto", 4, (5, 190)),
        ("auto", 5, (15, 20)),
        ("host", 8, (40, 6)),
        ("nccl", 2, (9, 150)),
        ("peer", 4, (4, 200)),
        ("peer", 8, (15, 20)),
    ],
)
def test_the_figures_are_those_of_the_run_s_slowest_way(network, transport, ranks, expected):
    how = {"settings": {"parallel.transport": transport}}
    plan = report("check", PEPTIDE, "--ranks", ranks, *network(), **how)
    assert figures(plan) == pytest.approx(expected)
    assert plan["measured_route"]["distance"] == ("between_nodes" if ranks > 4 else "within_node")
    options = ("--ranks-a-node", 4, "--latency", expected[0], "--bandwidth", expected[1])
    assert plan["modelled"] == report("check", PEPTIDE, "--ranks", ranks, *options, device="gpu", **how)["modelled"]


def test_options_win_over_the_file(network):
    arguments = ("check", PEPTIDE, "--ranks", 8, *network())
    assert figures(report(*arguments, "--latency", 7)) == pytest.approx((7, 20))
    assert figures(report(*arguments, "--bandwidth", 70, ranks=2)) == pytest.approx((15, 70))
    assert report(*arguments)["gpu_fit"]["gpu_bytes"] == 16e9
    assert report(*arguments, "--gpu-memory", "40GiB")["gpu_fit"]["gpu_bytes"] == 40 * 2**30


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not JSON"),
        ("placement  2 ranks", "network.json:1: this is not JSON"),
        ([1, 2], "not a report of doctor"),
        ({"atoms": 1495, "ranks": 2}, "not a report of doctor"),
        (CLUSTER | {"doctor_format": 2}, "another release"),
        (CLUSTER | {"ranks": 1}, "measured no network"),
        (CLUSTER | {"ranks_a_node": "four"}, "lacks a figure"),
        (CLUSTER | {"gpu_bytes": -1}, "impossible"),
        (CLUSTER | {"transports": {}}, "it was not tried"),
        (CLUSTER | {"transports": {"auto": row("host", None, None)}}, "lacks a figure"),
        (CLUSTER | {"transports": {"auto": row("host", speed(3, 0), None)}}, "impossible"),
    ],
)
def test_a_bad_or_foreign_file_is_refused(network, content, cause):
    assert cause in refusal("check", PEPTIDE, *network(content))


def test_a_file_that_does_not_suit_the_run_is_refused(network, tmp_path):
    assert "cannot open" in refusal("check", PEPTIDE, "--network", tmp_path / "absent.json", ranks=2)
    assert "cannot read" in refusal("check", PEPTIDE, "--network", tmp_path)
    assert "doctor measured GPUs" in refusal("check", PEPTIDE, *network(), device="cpu")
    assert "no device buffers" in refusal("check", PEPTIDE, *network(), settings={"parallel.transport": "cuda-mpi"})


def test_a_plan_that_does_not_fit_names_the_fewest_ranks_that_do():
    def check(ranks, status):
        options = ("--json", "--gpu-memory", "4GB", "--ranks", ranks)
        return tessera("check", PEPTIDE, *options, settings=LARGE, status=status)

    result = check(2, status=2)
    plan = json.loads(result.stdout)
    fit, fewest = plan["gpu_fit"], plan["gpu_fit"]["fewest_ranks"]
    assert plan["device"] == "gpu"
    assert not fit["fits"]
    assert fit["needed_bytes"] == pytest.approx(1.25 * plan["gpu_bytes"]["most"] + 1e9)
    assert message_of(result).endswith(f"use {fewest} ranks")
    for ranks in range(1, fewest):
        assert json.loads(check(ranks, status=2).stdout)["gpu_fit"]["fewest_ranks"] == fewest
    for ranks in (fewest, 64):
        fit = json.loads(check(ranks, status=0).stdout)["gpu_fit"]
        assert fit["fits"]
        assert fit["needed_bytes"] <= 4e9
        assert fit["fewest_ranks"] == fewest


def test_a_given_grid_does_not_hide_the_counts_that_fit():
    settings = LARGE | {"parallel.domains": "2 1 1"}
    message = refusal("check", PEPTIDE, "--gpu-memory", "4GB", "--ranks", 2, settings=settings)
    assert "leave parallel.domains and pencils out, and use" in message


def test_a_gpu_that_no_count_fits_is_said_to_be_too_small():
    assert "larger GPUs" in refusal("check", PEPTIDE, "--gpu-memory", "1001 MB")


@pytest.mark.parametrize("size", ["40", "GB", "-4GB", "nanGB", "40GBs"])
def test_a_size_needs_a_number_and_a_unit(size):
    assert "MB, GB, MiB or GiB" in refusal("check", PEPTIDE, f"--gpu-memory={size}")


def test_a_plan_for_cpus_has_no_gpu_memory():
    assert "exclude each other" in refusal("check", PEPTIDE, "--gpu-memory", "40GB", device="cpu")


def test_ranks_that_share_a_gpu_must_fit_it_together():
    arguments = ("check", PEPTIDE, "--ranks=4", "--gpu-memory=200GB")
    fixed = LARGE | {"forces.coulomb": "truncate"}
    alone, shared = (report(*arguments, f"--ranks-a-gpu={n}", settings=fixed)["gpu_fit"] for n in (1, 2))
    assert shared["needed_bytes"] == pytest.approx(2 * alone["needed_bytes"])
    assert "cannot exceed" in refusal(*arguments, "--ranks-a-gpu=5")


def test_the_plan_follows_the_nodes_and_says_which_it_assumed():
    one, two = (report("check", PEPTIDE, "--ranks=8", *more, device="gpu") for more in ([], ["--ranks-a-node=4"]))
    assert (one["ranks_a_node"], two["ranks_a_node"]) == (8, 4)
    assert one["modelled"]["bandwidth_GB_per_s"] > two["modelled"]["bandwidth_GB_per_s"]


def test_a_transport_that_a_run_would_refuse_is_refused():
    assert "not on GPUs" in refusal("check", PEPTIDE, device="cpu", settings={"parallel.transport": "nccl"})


def test_a_file_that_was_saved_on_windows_or_gzipped_is_read(tmp_path):
    saved = ("\ufeff" + json.dumps(CLUSTER, indent=1).replace("\n", "\r\n")).encode()
    for name, content in {"a.json": saved, "a.json.gz": gzip.compress(saved)}.items():
        (tmp_path / name).write_bytes(content)
        assert report("check", PEPTIDE, "--ranks=8", "--network", tmp_path / name)["modelled"]["latency_us"] == 15


def test_the_planner_lengthens_no_cutoff_where_memory_may_be_short():
    def cutoff(copies):
        settings = {"system.replicate": f"{copies} {copies} {copies}", "parallel.transport": "host"}
        return report("check", PEPTIDE, "--ranks=16", device="gpu", settings=settings)["plan"]["coulomb_cutoff_nm"]

    assert cutoff(15) > 0.9 == cutoff(50)
