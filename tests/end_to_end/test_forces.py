"""Energies, forces and virial against a direct sum, however the work is divided."""

import functools
import itertools
from dataclasses import replace

import numpy as np
import pytest
from agreement import ACCURACY, assert_agree
from harness import report
from systems import (
    CHAIN,
    ION,
    WATER,
    Forces,
    Molecule,
    System,
    direct_sum,
    in_larger_box,
    mixture,
    scattered,
    wrapped,
    write_input,
)


def tilted_box(signs=(1, -1, 1)):
    bx, cx, cy = np.multiply(signs, (0.9, 0.7, 1.0))
    return [(2.3, 0, 0), (bx, 2.4, 0), (cx, cy, 2.2)]


@functools.cache
def tilted_mixture(signs=(1, -1, 1)):
    system = mixture(tilted_box(signs))
    return system, direct_sum(system)


@pytest.fixture
def evaluate(tmp_path, device):
    """Gives what the program finds for a system, and the plan that it followed."""

    def run(system, settings=None, **how):
        how = {"device": device, "settings": {"pme.accuracy": ACCURACY} | (settings or {})} | how
        found = report("energy", write_input(system, tmp_path), "--forces", tmp_path / "forces", **how)
        return Forces(found["energy"], np.loadtxt(tmp_path / "forces"), np.array(found["virial"])), found["plan"]

    return run


def test_the_direct_sum_has_the_derivatives_of_its_own_energy():
    system = scattered(tilted_box(), (CHAIN, WATER, WATER, ION), seed=2)
    rng = np.random.default_rng(3)
    move, strain = 1e-6 * rng.normal(size=system.positions.shape), 1e-6 * rng.normal(size=(3, 3))

    def energy(sign):
        deform = np.eye(3) + sign * strain
        changed = replace(system, box=system.box @ deform, positions=system.positions @ deform + sign * move)
        return sum(direct_sum(changed).energy.values())

    exact = direct_sum(system)
    work = np.vdot(exact.forces, move) + np.vdot(exact.virial, strain)
    assert (energy(-1) - energy(1)) / 2 == pytest.approx(work, rel=1e-5)


@pytest.mark.parametrize("signs", list(itertools.product((1, -1), repeat=3)), ids=str)
@pytest.mark.parametrize("loopback", ["no", "yes"], ids=["shifts", "loopback"])
def test_every_term_is_right_in_a_charged_cell_of_any_tilt(evaluate, signs, loopback):
    system, exact = tilted_mixture(signs)
    moved = wrapped(system.positions, system.box) - system.positions
    assert sum(np.ptp(moved[atoms], axis=0).max() > 1 for _, atoms in system.placed()) >= 3  # Split by the faces.
    found, plan = evaluate(system, {"parallel.loopback": loopback})
    assert plan["solve_order"] == {"no": "XYZ", "yes": "ZXY"}[loopback]
    assert_agree(found, exact)


@pytest.mark.parametrize("ranks", [2, 3, 5, 8])
def test_forces_do_not_depend_on_the_rank_count(evaluate, ranks):
    system, exact = tilted_mixture()
    assert_agree(evaluate(system, ranks=ranks)[0], exact)


@pytest.mark.parametrize(
    ("copies", "domains"), [("1 1 8", "1 1 2"), ("8 1 1", "2 1 1"), ("1 14 14", "1 2 2")], ids=["z", "x", "yz"]
)
def test_domains_far_thicker_than_their_halos_have_the_forces_of_the_unit_cell(evaluate, copies, domains):
    """There a GPU keeps all pairs of the clusters beside the halo in the halo's list."""
    system, exact = tilted_mixture()
    n, ranks = (int(np.prod([int(word) for word in counts.split()])) for counts in (copies, domains))
    found, _ = evaluate(system, {"system.replicate": copies, "parallel.domains": domains}, ranks=ranks)
    energy = {term: value / n for term, value in found.energy.items()}
    for forces in np.split(found.forces, n):
        assert_agree(Forces(energy, forces, found.virial / n), exact)


@pytest.mark.parametrize(("ranks", "pencils"), [(6, "2 3"), (5, "1 3")])
def test_pencils_need_not_divide_the_mesh_or_use_every_rank(evaluate, ranks, pencils):
    system, exact = tilted_mixture()
    found, plan = evaluate(system, {"pme.grid": "32 35 25", "pme.order": 6, "parallel.pencils": pencils}, ranks=ranks)
    assert (plan["pencils"], plan["pme"]["grid"]) == (pencils, "32 35 25")
    assert_agree(found, exact)


@pytest.mark.parametrize("order", [4, 5, 6, 7, 8])
def test_each_pme_order_meets_the_accuracy(evaluate, order):
    system, exact = tilted_mixture()
    found, plan = evaluate(system, {"pme.order": order})
    assert plan["pme"]["order"] == order
    assert_agree(found, exact)


def test_the_gaussian_split_meets_the_accuracy(evaluate):
    system, exact = tilted_mixture()
    found, plan = evaluate(system, {"pme.alpha": "4 /nm"})
    assert plan["pme"]["split"] == "gaussian"
    assert_agree(found, exact)


@pytest.mark.parametrize("device", ["cpu"])
@pytest.mark.parametrize("form", ["portable", "avx2", "avx512"])
def test_each_simd_form_is_right(evaluate, form):
    system, exact = tilted_mixture()
    found, plan = evaluate(system, environment={"TESSERA_SIMD": form})
    if form not in plan["hardware"]:
        pytest.skip(f"this processor lacks {form}")
    assert_agree(found, exact)


@pytest.mark.parametrize("ranks", [1, 3])
def test_atoms_meet_their_own_images_in_a_cell_narrower_than_the_cutoff(evaluate, ranks):
    system = scattered([(0.7, 0, 0), (-0.2, 0.8, 0), (0.3, 0.25, 1.6)], (WATER,) * 6 + (ION,), seed=4)
    assert_agree(evaluate(system, ranks=ranks)[0], direct_sum(system))


@pytest.mark.parametrize("domains", ["4 1 1", "1 2 2"])
def test_a_bond_longer_than_the_cutoff_is_counted_once(evaluate, domains):
    rod = Molecule("rod", ("C", "O"), (0.5, -0.5), ((0, 0, 0), (1.7, 0, 0)), bonds=(((0, 1), 1.6, 500),))
    system = scattered([(4.2, 0, 0), (-0.8, 4.0, 0), (0.6, 0.9, 4.1)], (rod,) * 40, seed=5)
    assert_agree(evaluate(system, {"parallel.domains": domains}, ranks=4)[0], direct_sum(system))


def test_ranks_without_atoms_change_nothing(evaluate):
    cluster = scattered(1.2 * np.eye(3), (CHAIN,) + (WATER,) * 8 + (ION,), seed=6)
    system = in_larger_box(cluster, 5 * np.eye(3), offset=0.5)
    assert 0 < system.positions.min() < system.positions.max() < 2.5  # All in the first domain.
    assert_agree(evaluate(system, {"parallel.domains": "2 2 2"}, ranks=8)[0], direct_sum(system))


def test_replicas_have_the_forces_of_their_cell(evaluate):
    system, exact = tilted_mixture()
    copies = Forces({k: 6 * e for k, e in exact.energy.items()}, np.tile(exact.forces, (6, 1)), 6 * exact.virial)
    assert_agree(evaluate(system, {"system.replicate": "2 1 3"}, ranks=2)[0], copies)


def test_forces_keep_their_precision_in_a_box_of_a_micrometre(evaluate):
    neutral = replace(CHAIN, charges=(0,) * 5)
    cluster = scattered(1.5 * np.eye(3), (neutral,) * 6, seed=7)
    exact = direct_sum(System(6 * np.eye(3), cluster.molecules, cluster.positions))
    assert_agree(evaluate(in_larger_box(cluster, 1000 * np.eye(3), offset=-0.7))[0], exact)
