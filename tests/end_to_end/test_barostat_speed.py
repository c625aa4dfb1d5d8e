"""The barostat's ensemble is exact, and its speed suits the material with no help."""

import numpy as np
import pytest
from harness import energy_log, tessera
from simulations import BAR, BOLTZMANN, NO_FORCES, TEMPERATURE, thermostat
from systems import ARGON, scattered

KT = BOLTZMANN * TEMPERATURE


@pytest.mark.parametrize(("name", "exact"), [("langevin", 5), ("bussi", 4)])
def test_an_ideal_gas_has_the_exact_mean_volume(simulate, name, exact):
    """Four atoms show a bias of a quarter of one as 5%. Bussi's thermostat removes the total momentum."""
    gas = scattered(3 * np.eye(3), (ARGON,) * 4, seed=1)
    settings = {"dynamics.barostat": "isotropic", "dynamics.pressure": "5 bar", "dynamics.barostat_time": "0.05 ps"}
    settings |= {"dynamics.compressibility": "0.1 /bar"}
    volume = simulate(gas, 300000, 50, NO_FORCES | thermostat(name, 0.004) | settings).log["volume"][1:]
    blocks = volume.reshape(30, -1).mean(axis=1) * 5 / (BAR * KT)
    error = blocks.std(ddof=1) / np.sqrt(len(blocks))
    assert error < 0.06
    assert blocks.mean() == pytest.approx(exact, abs=3.5 * error)


def test_a_gas_reaches_its_pressure_with_no_compressibility_given(simulate):
    gas = scattered(3 * np.eye(3), (ARGON,) * 200, seed=1, gap=0.1)
    settings = {"dynamics.barostat": "isotropic", "dynamics.pressure": "50 bar", "dynamics.barostat_time": "0.5 ps"}
    volume = simulate(gas, 20000, 100, NO_FORCES | thermostat("langevin", 0.05) | settings).log["volume"]
    assert volume[80:].mean() == pytest.approx(201 * BAR * KT / 50, rel=0.08)


@pytest.mark.parametrize("compressibility", ["", "4.5e-5 /bar"])
def test_a_stiff_solid_has_its_own_volume_fluctuations(tmp_path, device, compressibility):
    """A Lennard-Jones crystal of nearest neighbours has the modulus 32 sqrt(2) epsilon / d^3: here 310 GPa."""
    epsilon, d, cells = 0.7, 2.55, 3
    basis = [(0, 0, 0), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5)]
    sites = np.array([np.add(cell, site) for cell in np.ndindex(cells, cells, cells) for site in basis]) * d * 2**0.5
    rows = [f"{i} 1 {x} {y} {z}" for i, (x, y, z) in enumerate(sites, 1)]
    bounds = [f"0 {cells * d * 2**0.5} {k}lo {k}hi" for k in "xyz"]
    sections = ["Masses\n\n1 190\n", f"Pair Coeffs # lj/cut\n\n1 {epsilon} {d / 2 ** (1 / 6)}\n", "Atoms # atomic\n"]
    (tmp_path / "a.data").write_text(
        "\n".join(["", f"{len(sites)} atoms", "1 atom types", *bounds, "", *sections, *rows, ""])
    )
    (tmp_path / "a.ini").write_text("[system]\ntopology = a.data\nunits = metal\n[forces]\ncutoff = 3.1 A\n")
    settings = thermostat("langevin", 0.2) | {
        "dynamics.temperature": "100 K",
        "dynamics.timestep": "4 fs",
        "dynamics.barostat": "isotropic",
        "dynamics.barostat_time": "1 ps",
        "dynamics.compressibility": compressibility,
        "dynamics.steps": 30000,
        "dynamics.seed": 1,
        "output.energy_every": 50,
    }
    result = tessera("run", tmp_path / "a.ini", "--out", tmp_path / "out", settings=settings, device=device)
    assert result.stderr.count("would make the barostat overshoot") == bool(compressibility)
    volume = energy_log(tmp_path / "out")["volume"][20:]
    modulus = 32 * 2**0.5 * epsilon / d**3
    assert volume.var() == pytest.approx(8.617333e-5 * 100 * volume.mean() / modulus, rel=0.35)
