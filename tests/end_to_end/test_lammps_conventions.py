"""Where LAMMPS's conventions differ from other engines': impropers, weighted pairs and EAM files."""

import numpy as np
import pytest
from direct_sums import System, pair_sums, shaken_grid, slope
from harness import energy_log, report, tessera
from materials import lennard_jones

COULOMB = 332.0637133
CUTOFF, SWITCH_FROM = 3.7, 3.0
CHARGE, EPSILON, SIGMA = 0.3, 0.5, 2.6
LJ_WEIGHT, COULOMB_WEIGHT = 0.5, 0.8


def energy_and_forces(folder, settings, **how):
    (folder / "run.ini").write_text("[system]\ntopology = a.data\n")
    outputs = ("--forces", folder / "forces", "--per-atom", folder / "per-atom")
    energy = report("energy", folder / "run.ini", *outputs, settings=settings, **how)["energy"]
    assert np.loadtxt(folder / "per-atom")[:, 0].sum() == pytest.approx(energy["potential"], rel=1e-5)
    return energy, np.loadtxt(folder / "forces")


def assert_forces(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4 * np.abs(expected).max())


def write_molecules(folder, positions, family, terms, coefficients):
    """Atoms of one type with alternating charges, and one type of term."""
    atoms = [f"{n + 1} 1 1 {CHARGE * (-1) ** n} {x} {y} {z}" for n, (x, y, z) in enumerate(positions)]
    rows = [f"{n + 1} 1 " + " ".join(str(atom + 1) for atom in term) for n, term in enumerate(terms)]
    lines = ["A test", f"{len(atoms)} atoms", "1 atom types", f"{len(rows)} {family}s", f"1 {family} types"]
    lines += [f"0 60 {axis}lo {axis}hi" for axis in "xyz"]
    lines += ["Masses", "1 12", "Pair Coeffs", f"1 {EPSILON} {SIGMA}", f"{family.title()} Coeffs # harmonic"]
    lines += [f"1 {coefficients}", "Atoms # full", *atoms, f"{family.title()}s", *rows]
    (folder / "a.data").write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("rest", [35, -35, 180])
def test_an_improper_and_its_mirror_image_have_one_energy(tmp_path, device, rest):
    angles = np.radians([50, -50, -160])
    shapes = [[(1, 0, 0), (0, 0, 0), (0, 0, 1), (np.cos(angle), np.sin(angle), 1)] for angle in angles]
    positions = (np.array(shapes) + 5 * np.arange(1, 4)[:, None, None]).reshape(-1, 3)
    write_molecules(tmp_path, positions, "improper", np.arange(12).reshape(3, 4), f"2 {rest}")
    settings = {"system.units": "real", "forces.lj": "none", "forces.coulomb": "none"}
    energy, forces = energy_and_forces(tmp_path, settings, device=device)
    twist = np.abs(angles) - np.radians(rest)
    assert energy["dihedral"] == pytest.approx(2 * np.sum(twist**2), rel=1e-5)
    turning = np.column_stack([-np.sin(angles), np.cos(angles), np.zeros(3)])
    assert_forces(forces[3::4], -4 * (twist * np.sign(angles))[:, None] * turning)


def plain(r):
    return lennard_jones(r, EPSILON, SIGMA)


def shifted(r):
    return plain(r) - plain(CUTOFF)


def switched(r):
    s = np.where(r.real > SWITCH_FROM, (CUTOFF**2 - r**2) / (CUTOFF**2 - SWITCH_FROM**2), 1)
    return plain(r) * s**2 * (3 - 2 * s)


SWITCH = {"forces.lj": "charmm-switch", "forces.switch_from": f"{SWITCH_FROM} A"}


def weighted_dimers(folder, lengths, lj_weight=LJ_WEIGHT):
    positions = np.array([(5 + end * length, 5 + 8 * n, 5) for n, length in enumerate(lengths) for end in (0, 1)])
    write_molecules(folder, positions, "bond", np.arange(len(positions)).reshape(-1, 2), "0 1")
    return System(positions, np.full(3, 60.0), np.zeros(len(positions), int)), {
        "system.units": "real",
        "forces.cutoff": f"{CUTOFF} A",
        "forces.coulomb": "truncate",
        "forces.special_lj": f"{lj_weight} 1 1",
        "forces.special_coulomb": f"{COULOMB_WEIGHT} 1 1",
    }


@pytest.mark.parametrize(
    ("keys", "form", "lj_weight", "lengths"),
    [
        ({"forces.lj": "shift"}, shifted, LJ_WEIGHT, [2.7, 3.4]),
        ({"forces.lj": "shift", "forces.lj_scale": 0.25}, lambda r: shifted(r) / 4, LJ_WEIGHT, [2.7, 3.4, 3.9]),
        ({"forces.lj": "truncate"}, plain, 1, [2.7, 3.9]),
        (SWITCH, switched, LJ_WEIGHT, [2.7, 3.4]),
        (SWITCH | {"forces.pair_kernel": "table"}, switched, LJ_WEIGHT, [2.7, 3.4, 3.9]),
        (SWITCH | {"dynamics.reproducible": "yes"}, switched, LJ_WEIGHT, [2.7, 3.4, 3.9]),
    ],
)
def test_a_weighted_pair_ends_as_an_ordinary_pair_does(tmp_path, device, keys, form, lj_weight, lengths):
    system, settings = weighted_dimers(tmp_path, lengths, lj_weight)
    energy, forces = energy_and_forces(tmp_path, settings | keys, device=device)
    pairs = system.pairs(CUTOFF)
    lj = pair_sums(system, pairs, lambda r: lj_weight * form(r))
    coulomb = pair_sums(system, pairs, lambda r: -COULOMB_WEIGHT * COULOMB * CHARGE**2 / r)
    assert (energy["lj"], energy["coulomb"]) == pytest.approx((lj[:, 0].sum(), coulomb[:, 0].sum()), rel=1e-4)
    assert_forces(forces, (lj + coulomb)[:, 7:])


def test_a_weighted_pair_keeps_its_cutoff_across_a_restart(tmp_path, device):
    _, settings = weighted_dimers(tmp_path, [3.9])
    (tmp_path / "run.ini").write_text("[system]\ntopology = a.data\n[output]\nenergy_every = 1\n")
    for steps in (1, 2):
        arguments = ("run", tmp_path / "run.ini", "--out", tmp_path / "out", "--restart", "auto")
        tessera(*arguments, settings=settings | {"dynamics.steps": steps}, device=device)
    assert list(energy_log(tmp_path / "out")["potential"]) == [0, 0, 0]


POINTS, RHO_SPACING, R_SPACING, EAM_CUTOFF = 10, 0.42, 0.4, 4.4


def embedding(rho):
    return -3 * rho


def density(r):
    return 0.5 - 0.1 * r


def write_eam(path):
    """Straight lines, which end before the cutoff and before some atoms' densities, and no pair energy."""
    grids = f"{POINTS} {RHO_SPACING} {POINTS} {R_SPACING} {EAM_CUTOFF}"
    steps = np.arange(POINTS)
    energies, densities, zeros = (
        " ".join(map(str, array)) for array in (embedding(RHO_SPACING * steps), density(R_SPACING * steps), 0 * steps)
    )
    if path.suffix == ".eam":
        lines = ["", "29 63.5", grids, energies, zeros, densities]
    else:
        lines = ["", "", "", "1 Cu", grids, "29 63.5", energies, densities, zeros]
    path.write_text("\n".join(lines) + "\n")
    types = {"forces.eam": f"{path} {path}"} if path.suffix == ".eam" else {"forces.elements": "Cu Cu"}
    return {"system.units": "metal", "forces.eam": path} | types


@pytest.mark.parametrize(("name", "last_point"), [("a.eam", POINTS - 2), ("a.eam.alloy", POINTS - 1)])
def test_eam_functions_go_past_their_tables_as_in_lammps(tmp_path, device, name, last_point):
    system = shaken_grid((4, 4, 4), 2.7)
    system.positions[:, 0] *= 0.85  # The atoms at the gap get lower densities.
    (tmp_path / "a.data").write_text(system.data_file())
    energy, forces = energy_and_forces(tmp_path, write_eam(tmp_path / name), device=device)

    pairs = system.pairs(EAM_CUTOFF)
    rho = np.bincount(pairs.i, density(np.minimum(pairs.r, last_point * R_SPACING)))
    level_from, level_to = last_point * RHO_SPACING, (POINTS - 1) * RHO_SPACING
    assert rho.min() < level_to < rho.max()
    expected = embedding(np.minimum(rho, level_from)) + embedding(np.maximum(rho - level_to, 0))
    assert energy["eam"] == pytest.approx(expected.sum(), rel=1e-5)
    pull = 2 * slope(embedding, 1.0)
    assert_forces(forces, pair_sums(system, pairs, lambda r: pull * density(r))[:, 7:])


def test_the_eam_files_mass_runs_and_is_written_to_a_final_data_file(tmp_path):
    system = shaken_grid((3, 3, 3), 3.5)
    labelled = system.data_file().replace("Masses\n\n1 1\n2 2", "Atom Type Labels\n1 A\n2 B\nMasses\nA 1\nB 1")
    (tmp_path / "a.data").write_text(labelled)
    (tmp_path / "run.ini").write_text(
        "[system]\ntopology = a.data\n[dynamics]\nsteps = 1\n[output]\nfinal = end.data\n"
    )
    settings = write_eam(tmp_path / "a.eam")
    tessera("run", tmp_path / "run.ini", "--out", tmp_path / "out", settings=settings, device="cpu")
    assert energy_log(tmp_path / "out")["density"][0] == pytest.approx(63.5 * 1.660539 / 3.5**3, rel=1e-5)
    final = (tmp_path / "out/end.data").read_text()
    assert final.count("Masses") == 1
    assert "Masses\n\n1 63.5 # A\n2 63.5 # B\n" in final


def test_a_lattices_own_mass_wins_over_the_eam_files(tmp_path):
    write_eam(tmp_path / "a.eam")
    system = "[system]\nunits = metal\nlattice = sc 3.5 A\nreplicate = 3 3 3\nmass = 65 amu\n"
    (tmp_path / "run.ini").write_text(system + "[forces]\neam = a.eam\n[dynamics]\nsteps = 1\n")
    tessera("run", tmp_path / "run.ini", "--out", tmp_path / "out", device="cpu")
    assert energy_log(tmp_path / "out")["density"][0] == pytest.approx(65 * 1.660539 / 3.5**3, rel=1e-5)
