"""Simple liquids, metals, tables and chains against direct sums, and their examples."""

import materials
import numpy as np
import pytest
from harness import ROOT, energy_log, report, summary, tessera

TOLERANCE = {"mixed": 1e-4, "double": 2e-6}


@pytest.mark.parametrize(("ranks", "precision"), [(1, "mixed"), (3, "mixed"), (3, "double")])
@pytest.mark.parametrize(
    "prepare",
    [
        materials.mixture_with_its_own_cutoffs,
        materials.all_pairs_at_their_nearest_image,
        materials.chains_that_span_the_box,
        materials.tables_in_a_slab,
        materials.alloy_in_a_cell_thinner_than_the_cutoff,
        materials.alloy_with_lennard_jones,
    ],
)
def test_energies_forces_and_virials_equal_direct_sums(prepare, ranks, precision, device, tmp_path):
    settings, terms = prepare(tmp_path)
    (tmp_path / "run.ini").write_text(f"[system]\ntopology = a.data\n[forces]\nprecision = {precision}\n")
    outputs = ("--forces", tmp_path / "forces", "--per-atom", tmp_path / "per-atom")
    result = report("energy", tmp_path / "run.ini", *outputs, ranks=ranks, device=device, settings=settings)

    def assert_close(found, expected):
        np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCE[precision] * np.abs(expected).max())

    sums = sum(terms.values())
    energies = {name: term[:, 0].sum() for name, term in terms.items()} | {"potential": sums[:, 0].sum()}
    assert result["units"] == settings["system.units"]
    assert {name: value for name, value in result["energy"].items() if value} == pytest.approx(
        energies, rel=TOLERANCE[precision]
    )
    assert_close(result["virial"], sums.sum(axis=0)[np.array([[1, 4, 5], [4, 2, 6], [5, 6, 3]])])
    assert_close(np.loadtxt(tmp_path / "per-atom"), sums[:, :7])
    assert_close(np.loadtxt(tmp_path / "forces"), sums[:, 7:])


def run_example(name, folder, steps, *options, **how):
    settings = {"dynamics.steps": steps, "output.energy_every": 20}
    return tessera("run", ROOT / "run/examples" / name / "run.ini", "--out", folder, *options, settings=settings, **how)


@pytest.mark.parametrize("name", ["lj-melt", "bead-spring", "copper"])
def test_an_example_conserves_energy_across_a_restart(name, device, tmp_path):
    run_example(name, tmp_path, 60, device=device)
    run_example(name, tmp_path, 120, "--restart", "auto", ranks=3, device=device)
    log = energy_log(tmp_path)
    assert list(log["step"]) == list(range(0, 121, 20))
    assert np.ptp(log["conserved"]) < 0.01 * log["kinetic"].mean()


def test_a_reduced_run_reports_in_reduced_units(tmp_path):
    assert "tau/day" in run_example("lj-melt", tmp_path, 20, device="cpu").stdout
    header = (tmp_path / "energy.csv").read_text().splitlines()[0]
    assert header.startswith("step,time (tau),potential (epsilon)")
    assert "eam" not in header
    log = energy_log(tmp_path)
    assert (log["time"][1], log["density"][0], log["box_ax"][0]) == pytest.approx((0.1, 0.8442, 16.795962))
    assert log["kinetic"] == pytest.approx(1.5 * 3999 * log["temperature"])
    # The perfect lattice's virial gives -6.2353.
    assert log["pressure"][0] == pytest.approx(2 / 3 * log["kinetic"][0] / log["volume"][0] - 6.2353, abs=0.01)
    assert summary(tmp_path)["settings"]["forces"]["cutoff"] == "2.5"
    assert report("inspect", tmp_path / "checkpoint.h5")["time"] == pytest.approx(0.1)
