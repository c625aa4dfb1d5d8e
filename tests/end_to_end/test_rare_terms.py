"""GROMACS's rarer functions against their formulas, terms between molecules, and periodic molecules."""

import numpy as np
import pytest
from harness import energy_log, refusal, report, saved_state, tessera
from systems import ARGON, CHAIN, ELEMENTS, System, coordinates_text, write_input
from terms import CASES, NO_PAIRS, Case, distorted_molecules, topology_text

ARGON_MASS = ELEMENTS["Ar"][1]


def length(r, i, j):
    return np.linalg.norm(r[j - 1] - r[i - 1])


def between(u, v):
    return np.arccos(u @ v / np.linalg.norm(u) / np.linalg.norm(v))


def angle(r, i, j, k):
    return between(r[i - 1] - r[j - 1], r[k - 1] - r[j - 1])


def dihedral(r, *atoms):
    a, b, c = np.diff(r[np.subtract(atoms, 1)], axis=0)
    return np.arctan2(np.linalg.norm(b) * a @ np.cross(b, c), np.cross(a, b) @ np.cross(b, c))


def restricted(x, rest_degrees, k):
    return k / 2 * (np.cos(x) - np.cos(np.radians(rest_degrees))) ** 2 / np.sin(x) ** 2


def well(r, low, up1, up2, k):
    return k / 2 * ((up2 - up1) * (2 * r - up2 - up1) if r > up2 else (r - np.clip(r, low, up1)) ** 2)


def beyond(phi, middle_degrees, half_degrees):
    return max(abs(np.angle(np.exp(1j * (phi - np.radians(middle_degrees))))) - np.radians(half_degrees), 0)


def manual_energies(r):
    """Of one molecule with the lines of the four cases, by the formulas of GROMACS's manual."""
    r12, r23, r34, r45 = (length(r, i, i + 1) for i in range(1, 5))
    polynomial = np.polynomial.polynomial.polyval
    pooled = sum(length(r, *pair) ** -6 for pair in ((1, 5), (2, 5), (2, 4))) ** (-1 / 6)
    return {
        "bond": 200 * (1 - np.exp(-15 * (r12 - 0.13))) ** 2
        + 2e4 * ((r23 - 0.12) ** 2 - 4 * (r23 - 0.12) ** 3)
        + 5e4 / 2 * (r34 - 0.12) ** 2
        - 5e3 / 2 * 0.3**2 * np.log(1 - (r45 / 0.3) ** 2),
        "angle": restricted(angle(r, 1, 2, 3), 125, 300)
        + 4e4 * (r23 - 0.12) * (r34 - 0.13)
        + 1e4 * (length(r, 3, 5) - 0.21) * (r34 - 0.12 + r45 - 0.13)
        + polynomial(angle(r, 2, 3, 4) - np.radians(120), (2, -20, 300, -120, 250))
        + 9e3 / 2 * np.sum((r[1] - 0.45 * r[0] - 0.55 * r[2]) ** 2),
        "dihedral": restricted(dihedral(r, 1, 2, 4, 3), 100, 0.2)
        + (9 * (np.sin(angle(r, 2, 3, 4)) * np.sin(angle(r, 3, 4, 5))) ** 3)
        * polynomial(np.cos(dihedral(r, 2, 3, 4, 5)), (2.4, -3, 0.4, 1.3, 0.5)),
        "restraint": well(length(r, 1, 3), 0.3, 0.4, 0.5, 900 + 800)
        + well(length(r, 2, 4), 0.1, 0.2, 0.4, 900)
        + well(length(r, 1, 5), 0.1, 0.2, 0.3, 900)
        + well(length(r, 1, 4), 0.1, 0.2, 0.3, 400)
        + well(pooled, 0.1, 0.15, 0.4, 1600)
        + 20 * (1 - np.cos(2 * (between(r[1] - r[0], r[1] - r[3]) - np.radians(70))))
        + 20 * (1 - np.cos(between(r[4] - r[0], np.eye(3)[2]) - np.radians(20)))
        + 30 / 2 * beyond(dihedral(r, 1, 2, 3, 4), -170, 5) ** 2
        + 5 / 2 * beyond(dihedral(r, 2, 3, 4, 5), 60, 20) ** 2,
    }


def write_case(case, system, folder):
    """Returns the run file."""
    run_file = write_input(system, folder)
    (folder / "s.top").write_text("\n".join(topology_text(case)) + "\n")
    return run_file


def forces_keys(settings):
    return {f"forces.{key}": value for key, value in settings.items()}


def test_energies_are_the_manuals_and_each_molecule_has_its_own(tmp_path, device):
    parts = [CASES[f"other-{name}"] for name in ("bonds", "angles", "dihedrals", "restraints")]
    system = distorted_molecules(CHAIN, np.random.default_rng(3))
    run_file = write_case(Case("", "".join(part.sections for part in parts)), system, tmp_path)
    how = {"settings": forces_keys(parts[-1].settings), "device": device, "ranks": 2}
    found = report("energy", run_file, "--per-atom", tmp_path / "atoms", **how)
    expected = [manual_energies(system.positions[atoms]) for _, atoms in system.placed()]
    for term in expected[0]:
        assert found["energy"][term] == pytest.approx(sum(energies[term] for energies in expected), rel=1e-5)
    by_atom = np.loadtxt(tmp_path / "atoms")
    np.testing.assert_allclose(by_atom[:, 0].reshape(-1, 5).sum(axis=1), [sum(e.values()) for e in expected], rtol=2e-5)
    virial = np.array(found["virial"]).flat[[0, 4, 8, 1, 2, 5]]
    np.testing.assert_allclose(by_atom[:, 1:].sum(axis=0), virial, atol=1e-5 * np.abs(virial).max())


def test_distance_restraints_act_unless_switched_off(tmp_path):
    case = Case("", "[distance_restraints]\n1 5 1 0 1 0 0.1 0.2 1")
    system = distorted_molecules(CHAIN, np.random.default_rng(3))
    run_file, keys = write_case(case, system, tmp_path), forces_keys(NO_PAIRS)
    lengths = np.linalg.norm(system.positions[::5] - system.positions[4::5], axis=1)
    assert (lengths > 0.2).all()
    expected = 1000 * 0.1 * (lengths - 0.15).sum()
    assert report("energy", run_file, settings=keys)["energy"]["restraint"] == pytest.approx(expected, rel=1e-5)
    assert "restraint" not in report("energy", run_file, settings=keys | {"forces.distance_restraints": "no"})["energy"]
    without = write_case(Case("", ""), system, tmp_path)
    idle = keys | {"forces.distance_restraint_k": "5 kJ/mol/nm^2"}
    assert "has no distance restraints" in refusal("energy", without, settings=idle)


def positions_in(structure):
    return np.array([line[20:44].split() for line in structure.read_text().splitlines()[2:-1]], dtype=float)


def test_molecules_tied_across_the_box_swing_through_domains_and_a_restart(tmp_path, device):
    """Two atoms 6 nm apart, through a face. The third is of the same type, and free."""
    box, k = np.diag([16.0, 3, 3]), 20
    start = np.array([(2, 1, 1), (8, 2, 2), (12, 1, 1)], dtype=float)
    run_file = write_input(System(box, (ARGON,) * 3, start, np.tile((3.0, 0, 0), (3, 1))), tmp_path)
    with open(tmp_path / "s.top", "a") as file:
        file.write(f"[intermolecular_interactions]\n[bonds]\n1 3 6 5 {k}\n")
    settings = forces_keys(NO_PAIRS) | {"dynamics.timestep": "10 fs", "dynamics.com_motion": "keep"}
    settings |= {"output.energy_every": 50, "output.final": "end.gro"}
    out = tmp_path / "out"
    tessera("run", run_file, "--out", out, settings=settings | {"dynamics.steps": 50}, device=device, ranks=3)
    (tmp_path / "s.top").unlink()
    how = {"settings": settings | {"dynamics.steps": 100}, "device": device}
    tessera("run", run_file, "--out", out, "--restart", "auto", **how)

    stretch = np.cos(np.sqrt(2 * k / ARGON_MASS) * np.array([0, 0.5, 1]))
    np.testing.assert_allclose(energy_log(out)["bond"], k / 2 * stretch**2, rtol=1e-4)
    expected = start + np.outer(3 + (1 - stretch[-1]) / 2 * np.array([-1, 0, 1]), (1, 0, 0))
    np.testing.assert_allclose(saved_state(out)[0], expected, atol=1e-4)
    np.testing.assert_allclose(positions_in(out / "end.gro"), expected, atol=1e-3)


def write_ring(folder, function):
    """Twelve atoms along x, the last bonded to the image of the first."""
    n, box = 12, np.diag([3.0, 3, 3])
    x = (np.arange(n) + 7.5) * 0.25
    system = System(box, (ARGON,) * n, np.column_stack([x, np.full(n, 2.99), np.ones(n)]))
    run_file = write_input(system, folder)
    lines = ["[defaults]", "1 2", "[atomtypes]", "Ar 18 40 0 A 0 0", "[moleculetype]", "RING 1", "[atoms]"]
    lines += [f"{i} Ar 1 MOL Ar 1" for i in range(1, n + 1)]
    lines += ["[bonds]", *(f"{i} {i % n + 1} {function}" for i in range(1, n + 1)), "[molecules]", "RING 1"]
    (folder / "s.top").write_text("\n".join(lines) + "\n")
    (folder / "s.gro").write_text("\n".join(coordinates_text(system)) + "\n")
    return run_file


def test_a_periodic_molecule_shrinks_its_box_and_is_written_inside_it(tmp_path, device):
    settings = forces_keys(NO_PAIRS) | {"dynamics.barostat": "anisotropic", "dynamics.pressure": "0 none none bar"}
    settings |= {"dynamics.compressibility": "1e-4 /bar", "dynamics.barostat_time": "0.2 ps", "dynamics.steps": 1000}
    settings |= {"dynamics.thermostat": "langevin", "dynamics.temperature": "0.01 K", "output.final": "end.gro"}
    tessera("run", write_ring(tmp_path, "3 0.24 500 5"), "--out", tmp_path / "out", settings=settings, device=device)
    edge = saved_state(tmp_path / "out")[2][0, 0]
    assert edge == pytest.approx(12 * 0.24, rel=2e-3)
    assert np.sort(positions_in(tmp_path / "out/end.gro")[:, 0]) == pytest.approx(
        (np.arange(12) + 0.5) * 0.24, abs=0.02
    )


@pytest.mark.parametrize("function", ["1 0.2 100", "6 0.2 100"])
def test_a_periodic_molecule_is_replicated_only_beside_itself(tmp_path, function):
    run_file, settings = write_ring(tmp_path, function), forces_keys(NO_PAIRS)
    found = report("energy", run_file, settings=settings | {"system.replicate": "1 2 3"})
    assert found["energy"]["bond"] == pytest.approx(6 * 12 * 50 * 0.05**2, rel=1e-5)
    assert "to its own image" in refusal("energy", run_file, settings=settings | {"system.replicate": "3 1 1"})
