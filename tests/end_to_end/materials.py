"""Simple liquids, metals, tables and chains. Each writes its files, and gives its settings and its direct sums."""

import numpy as np
from direct_sums import pair_sums, shaken_grid, slope

EPSILON = np.array([[1.0, 1.5], [1.5, 0.5]])
SIGMA = np.array([[1.0, 0.8], [0.8, 0.88]])
REPULSIVE_RANGE = 2 ** (1 / 6)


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


def alloy(folder, system, *coefficients):
    cutoff, given, depth = 5.5, np.array([[1.0, 1.4], [0.7, 1.2]]), np.array([2.0, 3.0])
    (folder / "a.data").write_text(system.data_file(*coefficients))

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


def alloy_in_a_cell_thinner_than_the_cutoff(folder):
    return alloy(folder, shaken_grid((8, 3, 2), 2.4))


def alloy_with_lennard_jones(folder):
    system, cutoff = shaken_grid((8, 5, 5), 2.4), 4.5
    settings, terms = alloy(folder, system, "Pair Coeffs # lj/cut\n\n1 0.05 2.2\n2 0.05 2.2")
    terms["lj"] = pair_sums(system, system.pairs(cutoff), lambda r: lennard_jones(r, 0.05, 2.2))
    return settings | {"forces.lj": "truncate", "forces.cutoff": f"{cutoff} A"}, terms
