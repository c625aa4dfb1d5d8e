"""Position restraints and frozen atoms."""

from dataclasses import replace

import numpy as np
import pytest
from harness import report
from simulations import BAR, BOLTZMANN, BOX, MIXTURE, NO_FORCES, TEMPERATURE, constraints_of, displacements, thermostat
from systems import ARGON, STARS, WATER, coordinates_text, scattered, write_input

K = 500
HELD = {"restraints.k": f"{K} kJ/mol/nm^2"}


@pytest.mark.parametrize(("ranks", "held_atoms"), [(1, "keep-shape"), (4, "keep-shape"), (1, "scale")])
def test_energy_force_and_virial_are_those_of_springs_to_the_reference(tmp_path, device, ranks, held_atoms):
    away = np.random.default_rng(1).normal(0, 0.1, MIXTURE.positions.shape)
    (tmp_path / "reference.gro").write_text(
        "\n".join(coordinates_text(replace(MIXTURE, positions=MIXTURE.positions - away)))
    )
    run_file = write_input(MIXTURE, tmp_path)
    held = HELD | {
        "restraints.atoms": "not hydrogen",
        "restraints.axes": "x z",
        "restraints.reference": tmp_path / "reference.gro",
        "dynamics.held_atoms": held_atoms,
    }
    free, bound = (
        report("energy", run_file, "--forces", tmp_path / name, settings=NO_FORCES | more, device=device, ranks=ranks)
        for name, more in (("free", {}), ("bound", held))
    )
    forces = -K * away * (1, 0, 1) * (np.array(MIXTURE.elements()) != "H")[:, None]
    assert bound["energy"]["restraint"] == pytest.approx(-(forces * away).sum() / 2, rel=1e-6)
    np.testing.assert_allclose(np.loadtxt(tmp_path / "bound") - np.loadtxt(tmp_path / "free"), forces, atol=1e-3)
    reference = MIXTURE.positions - away
    for _, atoms in MIXTURE.placed() if held_atoms == "keep-shape" else ():
        away[atoms] += reference[atoms] - np.average(reference[atoms], axis=0, weights=MIXTURE.masses()[atoms])
    np.testing.assert_allclose(
        np.subtract(bound["virial"], free["virial"]), (away.T @ forces + forces.T @ away) / 2, atol=1e-2
    )


def test_restrained_atoms_hold_half_kt_an_axis_while_they_change_ranks(simulate):
    gas = scattered(BOX, (ARGON,) * 100, seed=2)
    soft = {"restraints.atoms": "all", "restraints.k": "40 kJ/mol/nm^2", "dynamics.timestep": "100 fs"}
    energy = simulate(gas, 2000, 40, NO_FORCES | soft | thermostat("langevin", 1), ranks=2).log["restraint"][3:]
    assert energy.mean() == pytest.approx(150 * BOLTZMANN * TEMPERATURE, rel=5 / np.sqrt(150 * len(energy)))


def test_references_follow_the_box(simulate):
    gas = replace(scattered(BOX, (ARGON,) * 20, seed=2), velocities=np.zeros((20, 3)))
    end = simulate(gas, 200, 100, NO_FORCES | HELD | {"restraints.atoms": "all", "dynamics.strain_rate": "0 200 0 /ns"})
    assert end.box[1, 1] == pytest.approx(1.08 * gas.box[1, 1])
    assert end.log["restraint"].max() < 1e-9


@pytest.mark.parametrize(("name", "ranks"), [("none", 1), ("langevin", 3), ("bussi", 1)])
def test_frozen_atoms_stay_while_the_rest_keeps_its_energy_and_constraints(simulate, name, ranks):
    frozen = np.isin(MIXTURE.elements(), ("O", "N")) | (np.arange(len(MIXTURE.positions)) < 50)
    settings = thermostat(name, 0.5) | {"dynamics.frozen": "name O N or index 1 to 50", "dynamics.timestep": "1 fs"}
    end = simulate(MIXTURE, 500, 10, settings, ranks=ranks)
    assert abs(displacements(MIXTURE, end.positions)[frozen]).max() < 1e-9
    assert not end.velocities[frozen].any()
    assert np.ptp(end.log["conserved"]) < 0.02 * np.ptp(end.log["potential"])
    i, j, lengths = constraints_of(MIXTURE)
    np.testing.assert_allclose(np.linalg.norm(end.positions[j] - end.positions[i], axis=1), lengths, rtol=2e-6)
    freedoms = 3 * (~frozen).sum() - (~(frozen[i] & frozen[j])).sum()
    assert end.log["temperature"][-1] == pytest.approx(2 * end.log["kinetic"][-1] / (freedoms * BOLTZMANN))


def test_hydrogens_on_frozen_atoms_have_the_bath_s_temperature(simulate):
    gas = scattered(BOX, (WATER, STARS[0]) * 20, seed=2)
    log = simulate(gas, 4000, 10, NO_FORCES | thermostat("langevin", 0.01) | {"dynamics.frozen": "not hydrogen"}).log
    assert log["temperature"][1:].mean() == pytest.approx(TEMPERATURE, rel=5 * np.sqrt(2 / (100 * 400)))


@pytest.mark.parametrize("frozen", ["all", "x < 1 nm", "hydrogen"])
def test_the_pressure_with_frozen_atoms_is_the_work_that_a_strain_takes(simulate, frozen):
    """Steps too short for any atom to move by itself leave the strain as the only change."""
    liquid = scattered(BOX, (WATER, WATER, STARS[0]) * 20, seed=2)
    still = replace(liquid, velocities=np.zeros_like(liquid.positions))
    settings = {"dynamics.frozen": frozen, "dynamics.timestep": "1e-3 fs", "forces.precision": "double"}
    settings |= {
        "dynamics.strain_rate": "100 100 100 /ps",
        "forces.coulomb": "reaction-field",
        "forces.epsilon_rf": "inf",
    }
    log = simulate(still, 2, 2, settings).log
    slope = np.diff(log["potential"])[0] / np.diff(log["volume"])[0]
    assert log["pressure"].mean() == pytest.approx(-BAR * slope, abs=0.1)
