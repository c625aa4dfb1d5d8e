"""The integrator, the constraints, the thermostats and the list intervals, against what mechanics says."""

import math
from dataclasses import replace

import numpy as np
import pytest
from simulations import BAR, BOLTZMANN, BOX, MIXTURE, NO_FORCES, TEMPERATURE, constraints_of, thermostat
from systems import ARGON, CUTOFF, STARS, WATER, direct_sum, in_larger_box, scattered


def test_the_energy_error_falls_with_the_square_of_the_timestep(simulate):
    coarse, fine = (simulate(MIXTURE, 100 * n, n, {"dynamics.timestep": f"{2 / n} fs"}).log for n in (1, 2))
    assert coarse["total"].std() / fine["total"].std() == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize(
    ("name", "ranks"), [("none", 1), ("none", 3), ("bussi", 2), ("langevin", 2), ("nose-hoover", 1)]
)
def test_energy_is_conserved_and_constraints_hold(simulate, name, ranks):
    end = simulate(MIXTURE, 1000, 10, thermostat(name, 0.5) | {"dynamics.timestep": "1 fs"}, ranks=ranks)
    # A hundredth of the energy that changes its form is the usual mark of a sound integrator.
    assert np.ptp(end.log["total" if name == "none" else "conserved"]) < 0.01 * np.ptp(end.log["potential"])
    i, j, lengths = constraints_of(MIXTURE)
    apart = end.positions[j] - end.positions[i]
    np.testing.assert_allclose(np.linalg.norm(apart, axis=1), lengths, rtol=2e-6)
    stretching = np.sum(apart * (end.velocities[j] - end.velocities[i]), axis=1) / lengths
    assert abs(stretching).max() < 1e-5 * abs(end.velocities).max()
    assert end.log["kinetic"][-1] == pytest.approx(MIXTURE.masses() @ (end.velocities**2).sum(axis=1) / 2, rel=1e-6)


@pytest.mark.parametrize("device", ["cpu"])
@pytest.mark.parametrize(("form", "threads"), [("portable", 1), ("avx2", 2), ("avx512", 3)])
def test_each_simd_form_follows_the_trajectory_of_double_precision(simulate, form, threads):
    settings = {"dynamics.timestep": "1 fs", "pme.grid": "32 32 32", "pme.order": 6, "parallel.loopback": "yes"}
    start = replace(MIXTURE, velocities=np.zeros_like(MIXTURE.positions))
    settings["dynamics.velocities"] = "file"
    exact = simulate(start, 20, 20, settings | {"forces.precision": "double"})
    environment = {"TESSERA_SIMD": form, "OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    found = simulate(start, 20, 20, settings, environment=environment)
    if form not in found.plan["hardware"]:
        pytest.skip(f"this processor does not run the {form} form")
    np.testing.assert_allclose(found.velocities, exact.velocities, rtol=0, atol=1e-4 * abs(exact.velocities).max())


def test_the_pressure_tensor_includes_the_forces_of_the_constraints(simulate):
    end = simulate(MIXTURE, 30, 30, {"pme.accuracy": 1e-5})
    free, masses = direct_sum(replace(MIXTURE, positions=end.positions)), MIXTURE.masses()
    i, j, _ = constraints_of(MIXTURE)
    across = np.eye(len(masses))[j] - np.eye(len(masses))[i]
    r, v, a = across @ end.positions, across @ end.velocities, across @ (free.forces / masses[:, None])
    # The multipliers for which no length has a second derivative.
    multipliers = np.linalg.solve((across / masses) @ across.T * (r @ r.T), -(r * a + v * v).sum(axis=1))
    exact = (end.velocities.T * masses) @ end.velocities + free.virial + (r.T * multipliers) @ r
    found = [[end.log["pressure_" + min(p + q, q + p)][-1] for q in "xyz"] for p in "xyz"]
    # The work of the allowed force errors, taken as independent, over the cutoff.
    mesh_error = np.sqrt(len(masses)) * 1e-5 * 13893.5 * CUTOFF
    np.testing.assert_allclose(np.multiply(found, MIXTURE.volume() / BAR), exact, rtol=0, atol=mesh_error)


def test_only_the_centres_of_free_rigid_molecules_press(simulate):
    """The constraint virial cancels the kinetic energy of rotation at each instant."""
    gas = scattered(BOX, (WATER, STARS[0]) * 20, seed=2)
    end = simulate(gas, 20, 20, NO_FORCES, ranks=2)
    masses = gas.masses()
    centres = sum(np.sum((masses[a] @ end.velocities[a]) ** 2) / masses[a].sum() for _, a in gas.placed())
    assert end.log["pressure"][-1] == pytest.approx(centres / (3 * gas.volume()) * BAR, rel=1e-5)


def test_an_ideal_gas_of_rigid_molecules_has_the_pressure_nkt_over_v(simulate):
    gas = scattered(BOX, (WATER,) * 30, seed=3)
    pressure = simulate(gas, 10000, 10, NO_FORCES | thermostat("langevin", 0.01)).log["pressure"][1:]
    error = np.sqrt(2 / (3 * 30 * len(pressure)))
    assert pressure.mean() == pytest.approx(30 * BOLTZMANN * TEMPERATURE / gas.volume() * BAR, rel=5 * error)


@pytest.mark.parametrize(("name", "fixed_momenta"), [("bussi", 3), ("langevin", 0), ("nose-hoover", 3)])
def test_the_kinetic_energy_has_the_canonical_distribution(simulate, name, fixed_momenta):
    """Rows are four coupling times apart, so nearly independent. Three freedoms too many would be 10 errors off."""
    fluid = scattered(2 * np.eye(3), (WATER,) * 8 + (STARS[0],) * 4 + (ARGON,) * 8, seed=4)
    log = simulate(fluid, 40000, 20, {"forces.coulomb": "none"} | thermostat(name, 0.01)).log
    freedoms = 3 * len(fluid.positions) - len(constraints_of(fluid)[0]) - fixed_momenta
    kinetic = log["kinetic"][1:] / (BOLTZMANN * TEMPERATURE)
    assert kinetic.mean() == pytest.approx(freedoms / 2, rel=5 * np.sqrt(2 / (freedoms * len(kinetic))))
    assert kinetic.var() == pytest.approx(freedoms / 2, rel=5 * np.sqrt((2 + 12 / freedoms) / len(kinetic)))
    # The cube root of a gamma variate is very nearly Gaussian. Kolmogorov's bound is at a chance of 1e-5.
    spread = 2 / (9 * freedoms)
    normal = (np.cbrt(2 * np.sort(kinetic) / freedoms) - 1 + spread) / np.sqrt(spread)
    below = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in normal])
    assert abs(below - np.linspace(0, 1, len(below))).max() < 2.5 / np.sqrt(len(below))
    np.testing.assert_allclose(log["temperature"][1:], 2 * kinetic / freedoms * TEMPERATURE, rtol=1e-8)


@pytest.mark.parametrize("name", ["langevin", "bussi", "nose-hoover"])
def test_the_temperature_follows_its_ramp(simulate, name):
    gas = scattered(BOX, (WATER,) * 60, seed=3)
    ramp = {"dynamics.temperature": "100 to 900 K"}
    log = simulate(gas, 4000, 20, NO_FORCES | thermostat(name, 0.02) | ramp).log
    ratios = log["temperature"][1:] / (100 + 800 * log["step"][1:] / 4000)
    for half in np.split(ratios, 2):
        assert half.mean() == pytest.approx(1, abs=5 * np.sqrt(2 / (360 * len(half))))


def test_a_chain_heats_a_large_system_as_fast_as_a_small_one(simulate):
    """A chain of even length is 8% behind here, and more with more atoms."""
    gas = scattered(BOX, (ARGON,) * 100, seed=3)
    settings = {"dynamics.temperature": "300 to 900 K", "system.replicate": "5 5 4"}
    log = simulate(gas, 300, 10, NO_FORCES | thermostat("nose-hoover", 0.02) | settings).log
    assert log["temperature"][-10:].mean() == pytest.approx(300 + 2 * log["step"][-10:].mean(), rel=0.03)


@pytest.mark.parametrize("name", ["langevin", "bussi"])
def test_one_rank_and_four_follow_the_same_noise(simulate, name):
    settings = thermostat(name, 0.1) | {"forces.coulomb_cutoff": f"{CUTOFF} nm"}  # Another has other mesh errors.
    alone, shared = (simulate(MIXTURE, 50, 50, settings, ranks=ranks) for ranks in (1, 4))
    other_seed = simulate(MIXTURE, 50, 50, settings | {"dynamics.seed": 12})
    # Rounding and the pairs that either list misses leave far less than this.
    assert abs(shared.positions - alone.positions).max() < 1e-4
    assert abs(other_seed.positions - alone.positions).max() > 1e-2


@pytest.mark.parametrize("device", ["cpu"])  # A GPU sums its forces in no fixed order.
@pytest.mark.parametrize(("name", "ranks"), [("bussi", 1), ("langevin", 2)])
def test_output_does_not_change_a_bit_of_the_trajectory(simulate, name, ranks):
    physics = thermostat(name, 0.1) | {"dynamics.barostat": "isotropic", "dynamics.pressure": "1 bar"}
    output = {
        "output.checkpoint_every": 77,
        "output.trajectory": "frames.h5md",
        "output.trajectory_every": 25,
        "output.trajectory_fields": "velocity force energy virial",
    }
    quiet = simulate(MIXTURE, 230, 1000, physics, ranks=ranks)
    busy = simulate(MIXTURE, 230, 3, physics | output, ranks=ranks)
    np.testing.assert_array_equal(busy.positions, quiet.positions)
    np.testing.assert_array_equal(busy.velocities, quiet.velocities)


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_very_fast_atom_has_its_interval_redone_and_arrives(simulate, ranks):
    gas = scattered(BOX, (ARGON,) * 60, seed=5)
    velocities = np.zeros_like(gas.positions)
    velocities[17], velocities[40] = (90, -70, 110), (-90, 70, -110)
    end = simulate(replace(gas, velocities=velocities), 120, 1, NO_FORCES, ranks=ranks)
    assert end.plan["redone_intervals"] > 0
    flown = end.positions - gas.positions - 120 * 0.002 * velocities
    # The input is wrapped, so whole cells do not count. Each step of 0.3 nm is rounded to single precision.
    cells = flown @ np.linalg.inv(gas.box)
    np.testing.assert_allclose(cells, np.round(cells), rtol=0, atol=1e-5)


def test_molecules_that_fly_through_empty_ranks_move_as_on_one(simulate):
    cluster = scattered(1.2 * np.eye(3), (WATER,) * 10, seed=6)
    system = in_larger_box(cluster, 6 * np.eye(3), offset=1.2)
    # Only Langevin dynamics leaves the centre of mass its motion.
    system = replace(system, velocities=np.full_like(system.positions, 20))
    settings = thermostat("langevin", 100) | {"pme.accuracy": 1e-5}
    alone, shared = (simulate(system, 70, 10, settings, ranks=ranks) for ranks in (1, 4))
    assert system.positions.max() < 3 < alone.positions.min()
    assert abs(shared.positions - alone.positions).max() < 1e-4
