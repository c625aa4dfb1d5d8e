"""What becomes of the total momentum."""

from dataclasses import replace

import numpy as np
import pytest
from harness import summary
from simulations import BOLTZMANN, BOX, NO_FORCES, displacements, thermostat
from systems import ARGON, scattered

FLOW = np.array([0.3, -0.1, 0.05])


@pytest.mark.parametrize(
    ("name", "choice", "is_kept"),
    [("none", "", True), ("none", "remove", False), ("bussi", "", False), ("nose-hoover", "keep", True)],
)
def test_a_flow_goes_on_at_constant_energy_and_stops_under_a_thermostat(simulate, name, choice, is_kept):
    gas = scattered(BOX, (ARGON,) * 60, seed=1, gap=0.35)
    thermal = np.random.default_rng(1).normal(0, 0.25, (60, 3))
    flowing = replace(gas, velocities=thermal - thermal.mean(axis=0) + FLOW)
    settings = thermostat(name, 0.5) | {"dynamics.com_motion": choice}
    end = simulate(flowing, 500, 100, settings | ({"dynamics.temperature": ""} if name == "none" else {}), ranks=2)
    np.testing.assert_allclose(end.velocities.mean(axis=0), FLOW * is_kept, atol=1e-5)
    assert np.ptp(end.log["conserved"]) < 0.05
    if name == "none" and is_kept:
        assert np.ptp(end.log["total"]) < 0.05


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_flow_adds_neither_temperature_nor_pressure(simulate, ranks):
    gas = scattered(BOX, (ARGON,) * 60, seed=1, gap=0.35)
    thermal = np.random.default_rng(1).normal(0, 0.25, (60, 3))
    still, flowing = (
        simulate(replace(gas, velocities=thermal - thermal.mean(axis=0) + flow), 50, 10, ranks=ranks).log
        for flow in (0, FLOW)
    )
    assert flowing["kinetic"] == pytest.approx(still["kinetic"] + gas.masses().sum() * (FLOW @ FLOW) / 2, rel=1e-5)
    for column in ("temperature", "pressure_xx", "pressure_xy", "pressure_yz"):
        assert flowing[column] == pytest.approx(still[column], abs=0.01), column


def test_a_stage_at_constant_energy_after_named_thermostats_removes_the_motion(simulate):
    gas = scattered(BOX, (ARGON,) * 20, seed=1, gap=0.35)
    first = simulate(gas, 10, 10, {"thermostat a.atoms": "all", "thermostat a.method": "bussi"}).folder
    second = simulate(gas, 10, 10, {"system.coordinates": first / "checkpoint.h5", "dynamics.temperature": ""}).folder
    assert summary(second)["settings"]["dynamics"]["com_motion"] == "remove"


@pytest.mark.parametrize("groups", [{"dynamics.com_motion": "remove"}, {"com_motion a.atoms": "all"}])
def test_frozen_atoms_are_no_part_of_a_centre(simulate, groups):
    gas = scattered(BOX, (ARGON,) * 60, seed=1, gap=0.35)
    flowing = replace(gas, velocities=np.random.default_rng(1).normal(0, 0.25, (60, 3)) + FLOW)
    end = simulate(flowing, 10, 10, NO_FORCES | groups | {"dynamics.frozen": "index 1-20"}, ranks=2)
    free = flowing.velocities[20:] - flowing.velocities[20:].mean(axis=0)
    np.testing.assert_allclose(end.velocities[20:], free, atol=2e-4)
    np.testing.assert_allclose(displacements(gas, end.positions)[:20], 0, atol=1e-6)
    assert end.log["temperature"][-1] == pytest.approx(2 * end.log["kinetic"][-1] / (117 * BOLTZMANN), rel=1e-5)
