"""With `kinetic_energy = half-steps`, reports and thermostats take the mean of leapfrog's two kinetic energies."""

import numpy as np
import pytest
from networks import BENZENE, FLAT_TRIANGLE, TETRAHEDRON, WITH_SITES
from simulations import BOX, MIXTURE, NO_FORCES, TEMPERATURE, thermostat
from systems import STARS, WATER, Molecule, scattered

HALF_STEPS = {"dynamics.kinetic_energy": "half-steps"}
LONG_STEP = {"dynamics.timestep": "4 fs"}
DIMER = Molecule("dimer", ("C", "C"), (0, 0), ((0, 0, 0), (0.15, 0, 0)), bonds=(((0, 1), 0.15, 5e5),))


def test_the_kinetic_energy_is_that_of_the_moves_on_both_sides(simulate):
    before, now, after = (simulate(WITH_SITES, steps, 1, HALF_STEPS) for steps in (9, 10, 11))
    squares = (now.positions - before.positions) ** 2 + (after.positions - now.positions) ** 2
    mean = WITH_SITES.masses() @ squares.sum(axis=1) / 0.002**2 / 4
    assert now.log["kinetic"][-1] == pytest.approx(mean, rel=2e-4)
    plain = simulate(WITH_SITES, 10, 1)
    assert plain.log["kinetic"][-1] < 0.995 * mean
    np.testing.assert_allclose(now.log["conserved"], plain.log["conserved"], atol=1e-4 * mean)


@pytest.mark.parametrize(
    "molecules", [(DIMER,) * 60, (WATER, STARS[2]) * 10, (BENZENE, TETRAHEDRON) * 5], ids=["free", "rigid", "networks"]
)
def test_a_stage_starts_with_the_kinetic_energy_that_the_one_before_ended_with(simulate, molecules):
    gas, settings = scattered(BOX, molecules, seed=1), thermostat("langevin", 1) | LONG_STEP
    first = simulate(gas, 10, 1, settings)
    second = simulate(gas, 1, 1, settings | {"system.coordinates": first.folder / "checkpoint.h5"})
    on_step = gas.masses() @ (first.velocities**2).sum(axis=1) / 2
    assert first.log["kinetic"][-1] > 1.001 * on_step
    assert second.log["kinetic"][0] == pytest.approx(first.log["kinetic"][-1], rel=2e-5)
    np.testing.assert_allclose(second.log["pressure"][0], first.log["pressure"][-1], rtol=1e-3)


def test_the_rotation_of_rigid_molecules_still_adds_no_pressure(simulate):
    gas = scattered(BOX, (TETRAHEDRON, FLAT_TRIANGLE, WATER, STARS[0]) * 4, seed=2)
    settings = NO_FORCES | {"dynamics.timestep": "10 fs"}
    half, full = (simulate(gas, 5, 5, settings | more).log for more in ({}, {"dynamics.kinetic_energy": "full-steps"}))
    assert half["kinetic"][-1] > 1.001 * full["kinetic"][-1]
    assert half["pressure"][-1] == pytest.approx(full["pressure"][-1], rel=1e-4)


def test_a_thermostat_gives_stiff_bonds_their_share(simulate):
    """At full steps, these bonds would show only two thirds of their kinetic energy."""
    settings = NO_FORCES | thermostat("bussi", 0.02) | LONG_STEP
    log = simulate(scattered(BOX, (DIMER,) * 60, seed=1), 3000, 10, settings).log
    assert log["temperature"][10:].mean() == pytest.approx(TEMPERATURE, rel=4 * np.sqrt(2 / 357 / 290))


def test_a_stage_after_a_minimisation_starts_at_the_drawn_temperature(simulate):
    gas = scattered(BOX, (DIMER, WATER) * 20, seed=1)
    minimum = simulate(gas, 2, 1, {"dynamics.method": "minimize"})
    log = simulate(gas, 1, 1, LONG_STEP | {"system.coordinates": minimum.folder / "checkpoint.h5"}).log
    assert log["temperature"][0] == pytest.approx(TEMPERATURE, rel=1e-5)


def test_bussis_thermostat_finds_nothing_to_scale_in_a_start_at_rest(simulate):
    at_rest, no_bath = {"dynamics.velocity_temperature": "0 K"}, {"dynamics.temperature": ""}
    free, coupled = (simulate(MIXTURE, 1, 1, at_rest | more).log for more in (no_bath, thermostat("bussi", 0.1)))
    assert coupled["kinetic"][1] == pytest.approx(free["kinetic"][1], rel=1e-4)
