"""A small topology for each term of the force field, and molecules that lie across tilted faces."""

from dataclasses import dataclass, field, replace

import numpy as np
from systems import CHAIN, ELEMENTS, WATER, Molecule, scattered, wrapped

BOX = [(2.3, 0, 0), (0.9, 2.4, 0), (-0.7, 1.0, 2.2)]
MOLECULES = 16


@dataclass(frozen=True)
class Case:
    terms: str  # The energies that are not zero.
    sections: str = ""
    settings: dict = field(default_factory=dict)
    molecule: Molecule = CHAIN


NO_PAIRS = {"lj": "none", "coulomb": "none"}


def bonded(term, sections):
    return Case(term, sections, NO_PAIRS)


def lennard_jones(form, **more):
    switch = {"switch_from": "0.5 nm"} if "switch" in form else {}
    return Case("lj", "[pairs]\n1 4" if "switch" in form else "", NO_PAIRS | {"lj": form} | switch | more)


def coulomb(**settings):
    return Case("coulomb", "", NO_PAIRS | settings)


def with_site(sections, parents=CHAIN):
    """One more atom, which is charged. Inside a conductor, the force on it does not jump at the cutoff."""
    molecule = replace(
        parents,
        elements=(*parents.elements, "M"),
        charges=(*parents.charges, 0.4),
        shape=(*parents.shape, parents.shape[0]),
    )
    return Case("coulomb", sections, NO_PAIRS | {"coulomb": "reaction-field", "epsilon_rf": "inf"}, molecule)


SETTLE = "[settles]\n1 1 0.1 0.16\n"
CASES = {
    "bond": bonded("bond", "[bonds]\n1 2 1 0.12 5e4"),
    "gromos-bond": bonded("bond", "[bonds]\n1 2 2 0.12 5e6"),
    "angle": bonded("angle", "[angles]\n1 2 3 1 125 400"),
    "gromos-angle": bonded("angle", "[angles]\n1 2 3 2 125 400"),
    "urey-bradley": bonded("angle", "[angles]\n1 2 3 5 125 0 0.21 2e4"),
    "periodic-dihedral": bonded("dihedral", "[dihedrals]\n1 2 3 4 9 35 4 1\n1 2 3 4 9 180 2 2\n2 3 4 5 4 -70 3 3"),
    "high-multiplicity": bonded("dihedral", "[dihedrals]\n1 2 3 4 9 35 1 7\n2 3 4 5 9 -70 3 3"),
    "ryckaert-bellemans": bonded("dihedral", "[dihedrals]\n1 2 3 4 3 9.3 12.2 -13.1 -3.1 26.2 -30"),
    "harmonic-improper": bonded("dihedral", "[dihedrals]\n2 3 4 5 2 -170 40"),
    "cmap": bonded("cmap", "[cmap]\n1 2 3 4 5 1"),
    # With constants that differ by axis there is a torque, which the symmetric virial leaves out.
    "position-restraint": bonded("restraint", "[position_restraints]\n2 1 900 900 900\n5 1 200 200 200"),
    # No other pair is as close as this cutoff.
    "pairs-1-4": Case("lj coulomb", "[pairs]\n1 4\n2 5 2 0.5 0.3 0.6 0.33 2", {"coulomb": "truncate"}),
    "site-1": with_site("[virtual_sites1]\n6 3 1"),
    "site-2": with_site("[virtual_sites2]\n6 2 4 1 0.3"),
    "site-2fd": with_site("[virtual_sites2]\n6 5 4 2 -0.06"),
    "site-3": with_site("[virtual_sites3]\n6 3 1 5 1 0.2 0.3"),
    "site-3fd": with_site("[virtual_sites3]\n6 3 2 4 2 0.4 -0.06"),
    "site-3out": with_site("[virtual_sites3]\n6 3 2 4 4 -0.2 -0.3 3"),
    "site-3-in-water": with_site(SETTLE + "[virtual_sites3]\n4 1 2 3 1 0.13 0.13", WATER),
    "site-3out-in-water": with_site(SETTLE + "[virtual_sites3]\n4 1 2 3 4 -0.34 -0.34 6.4", WATER),
    "shift": lennard_jones("shift"),
    "truncate": lennard_jones("truncate"),
    "potential-switch": lennard_jones("potential-switch"),
    "force-switch": lennard_jones("force-switch"),
    "charmm-switch": lennard_jones("charmm-switch"),
    "charmm-force-switch": lennard_jones("charmm-force-switch"),
    "pme": coulomb(coulomb="pme"),
    "reaction-field": coulomb(coulomb="reaction-field", epsilon_rf=61),
    "truncated-coulomb": coulomb(coulomb="truncate"),
    "epsilon-r": replace(coulomb(coulomb="pme", epsilon_r=2.5), sections="[pairs]\n1 4 1 0 0"),
    "tabulated-lj": lennard_jones("force-switch", pair_kernel="table"),
    "tabulated-pme": replace(coulomb(coulomb="pme", pair_kernel="table"), sections="[pairs]\n1 4 1 0 0"),
}


def topology_text(case):
    """No atom has ordinary pair forces from its own molecule."""
    elements, n = case.molecule.elements, len(case.molecule.elements)
    grid = np.random.default_rng(1).normal(scale=5, size=144)
    lines = ["[defaults]", "1 2 yes 0.5 0.8", "[atomtypes]", "M 0 0 V 0 0"]
    lines += [f"{name} {z} {mass} 0 A {sigma} {epsilon}" for name, (z, mass, sigma, epsilon) in ELEMENTS.items()]
    lines += ["[cmaptypes]", " ".join(map(str, (*CHAIN.elements, 1, 12, 12, *grid)))]
    lines += ["[moleculetype]", "MOL 0", "[atoms]"]
    lines += [f"{i + 1} {elements[i]} 1 MOL {elements[i]} 1 {case.molecule.charges[i]}" for i in range(n)]
    lines += [case.sections, "[exclusions]", *(" ".join(map(str, range(i, n + 1))) for i in range(1, n))]
    return [*lines, "[molecules]", f"MOL {MOLECULES}"]


def distorted_molecules(molecule, rng):
    system = scattered(BOX, (molecule,) * MOLECULES, seed=2, gap=0.33)
    positions = system.positions + rng.normal(scale=0.015, size=system.positions.shape)
    # Each face is put through the middle of another molecule.
    middles = np.array([positions[atoms].mean(axis=0) for _, atoms in system.placed()[:3]])
    system = replace(system, positions=positions - np.diag(middles @ np.linalg.inv(system.box)) @ system.box)
    moved = wrapped(system.positions, system.box) - system.positions
    assert sum(np.ptp(moved[atoms], axis=0).max() > 1 for _, atoms in system.placed()) >= 3  # Split by the faces.
    return system
