"""Simple liquids, metals, tables and chains against direct sums, and their examples."""

import numpy as np
import pytest
from direct_sums import pair_sums, shaken_grid, slope
from harness import ROOT, energy_log, report, summary, tessera

EPSILON = np.array([[1.0, 1.5], [1.5, 0.5]])
SIGMA = np.array([[1.0, 0.8], [0.8, 0.88]])
REPULSIVE_RANGE = 2 ** (1 / 6)
TOLERANCE = {"mixed": 1e-4, "double": 2e-6}


def lennard_jones(r, epsilon=1.0, sigma=1.0):
    return 4 * epsilon * ((sigma / r) ** 12 - (sigma / r) ** 6)


def mixture_coefficients(cutoffs=None):
    rows = [
        f"{a + 1} {b + 1} {EPSILON[a, b]} {SIGMA[a, b]} {'' if cutoffs is None else cutoffs[a, b]}"
        for a, b in ((0, 0), (0, 1), (1, 1))
    ]
    return "PairIJ Coeffs # lj/cut\n\n" + "\n".join(rows)


def types_of(system, pairs):
    return system.types[pairs.i], system.types[pairs.j]


# Each of these writes its files into `folder`, and gives the settings and each term's sums.


def mixture_with_its_own_cutoffs(folder):
    system, cutoffs = shaken_grid((8, 5, 5), 1.05), 2.5 * SIGMA
    (folder / "a.data").write_text(system.data_file(mixture_coefficients(cutoffs)))
    pairs = system.pairs(cutoffs.max())
    pairs = pairs.where(pairs.r < cutoffs[types_of(system, pairs)])
    epsilon, sigma = EPSILON[types_of(system, pairs)], SIGMA[types_of(system, pairs)]
    sums = pair_sums(system, pairs, lambda r: lennard_jones(r, epsilon, sigma) - lennard_jones(2.5, epsilon))
    return {"system.units": "lj"}, {"lj": sums}


def all_pairs_at_their_nearest_image(folder):
    system = shaken_grid((7, 5, 3), 1.05)
    (folder / "a.data").write_text(system.data_file(mixture_coefficients()))
    pairs = system.nearest_pairs()
    types = types_of(system, pairs)
    sums = pair_sums(system, pairs, lambda r: lennard_jones(r, EPSILON[types], SIGMA[types]))
    return {"system.units": "lj", "forces.cutoff": "none"}, {"lj": sums}


def chains_that_span_the_box(folder):
    system = shaken_grid((6, 4, 5), 1.0)
    system.bonds = [(bead, bead - bead % 5 + (bead + 1) % 5) for bead in range(len(system.positions))]
    coefficients = ("Pair Coeffs # lj/cut\n\n1 1 1\n2 1 1", "Bond Coeffs # fene\n\n1 30 1.5 1 1")
    (folder / "a.data").write_text(system.data_file(*coefficients))

    def repulsion(r):
        return np.where(r.real < REPULSIVE_RANGE, lennard_jones(r) + 1, 0)

    pairs = system.pairs(1.5)
    bonded = system.are_bonded(pairs)
    return {"system.units": "lj", "forces.cutoff": REPULSIVE_RANGE, "forces.special_lj": "0 1 1"}, {
        "lj": pair_sums(system, pairs.where(~bonded), repulsion),
        "bond": pair_sums(
            system, pairs.where(bonded), lambda r: repulsion(r) - 15 * 1.5**2 * np.log(1 - (r / 1.5) ** 2)
        ),
    }


def bump(r, height, cutoff):
    """Smooth at the cutoff, and zero beyond."""
    return np.where(r.real < cutoff, height * (1 - r / cutoff) ** 4, 0)


def tables_in_a_slab(folder):
    system, heights, cutoffs = shaken_grid((8, 4, 4), 3.0), 10 * EPSILON, 7 * SIGMA
    (folder / "a.data").write_text(system.data_file())
    lines = []
    for a, b in ((0, 0), (0, 1), (1, 1)):
        r = np.sqrt(np.linspace(1, cutoffs[a, b] ** 2, 800))
        energy = bump(r + 1e-30j, heights[a, b], cutoffs[a, b])
        lines += [f"T{a}{b}", f"N {len(r)} RSQ 1 {cutoffs[a, b]}", ""]
        lines += [f"{k + 1} {r[k]} {energy[k].real} {-energy[k].imag / 1e-30}" for k in range(len(r))]
    (folder / "a.table").write_text("\n".join(lines) + "\n")
    pairs = system.pairs(cutoffs.max(), periodic="xy")
    types = types_of(system, pairs)
    settings = {
        "system.units": "real",
        "system.periodic": "x y",
        "forces.table": folder / "a.table",
        "forces.table_pairs": "1 1 T00, 1 2 T01, 2 2 T11",
    }
    return settings, {"table": pair_sums(system, pairs, lambda r: bump(r, heights[types], cutoffs[types]))}


def alloy_in_a_cell_thinner_than_the_cutoff(folder):
    system, cutoff = shaken_grid((8, 3, 2), 2.4), 5.5
    given, depth = np.array([[1.0, 1.4], [0.7, 1.2]]), np.array([2.0, 3.0])
    (folder / "a.data").write_text(system.data_file())

    def embedding(density, element):
        return -depth[element] * np.sqrt(density + 0.1)

    r, grid = np.linspace(0, cutoff, 1001), np.linspace(0, 4, 1001)
    blocks = [[[29, 1 + a, 3.6], embedding(grid, a), *(bump(r, height, cutoff) for height in given[a])] for a in (0, 1)]
    blocks.append([r * bump(r, EPSILON[a, b], cutoff) for a, b in ((0, 0), (1, 0), (1, 1))])
    arrays = [" ".join(map(str, array)) for block in blocks for array in block]
    (folder / "a.eam.fs").write_text("\n".join(["", "", "", "2 A B", f"1001 {grid[1]} 1001 {r[1]} {cutoff}", *arrays]))

    pairs = system.pairs(cutoff)
    a, b = types_of(system, pairs)
    density = np.bincount(pairs.i, bump(pairs.r, given[b, a], cutoff))
    pull = slope(lambda rho: embedding(rho, system.types), density)
    heights = pull[pairs.i] * given[b, a] + pull[pairs.j] * given[a, b]
    sums = pair_sums(system, pairs, lambda r: bump(r, heights, cutoff))
    sums[:, 0] = embedding(density, system.types)
    sums += pair_sums(system, pairs, lambda r: bump(r, EPSILON[a, b], cutoff))
    return {"system.units": "metal", "forces.eam": folder / "a.eam.fs", "forces.elements": "A B"}, {"eam": sums}


@pytest.mark.parametrize(("ranks", "precision"), [(1, "mixed"), (3, "mixed"), (3, "double")])
@pytest.mark.parametrize(
    "prepare",
    [
        mixture_with_its_own_cutoffs,
        all_pairs_at_their_nearest_image,
        chains_that_span_the_box,
        tables_in_a_slab,
        alloy_in_a_cell_thinner_than_the_cutoff,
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
