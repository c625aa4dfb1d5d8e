"""Each term by itself: its forces and virial are the derivatives of its energy, with molecules across tilted faces."""

from dataclasses import replace

import numpy as np
import pytest
from harness import report
from systems import CUTOFF, Forces, coordinates_text, near_pairs
from terms import CASES, NO_PAIRS, Case, distorted_molecules, topology_text

STEP_NM = 2e-5

# Coordinates are written to 1e-10 nm, which is 5e-6 steps, and the steps' own error is about as large.
DIFFERENCE_ERROR = 2e-5
# Single precision, and coordinates to 6e-8 nm in a bond that is stretched by about 0.02 nm.
MIXED_ERROR = 2e-5


def pairs_in_range(system):
    return len(near_pairs(system, CUTOFF)[0])


@pytest.fixture
def evaluate(tmp_path, device):
    def run(case, system, precision, ranks=1):
        keys = {"cutoff": f"{CUTOFF} nm", "pair_kernel": "analytic", "precision": precision} | case.settings
        run_file = ["[system]", "topology = s.top", "coordinates = s.gro", "[pme]", "grid = 48 48 48", "order = 8"]
        run_file += ["[forces]", *(f"{key} = {value}" for key, value in keys.items())]
        if "position_restraints" in case.sections:
            reference = distorted_molecules(case.molecule, np.random.default_rng(5))
            (tmp_path / "r.gro").write_text("\n".join(coordinates_text(reference)) + "\n")
            run_file += ["[restraints]", "reference = r.gro"]
        for name, lines in {"s.top": topology_text(case), "s.gro": coordinates_text(system), "s.ini": run_file}.items():
            (tmp_path / name).write_text("\n".join(lines) + "\n")
        how = {"device": device, "ranks": ranks}
        found = report("energy", tmp_path / "s.ini", "--forces", tmp_path / "forces", **how)
        assert (found["plan"]["precision"], found["plan"]["pair_kernel"]) == (precision, keys["pair_kernel"])
        return Forces(found["energy"], np.loadtxt(tmp_path / "forces"), np.array(found["virial"]))

    return run


def assert_within_single_precision(found, exact):
    scale = np.abs(exact.forces).max()
    np.testing.assert_allclose(found.forces, exact.forces, rtol=0, atol=MIXED_ERROR * scale)
    np.testing.assert_allclose(found.virial, exact.virial, rtol=0, atol=MIXED_ERROR * scale * CUTOFF)
    assert found.energy == pytest.approx(exact.energy, rel=MIXED_ERROR, abs=MIXED_ERROR * scale * CUTOFF)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_forces_and_virial_are_the_derivatives_of_the_energy(evaluate, case):
    rng = np.random.default_rng(3)
    system = distorted_molecules(case.molecule, rng)
    # One random step moves every atom and strains the box, whose first vector stays along x.
    move = STEP_NM * rng.normal(size=system.positions.shape)
    strain = STEP_NM / CUTOFF * np.tril(rng.normal(size=(3, 3)))
    if case.terms == "restraint":  # A shear turns the molecule and not its references; the virial omits that torque.
        strain *= np.eye(3)
    deforms = {sign: np.eye(3) + sign * strain for sign in (-1, 1)}
    ends = [replace(system, box=system.box @ d, positions=system.positions @ d + s * move) for s, d in deforms.items()]
    assert pairs_in_range(ends[0]) == pairs_in_range(ends[1])  # A truncated energy would jump.
    behind, ahead = (evaluate(case, end, "double") for end in ends)

    assert {term for term, energy in ahead.energy.items() if energy} == {"potential", *case.terms.split()}
    assert not ahead.forces[np.array(system.elements()) == "M"].any()
    parts = np.concatenate([(behind.forces + ahead.forces) * move, (behind.virial + ahead.virial) * strain])
    fall = behind.energy["potential"] - ahead.energy["potential"]
    assert fall == pytest.approx(parts.sum(), abs=DIFFERENCE_ERROR * np.linalg.norm(parts))

    assert_within_single_precision(evaluate(case, ends[1], "mixed", ranks=3), ahead)


@pytest.mark.parametrize("kernel", ["analytic", "table"])
def test_all_terms_together_keep_to_double_precision_on_one_rank(evaluate, kernel):
    names = [name for name, case in CASES.items() if case.settings == NO_PAIRS] + ["pairs-1-4", "site-3fd"]
    settings = {"lj": "charmm-force-switch", "switch_from": "0.5 nm", "coulomb": "pme"}
    case = Case("", "\n".join(CASES[name].sections for name in names), settings, CASES["site-3fd"].molecule)
    system = distorted_molecules(case.molecule, np.random.default_rng(4))
    found = evaluate(replace(case, settings=settings | {"pair_kernel": kernel}), system, "mixed")
    assert_within_single_precision(found, evaluate(case, system, "double"))
