"""Restrained and frozen atoms under a barostat keep their shape, and bear none of the pressure."""

from dataclasses import replace

import numpy as np
import pytest
from harness import ROOT, energy_log, refusal, report, saved_state, tessera
from simulations import BAR, BOLTZMANN, BOX, NO_FORCES, TEMPERATURE, thermostat
from systems import ARGON, CHAIN, STARS, WATER, System, coordinates_text, scattered, write_input

COPPER = ROOT / "run/examples/copper/run.ini"
SQUEEZE = thermostat("langevin", 0.1) | {
    "dynamics.barostat": "anisotropic",
    "dynamics.pressure": "500 bar",
    "dynamics.barostat_time": "0.5 ps",
    "dynamics.compressibility": "2e-4 /bar",
    "dynamics.timestep": "1 fs",
}
STIFF = {"restraints.k": "2e5 kJ/mol/nm^2"}


def distances(positions, box):
    cells = (positions[:, None] - positions) @ np.linalg.inv(box)
    return np.linalg.norm((cells - cells.round()) @ box, axis=2)


def test_a_reference_from_another_box_moves_with_its_molecule(tmp_path, device):
    system = scattered(BOX, (CHAIN, WATER) * 6, seed=4)
    factors = np.array([1.04, 0.93, 1.1])
    moved = system.positions.copy()
    for _, atoms in system.placed():
        moved[atoms] += (factors - 1) * np.average(moved[atoms], axis=0, weights=system.masses()[atoms])
    reference = replace(system, box=system.box * factors, positions=moved)
    (tmp_path / "reference.gro").write_text("\n".join(coordinates_text(reference)))
    settings = NO_FORCES | STIFF | {"restraints.atoms": "all", "restraints.reference": tmp_path / "reference.gro"}
    kept, scaled = (
        report("energy", write_input(system, tmp_path), settings=settings | more, device=device, ranks=3)["energy"]
        for more in ({}, {"dynamics.held_atoms": "scale"})
    )
    assert kept["restraint"] == pytest.approx(0, abs=1e-4)
    assert scaled["restraint"] == pytest.approx(1e5 * ((moved / factors - system.positions) ** 2).sum(), rel=1e-5)


@pytest.mark.parametrize(
    ("held", "tolerance"),
    [({"dynamics.frozen": "index 1 to 5"}, 1e-8), (STIFF | {"restraints.atoms": "index 1 to 5"}, 0.02)],
    ids=["frozen", "restrained"],
)
def test_a_held_molecule_keeps_its_shape_and_the_work_is_accounted_for(simulate, held, tolerance):
    system = scattered(BOX, (CHAIN,) + (WATER, STARS[1]) * 15, seed=4)
    end = simulate(system, 1500, 100, SQUEEZE | held, ranks=2)
    assert np.linalg.det(end.box) < 0.8 * system.volume()
    before, after = distances(system.positions[:5], system.box), distances(end.positions[:5], end.box)
    np.testing.assert_allclose(after, before, atol=tolerance)
    assert np.ptp(end.log["conserved"]) < 0.05 * np.ptp(end.log["total"])


def test_frozen_atoms_that_touch_are_one_body_across_faces_and_ranks(simulate):
    """The lone atoms are bodies of their own, and so keep their fractional coordinates."""
    row = np.outer(np.arange(-1, 3), (0.2, 0.2, 0.25))
    lone = np.array([(0.5, 0.1, 0.6), (0.1, 0.55, 0.5)]) @ BOX
    system = System(np.array(BOX), (ARGON,) * 7, np.vstack([row, lone, (1, 1, 1)]))
    end = simulate(system, 1000, 100, NO_FORCES | SQUEEZE | {"dynamics.frozen": "index 1 to 6"}, ranks=3)
    assert np.linalg.det(end.box) < 0.85 * system.volume()
    np.testing.assert_allclose(distances(end.positions[:4], end.box), distances(row, system.box), atol=1e-8)
    cells = end.positions[4:6] @ np.linalg.inv(end.box) - lone @ np.linalg.inv(BOX)
    np.testing.assert_allclose(cells, cells.round(), atol=1e-8)


def test_a_restrained_particle_without_bonds_keeps_its_shape(simulate):
    cube = 0.3 * np.array(list(np.ndindex(2, 2, 3))) - 0.2
    system = System(np.array(BOX), (ARGON,) * 12, cube)
    end = simulate(system, 1000, 100, NO_FORCES | SQUEEZE | STIFF | {"restraints.atoms": "all"}, ranks=3)
    assert np.linalg.det(end.box) < 0.85 * system.volume()
    np.testing.assert_allclose(distances(end.positions, end.box), distances(cube, system.box), atol=0.02)


@pytest.mark.parametrize(
    "held",
    [{"dynamics.frozen": "index 1 to 5"}, {"restraints.atoms": "index 1 to 5", "restraints.k": "1e4 kJ/mol/nm^2"}],
)
def test_a_held_molecule_s_inner_stress_is_no_pressure(simulate, held):
    """The chain's bonds are stretched by a fifth, in an ideal gas that must not notice."""
    gas = scattered(2.5 * np.eye(3), (CHAIN,) + (ARGON,) * 40, seed=4)
    gas.positions[:5] += 0.2 * (gas.positions[:5] - gas.positions[2])
    settings = SQUEEZE | {"dynamics.barostat": "isotropic", "dynamics.pressure": "100 bar"}
    settings |= {"dynamics.compressibility": "0.01 /bar", "dynamics.timestep": "4 fs"}
    volume = simulate(gas, 20000, 100, NO_FORCES | settings | held).log["volume"][20:]
    assert volume.mean() == pytest.approx(41 * BAR * BOLTZMANN * TEMPERATURE / 100, rel=0.1)


def test_a_frozen_layer_allows_a_barostat_only_across_it(tmp_path, device):
    settings = SQUEEZE | {"dynamics.frozen": "z < 3 A", "system.replicate": "4 4 5", "dynamics.steps": 200}
    settings |= {"dynamics.compressibility": "1e-6 /bar", "dynamics.pressure": "150000 bar"}
    message = refusal("run", COPPER, "--out", tmp_path / "refused", settings=settings, device=device)
    assert "across the box along x" in message

    for name, more in {
        "across": {"dynamics.pressure": "none none 150000 bar"},
        "scaled": {"dynamics.held_atoms": "scale"},
    }.items():
        for steps in (700, 1500):
            again = settings | more | {"dynamics.steps": steps}
            tessera("run", COPPER, "--out", tmp_path / name, "--restart", "auto", settings=again, device=device)
        heights = energy_log(tmp_path / name)["box_cz"]
        positions, velocities, _ = saved_state(tmp_path / name)
        thickness = np.ptp(positions[~velocities.any(axis=1), 2])
        assert heights[-1] < 0.998 * heights[0]
        assert thickness == pytest.approx(0.1 * heights[0 if name == "across" else -1] / 10, rel=1e-7)
