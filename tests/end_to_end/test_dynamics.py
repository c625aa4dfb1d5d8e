"""The integrator, the constraints, the thermostats and the list intervals, against what mechanics says."""

import itertools
from dataclasses import dataclass, replace

import h5py
import numpy as np
import pytest
from harness import energy_log, logged_steps, message_of, summary, tessera
from systems import ARGON, CUTOFF, STARS, WATER, System, direct_sum, in_larger_box, mixture, scattered, write_input

BOLTZMANN = 0.008314462618
BAR = 16.6053907  # in one kJ/mol/nm^3
TEMPERATURE = 300
BOX = [(2.3, 0, 0), (-0.9, 2.4, 0), (0.7, -1.0, 2.2)]
MIXTURE = mixture(BOX)
STATE = ("position", "image", "velocity")
NO_FORCES = {"forces.lj": "none", "forces.coulomb": "none"}


@dataclass
class Outcome:
    log: dict
    plan: dict
    positions: np.ndarray  # Unwrapped.
    velocities: np.ndarray


def start(system, folder, steps, every, settings=None, **how):
    folder.mkdir()
    common = {"dynamics.temperature": f"{TEMPERATURE} K", "dynamics.seed": 11}
    settings = common | {"dynamics.steps": steps, "output.energy_every": every} | (settings or {})
    return tessera("run", write_input(system, folder), "--out", folder / "out", settings=settings, **how)


@pytest.fixture
def simulate(tmp_path, device):
    """Runs a system for `steps`, with a row at each multiple of `every`, which must all be there once."""
    folders = (tmp_path / str(number) for number in itertools.count())

    def run(system, steps, every, settings=None, **how):
        out = next(folders) / "out"
        start(system, out.parent, steps, every, settings, device=device, **how)
        assert logged_steps(out) == [*range(0, steps, every), steps]
        with h5py.File(out / "checkpoint.h5") as file:
            position, image, velocity = (file[f"particles/all/{name}/value"][0] for name in STATE)
        return Outcome(energy_log(out), summary(out)["plan"], position + image @ system.box, velocity)

    return run


def thermostat(name, time_ps):
    return {"dynamics.thermostat": name} | ({} if name == "none" else {"dynamics.thermostat_time": f"{time_ps} ps"})


def constraints_of(system):
    """Both atoms and the length of each."""
    rows = [(*np.add(pair, atoms.start), length) for m, atoms in system.placed() for pair, length in m.constraints]
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_the_energy_error_falls_with_the_square_of_the_timestep(simulate):
    coarse, fine = (simulate(MIXTURE, 100 * n, n, {"dynamics.timestep": f"{2 / n} fs"}).log for n in (1, 2))
    assert coarse["total"].std() / fine["total"].std() == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize(("name", "ranks"), [("none", 1), ("none", 3), ("bussi", 2), ("langevin", 2)])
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


@pytest.mark.parametrize(("name", "fixed_momenta"), [("bussi", 3), ("langevin", 0)])
def test_the_kinetic_energy_has_the_canonical_mean_and_variance(simulate, name, fixed_momenta):
    """Rows are four coupling times apart, so nearly independent. Three freedoms too many would be 10 errors off."""
    fluid = scattered(2 * np.eye(3), (WATER,) * 8 + (STARS[0],) * 4 + (ARGON,) * 8, seed=4)
    log = simulate(fluid, 40000, 20, {"forces.coulomb": "none"} | thermostat(name, 0.01)).log
    freedoms = 3 * len(fluid.positions) - len(constraints_of(fluid)[0]) - fixed_momenta
    kinetic = log["kinetic"][1:] / (BOLTZMANN * TEMPERATURE)
    assert kinetic.mean() == pytest.approx(freedoms / 2, rel=5 * np.sqrt(2 / (freedoms * len(kinetic))))
    assert kinetic.var() == pytest.approx(freedoms / 2, rel=5 * np.sqrt((2 + 12 / freedoms) / len(kinetic)))
    np.testing.assert_allclose(log["temperature"][1:], 2 * kinetic / freedoms * TEMPERATURE, rtol=1e-8)


@pytest.mark.parametrize("name", ["langevin", "bussi"])
def test_one_rank_and_four_follow_the_same_noise(simulate, name):
    alone, shared = (simulate(MIXTURE, 50, 50, thermostat(name, 0.1), ranks=ranks) for ranks in (1, 4))
    other_seed = simulate(MIXTURE, 50, 50, thermostat(name, 0.1) | {"dynamics.seed": 12})
    # Rounding and the pairs that either list misses leave far less than this.
    assert abs(shared.positions - alone.positions).max() < 1e-4
    assert abs(other_seed.positions - alone.positions).max() > 1e-2


@pytest.mark.parametrize("device", ["cpu"])  # A GPU sums its forces in no fixed order.
@pytest.mark.parametrize(("name", "ranks"), [("bussi", 1), ("langevin", 2)])
def test_output_does_not_change_a_bit_of_the_trajectory(simulate, name, ranks):
    quiet = simulate(MIXTURE, 230, 1000, thermostat(name, 0.1), ranks=ranks)
    busy = simulate(MIXTURE, 230, 3, thermostat(name, 0.1) | {"output.checkpoint_every": 77}, ranks=ranks)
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


@pytest.mark.parametrize(("distance", "cause"), [(0, "not finite"), (0.05, "blew up")])
@pytest.mark.parametrize("ranks", [1, 2])
def test_overlapping_atoms_end_the_run_with_status_3(tmp_path, device, ranks, distance, cause):
    positions = np.array([(0.5, 0.5, 0.5), (0.5 + distance, 0.5, 0.5), (2, 2, 2)])
    system = System(3 * np.eye(3), (ARGON,) * 3, positions)
    assert cause in message_of(start(system, tmp_path / "run", 100, 10, ranks=ranks, device=device, status=3))
