"""Seeded random cells, rank counts, domains, pencils and meshes, against one rank and against direct sums."""

import math
import random

import numpy as np
from agreement import ACCURACY, assert_agree
from harness import report
from systems import CHAIN, ION, STARS, WATER, Forces, direct_sum, scattered, write_input

# Rounding in single precision, as a share of the largest force.
ROUNDING = 2e-5


def random_system(rng):
    """From narrower than twice the cutoff to several times as wide, and tilted up to the limit."""
    ax, by, cz = (rng.uniform(1.3, 3.2) for _ in range(3))
    bx, cx, cy = (rng.choice([0, rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)]) * edge for edge in (ax, ax, by))
    kinds = (CHAIN, WATER, WATER, ION, *STARS)
    molecules = [CHAIN, ION, *rng.choices(kinds, k=min(int(2.5 * ax * by * cz), 40))]
    return scattered([(ax, 0, 0), (bx, by, 0), (cx, cy, cz)], molecules, seed=rng.randrange(1000))


def random_mesh(rng, box):
    """Any lengths with small prime factors, odd ones too, that are fine enough for the accuracy."""
    order = rng.randint(5, 8)
    lengths = [n for n in range(8, 200) if 30030**7 % n == 0]
    fine_enough = [[n for n in lengths if n > np.linalg.norm(edge) * (28 - 2 * order)] for edge in box]
    return {"pme.order": order, "pme.grid": " ".join(str(rng.choice(lengths[:6])) for lengths in fine_enough)}


def random_division(rng, most_ranks):
    ranks = rng.randint(2, most_ranks)
    grids = [(x, y, ranks // (x * y)) for x in range(1, ranks + 1) for y in range(1, ranks + 1) if ranks % (x * y) == 0]
    rows = rng.randint(1, ranks)
    return ranks, {
        "parallel.domains": "{} {} {}".format(*rng.choice(grids)),
        "parallel.pencils": f"{rows} {rng.randint(1, ranks // rows)}",
    }


def check_seed(seed, most_ranks, device, folder):
    rng = random.Random(seed)
    system = random_system(rng)
    mesh = {"pme.accuracy": ACCURACY} | random_mesh(rng, system.box)
    ranks, division = random_division(rng, most_ranks)
    print(seed, ranks, mesh, division, system.box.tolist())

    def evaluate(settings, **how):
        found = report("energy", write_input(system, folder), "--forces", folder / "f", settings=mesh | settings, **how)
        return Forces(found["energy"], np.loadtxt(folder / "f"), np.array(found["virial"]))

    exact, alone = direct_sum(system), evaluate({}, device=device)
    divided = evaluate(division, ranks=ranks, device=device)
    assert_agree(divided, exact)
    tolerance = ROUNDING * np.abs(exact.forces).max()
    np.testing.assert_allclose(divided.forces, alone.forces, rtol=0, atol=tolerance)
    np.testing.assert_allclose(divided.virial, alone.virial, rtol=0, atol=tolerance * math.sqrt(len(exact.forces)))

    reproducible = {"dynamics.reproducible": "yes"}
    alone, divided = evaluate(reproducible, device="cpu"), evaluate(reproducible | division, ranks=ranks, device="cpu")
    assert_agree(divided, exact)
    assert divided.energy == alone.energy
    np.testing.assert_array_equal(divided.forces, alone.forces)
    np.testing.assert_array_equal(divided.virial, alone.virial)


def test_any_division_gives_the_forces_of_one_rank_and_of_direct_sums(device, thorough, tmp_path):
    for seed in range(100 if thorough else 6):
        check_seed(seed, 12 if thorough else 6, device, tmp_path)
