"""Load balance: uneven systems are shared evenly, and nothing physical depends on it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from systems import ARGON, WATER, System

RANKS = 8


def liquid(molecule, spacing, edges, is_filled):
    """Molecules at random angles, on those points of a grid whose fractional coordinates pass the test. The grid is
    turned, since no border can share out a plane of atoms that lies along it."""
    rng = np.random.default_rng(3)
    span = np.arange(-np.linalg.norm(edges) / 2, np.linalg.norm(edges) / 2, spacing)
    points = np.array(list(itertools.product(span, repeat=3))) @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    points = points[(abs(points) < (np.array(edges) - 0.9 * spacing) / 2).all(axis=1)] + np.array(edges) / 2
    centres = points[is_filled(points / edges)]
    atoms = centres[:, None] + np.array(molecule.shape) @ np.linalg.qr(rng.normal(size=(len(centres), 3, 3)))[0]
    return System(np.diag(edges), (molecule,) * len(centres), atoms.reshape(-1, 3))


def distance(fractions, centre):
    offset = fractions - centre
    return np.linalg.norm(offset - offset.round(), axis=1)


SLAB = liquid(ARGON, 0.37, (5.5, 5.5, 11), lambda f: f[:, 2] < 0.5)
DROPLET = liquid(ARGON, 0.37, (11, 11, 11), lambda f: distance(f, (0.32, 0.65, 0.35)) < 0.3)
UNEVEN = {
    "slab": (SLAB, {}),
    "slab of water across a face": (
        liquid(WATER, 0.32, (3.5, 3.5, 7), lambda f: abs(f[:, 2] - 0.4) > 0.25),
        {"parallel.domains": "2 2 2", "pme.grid": "20 20 36", "pme.order": 5},
    ),
    "droplet": (DROPLET, {"system.periodic": "x"}),
    "void": (liquid(ARGON, 0.37, (7, 7, 7), lambda f: distance(f, (0.3, 0.3, 0.7)) > 0.4), {}),
}
COLD = {"dynamics.temperature": "80 K", "dynamics.timestep": "1 fs"}


def assert_same_course(shared, alone):
    """A mesh must be given, since the program's choice depends on the ranks."""
    assert shared.plan["pme"] == alone.plan["pme"]
    assert shared.log["potential"] == pytest.approx(alone.log["potential"], abs=1e-5 * alone.log["kinetic"].max())
    assert shared.positions == pytest.approx(alone.positions, abs=1e-4)


@pytest.mark.parametrize("name", UNEVEN)
def test_the_busiest_rank_is_near_the_mean_and_atoms_move_as_on_one(simulate, name):
    system, settings = UNEVEN[name]
    alone = simulate(system, 30, 10, COLD | {k: v for k, v in settings.items() if not k.startswith("parallel")})
    shared = simulate(system, 30, 10, COLD | settings, ranks=RANKS)
    assert 1 <= shared.plan["balance"]["pair_imbalance"] < 1.15
    if "parallel.domains" in settings:
        assert shared.plan["domains"] == settings["parallel.domains"]
    assert_same_course(shared, alone)


def test_without_balance_half_the_ranks_of_a_slab_idle(simulate):
    balance = simulate(SLAB, 10, 10, COLD | {"parallel.balance": "no"}, ranks=2).plan["balance"]
    assert balance["borders"] == [[0, 1], [0, 1], [0, 0.5, 1]]
    assert balance["pair_imbalance"] == pytest.approx(2)


def test_a_uniform_system_keeps_even_borders(simulate):
    bulk = liquid(ARGON, 0.37, (4, 4, 4), lambda f: f[:, 0] < 1)
    balance = simulate(bulk, 300, 100, COLD, ranks=2).plan["balance"]
    assert balance["borders"] == [[0, 1], [0, 1], [0, 0.5, 1]]
    assert balance["moves"] == 0


def test_borders_and_bricks_follow_a_slab_through_a_changing_box(simulate, device):
    """The slab flies out of the lower domain."""
    salt = liquid(ARGON, 0.37, (2.5, 2.5, 9), lambda f: f[:, 2] < 0.5)
    ions = [replace(ARGON, name=name, charges=(q,)) for name, q in (("plus", 0.1), ("minus", -0.1))]
    system = replace(salt, molecules=tuple(ions[i % 2] for i in range(len(salt.molecules))))
    system = replace(system, velocities=np.full_like(salt.positions, (0, 0, 4)))
    settings = {
        "dynamics.timestep": "1 fs",
        "dynamics.thermostat": "langevin",  # Which leaves the drift alone.
        "dynamics.thermostat_time": "1000 ps",
        "dynamics.strain_rate": "0 0 0.01 /ps",
        "pme.grid": "12 12 40",
        "pme.order": 5,
    }
    alone = simulate(system, 500, 100, settings)
    shared = simulate(system, 500, 100, settings | {"parallel.domains": "1 1 2"}, ranks=2)
    assert shared.plan["pme"]
    assert_same_course(shared, alone)
    # Borders follow times, and those of a shared GPU are mostly other processes'. A CPU rank counts only its own.
    if device == "cpu":
        assert shared.plan["balance"]["borders"][2][1] > 0.28  # It starts at 0.25.
