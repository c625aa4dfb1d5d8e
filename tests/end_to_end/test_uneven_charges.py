"""Charges that fill little of the box get the accuracy that was asked for, and no sum of their forces wraps."""

from dataclasses import replace

import numpy as np
import pytest
from harness import report
from systems import COULOMB, CUTOFF, ION, System, write_input

ANION = replace(ION, name="anion", charges=(-1,))


def salt(shape, box):
    sites = np.array(list(np.ndindex(*shape)))
    positions = 0.3 * (sites - np.subtract(shape, 1) / 2) + np.random.default_rng(1).normal(0, 0.04, sites.shape)
    ions = tuple(ANION if sum(site) % 2 else ION for site in sites)
    return System(np.diag(box).astype(float), ions, positions + np.divide(box, 2))


def forces_of(system, folder, settings, **how):
    found = report("energy", write_input(system, folder), "--forces", folder / "f", settings=settings, **how)
    return np.loadtxt(folder / "f"), found["plan"]


@pytest.mark.parametrize(
    ("shape", "box"),
    [((4, 4, 4), (7, 7, 7)), ((10, 10, 10), (9, 9, 9)), ((10, 10, 4), (3, 3, 12)), ((4, 4, 10), (8, 8, 3))],
    ids=["cluster", "particle", "slab", "wire"],
)
def test_the_force_error_beside_vacuum_is_within_the_accuracy(tmp_path, device, shape, box):
    system, settings = salt(shape, box), {"forces.lj": "none"}
    exact, _ = forces_of(system, tmp_path, settings | {"pme.accuracy": 1e-6}, device=device)

    def error(more):
        forces, _ = forces_of(system, tmp_path, settings | more, device=device, ranks=2)
        return np.sqrt(((forces - exact) ** 2).sum(axis=1).mean()) / (5e-5 * 100 * COULOMB)

    assert 0.1 < error({"forces.coulomb_cutoff": f"{CUTOFF} nm"}) < 1
    # The planner may take a longer cutoff, which leaves few of a small cluster's pairs to the mesh alone.
    assert error({}) < 1


def test_a_thousand_pairs_that_pull_one_way_add_up_in_a_reproducible_run(tmp_path, device):
    """Each pair is just weak enough for a GPU's 32-bit integers, and their sum is once around them."""
    n, pull = 1120, 3750
    crowd = np.random.default_rng(1).uniform(-0.06, 0.06, (n, 3)) * (0.1, 1, 1) + (0.8, 0, 0)
    small = replace(ION, charges=(0.001,))
    large = replace(ION, name="large", charges=(-pull * 0.8**2 / (COULOMB * 0.001),))
    system = System(4 * np.eye(3), (large,) + (small,) * n, np.vstack([(0, 0, 0), crowd]) + 1)
    settings = {"forces.lj": "none", "forces.coulomb": "truncate", "dynamics.reproducible": "yes"}
    forces, _ = forces_of(system, tmp_path, settings, device=device)
    expected = pull * 0.8**2 * (crowd[:, 0] / np.linalg.norm(crowd, axis=1) ** 3).sum()
    assert forces[0, 0] == pytest.approx(expected, rel=1e-5)
