#!/usr/bin/python3
"""Writes peptide.top and peptide.gro beside itself: ACE-ALA-ALA-ALA-NME and four ions in a cube of water."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

HERE = Path(__file__).resolve().parent
BOX_NM = 2.48
SITES_PER_EDGE = 8
ALANINES = 3
PHI, PSI = -130, 140
IONS = {"NA": 1.0, "CL": -1.0}
IONS_OF_EACH_KIND = 2
WATER_CHARGES = {"OW": -0.84, "HW1": 0.42, "HW2": 0.42}
WATER_NM = np.array([[0, 0, 0], [0.076, 0.058652, 0], [-0.076, 0.058652, 0]])
COULOMB_KJ_NM_MOL = 138.935
KT_KJ_MOL = 2.49


def section(name: str) -> list[list[str]]:
    """The rows of one section of the force field."""
    text = (HERE / "forcefield.itp").read_text().split(f"[ {name} ]")[1].split("[")[0]
    return [words for line in text.splitlines() if (words := line.split(";")[0].split())]


BOND_NM = {frozenset(row[:2]): float(row[3]) for row in section("bondtypes")}
SIGMA_EPSILON = {row[0]: (float(row[5]), float(row[6])) for row in section("atomtypes")}


@dataclass
class Atom:
    residue: tuple[int, str]
    name: str
    type: str
    charge: float
    position: Array


@dataclass
class Peptide:
    atoms: list[Atom] = field(default_factory=list)
    bonds: list[tuple[int, int]] = field(default_factory=list)
    impropers: list[tuple[tuple[int, ...], int]] = field(default_factory=list)
    residue: tuple[int, str] = (1, "ACE")

    def add(self, name: str, kind: str, charge: float, anchors: Sequence[int], angle: float, torsion: float) -> int:
        """Bonds a new atom to the first anchor, at an angle to the second and a torsion to the third, in degrees."""
        a, b, c = (self.atoms[i].position for i in anchors)
        along = (b - a) / np.linalg.norm(b - a)
        across = c - b - along * np.dot(c - b, along)
        across /= np.linalg.norm(across)
        theta, phi = math.radians(angle), math.radians(torsion)
        sideways = math.cos(phi) * across + math.sin(phi) * np.cross(across, along)
        length = BOND_NM[frozenset((kind, self.atoms[anchors[0]].type))]
        position = a + length * (math.cos(theta) * along + math.sin(theta) * sideways)
        self.atoms.append(Atom(self.residue, name, kind, charge, position))
        self.bonds.append((anchors[0], len(self.atoms) - 1))
        return len(self.atoms) - 1

    def add_methyl_hydrogens(self, stem: str, anchors: Sequence[int]) -> None:
        for k in range(3):
            self.add(f"{stem}{k + 1}", "HC", 0.06, anchors, 109.5, 60 + 120 * k)

    def add_amide(self, residue: str, charge: float, carbonyl: Sequence[int]) -> tuple[int, int, int]:
        """Begins a residue on the (C, CA, O) before it, and gives the anchors for what bonds to its own CA."""
        c, last_ca, o = carbonyl
        self.residue = (self.residue[0] + 1, residue)
        n = self.add("N", "N", -0.40, carbonyl, 116, 180)
        ca = self.add("CA", "CT", charge, (n, c, last_ca), 122, 180)
        h = self.add("H", "H", 0.28, (n, c, ca), 119, 180)
        self.impropers += [((last_ca, n, c, o), 4), ((n, c, ca, h), 2)]
        return ca, n, c

    def paths(self, length: int) -> list[tuple[int, ...]]:
        """Every chain of so many bonded atoms, once."""
        steps = self.bonds + [(b, a) for a, b in self.bonds]
        chains: list[tuple[int, ...]] = list(steps)
        for _ in range(length - 2):
            chains = [(*chain, b) for chain in chains for a, b in steps if a == chain[-1] and b not in chain]
        return sorted(chain for chain in chains if chain[0] < chain[-1])


def build_peptide() -> Peptide:
    acetyl = [("CH3", "CT", -0.18, (-0.152, 0, 0)), ("C", "C", 0.55, (0, 0, 0)), ("O", "O", -0.55, (0.0633, 0.1054, 0))]
    atoms = [Atom((1, "ACE"), name, kind, charge, np.array(at, dtype=float)) for name, kind, charge, at in acetyl]
    peptide = Peptide(atoms, [(0, 1), (1, 2)])
    peptide.add_methyl_hydrogens("HH3", (0, 1, 2))
    carbonyl = (1, 0, 2)
    for _ in range(ALANINES):
        ca, n, _ = anchors = peptide.add_amide("ALA", 0.04, carbonyl)
        peptide.add("HA", "HC", 0.08, anchors, 109.5, PHI + 119)
        peptide.add_methyl_hydrogens("HB", (peptide.add("CB", "CT", -0.18, anchors, 110, PHI - 121), ca, n))
        c = peptide.add("C", "C", 0.55, anchors, 111, PHI)
        carbonyl = (c, ca, peptide.add("O", "O", -0.55, (c, ca, n), 121, PSI + 180))
    peptide.add_methyl_hydrogens("HA", peptide.add_amide("NME", -0.06, carbonyl))
    centre = np.mean([atom.position for atom in peptide.atoms], axis=0)
    for atom in peptide.atoms:
        atom.position += BOX_NM / 2 - centre
    return peptide


def nearest_image(vectors: Array) -> Array:
    return np.asarray(vectors - BOX_NM * np.round(vectors / BOX_NM))


def rotations(random: np.random.Generator, count: int, spread: float) -> Array:
    """Random rotation matrices, by the Cayley transform; a small spread keeps them near the identity."""
    skew = np.cross(random.normal(scale=spread, size=(count, 1, 3)), np.eye(3))
    return np.asarray(np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew))


def solvate(solute: list[Atom], random: np.random.Generator) -> list[Atom]:
    """Ions, and then waters, on those sites of a lattice that are clear of the solute."""
    taken = np.array([atom.position for atom in solute if not atom.type.startswith("H")])
    lattice = (np.array(list(itertools.product(range(SITES_PER_EDGE), repeat=3))) + 0.5) * BOX_NM / SITES_PER_EDGE
    sites = [site for site in random.permutation(lattice) if np.linalg.norm(taken - site, axis=1).min() > 0.28]
    numbers = itertools.count(solute[-1].residue[0] + 1)
    atoms = [
        Atom((next(numbers), name), name, name, charge, sites.pop())
        for name, charge in IONS.items()
        for _ in range(IONS_OF_EACH_KIND)
    ]
    for site, turn in zip(sites, rotations(random, len(sites), 2), strict=True):
        residue = (next(numbers), "SOL")
        for (name, charge), offset in zip(WATER_CHARGES.items(), WATER_NM @ turn, strict=True):
            atoms.append(Atom(residue, name, name[:2], charge, site + offset))
    return atoms


def settle_water(atoms: list[Atom], random: np.random.Generator, sweeps: int = 40, trials: int = 24) -> None:
    """Monte Carlo on a short-ranged stand-in for the energy, so that dynamics does not begin with a burst of heat."""
    cutoff_nm = 0.7
    positions, charges = np.array([atom.position for atom in atoms]), np.array([atom.charge for atom in atoms])
    sigma, epsilon = np.array([SIGMA_EPSILON[atom.type] for atom in atoms]).T
    oxygens = [i for i, atom in enumerate(atoms) if atom.type == "OW"]
    for sweep, i in itertools.product(range(sweeps), oxygens):
        own = slice(i, i + 3)
        others = nearest_image(positions - positions[i])
        near = np.linalg.norm(others, axis=1) < cutoff_nm + 0.1
        near[own] = False
        shape = positions[own] - positions[i]
        moves = shape @ rotations(random, trials, 2 / (1 + sweep / 2)) + random.normal(scale=0.015, size=(trials, 1, 3))
        moves[0] = shape
        r = np.minimum(np.linalg.norm(moves[:, :, None] - others[near], axis=-1), cutoff_nm)
        coulomb = COULOMB_KJ_NM_MOL * np.outer(charges[own], charges[near]) * (1 - r / cutoff_nm) ** 2 / r
        sixth = ((sigma[i] + sigma[near]) / (2 * r[:, 0])) ** 6
        energy = coulomb.sum(axis=(1, 2)) + (4 * np.sqrt(epsilon[i] * epsilon[near]) * sixth * (sixth - 1)).sum(axis=1)
        positions[own] = positions[i] + moves[np.argmax(random.gumbel(size=trials) - energy / KT_KJ_MOL)]
    for atom, position in zip(atoms, positions, strict=True):
        atom.position = position


def topology_lines(peptide: Peptide, waters: int) -> Iterator[str]:
    yield '; Written by generate.py.\n#include "forcefield.itp"\n\n[ moleculetype ]\nPeptide 3\n\n[ atoms ]'
    for i, atom in enumerate(peptide.atoms, 1):
        yield f"{i:3} {atom.type:3} {atom.residue[0]} {atom.residue[1]} {atom.name:4} {i:3} {atom.charge:5.2f}"
    sections: dict[str, Sequence[tuple[tuple[int, ...], int]]] = {
        "bonds": [(path, 1) for path in peptide.paths(2)],
        "pairs": [((path[0], path[3]), 1) for path in peptide.paths(4)],
        "angles": [(path, 1) for path in peptide.paths(3)],
        "dihedrals": [(path, 9) for path in peptide.paths(4)] + peptide.impropers,
    }
    for name, terms in sections.items():
        yield f"\n[ {name} ]"
        yield from (" ".join(f"{i + 1:3}" for i in atoms) + f"  {function}" for atoms, function in terms)
    yield "\n[ system ]\nA capped tripeptide in salt water\n\n[ molecules ]\nPeptide 1"
    yield from (f"{name} {IONS_OF_EACH_KIND}" for name in IONS)
    yield f"SOL {waters}"


def coordinate_lines(atoms: list[Atom]) -> Iterator[str]:
    yield f"A capped tripeptide in salt water\n{len(atoms)}"
    for i, atom in enumerate(atoms, 1):
        yield f"{atom.residue[0]:5}{atom.residue[1]:5}{atom.name:>5}{i:5}" + "".join(f"{x:8.3f}" for x in atom.position)
    yield f"{BOX_NM:10.5f}" * 3


def main() -> None:
    random = np.random.default_rng(1)
    peptide = build_peptide()
    atoms = peptide.atoms + solvate(peptide.atoms, random)
    settle_water(atoms, random)
    waters = sum(atom.type == "OW" for atom in atoms)
    (HERE / "peptide.top").write_text("\n".join(topology_lines(peptide, waters)) + "\n")
    (HERE / "peptide.gro").write_text("\n".join(coordinate_lines(atoms)) + "\n")


if __name__ == "__main__":
    main()
