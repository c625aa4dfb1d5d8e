"""A run that cannot go on says where and why, and keeps its last good state."""

import re
from dataclasses import replace

import h5py
import numpy as np
import pytest
from harness import energy_log, message_of, saved_step
from simulations import start
from systems import ARGON, CHAIN, System


@pytest.mark.parametrize(("distance", "cause"), [(0, "not finite at step 0"), (0.05, "blew up at step 0")])
@pytest.mark.parametrize("ranks", [1, 2])
def test_overlapping_atoms_are_named(tmp_path, device, ranks, distance, cause):
    positions = np.array([(2, 2, 2), (1.49, 1.49, 1.49), (1.49 + distance, 1.49, 1.49)])
    system = System(3 * np.eye(3), (ARGON,) * 3, positions)
    message = message_of(start(system, tmp_path / "run", 100, 10, ranks=ranks, device=device, status=3))
    assert cause in message
    assert sorted(re.search(r"on atom (\d).* Lennard-Jones pair with atom (\d)", message).groups()) == ["2", "3"]
    assert "minimise" in message


@pytest.mark.parametrize("ranks", [1, 2])
def test_an_angle_too_stiff_for_the_timestep_is_named(tmp_path, device, ranks):
    stiff = replace(CHAIN, name="stiff", angles=(*CHAIN.angles[:2], ((2, 3, 4), 112, 1e6)))
    system = System(3 * np.eye(3), (ARGON, stiff), np.vstack([(0.3, 0.3, 0.3), np.add(CHAIN.shape, 1.4)]))
    message = message_of(start(system, tmp_path / "run", 100, 10, ranks=ranks, device=device, status=3))
    assert "from the angle of atoms 4 5 6" in message
    assert "timestep" in message


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_state_from_just_before_is_saved(tmp_path, device, ranks):
    """Two atoms with tiny cores fly so fast that one step takes them from outside to deep inside."""
    velocities = np.array([(25.0, 0, 0), (-25, 0, 0)])
    system = System(np.diag([60.0, 3, 3]), (ARGON,) * 2, np.array([(2.0, 1, 1), (52.31, 1, 1)]), velocities)
    soft = {"forces.lj_scale": 1e-9}
    message = message_of(start(system, tmp_path / "run", 2000, 10, soft, ranks=ranks, device=device, status=3))
    failed_at, out = int(re.search(r"blew up at step (\d+)", message)[1]), tmp_path / "run/out"
    assert failed_at == 503
    assert failed_at - 100 <= saved_step(out / "checkpoint.h5") <= failed_at
    with h5py.File(out / "checkpoint.h5") as file:
        np.testing.assert_allclose(file["particles/all/velocity/value"][0], velocities, atol=1e-3)
    assert all(np.isfinite(column).all() for column in energy_log(out).values())
