"""The barostats, imposed strain and the ramp of the Lennard-Jones scale."""

from dataclasses import replace

import numpy as np
import pytest
from harness import PEPTIDE, ROOT, energy_log, report, run_peptide, summary, tessera
from simulations import BAR, BOLTZMANN, BOX, MIXTURE, NO_FORCES, TEMPERATURE, constraints_of, long_sampling, thermostat
from systems import ARGON, WATER, scattered

KT = BOLTZMANN * TEMPERATURE
COPPER = ROOT / "run/examples/copper/run.ini"


def barostat(kind, pressure, time_ps, compressibility):
    values = {"barostat": kind, "pressure": f"{pressure} bar", "barostat_time": f"{time_ps} ps"}
    return {f"dynamics.{key}": value for key, value in values.items()} | {
        "dynamics.compressibility": f"{compressibility} /bar"
    }


def slope_of_log_ratio(first, second):
    """Of the second sample's density over the first's, with its error: a logistic fit, which needs no bins."""
    x = np.concatenate([first, second])
    design, is_second, fit = np.c_[np.ones(len(x)), x - x.mean()], np.arange(len(x)) >= len(first), np.zeros(2)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-design @ fit))
        curvature = (design.T * chance * (1 - chance)) @ design
        fit += np.linalg.solve(curvature, design.T @ (is_second - chance))
    return fit[1], np.sqrt(np.linalg.inv(curvature)[1, 1])


@long_sampling
@pytest.mark.parametrize(("change_every", "steps", "row_every"), [(10, 200000, 400), (1, 50000, 100)])
def test_volumes_at_two_pressures_differ_as_boltzmann_says(simulate, change_every, steps, row_every):
    """Rows are two relaxation times apart. Only a slow barostat shows a fault that the fluid's own noise can hide."""
    fluid, pressures = scattered(1.3 * np.eye(3), (ARGON,) * 24, seed=1, gap=0.3), (1500, 2100)
    common = thermostat("langevin", 0.3) | {"dynamics.timestep": "10 fs"}
    baths = [barostat("isotropic", p, change_every / 4, 2e-4) | {"dynamics.seed": p} for p in pressures]
    volumes = [simulate(fluid, steps, row_every, common | bath).log["volume"][5:] for bath in baths]
    slope, error = slope_of_log_ratio(*volumes)
    assert error < 0.1 * abs(slope)
    assert slope == pytest.approx(-np.ptp(pressures) / (BAR * KT), abs=4 * error)


@pytest.mark.parametrize(
    ("kind", "pressure", "change_every"),
    [
        ("isotropic", "100", 10),
        ("semi-isotropic", "none none 100", 10),
        ("semi-isotropic", "100 100 none", 10),
        ("isotropic", "100", 1),
        ("semi-isotropic", "none none 100", 2),
    ],
)
def test_an_ideal_gas_of_rigid_molecules_has_the_exact_volumes(simulate, kind, pressure, change_every):
    gas = scattered(BOX, (WATER,) * 30, seed=3)
    settings = NO_FORCES | thermostat("langevin", 0.02) | barostat(kind, pressure, 0.12 * change_every, 0.01)
    end = simulate(gas, 100000, 100 * change_every, settings | {"dynamics.timestep": "4 fs"})
    reduced = end.log["volume"][1:] * 100 / (BAR * KT)
    assert reduced.mean() == pytest.approx(31, abs=4 * np.sqrt(31 / len(reduced)))
    assert reduced.var() == pytest.approx(31, rel=4 * np.sqrt(2.2 / len(reduced)))
    factors = end.box[2] / gas.box[2]
    np.testing.assert_allclose(end.box, gas.box * factors, rtol=1e-9)
    assert factors[0] == pytest.approx(factors[1])
    assert [word == "none" for word in pressure.split() * 3][:3] == list(abs(factors - 1) < 1e-12)


def test_a_cold_crystal_takes_each_axis_to_its_own_pressure(tmp_path, device):
    settings = thermostat("langevin", 1) | barostat("anisotropic", "20000 -5000 none", 0.1, 1e-6)
    settings |= {"dynamics.temperature": "0 K", "dynamics.steps": 1500, "system.replicate": "3 3 3"}
    tessera("run", COPPER, "--out", tmp_path, settings=settings, device=device)
    log = energy_log(tmp_path)
    assert (log["pressure_xx"][-1], log["pressure_yy"][-1]) == pytest.approx((20000, -5000), abs=20)
    assert log["box_cz"][-1] == log["box_cz"][0]


@pytest.mark.parametrize(
    ("change", "ranks"),
    [
        (barostat("anisotropic", 3000, 0.5, 2e-4), 4),
        ({"dynamics.strain_rate": "-200 0 500 /ns"}, 4),
        ({"forces.lj_scale": "1 to 3"}, 1),
    ],
    ids=["shrinking", "strained", "ramped"],
)
def test_the_work_is_accounted_for_and_the_end_is_a_fresh_start_s(simulate, device, change, ranks):
    settings = thermostat("bussi", 0.1) | {
        "dynamics.timestep": "1 fs",
        "pme.accuracy": 1e-5,
        "forces.tail_correction": "yes",
    }
    end = simulate(MIXTURE, 1000, 100, settings | change, ranks=ranks)
    assert np.ptp(end.log["conserved"]) < 0.01 * np.ptp(end.log["total"])
    i, j, lengths = constraints_of(MIXTURE)
    np.testing.assert_allclose(np.linalg.norm(end.positions[j] - end.positions[i], axis=1), lengths, rtol=2e-6)
    if "dynamics.barostat" in change:
        assert end.log["volume"][-1] < 0.7 * MIXTURE.volume()
    if "dynamics.strain_rate" in change:
        np.testing.assert_allclose(end.box, MIXTURE.box * (0.8, 1, 1.5), rtol=1e-9)

    settings |= {
        "system.coordinates": end.folder / "checkpoint.h5",
        "forces.lj_scale": 3 if "forces.lj_scale" in change else 1,
    }
    fresh = report(
        "energy", end.folder.parent / "s.ini", settings=settings | {"dynamics.temperature": "300 K"}, device=device
    )
    assert fresh["energy"]["lj"] == pytest.approx(end.log["lj"][-1], rel=1e-5)
    assert fresh["energy"]["potential"] == pytest.approx(end.log["potential"][-1], abs=0.2)


@pytest.mark.parametrize(
    ("change_every", "more"),
    [(1, {}), (2, {"forces.lj": "truncate", "forces.electric_field": "0 0 2 V/nm", "dynamics.frozen": "index 1"})],
)
def test_frequent_changes_neither_add_to_the_error_in_conserved_nor_hide_it(simulate, change_every, more):
    settings = thermostat("bussi", 0.1) | {"dynamics.timestep": "1 fs", "forces.tail_correction": "yes"} | more
    fixed = simulate(MIXTURE, 600, 1, settings).log
    shrinking = simulate(MIXTURE, 600, 1, settings | barostat("anisotropic", 1200, change_every / 40, 4e-5)).log
    assert shrinking["volume"][-1] < 0.7 * MIXTURE.volume()
    for measure in (np.ptp, lambda conserved: np.diff(conserved).std()):
        assert measure(shrinking["conserved"]) == pytest.approx(measure(fixed["conserved"]), rel=0.5)


@pytest.mark.parametrize(("reproducible", "ranks"), [("no", 1), ("yes", 2)])
def test_lists_keep_the_pairs_that_a_compression_brings_within_the_cutoff(simulate, device, reproducible, ranks):
    """The steps are too short for any atom to move by itself, so only the strain asks for a buffer."""
    fluid = scattered(BOX, (ARGON,) * 200, seed=1, gap=0.3)
    settings = {"dynamics.reproducible": reproducible, "forces.lj": "truncate", "dynamics.timestep": "1e-3 fs"}
    still = replace(fluid, velocities=np.zeros_like(fluid.positions))
    end = simulate(still, 39, 39, settings | {"dynamics.strain_rate": "-240 -240 -240 /ps"}, ranks=ranks)
    assert end.plan["search_every"] > 1
    settings["system.coordinates"] = end.folder / "checkpoint.h5"
    fresh = report("energy", end.folder.parent / "s.ini", settings=settings, device=device)
    assert end.log["lj"][-1] == pytest.approx(fresh["energy"]["lj"], abs=1e-3)


def test_neither_a_barostat_nor_reports_cost_a_rebuild_or_a_wait(device):
    settings = barostat("isotropic", 1, 0.25, 4.5e-5) | {"output.energy_every": 3}
    plain, found = (report("bench", PEPTIDE, "--steps=300", device=device, settings=s) for s in ({}, settings))
    assert found["plan"]["search_every"] >= max(plain["plan"]["search_every"] / 2, 20)
    assert found["host_waits"]["most"] == 0


@pytest.mark.parametrize("name", ["nose-hoover", "bussi"])
def test_a_restart_continues_the_baths(tmp_path, device, name):
    settings = thermostat(name, 0.05) | barostat("isotropic", 1, 0.5, 4.5e-5)
    run_peptide(tmp_path / "whole", 60, settings=settings, device=device)
    for steps in (25, 40, 60):
        run_peptide(tmp_path / "parts", steps, "--restart", "auto", settings=settings, device=device)
    whole, parts = energy_log(tmp_path / "whole"), energy_log(tmp_path / "parts")
    assert np.ptp(whole["volume"]) > 1e-2
    np.testing.assert_allclose(parts["volume"], whole["volume"], rtol=1e-5)
    for column in ("kinetic", "conserved"):
        np.testing.assert_allclose(parts[column], whole[column], atol=0.5)


def test_a_box_may_not_outgrow_the_mesh_that_it_was_given(tmp_path, device):
    mesh = {"pme.grid": "20 20 20", "pme.order": 4, "pme.accuracy": 5e-5}
    settings = mesh | {"dynamics.strain_rate": "0 0 2 /ps", "dynamics.timestep": "1 fs"}
    result = run_peptide(tmp_path, 1000, settings=settings, device=device, status=3)
    assert result.stderr.count("the mesh stays as it is") == 1
    assert "the box has outgrown its mesh" in result.stderr


def test_the_plan_gives_a_list_one_unit_and_the_record_keeps_its_form(tmp_path):
    settings = {
        "dynamics.temperature": "300 to 310 K",
        "dynamics.barostat": "anisotropic",
        "dynamics.pressure": "0 0 none bar",
        "dynamics.strain_rate": "0 0 2 /ns",
    }
    plan = run_peptide(tmp_path, 1, settings=settings).stdout
    for text in ("temperature = 300 to 310 K,", "pressure = 0 0 none bar,", "strain_rate = 0 0 0.002 /ps\n"):
        assert text in plan
    assert summary(tmp_path)["settings"]["dynamics"]["pressure"] == "0 bar 0 bar none"
