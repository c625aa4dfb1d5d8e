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
    ties: str = ""  # The sections between molecules.


NO_PAIRS = {"lj": "none", "coulomb": "none"}


def bonded(term, sections):
    return Case(term, sections, NO_PAIRS)


def lennard_jones(form, **more):
    switch = {"switch_from": "0.5 nm"} if "switch" in form else {}
    return Case("lj", "[pairs]\n1 4" if "switch" in form else "", NO_PAIRS | {"lj": form} | switch | more)


def coulomb(**settings):
    return Case("coulomb", "", NO_PAIRS | settings)


def with_site(sections, parents=CHAIN, count=1):
    """More atoms, which are charged. Inside a conductor, the force on them does not jump at the cutoff."""
    molecule = replace(
        parents,
        elements=(*parents.elements, *"M" * count),
        charges=(*parents.charges, *[0.4 / count] * count),
        shape=(*parents.shape, *[parents.shape[0]] * count),
    )
    return Case("coulomb", sections, NO_PAIRS | {"coulomb": "reaction-field", "epsilon_rf": "inf"}, molecule)


def section(name, *lines):
    return "\n".join([f"[{name}]", *lines, ""])


# Between them, the lines of one kind reach each part of its well.
DISTANCE_RESTRAINTS = section(
    "distance_restraints",
    "1 3 1 0 1 0.3 0.4 0.5 1",
    "1 4 1 1 2 0.1 0.2 0.3 0.5",
    *(f"{pair} 1 2 1 0.1 0.15 0.4 2" for pair in ("1 5", "2 5", "2 4")),
)
FLAT_BOTTOMS = section(
    "position_restraints",
    *(f"{shape % 5 + 1} 2 {shape} {radius} 900" for shape in range(1, 9) for radius in (0.01, -0.03)),
)
TIES = (
    section("bonds", "1 38 6 0.5 90", "80 7 10 0.2 0.3 0.9 80", "12 14 10 0.4 0.5 0.6 700")
    + section("angles", "1 38 61 1 100 40", "3 4 77 10 120 9", "22 9 45 5 80 20 0.7 30", "22 9 45 4 0.5 0.6 0.7 30")
    + section("dihedrals", "2 1 38 61 2 -30 20", "2 1 38 61 9 35 8 3", "17 26 27 50 3 9 12 -13 -3 26 -30")
    + section("pairs", "6 33 1 0.9 5")
    + section("distance_restraints", *(f"{pair} 1 0 1 0.1 0.2 0.8 0.1" for pair in ("5 70", "5 71", "43 70")))
    + section("angle_restraints", "1 5 36 40 1 30 20 1")
    + section("dihedral_restraints", "11 30 31 55 1 170 10 9")
)
WITH_DISTANCES = NO_PAIRS | {"distance_restraint_k": "800 kJ/mol/nm^2"}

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
    "other-bonds": bonded(
        "bond", section("bonds", "1 2 3 0.13 200 15", "2 3 4 0.12 2e4 -4", "3 4 6 0.12 5e4", "4 5 7 0.3 5e3")
    ),
    "other-angles": bonded(
        "angle",
        section(
            "angles",
            "1 2 3 10 125 300",
            "2 3 4 3 0.12 0.13 4e4",
            "3 4 5 4 0.12 0.13 0.21 1e4",
            "2 3 4 6 120 2 -20 300 -120 250",
            "1 2 3 9 0.45 9e3",
        ),
    ),
    "other-dihedrals": bonded(
        "dihedral", section("dihedrals", "1 2 4 3 10 100 0.2", "2 3 4 5 11 9 2.4 -3 0.4 1.3 0.5")
    ),
    "other-restraints": Case(
        "restraint",
        section("bonds", "1 3 10 0.3 0.4 0.5 900", "2 4 10 0.1 0.2 0.4 900", "1 5 10 0.1 0.2 0.3 900")
        + section("angle_restraints", "1 2 4 2 1 70 20 2")
        + section("angle_restraints_z", "1 5 1 20 20 1")
        + section("dihedral_restraints", "1 2 3 4 1 -170 5 30", "2 3 4 5 1 60 20 5")
        + DISTANCE_RESTRAINTS,
        WITH_DISTANCES,
    ),
    "flat-bottoms": bonded("restraint", FLAT_BOTTOMS),
    "between-molecules": Case("bond angle dihedral restraint", settings=WITH_DISTANCES, ties=TIES),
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
    "sites-on-sites": with_site(
        section("virtual_sitesn", "6 3 7 2 1 1 2 3 4 1 5 2 8 1", "7 2 1 2 3 4 5")
        + section("virtual_sites4", "8 9 1 3 5 2 0.9 1.1 0.06", "10 3 1 2 6 1 0.3 0.4 -0.05")
        + section("virtual_sites3", "9 3 2 4 3 120 0.08"),
        count=5,
    ),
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
    return [
        *lines,
        "[molecules]",
        f"MOL {MOLECULES}",
        *(["[intermolecular_interactions]", case.ties] if case.ties else []),
    ]


def distorted_molecules(molecule, rng):
    system = scattered(BOX, (molecule,) * MOLECULES, seed=2, gap=0.33)
    positions = system.positions + rng.normal(scale=0.015, size=system.positions.shape)
    # Each face is put through the middle of another molecule.
    middles = np.array([positions[atoms].mean(axis=0) for _, atoms in system.placed()[:3]])
    system = replace(system, positions=positions - np.diag(middles @ np.linalg.inv(system.box)) @ system.box)
    moved = wrapped(system.positions, system.box) - system.positions
    assert sum(np.ptp(moved[atoms], axis=0).max() > 1 for _, atoms in system.placed()) >= 3  # Split by the faces.
    return system
