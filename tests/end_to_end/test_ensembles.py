"""Annealing, surface tension, centres of mass by group, references that stay, and the slab correction."""

from dataclasses import replace

import numpy as np
import pytest
from harness import energy_log, refusal, report, saved_state, tessera
from mishaps import assert_same_bits
from simulations import BAR, BOLTZMANN, BOX, NO_FORCES, TEMPERATURE, thermostat
from systems import ARGON, CHAIN, COULOMB, ION, WATER, System, coordinates_text, scattered, write_input

GAS = scattered(BOX, (ARGON,) * 20 + (WATER,) * 10, seed=2)
SLAB_CORRECTION = {"forces.slab_correction": "yes"}


def slab(height, lift):
    """Molecules with a net charge of 2, in a layer 2.2 nm thick."""
    layer = scattered(BOX, (WATER,) * 12 + (CHAIN,) * 2 + (ION,) * 2, seed=4)
    box = np.array([*BOX[:2], (0.7, -1.0, height)])
    return replace(layer, box=box, positions=layer.positions + np.array([0, 0, lift]))


def evaluate(system, folder, settings, **how):
    found = report("energy", write_input(system, folder), "--forces", folder / "forces", settings=settings, **how)
    return found["energy"], np.array(found["virial"]), np.loadtxt(folder / "forces")


@pytest.mark.parametrize("method", ["langevin", "nose-hoover"])
def test_a_schedule_along_a_ramp_moves_the_atoms_and_the_box_as_the_ramp_does(simulate, method):
    settings = NO_FORCES | thermostat(method, 0.05) | {"dynamics.barostat": "isotropic", "dynamics.pressure": "99 bar"}
    settings |= {"dynamics.barostat_time": "0.25 ps", "dynamics.compressibility": "0.001 /bar"}
    ramp, schedule = (
        simulate(GAS, 200, 50, settings | {"dynamics.temperature": target})
        for target in ("100 to 900 K", "100 K at 0 ps, 300 K at 0.1 ps, 1700 K at 0.8 ps")
    )
    assert schedule.velocities == pytest.approx(ramp.velocities, abs=1e-3)
    assert schedule.box == pytest.approx(ramp.box, abs=1e-5)


def test_each_bath_follows_its_own_schedule_from_the_temperature_that_was_drawn(simulate):
    baths = {
        "a": {"atoms": "index 1 to 10", "temperature": "0 K at 0.1 ps, 500 K at 0.1 ps"},
        "b": {"atoms": "index 11 to 20", "temperature": "500 K at 0.04 ps, 0 K at 0.04 ps, 0 K at 0.16 ps, repeat"},
    }
    settings = NO_FORCES | {"dynamics.temperature": "", "dynamics.velocity_temperature": "40 K"}
    for name, keys in baths.items():
        settings |= {f"thermostat {name}.{key}": value for key, value in (keys | {"method": "langevin"}).items()}
    log = simulate(GAS, 110, 1, settings).log
    for name, cold_steps in (("a", range(50)), ("b", [*range(20, 80), *range(100, 110)])):
        found = log[f"temperature_{name}"]
        assert found[0] == pytest.approx(40, rel=1e-5)
        has_friction_alone = abs(found[1:] / found[:-1] - np.exp(-2 * 0.002)) < 1e-6
        assert list(np.flatnonzero(has_friction_alone)) == list(cold_steps)


def test_velocities_drawn_at_zero_are_at_rest_until_the_bath_warms_them(simulate):
    log = simulate(
        GAS, 100, 100, NO_FORCES | thermostat("langevin", 0.02) | {"dynamics.velocity_temperature": "0 K"}
    ).log
    assert log["kinetic"][0] == 0
    assert log["temperature"][1] == pytest.approx(TEMPERATURE, rel=0.5)


@pytest.mark.parametrize(("normal", "pressure"), [(2, "150 150 none bar"), (0, "none 150 150 bar")])
def test_a_tension_lowers_the_pressure_that_an_ideal_gas_bears_in_the_plane(simulate, normal, pressure):
    gas = scattered(np.diag([2.2, 2.4, 2.5]), (ARGON,) * 30, seed=3)
    settings = NO_FORCES | thermostat("langevin", 0.05) | {"dynamics.timestep": "10 fs"}
    settings |= {"dynamics.barostat": "semi-isotropic", "dynamics.barostat_time": "0.5 ps"}
    settings |= {"dynamics.pressure": pressure, "dynamics.normal_axis": "xyz"[normal]}
    settings |= {"dynamics.surface_tension": "20 mN/m", "dynamics.compressibility": "0.015 /bar"}
    end = simulate(gas, 20000, 100, settings)
    in_plane = 150 - 200 / gas.box[normal, normal]
    reduced = end.log["volume"][5:] * in_plane / (BAR * BOLTZMANN * TEMPERATURE)
    assert reduced.mean() == pytest.approx(31, abs=4 * np.sqrt(31 / len(reduced)))
    factors = np.diag(end.box) / np.diag(gas.box)
    assert factors[normal] == pytest.approx(1, abs=1e-12)
    assert factors[normal - 1] == pytest.approx(factors[normal - 2], rel=1e-9)


def test_an_empty_box_creeps_by_each_axiss_pressure_and_compressibility(simulate):
    at_rest = System(np.diag([3.0, 4.0, 5.0]), (ARGON,), np.ones((1, 3)), np.zeros((1, 3)))
    settings = NO_FORCES | thermostat("none", 0) | {"dynamics.temperature": "0 K", "dynamics.barostat_time": "0.5 ps"}
    settings |= {"dynamics.barostat": "semi-isotropic", "dynamics.pressure": "10 10 30 bar"}
    settings |= {"dynamics.compressibility": "4e-5 4e-5 1e-5 /bar", "dynamics.surface_tension": "300 bar*nm"}
    strain = np.log(np.diag(simulate(at_rest, 500, 500, settings).box) / (3, 4, 5))
    excess = np.array([300 / 5 - 10, 300 / 5 - 10, -30])
    assert strain == pytest.approx(np.array([4e-5, 4e-5, 1e-5]) * excess / 3 * (1 / 0.5), rel=1e-3)


@pytest.mark.parametrize(("motion", "ranks"), [("remove", 1), ("keep", 2)])
def test_a_group_loses_the_motion_of_its_centre_and_three_freedoms(simulate, motion, ranks):
    gas = scattered(BOX, (ARGON,) * 20, seed=2)
    gas = replace(gas, velocities=np.random.default_rng(1).normal(0.2, 0.3, (20, 3)))
    settings = NO_FORCES | {"com_motion first.atoms": "index 1 to 8", "dynamics.com_motion": motion}
    end = simulate(gas, 10, 5, settings, ranks=ranks)
    groups, left = [slice(0, 8), slice(8, 20)][: 1 + (motion == "remove")], gas.velocities.copy()
    for group in groups:
        left[group] -= left[group].mean(axis=0)
    assert end.velocities == pytest.approx(left, abs=1e-6)
    twice_kinetic = gas.masses() @ (left**2).sum(axis=1)
    assert end.log["temperature"] == pytest.approx(twice_kinetic / (BOLTZMANN * (60 - 3 * len(groups))), rel=1e-5)
    assert np.ptp(end.log["conserved"]) < 1e-3


@pytest.mark.parametrize(
    "bath",
    [
        thermostat("bussi", 0.02),
        thermostat("langevin", 0.02),
        {"thermostat a.atoms": "index 1 to 4", "thermostat b.atoms": "index 5 6"}
        | {
            f"thermostat {name}.{key}": value
            for name in "ab"
            for key, value in (("method", "bussi"), ("time", "20 fs"))
        },
    ],
)
def test_baths_give_half_kt_to_each_freedom_that_stopped_centres_leave(simulate, bath):
    """The atoms are held by springs, so their centres would not stay still by themselves."""
    atoms = scattered(BOX, (ARGON,) * 6, seed=2)
    settings = NO_FORCES | bath | {"restraints.atoms": "all", "restraints.k": "3000 kJ/mol/nm^2"}
    settings |= {"com_motion a.atoms": "index 1 2", "com_motion b.atoms": "index 3 4", "dynamics.com_motion": "remove"}
    log = simulate(atoms, 20000, 25, settings).log
    assert log["temperature"].mean() == pytest.approx(TEMPERATURE, rel=4 * np.sqrt(2 / 9 / len(log["step"])))
    if bath.get("dynamics.thermostat") != "langevin":
        assert log["kinetic"].mean() == pytest.approx(9 / 2 * BOLTZMANN * TEMPERATURE, rel=0.07)


def test_references_that_stay_are_their_files_numbers_whatever_the_box(tmp_path, device, simulate):
    gas = scattered(BOX, (ARGON,) * 20, seed=2)
    gas = replace(gas, positions=(0.1 + 0.8 * gas.positions @ np.linalg.inv(gas.box) % 1) @ gas.box)
    away = np.random.default_rng(1).normal(0, 0.03, (20, 3))
    references = replace(gas, box=1.1 * gas.box, positions=gas.positions - away)
    (tmp_path / "reference.gro").write_text("\n".join(coordinates_text(references)))
    settings = NO_FORCES | {"restraints.atoms": "all", "restraints.k": "500 kJ/mol/nm^2", "dynamics.held_atoms": "stay"}
    settings |= {"restraints.reference": tmp_path / "reference.gro"}
    energy, virial, forces = evaluate(gas, tmp_path, settings, device=device)
    assert energy["restraint"] == pytest.approx(250 * (away**2).sum(), rel=1e-6)
    assert forces == pytest.approx(-500 * away, abs=1e-3)
    assert virial == pytest.approx((gas.positions.T @ forces + forces.T @ gas.positions) / 2, abs=1e-2)

    settings |= thermostat("none", 0) | {"dynamics.barostat": "anisotropic", "dynamics.pressure": "3000 bar"}
    end = simulate(
        gas, 300, 20, settings | {"dynamics.barostat_time": "0.5 ps", "dynamics.compressibility": "3e-5 /bar"}
    )
    assert end.log["volume"][-1] < 0.95 * gas.volume()
    assert end.log["restraint"][-1] == pytest.approx(
        250 * ((end.positions - references.positions) ** 2).sum(), rel=1e-5
    )
    assert np.ptp(end.log["conserved"]) < 0.01 * np.ptp(end.log["total"])


def test_references_that_stay_are_not_joined_across_the_faces_of_their_files_box(tmp_path):
    chain = System(3 * np.eye(3), (CHAIN,), np.array(CHAIN.shape) + np.array([2.95, 1, 1]))
    lines = coordinates_text(chain)
    (tmp_path / "reference.gro").write_text("\n".join([*lines[:-1], "3.1 3.1 3.1"]))
    settings = {"restraints.atoms": "all", "restraints.k": "500 kJ/mol/nm^2", "dynamics.held_atoms": "stay"}
    settings |= {"restraints.reference": tmp_path / "reference.gro", "system.replicate": "2 1 1"}
    assert evaluate(chain, tmp_path, settings, device="cpu")[0]["restraint"] == pytest.approx(0, abs=1e-9)


def test_a_corrected_slab_does_not_feel_the_boxs_height_or_its_faces(tmp_path, device):
    exact = {"pme.accuracy": 1e-6, "forces.lj": "none"}
    system = slab(7, 2)
    plain, plain_virial, plain_forces = evaluate(system, tmp_path, exact, device=device)
    energy, virial, forces = evaluate(system, tmp_path, exact | SLAB_CORRECTION, device=device)
    q, z = np.concatenate([molecule.charges for molecule in system.molecules]), system.positions[:, 2]
    factor = 2 * np.pi * COULOMB / system.volume()
    added = factor * ((q @ z) ** 2 - 2 * q @ z**2 - 4 * 7**2 / 12)
    assert energy["coulomb"] - plain["coulomb"] == pytest.approx(added, rel=1e-5)
    assert forces - plain_forces == pytest.approx(np.outer(-2 * factor * q * (q @ z - 2 * z), (0, 0, 1)), abs=1e-3)
    assert virial - plain_virial == pytest.approx(added * np.diag([1, 1, -1]), abs=1e-2)

    across, across_virial, across_forces = evaluate(
        slab(10, -1), tmp_path, exact | SLAB_CORRECTION, device=device, ranks=3
    )
    assert across["coulomb"] == pytest.approx(energy["coulomb"], abs=0.05)
    assert across_forces == pytest.approx(forces, abs=0.2)
    assert across_virial == pytest.approx(virial, abs=0.2)


def test_a_slab_needs_a_vacuum_which_may_hold_a_vapour(tmp_path):
    planes = np.mgrid[:16, :16, :16].reshape(3, -1).T * 0.4
    vapour = np.linspace((0, 0, 6.4), (0, 6, 18.8), 60)
    positions = np.concatenate([planes, vapour])
    molecules = (ION, *(ARGON,) * (len(positions) - 1))
    tall = System(np.diag([6.4, 6.4, 19.2]), molecules, positions)
    plain, corrected = (evaluate(tall, tmp_path, more)[0]["coulomb"] for more in ({}, SLAB_CORRECTION))
    assert corrected - plain == pytest.approx(-2 * np.pi * COULOMB / tall.volume() * 19.2**2 / 12, rel=1e-4)
    crystal = System(np.diag([6.4] * 3), molecules[: len(planes)], planes)
    assert "finds no vacuum" in refusal("energy", write_input(crystal, tmp_path), settings=SLAB_CORRECTION)


def test_a_sheet_of_charge_that_crosses_the_boxs_face_is_still_repelled_evenly(simulate):
    box, speeds = np.diag([2.0, 2.0, 14.0]), np.array([[0, 0, 0], [0, 0, 0.0]])
    pair = System(box, (ION,) * 2, np.array([[1, 1, 11.3], [1, 1, 13.9]]), speeds)
    end = simulate(pair, 150, 10, SLAB_CORRECTION | {"pme.accuracy": 1e-6})
    gain = 2 * np.pi * COULOMB / 4 / pair.masses()[0] * 0.3
    assert end.positions[1, 2] > 14
    assert end.velocities[:, 2] == pytest.approx([-gain, gain], rel=2e-3)
    assert np.ptp(end.log["conserved"]) < 1e-3 * end.log["kinetic"][-1]


@pytest.mark.parametrize("reproducible", ["no", "yes"])
def test_all_of_these_go_on_across_a_restart_on_other_ranks(tmp_path, device, reproducible):
    run = ("run", write_input(slab(7, -1), tmp_path), "--restart=auto", "--out")
    common = {"dynamics.reproducible": reproducible, "output.energy_every": 10, "dynamics.steps": 120}
    settings = common | SLAB_CORRECTION | {"forces.tail_correction": "energy", "forces.tail_pairs": "not-excluded"}
    settings |= {"dynamics.seed": 3, "dynamics.timestep": "1 fs", "dynamics.velocity_temperature": "90 K"}
    for name, atoms, method in (("a", "water", "bussi"), ("b", "not water", "langevin")):
        settings |= {f"thermostat {name}.atoms": atoms, f"thermostat {name}.method": method}
        settings |= {f"thermostat {name}.temperature": "100 K at 0 fs, 900 K at 70 fs, repeat"}
    settings |= {"com_motion a.atoms": "water", "dynamics.com_motion": "remove", "dynamics.held_atoms": "stay"}
    settings |= {"restraints.atoms": "name Ar", "restraints.k": "500 kJ/mol/nm^2", "dynamics.barostat_time": "0.25 ps"}
    settings |= {"dynamics.barostat": "semi-isotropic", "dynamics.surface_tension": "30 mN/m"}
    tessera(*run, tmp_path / "a", settings=settings, device=device)
    tessera(*run, tmp_path / "b", settings=settings | {"dynamics.steps": 50}, device=device)
    tessera(*run, tmp_path / "b", settings=common, device=device, ranks=2)
    if reproducible == "yes":
        assert_same_bits(tmp_path / "b", tmp_path / "a")
    for resumed, whole in zip(saved_state(tmp_path / "b"), saved_state(tmp_path / "a"), strict=True):
        assert resumed == pytest.approx(whole, abs=0.02)
    log = energy_log(tmp_path / "b")
    assert np.ptp(log["conserved"]) < 0.03 * np.ptp(log["total"])
