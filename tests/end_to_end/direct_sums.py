"""Small systems as LAMMPS data files, and their energies, forces and virials summed pair by pair."""

import itertools
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Pairs:
    """Each pair in both orders, with the vector from atom j to atom i."""

    i: np.ndarray
    j: np.ndarray
    vector: np.ndarray

    @property
    def r(self):
        return np.linalg.norm(self.vector, axis=1)

    def where(self, kept):
        return Pairs(self.i[kept], self.j[kept], self.vector[kept])


@dataclass
class System:
    positions: np.ndarray
    edges: np.ndarray
    types: np.ndarray  # 0 or 1
    bonds: list[tuple[int, int]] = field(default_factory=list)

    def pairs(self, cutoff, periodic="xyz"):
        """Over all images, an atom's own among them."""
        reach = [
            int(cutoff / edge) + 1 if axis in periodic else 0 for axis, edge in zip("xyz", self.edges, strict=True)
        ]
        shifts = np.array(list(itertools.product(*(range(-n, n + 1) for n in reach)))) * self.edges
        vectors = self.positions[:, None, None] - self.positions[None, :, None] + shifts
        r = np.linalg.norm(vectors, axis=-1)
        i, j, shift = np.nonzero((r > 0) & (r < cutoff))
        return Pairs(i, j, vectors[i, j, shift])

    def nearest_pairs(self):
        i, j = np.nonzero(~np.eye(len(self.positions), dtype=bool))
        vector = self.positions[i] - self.positions[j]
        return Pairs(i, j, vector - np.round(vector / self.edges) * self.edges)

    def are_bonded(self, pairs):
        bonds = set(self.bonds)
        return np.array([(i, j) in bonds or (j, i) in bonds for i, j in zip(pairs.i, pairs.j, strict=True)])

    def data_file(self, *coefficient_sections):
        counts = f"{len(self.positions)} atoms\n2 atom types"
        counts += f"\n{len(self.bonds)} bonds\n1 bond types" if self.bonds else ""
        box = "\n".join(f"0 {edge} {axis}lo {axis}hi" for axis, edge in zip("xyz", self.edges, strict=True))
        atoms = [f"{n + 1} 1 {self.types[n] + 1} {x} {y} {z}" for n, (x, y, z) in enumerate(self.positions)]
        blocks = ["A test", counts, box, "Masses", "1 1\n2 2", *coefficient_sections, "Atoms # bond", "\n".join(atoms)]
        if self.bonds:
            blocks += ["Bonds", "\n".join(f"{n + 1} 1 {i + 1} {j + 1}" for n, (i, j) in enumerate(self.bonds))]
        return "\n\n".join(blocks) + "\n"


def shaken_grid(counts, spacing):
    """Atoms of two types near the sites of a cubic grid, numbered along z first."""
    random = np.random.default_rng(1)
    sites = np.array(list(np.ndindex(*counts))) + 0.5
    positions = (sites + random.uniform(-0.08, 0.08, sites.shape)) * spacing
    return System(positions, np.array(counts) * spacing, random.permutation(len(sites)) % 2)


def slope(function, x):
    """The derivative to rounding, by a complex step."""
    return function(x + 1e-30j).imag / 1e-30


def pair_sums(system, pairs, energy_of):
    """For each atom: its energy, its virial as xx yy zz xy xz yz, and its force."""
    r, (x, y, z) = pairs.r, pairs.vector.T
    fx, fy, fz = -slope(energy_of, r) / r * pairs.vector.T
    halves = np.array([energy_of(r), x * fx, y * fy, z * fz, x * fy, x * fz, y * fz]) / 2
    sums = np.zeros((len(system.positions), 10))
    np.add.at(sums, pairs.i, np.column_stack([*halves, fx, fy, fz]))
    return sums
