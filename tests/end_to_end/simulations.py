"""Runs of generated systems, for the tests of dynamics."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from harness import IS_SANITIZED, energy_log, logged_steps, saved_state, summary, tessera
from systems import mixture, write_input

BOLTZMANN = 0.008314462618
BAR = 16.6053907  # in one kJ/mol/nm^3
TEMPERATURE = 300
BOX = [(2.3, 0, 0), (-0.9, 2.4, 0), (0.7, -1.0, 2.2)]
MIXTURE = mixture(BOX)
NO_FORCES = {"forces.lj": "none", "forces.coulomb": "none"}

long_sampling = pytest.mark.skipif(IS_SANITIZED, reason="shorter tests take the same code through the sanitizers")


@dataclass
class Outcome:
    log: dict
    plan: dict
    positions: np.ndarray  # Unwrapped.
    velocities: np.ndarray
    box: np.ndarray
    folder: Path


def start(system, folder, steps, every, settings=None, **how):
    folder.mkdir()
    settings = {"dynamics.seed": 11, "dynamics.steps": steps, "output.energy_every": every} | (settings or {})
    has_bath = any(settings.get(f"dynamics.{bath}", "none") != "none" for bath in ("thermostat", "barostat"))
    if has_bath or system.velocities is None:
        settings = {"dynamics.temperature": f"{TEMPERATURE} K"} | settings
    return tessera("run", write_input(system, folder), "--out", folder / "out", settings=settings, **how)


def simulator(tmp_path, device):
    """Runs a system for `steps`, with a row at each multiple of `every`, which must all be there once."""
    folders = (tmp_path / str(number) for number in itertools.count())

    def run(system, steps, every, settings=None, first_row=True, **how):
        out = next(folders) / "out"
        start(system, out.parent, steps, every, settings, device=device, **how)
        last = steps if (settings or {}).get("dynamics.method") != "minimize" else logged_steps(out)[-1]
        assert logged_steps(out) == [*range(0 if first_row else every, last, every), last]
        return Outcome(energy_log(out), summary(out)["plan"], *saved_state(out), out)

    return run


def thermostat(name, time_ps):
    return {"dynamics.thermostat": name} | ({} if name == "none" else {"dynamics.thermostat_time": f"{time_ps} ps"})


def displacements(system, positions):
    """The input is wrapped, so whole cells do not count."""
    cells = (positions - system.positions) @ np.linalg.inv(system.box)
    return (cells - cells.round()) @ system.box


def constraints_of(system):
    """Both atoms and the length of each."""
    rows = [(*np.add(pair, atoms.start), length) for m, atoms in system.placed() for pair, length in m.constraints]
    return [np.array(column) for column in zip(*rows, strict=True)]
