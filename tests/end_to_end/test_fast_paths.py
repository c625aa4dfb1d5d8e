"""Where a system's size or kind chooses other kernels or tables, the results stay the same."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from harness import PEPTIDE, energy_log, report, run_peptide, saved_state, tessera
from simulations import start
from systems import ARGON, ION, WATER, System

MELT = "[system]\ntopology = s.data\nunits = lj\n[forces]\nlj = shift\ncoulomb = none\n"
MOTION = "[dynamics]\nconstraints = none\ntimestep = 0.002\ntemperature = 1\nvelocities = random\nseed = 1\n"
REACTION_FIELD = {"forces.coulomb": "reaction-field", "forces.epsilon_rf": "inf"}
FORCE_SWITCH = {"forces.lj": "force-switch", "forces.switch_from": 2}


def write_dimers(
    folder, cells, spacing, n_types, cutoffs_by_pair=False, mixing=None, charge=0, has_plain_type=True, plain_every=None
):
    """Bonded pairs on a shaken cubic lattice. The last of several types may have no Lennard-Jones, and be common."""
    rng = np.random.default_rng(1)
    points = (np.array(list(itertools.product(*map(range, cells)))) + 0.5) * spacing
    points += rng.uniform(-0.05, 0.05, points.shape)
    types = rng.permutation(len(points)) % n_types + 1
    if plain_every:
        types[::plain_every] = n_types
    plain = n_types if has_plain_type and n_types > 1 else None
    pairs = [
        f"{i} {j} {0 if j == plain else rng.uniform(0.8, 1.2)} {rng.uniform(0.75, 0.85)}"
        + (f" {rng.uniform(1.5, 2.5)}" if cutoffs_by_pair else "")
        for i, j in itertools.combinations_with_replacement(range(1, n_types + 1), 2)
    ]
    alike = [f"{t} {0 if t == plain else rng.uniform(0.8, 1.2)} {rng.uniform(0.7, 0.9)}" for t in range(1, n_types + 1)]
    sections = {
        "Masses": [f"{t + 1} 1" for t in range(n_types)],
        **({"Pair Coeffs # lj/cut": alike} if mixing else {"PairIJ Coeffs # lj/cut": pairs}),
        "Bond Coeffs # harmonic": [f"1 200 {spacing}"],
        "Atoms # full": [
            f"{i + 1} {i // 2 + 1} {types[i]} {charge * (-1) ** i} {x} {y} {z}" for i, (x, y, z) in enumerate(points)
        ],
        "Bonds": [f"{i + 1} 1 {2 * i + 1} {2 * i + 2}" for i in range(len(points) // 2)],
    }
    head = [f"{len(points)} atoms", f"{len(points) // 2} bonds", f"{n_types} atom types", "1 bond types"]
    head += [f"0 {n * spacing} {axis}lo {axis}hi" for n, axis in zip(cells, "xyz", strict=True)]
    body = "".join(f"\n{name}\n\n" + "\n".join(rows) + "\n" for name, rows in sections.items())
    (folder / "s.data").write_text("dimers\n\n" + "\n".join(head) + "\n" + body)
    (folder / "s.ini").write_text(MELT + ("" if cutoffs_by_pair else "cutoff = 2.5\n") + MOTION)
    return folder / "s.ini"


def assert_same_forces(folder, run_file, one, other, tolerance):
    """`one` and `other` are keywords for `report`."""
    results = []
    for how in (one, other):
        result = report("energy", run_file, "--forces", folder / "forces", **how)
        results.append((np.loadtxt(folder / "forces"), result))
    (found, result), (expected, reference) = results
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())
    assert result["energy"]["potential"] == pytest.approx(reference["energy"]["potential"], rel=tolerance)
    np.testing.assert_allclose(
        result["virial"], reference["virial"], rtol=0, atol=tolerance * np.abs(reference["virial"]).max()
    )


def assert_same_steps(folder, run_file, gpu, settings, ranks=1):
    """Steps that do not tally have kernels of their own."""
    for name, how in (("found", {"device": gpu, "ranks": ranks}), ("expected", {"device": "cpu"})):
        tessera("run", run_file, "--out", folder / name, settings=settings | {"dynamics.steps": 20}, **how)
    np.testing.assert_allclose(saved_state(folder / "found")[1], saved_state(folder / "expected")[1], rtol=0, atol=1e-4)


@pytest.mark.parametrize("copies", ["1 1 1", "5 5 5"], ids=["a warp a row", "four rows a warp"])
@pytest.mark.parametrize(("n_types", "cutoffs_by_pair"), [(1, False), (2, False), (4, True), (60, False), (60, True)])
def test_a_gpu_has_the_forces_of_a_cpu_for_any_types_and_rows(tmp_path, gpu, copies, n_types, cutoffs_by_pair):
    run_file = write_dimers(tmp_path, (10, 10, 10), 1.1, n_types, cutoffs_by_pair)
    how = [{"device": device, "settings": {"system.replicate": copies}} for device in (gpu, "cpu")]
    assert_same_forces(tmp_path, run_file, *how, tolerance=2e-5)


OTHER_WATER = replace(WATER, name="other", charges=(-0.6, 0.3, 0.3))
SOLVENTS = {
    "hydrogens of one charge": ((WATER,), 0.32),
    "a few of another": ((WATER,) * 30 + (OTHER_WATER,), 0.32),
    "two charges": ((WATER, OTHER_WATER), 0.32),
    "uncharged oxygens": ((replace(WATER, charges=(0, 0.3, -0.3)),), 0.32),
    "all with Lennard-Jones": ((ION, replace(ION, name="anion", charges=(-1,))), 0.38),
    "a few without": ((ARGON,) * 15 + (WATER,), 0.38),
}


@pytest.mark.parametrize("solvent", SOLVENTS)
def test_a_gpu_moves_any_solvent_in_a_slanted_box_as_a_cpu_does(tmp_path, gpu, solvent):
    """Large enough for the long rows at the faces to be launched first, and long enough for a second search.

    This reaction field has no force at the cutoff, so the pairs that lists may miss change only a few velocities, by
    some 0.002 nm/ps. Shorter steps would not help: the constraints' rounding grows as they shrink.
    """
    kinds, spacing = SOLVENTS[solvent]
    rng = np.random.default_rng(1)
    cell = spacing * np.array([(1, 0, 0), (0.3, 1, 0), (-0.4, 0.4, 1)])
    places = np.array(list(itertools.product(range(10), repeat=3))) @ cell
    molecules = tuple(itertools.islice(itertools.cycle(kinds), len(places)))
    turns = np.linalg.qr(rng.normal(size=(len(places), 3, 3)))[0]
    atoms = [np.array(m.shape) @ turn + place for m, turn, place in zip(molecules, turns, places, strict=True)]
    system = System(10 * cell, molecules, np.concatenate(atoms))
    settings = REACTION_FIELD | {"dynamics.timestep": "0.25 fs"}
    settings["system.replicate"] = "3 3 2" if len(kinds[0].elements) > 1 else "4 4 3"

    def velocities(device, precision):
        folder = tmp_path / f"{device} {precision}"
        start(system, folder, 110, 110, settings | {"forces.precision": precision}, device=device)
        return saved_state(folder / "out")[1]

    expected = velocities("cpu", "mixed")
    for precision in ("mixed", "double"):
        error = np.abs(velocities(gpu, precision) - expected)
        assert np.quantile(error, 0.9999) < 2e-3
        assert error.max() < 1e-2


# Each has keywords for `write_dimers`, and its settings. Plain atoms, as water has, get their own part of a row.
RULED_POTENTIALS = {
    "plain": ({}, {}),
    "switched": ({}, FORCE_SWITCH),
    "charged": ({"charge": 0.3}, REACTION_FIELD),
    "charged, all with Lennard-Jones": ({"charge": 0.3, "has_plain_type": False}, REACTION_FIELD),
    "many plain atoms of one charge": ({"charge": 0.3, "plain_every": 2}, REACTION_FIELD),
    "many plain atoms of both signs": ({"charge": 0.3, "plain_every": 3}, REACTION_FIELD),
}


@pytest.mark.parametrize(
    ("copies", "ranks"), [("1 1 1", 1), ("5 5 5", 1), ("2 2 2", 3)], ids=["a warp a row", "four rows a warp", "halos"]
)
@pytest.mark.parametrize("mixing", ["geometric", "arithmetic"])
@pytest.mark.parametrize("potential", RULED_POTENTIALS)
def test_a_gpu_follows_a_cpu_for_many_types_that_mix_by_rule(tmp_path, gpu, copies, ranks, mixing, potential):
    atoms, settings = RULED_POTENTIALS[potential]
    run_file = write_dimers(tmp_path, (10, 10, 10), 1.1, 120, mixing=mixing, **atoms)
    settings = settings | {"system.replicate": copies, "forces.mixing": mixing}
    how = [{"device": gpu, "ranks": ranks, "settings": settings}, {"device": "cpu", "settings": settings}]
    assert_same_forces(tmp_path, run_file, *how, tolerance=2e-5)
    assert_same_steps(tmp_path, run_file, gpu, settings, ranks)


@pytest.mark.parametrize("precision", ["mixed", "double"])
@pytest.mark.parametrize("n_types", [4, 38, 60])
def test_a_gpu_steps_as_a_cpu_does_under_a_force_switch(tmp_path, gpu, n_types, precision):
    """This form keeps the most for each type in shared memory, and has instances for the steps that do not tally."""
    run_file = write_dimers(tmp_path, (10, 10, 10), 1.1, n_types, charge=0.3)
    assert_same_steps(tmp_path, run_file, gpu, FORCE_SWITCH | REACTION_FIELD | {"forces.precision": precision})


@pytest.mark.parametrize("grid", ["8 8 8", "24 21 25", "20 30 9", "21 24 24", "22 26 24", "256 256 16"])
def test_a_gpu_has_the_forces_of_a_cpu_on_any_mesh(tmp_path, gpu, grid):
    """An odd edge along x, factors above 7 and the largest planes take the library's transforms."""
    settings = {"pme.grid": grid, "pme.order": 4, "pme.alpha": "3.1 /nm"}
    how = [{"device": device, "settings": settings} for device in (gpu, "cpu")]
    assert_same_forces(tmp_path, PEPTIDE, *how, tolerance=2e-5)


def test_steps_that_tally_move_the_atoms_as_the_others_do(tmp_path, device):
    """On a GPU only the former have the forces that constraints cancel."""
    for every in (1, 40):
        run_peptide(tmp_path / str(every), 40, settings={"output.energy_every": every}, device=device)
    np.testing.assert_allclose(saved_state(tmp_path / "1")[0], saved_state(tmp_path / "40")[0], rtol=0, atol=1e-4)


def test_bonded_terms_are_counted_anew_where_one_rank_is_its_own_halo(tmp_path, device):
    run_file = write_dimers(tmp_path, (3, 10, 10), 0.9, 1)
    settings = {"dynamics.steps": 2000, "output.energy_every": 100}
    tessera("run", run_file, "--out", tmp_path / "out", settings=settings, device=device)
    log = energy_log(tmp_path / "out")
    assert np.ptp(log["conserved"]) < 0.01 * np.mean(log["kinetic"])


@pytest.mark.parametrize("ripple", [0, 1e-3], ids=["smooth", "rippled"])
def test_an_eam_file_with_many_points_keeps_its_forces(tmp_path, device, ripple):
    """Mixed precision may thin the points out, but not those that a ripple needs."""
    points, cutoff = 12000, 5.0
    r, density = np.linspace(0, cutoff, points), np.linspace(0, 50, points)
    fade = (1 - r / cutoff) ** 4
    pair = 50 * np.exp(-1.5 * r) * fade * (1 + ripple * np.sin(1500 * r))
    head = f"\n\n\n1 Cu\n{points} {density[1]} {points} {r[1]} {cutoff}\n29 63.55 3.615 fcc\n"
    numbers = np.concatenate([-np.sqrt(1 + density), 20 * fade, r * pair])
    (tmp_path / "s.eam.alloy").write_text(head + "\n".join(map(repr, numbers.tolist())) + "\n")
    rng = np.random.default_rng(1)
    sites = np.array([p for p in itertools.product(range(8), repeat=3) if sum(p) % 2 == 0]) * 1.8
    atoms = [f"{i + 1} 1 {x} {y} {z}" for i, (x, y, z) in enumerate(sites + rng.uniform(0, 0.4, sites.shape))]
    box = "".join(f"0 14.4 {axis}lo {axis}hi\n" for axis in "xyz")
    body = "\nMasses\n\n1 63.55\n\nAtoms # atomic\n\n" + "\n".join(atoms) + "\n"
    (tmp_path / "s.data").write_text(f"copper\n\n{len(atoms)} atoms\n1 atom types\n{box}{body}")
    run_file = tmp_path / "s.ini"
    run_file.write_text("[system]\ntopology = s.data\nunits = metal\n[forces]\neam = s.eam.alloy\nelements = Cu\n")
    how = [{"device": device, "settings": {"forces.precision": precision}} for precision in ("mixed", "double")]
    # A distance is rounded to 3e-7 A, which the ripple's curvature turns into force.
    assert_same_forces(tmp_path, run_file, *how, tolerance=1e-3 if ripple else 2e-5)
