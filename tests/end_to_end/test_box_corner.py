"""A LAMMPS box may begin anywhere, and users see positions as their file has them."""

import h5py
import numpy as np
import pytest
from direct_sums import System, shaken_grid
from harness import report, saved_state, tessera

CORNER = np.array([-2.5, 40.0, -7.0])
PAIRS = "Pair Coeffs # lj/cut\n\n1 1 1\n2 1 1"
RUN = "[system]\nunits = lj\ntopology = a.data\n[forces]\ncutoff = 2\n[dynamics]\nseed = 1\ntemperature = 0.1\n"


def write_data(path, system, corner):
    text = System(system.positions + corner, system.edges, system.types).data_file(PAIRS)
    for axis, low, edge in zip("xyz", corner, system.edges, strict=True):
        text = text.replace(f"0 {edge} {axis}lo", f"{low} {low + edge} {axis}lo")
    path.write_text(text)


def read_data(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    bounds = np.array([row[:2] for row in rows if row and row[-1] in ("xhi", "yhi", "zhi")], dtype=float)
    return bounds, np.array([row[3:6] for row in rows if len(row) == 9 and row[0].isdigit()], dtype=float)


@pytest.fixture
def grid(tmp_path):
    system = shaken_grid((4, 4, 5), 1.25)
    write_data(tmp_path / "a.data", system, CORNER)
    (tmp_path / "run.ini").write_text(RUN)
    return system


@pytest.mark.parametrize("periodic", ["x y z", "x y"])
def test_selections_frames_and_the_final_file_keep_the_corner(grid, tmp_path, device, periodic):
    """Through a replication, a restart and a further stage."""
    start = np.vstack([grid.positions, grid.positions + grid.edges * (1, 0, 0)]) + CORNER
    is_frozen = start[:, 2] < -4.5
    settings = {"system.periodic": periodic, "system.replicate": "2 1 1", "dynamics.frozen": "z < -4.5"}
    settings |= {"output.final": "end.data", "output.trajectory": "a.h5md", "output.trajectory_every": 5}
    stage = {"system.coordinates": tmp_path / "first/checkpoint.h5", "dynamics.velocities": "random"}
    for out, steps, ranks, more in [("first", 5, 2, {}), ("first", 10, 3, {}), ("second", 5, 1, stage)]:
        how = {"settings": settings | more | {"dynamics.steps": steps}, "ranks": ranks, "device": device}
        tessera("run", tmp_path / "run.ini", "--out", tmp_path / out, "--restart", "auto", **how)
        assert list(~saved_state(tmp_path / out)[1].any(axis=1)) == list(is_frozen)
        bounds, final = read_data(tmp_path / out / "end.data")
        np.testing.assert_allclose(bounds, np.column_stack([CORNER, CORNER + grid.edges * (2, 1, 1)]), atol=1e-9)
        np.testing.assert_allclose(final[is_frozen], start[is_frozen], atol=1e-9)
        with h5py.File(tmp_path / out / "a.h5md") as file:
            last_frame = file["particles/all/position/value"][-1] / 0.3405
        np.testing.assert_allclose(last_frame, final, atol=1e-4)


def test_a_reference_lies_where_its_own_file_has_it(grid, tmp_path):
    """Along the open axis its box begins elsewhere, and its atoms are 0.1 higher."""
    lower = np.array([0, 0, 3.0])
    moved = System(grid.positions + lower + (0, 0, 0.1), grid.edges + lower, grid.types)
    write_data(tmp_path / "reference.data", moved, CORNER - lower)
    settings = {"restraints.atoms": "all", "restraints.k": 2, "restraints.reference": tmp_path / "reference.data"}
    energy = report("energy", tmp_path / "run.ini", settings=settings | {"system.periodic": "x y"})["energy"]
    assert energy["restraint"] == pytest.approx(80 * 0.1**2, rel=1e-4)
