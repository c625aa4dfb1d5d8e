"""`tessera check` against the runs that it foresees."""

import math
import re

import pytest
from harness import PEPTIDE, PEPTIDE_ATOMS, ROOT, message_of, refusal, report, summary, tessera

MELT = ROOT / "run/examples/lj-melt/run.ini"
COPPER = ROOT / "run/examples/copper/run.ini"
SYSTEMS = {
    "pme": (PEPTIDE, {"system.replicate": "1 1 2"}),
    "lj": (MELT, {"system.replicate": "8 8 8"}),
    "eam": (COPPER, {"system.replicate": "6 6 6"}),
}


def check(run_file, count, *options, device="cpu", **how):
    return report("check", run_file, "--ranks", count, *options, device=device, **how)


def product(grid):
    return math.prod(map(int, grid.split()))


@pytest.mark.parametrize("ranks", [2, 3, 8])
@pytest.mark.parametrize("name", SYSTEMS)
def test_a_run_takes_the_plan_and_sends_the_bytes_that_check_predicts(name, ranks, device, tmp_path):
    run_file, settings = SYSTEMS[name]
    settings = settings | {"dynamics.steps": 200}  # enough for the lists to settle
    foreseen = check(run_file, ranks, device=device, settings=settings)
    tessera("run", run_file, "--out", tmp_path / "out", ranks=ranks, device=device, settings=settings)
    ran = summary(tmp_path / "out")
    for key in ("domains", "pencils", "pme", "solve_order", "pair_kernel", "precision"):
        assert foreseen["plan"][key] == ran["plan"][key]
    for key in ("mean", "most"):
        assert foreseen["sent_bytes_a_step"][key] == pytest.approx(ran["sent_bytes_a_step"][key], rel=0.1)
    assert ran["peak_host_bytes"]["most"] >= ran["peak_host_bytes"]["mean"] > foreseen["host_bytes"]["mean"]


def test_under_mpirun_it_plans_for_the_ranks_that_were_started():
    settings = {"system.replicate": "2 2 2", "forces.precision": "double"}
    foreseen = report("check", PEPTIDE, ranks=3, device="cpu", settings=settings)["plan"]
    ran = report("energy", PEPTIDE, ranks=3, device="cpu", settings=settings)["plan"]
    assert all(foreseen[key] == ran[key] for key in ("domains", "pencils", "pme", "precision"))


def test_billions_of_atoms_are_shared_out_over_thousands_of_gpus_without_one():
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    found = check(PEPTIDE, 4096, device="gpu", settings={"system.replicate": "150 150 150"}, environment=hidden)
    assert (found["atoms"], found["device"], len(found["by_rank"])) == (150**3 * PEPTIDE_ATOMS, "gpu", 4096)
    assert product(found["plan"]["domains"]) == 4096
    assert sum(rank["pencil_points"] for rank in found["by_rank"]) == product(found["plan"]["pme"]["grid"])
    assert sum(rank["home_atoms"] for rank in found["by_rank"]) == pytest.approx(found["atoms"], abs=4096)
    for key in found["by_rank"][0]:
        values = [rank[key] for rank in found["by_rank"]]
        assert (found[key]["least"], found[key]["most"]) == (min(values), max(values))


def test_many_gpus_get_a_coarser_mesh_of_the_same_accuracy():
    alone, many = (check(PEPTIDE, n, device="gpu", settings={"system.replicate": "24 24 24"})["plan"] for n in (1, 64))
    assert many["pme"]["order"] > alone["pme"]["order"]
    assert product(many["pme"]["grid"]) < product(alone["pme"]["grid"]) / 2
    assert many["expected_force_error"] < 5e-5 * 13893.5


def test_pencils_go_to_fewer_ranks_where_that_is_modelled_faster():
    settings = {"system.replicate": "4 4 4", "pme.grid": "64 64 64"}
    chosen = check(PEPTIDE, 512, device="gpu", settings=settings)
    assert sum(rank["pencil_points"] > 0 for rank in chosen["by_rank"]) == product(chosen["plan"]["pencils"]) < 512
    for on_all in ("16 32", "32 16", "8 64"):
        forced = check(PEPTIDE, 512, device="gpu", settings=settings | {"parallel.pencils": on_all})
        assert chosen["modelled"]["us_per_step"] < forced["modelled"]["us_per_step"]


def test_the_network_changes_the_modelled_time_and_not_the_plan():
    settings = {"system.replicate": "8 8 8"}
    usual, slow, narrow = (
        check(PEPTIDE, 16, *options, device="gpu", settings=settings)
        for options in ((), ("--latency", 50), ("--bandwidth", 1.5))
    )
    assert usual["plan"] == slow["plan"] == narrow["plan"]
    assert (slow["modelled"]["latency_us"], narrow["modelled"]["bandwidth_GB_per_s"]) == (50, 1.5)
    assert usual["modelled"]["us_per_step"] < min(found["modelled"]["us_per_step"] for found in (slow, narrow))


def test_the_text_labels_its_time_and_states_the_network():
    text = tessera("check", PEPTIDE, "--ranks", 16, device="gpu").stdout
    assert re.search(r"^modelled, not measured: .*H100, latency 10 us, bandwidth 25 GB/s", text, re.MULTILINE)
    assert all(word in text for word in ("domains", "pencils", "GPU memory", "sent a step", "messages a step"))


def test_empty_space_shows_in_the_ranks_atoms():
    settings = {"system.box": "2.5 2.5 10 nm", "parallel.domains": "1 1 4"}
    atoms = [rank["home_atoms"] for rank in check(PEPTIDE, 4, settings=settings)["by_rank"]]
    assert atoms[0] > 0.9 * PEPTIDE_ATOMS
    assert atoms[2] == 0


@pytest.mark.parametrize(
    ("run_file", "ranks", "settings", "limit"),
    [
        (PEPTIDE, 2003, {}, "spans more than 1000 domains"),
        (PEPTIDE, 1, {"system.replicate": "150 150 150"}, "the limit is 134217728"),
        (MELT, 8, {"system.replicate": "1000 1000 1000"}, "the limit is 134217728"),
    ],
)
def test_an_impossible_rank_count_names_its_limit_and_counts_that_work(run_file, ranks, settings, limit):
    message = refusal("check", run_file, "--ranks", ranks, device="cpu", settings=settings)
    assert limit in message
    for count in re.search(r"use (\d+)(?: or (\d+))? ranks", message).groups():
        assert count is None or check(run_file, count, settings=settings)["ranks"] == int(count)


@pytest.mark.parametrize(
    "settings",
    [
        {"system.replicate": "100 100 100"},
        {"parallel.domains": "2 1 1"},
        {"parallel.pencils": "2 2"},
        {"pme.grid": "3 3 3"},
        {"system.coordinates": "absent.gro"},
        {"system.replicate": "2 1 1", "dynamics.frozen": "resname NONE"},
        {"system.replicate": "2 1 1", "dynamics.frozen": f"index {2 * PEPTIDE_ATOMS + 1}"},
    ],
)
def test_check_refuses_what_run_refuses_in_the_same_words(settings, tmp_path):
    ran = tessera("run", PEPTIDE, "--out", tmp_path / "out", status=2, device="cpu", settings=settings)
    assert refusal("check", PEPTIDE, device="cpu", settings=settings) == message_of(ran)


def test_a_pencil_that_a_rank_cannot_index_is_refused():
    settings = {"system.replicate": "150 150 150", "parallel.pencils": "1 1"}
    assert "2^31 mesh points" in refusal("check", PEPTIDE, "--ranks", 512, device="gpu", settings=settings)


def test_a_selection_may_lie_beyond_the_first_copy():
    settings = {
        "system.replicate": "2 1 1",
        "restraints.atoms": f"index {PEPTIDE_ATOMS + 1}",
        "restraints.k": "100 kJ/mol/nm^2",
    }
    assert check(PEPTIDE, 2, settings=settings)["atoms"] == 2 * PEPTIDE_ATOMS
