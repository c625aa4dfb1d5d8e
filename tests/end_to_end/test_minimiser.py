"""The minimiser: known minima, clashes, constraints and restraints."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from harness import energy_log, run_peptide, summary, tessera
from simulations import BOX, MIXTURE, constraints_of, displacements
from systems import ARGON, WATER, System, direct_sum, scattered

MINIMISE = {"dynamics.method": "minimize"}


def mackay_icosahedron():
    golden = (1 + np.sqrt(5)) / 2
    corners = np.array([np.roll((0, a, b * golden), k) for k in range(3) for a in (1, -1) for b in (1, -1)]) / 1.8
    edges = [a + b for a, b in itertools.combinations(corners, 2) if np.linalg.norm(a - b) < 1.2]
    return np.vstack([(0, 0, 0), corners, 2 * corners, edges])


@pytest.mark.parametrize(("precision", "tolerance", "ranks"), [("mixed", 1e-3, 1), ("double", 1e-8, 2)])
def test_a_cluster_of_55_atoms_reaches_its_known_minimum(tmp_path, device, precision, tolerance, ranks):
    box = "".join(f"-5 5 {axis}lo {axis}hi\n" for axis in "xyz")
    atoms = "".join(f"{i} 1 {x} {y} {z}\n" for i, (x, y, z) in enumerate(mackay_icosahedron(), 1))
    sections = f"Masses\n\n1 1\n\nPair Coeffs # lj/cut\n\n1 1 1\n\nAtoms # atomic\n\n{atoms}"
    (tmp_path / "a.data").write_text(f"cluster\n\n55 atoms\n1 atom types\n{box}\n{sections}")
    (tmp_path / "a.ini").write_text(
        "[system]\ntopology = a.data\nunits = lj\nperiodic = none\n[forces]\ncutoff = none\n"
    )
    settings = MINIMISE | {"dynamics.force_tolerance": tolerance, "forces.precision": precision}
    tessera("run", tmp_path / "a.ini", "--out", tmp_path / "out", settings=settings, device=device, ranks=ranks)
    log = energy_log(tmp_path / "out")
    # Wales and Doye's value has six decimals.
    assert log["potential"][-1] == pytest.approx(-279.248470, abs=max(1e-6, tolerance / 10))
    assert log["step"][-1] < 1000
    assert summary(tmp_path / "out")["status"] == "finished"


@pytest.mark.parametrize("ranks", [1, 2])
def test_what_is_left_of_the_forces_is_held_by_the_constraints(simulate, ranks):
    settings = MINIMISE | {"dynamics.force_tolerance": "20 kJ/mol/nm", "pme.accuracy": 1e-5}
    end = simulate(MIXTURE, 5000, 100, settings, ranks=ranks)
    assert end.log["step"][-1] < 5000
    assert not end.velocities.any()
    i, j, lengths = constraints_of(MIXTURE)
    apart, masses = end.positions[j] - end.positions[i], MIXTURE.masses()
    np.testing.assert_allclose(np.linalg.norm(apart, axis=1), lengths, rtol=2e-6)
    forces = direct_sum(replace(MIXTURE, positions=end.positions)).forces
    across = np.eye(len(masses))[j] - np.eye(len(masses))[i]
    stretching = (apart * (across @ (forces / masses[:, None]))).sum(axis=1)
    multipliers = np.linalg.solve((across / masses) @ across.T * (apart @ apart.T), -stretching)
    left = forces + across.T @ (multipliers[:, None] * apart)
    assert np.linalg.norm(left, axis=1).max() < 20 + 1  # The mesh's largest error is below 1.


def test_molecules_on_top_of_each_other_come_apart(simulate):
    liquid = scattered(BOX, (WATER,) * 100, seed=7)
    nudges = np.repeat(np.geomspace(1e-6, 0.05, 10), 3)[:, None] * (1, 0.5, -0.2)
    intruders = np.vstack([liquid.positions[:30] + nudges, liquid.positions[30], liquid.positions[30]])
    system = System(
        liquid.box, liquid.molecules + (WATER,) * 10 + (ARGON,) * 2, np.vstack([liquid.positions, intruders])
    )
    end = simulate(system, 2000, 2000, MINIMISE | {"dynamics.force_tolerance": "200 kJ/mol/nm"}, first_row=False)
    assert end.log["step"][-1] < 2000
    assert end.log["potential"][-1] < 0


def test_restraints_and_frozen_atoms_hold_in_a_minimisation(simulate):
    roles = {"dynamics.frozen": "name O", "restraints.atoms": "name C", "restraints.k": "1e5 kJ/mol/nm^2"}
    end = simulate(MIXTURE, 300, 100, MINIMISE | roles)
    moved = np.linalg.norm(displacements(MIXTURE, end.positions), axis=1)
    elements = np.array(MIXTURE.elements())
    assert moved[elements == "O"].max() < 1e-9
    assert moved[elements == "C"].max() < 0.02 < moved[elements == "H"].max()
    assert end.log["potential"][-1] < end.log["potential"][0]


def test_a_minimisation_has_no_list_interval_and_only_an_unconverged_one_can_go_on(tmp_path):
    def run(steps):
        settings = MINIMISE | {"dynamics.force_tolerance": "1000 kJ/mol/nm"}
        return run_peptide(tmp_path, steps, "--restart", "auto", settings=settings).stdout

    assert "lists to 1.000 nm as needed" in run(1)
    assert summary(tmp_path)["plan"]["search_every"] == summary(tmp_path)["plan"]["prune_every"] == 0
    assert "raise dynamics.steps" in run(1)
    assert "lists to 1.000 nm as needed" in run(1000)
    assert "it has converged" in run(summary(tmp_path)["step"])
