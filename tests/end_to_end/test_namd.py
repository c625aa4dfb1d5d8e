"""NAMD configurations on eight waters: their terms against formulas, and a study of several stages."""

import numpy as np
import pytest
from harness import (
    energy_log,
    finish,
    logged_steps,
    refusal,
    report,
    saved_state,
    started,
    summary,
    tessera,
    wait_until,
)
from small_inputs import CORNERS, TIP3P, psf_water, water_shape

KCAL = 4.184
POSITIONS = np.round(10 * (np.array(CORNERS)[:, None] + water_shape(*TIP3P)).reshape(-1, 3) - 5, 3)  # A
POSITIONS[1::3, 2] += 0.02 * np.arange(8)
REFERENCE = POSITIONS + np.array([0.1, -0.2, 0.3])
MARKS = np.array([0.5 * (i % 4) for i in range(24)])
CELL = np.array([[26.0, 0, 0], [5, 25, 0], [0, 3, 27]])
COMMON = """structure w.psf
paraTypeCharmm on
parameters w.prm
exclude scaled1-4
cutoff 9
switchdist 8
PME on
"""
START = "coordinates w.pdb\ntemperature 300\n"
HELD = "constraints on\nconsref r.pdb\nconskfile r.pdb\nconskcol B\nconstraintScaling 2\n"


def write_pdb(path, positions):
    rows = [
        f"ATOM  {i + 1:5} {name:4} TIP3 {i // 3 + 1:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00{MARKS[i]:6.2f}"
        for i, (name, (x, y, z)) in enumerate(zip(["OH2", "H1", "H2"] * 8, positions, strict=True))
    ]
    path.write_text("\n".join(["CRYST1   40.000   40.000   40.000  90.00  90.00  90.00", *rows, "END", ""]))


def configure(folder, text, name="md.conf", cell=CELL):
    vectors = "".join(f"cellBasisVector{d + 1} {x} {y} {z}\n" for d, (x, y, z) in enumerate(cell))
    (folder / name).write_text(COMMON + vectors + text)
    return folder / name


@pytest.fixture
def folder(tmp_path):
    psf_water(tmp_path)
    write_pdb(tmp_path / "w.pdb", POSITIONS)
    write_pdb(tmp_path / "r.pdb", REFERENCE)
    return tmp_path


def angle(x, i, j, k):
    a, b = x[i] - x[j], x[k] - x[j]
    return np.arccos(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def dihedral(x, i, j, k, m):
    a, b, c = x[j] - x[i], x[k] - x[j], x[m] - x[k]
    return np.arctan2(np.linalg.norm(b) * a @ np.cross(b, c), np.cross(a, b) @ np.cross(b, c))


EXTRA = "bond 0 3 2 3.5\nwall 0 21 3 1 6\nangle 0 3 9 5 70\ndihedral 0 3 9 22 4 -170\nimproper 1 6 12 15 1.5 2 30\n"


def added_energy(x):
    """Of EXTRA and HELD, in kcal/mol, by the formulas of NAMD's manual."""
    twist = (dihedral(x, 0, 3, 9, 22) + np.radians(170) + np.pi) % (2 * np.pi) - np.pi
    return (
        2 * (np.linalg.norm(x[0] - x[3]) - 3.5) ** 2
        + 3 * (np.linalg.norm(x[0] - x[21]) - 6) ** 2
        + 5 * (np.cos(angle(x, 0, 3, 9)) - np.cos(np.radians(70))) ** 2
        + 4 * twist**2
        + 1.5 * (1 + np.cos(2 * dihedral(x, 1, 6, 12, 15) - np.radians(30)))
        + 2 * MARKS @ ((x - REFERENCE) ** 2).sum(axis=1)
    )


def test_restraints_and_extra_bonds_follow_namds_formulas(folder, device):
    (folder / "extra.txt").write_text(EXTRA)
    found = []
    for text, ranks in (("", 1), (HELD + "extraBonds on\nextraBondsFile extra.txt\n", 3)):
        how = {"device": device, "ranks": ranks, "settings": {"forces.coulomb": "none"}}
        energy = report("energy", configure(folder, START + text), "--forces", folder / "f.txt", **how)["energy"]
        found.append((energy["potential"], np.loadtxt(folder / "f.txt")))
    moves = 1e-5 * np.eye(72).reshape(72, 24, 3)
    slopes = np.array([added_energy(POSITIONS + move) - added_energy(POSITIONS - move) for move in moves]) / 2e-5
    assert found[1][0] - found[0][0] == pytest.approx(KCAL * added_energy(POSITIONS), rel=1e-5)
    assert found[1][1] - found[0][1] == pytest.approx(-10 * KCAL * slopes.reshape(24, 3), abs=0.02)


def test_a_cell_may_point_anywhere(folder):
    def energies(turn):
        write_pdb(folder / "w.pdb", POSITIONS @ turn)
        write_pdb(folder / "r.pdb", (POSITIONS + 0.1) @ turn)
        field = "eFieldOn on\neField {} {} {}\n".format(*(np.array([0.1, 0.5, 0.2]) @ turn))
        return report("energy", configure(folder, START + HELD + field, cell=CELL @ turn), device="cpu")["energy"]

    upright = energies(np.eye(3))
    charges = np.tile([-0.834, 0.417, 0.417], 8)
    assert upright["field"] == pytest.approx(-KCAL * charges @ POSITIONS @ [0.1, 0.5, 0.2], rel=1e-5)
    assert energies(np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])) == pytest.approx(upright, rel=1e-4, abs=1e-3)


def test_a_minimisation_before_the_run_survives_a_stop(folder, device):
    fixed = "fixedAtoms on\nfixedAtomsCol B\n"
    out, minimum = folder / "out", folder / "out/minimization"
    tessera("run", configure(folder, START + "run 2\n"), "--out", out, device=device)
    how = {"device": device, "settings": {"dynamics.force_tolerance": "1e-12 kJ/mol/nm"}}
    command = ("run", configure(folder, START + fixed + "minimize 1000000000\nrun 4\n"), "--out", out)

    with started(*command, "--overwrite", **how) as process:
        wait_until((minimum / "energy.csv").exists, process)
        process.terminate()
        finish(process, status=75)
    assert not (out / "checkpoint.h5").exists()

    stopped_at = summary(minimum)["step"]
    steps = stopped_at + 30
    configure(folder, START + fixed + f"minimize {steps}\nrun 4\n")
    tessera(*command, "--restart", "auto", ranks=2, **how)
    descent, log = energy_log(minimum), energy_log(out)
    assert summary(minimum)["first_step"] == stopped_at
    assert (logged_steps(minimum), logged_steps(out)) == (list(range(steps + 1)), list(range(5)))
    assert log["potential"][0] == pytest.approx(descent["potential"][-1], abs=0.01)
    assert log["potential"][0] < descent["potential"][0] - 0.1
    assert log["kinetic"][0] == pytest.approx(0, abs=1e-12)
    moved = np.fromfile(out / "output.coor", offset=4).reshape(-1, 3) - POSITIONS
    assert np.array_equal(np.abs(moved).max(axis=1) < 1e-6, MARKS != 0)

    assert "already finished" in tessera(*command, "--restart", "auto", **how).stdout


def test_the_next_stage_starts_from_a_checkpoint_or_from_namds_files(folder):
    baths = (
        "rigidBonds all\nlangevinPiston on\nlangevinPistonTarget 1\nlangevinPistonPeriod 50\nlangevinPistonTemp 300\n"
    )
    first = configure(folder, START + HELD + baths + "outputName eq\ncellOrigin 1 2 3\nwrapAll on\nrun 50\n")
    tessera("run", first, "--out", folder / "eq", device="cpu")
    _, velocities, box = saved_state(folder / "eq")
    assert np.fromfile(folder / "eq/eq.vel", offset=4) * 2.045482706 == pytest.approx(velocities.ravel())
    assert np.loadtxt(folder / "eq/eq.xsc")[1:] == pytest.approx(
        [*10 * box.ravel(), *box[0, 0] / 2.6 * np.arange(1, 4)]
    )

    ended = {term: values[-1] for term, values in energy_log(folder / "eq").items()}
    for name in ("eq", "eq/eq"):
        files = f"coordinates w.pdb\nbinCoordinates {name}.coor\nbinVelocities {name}.vel\nextendedSystem {name}.xsc\n"
        second = configure(folder, files + HELD + "rigidBonds all\nrun 1\n", "next.conf")
        tessera("run", second, "--out", folder / "next", "--overwrite", device="cpu")
        began = energy_log(folder / "next")
        for term in ("restraint", "kinetic", "volume"):
            assert began[term][0] == pytest.approx(ended[term], rel=1e-4), (name, term)


def test_the_stage_after_a_minimisation_starts_at_rest(folder):
    tessera("run", configure(folder, START + "outputName em\nminimize 2\n"), "--out", folder / "em", device="cpu")
    bath = "langevin on\nlangevinTemp 300\nlangevinDamping 1\nrun 1\n"
    second = configure(folder, "binCoordinates em.coor\nbinVelocities em.vel\n" + bath)
    tessera("run", second, "--out", folder / "next", device="cpu")
    assert energy_log(folder / "next")["temperature"][0] == pytest.approx(0, abs=1e-6)


def test_a_stopped_stage_stands_in_only_for_its_restart_files(folder):
    first = configure(folder, START + "outputName eq\nrun 100000000\n")
    tessera("run", first, "--out", folder / "eq", "--max-time=0:00:01", device="cpu", status=75)
    assert "has not finished" in refusal("check", configure(folder, "binCoordinates eq.coor\ntemperature 9\nrun 1\n"))
    second = configure(folder, "binCoordinates eq.restart.coor\ntemperature 9\nrun 1\n")
    assert "not at its end" in tessera("check", second).stderr


def test_velocities_that_are_drawn_last_reach_the_next_stage(folder):
    first = configure(folder, START + "outputName em\nminimize 2\nreinitvels 900\n")
    tessera("run", first, "--out", folder / "em", device="cpu")
    drawn = energy_log(folder / "em")["temperature"][-1]
    second = configure(folder, "binCoordinates em.coor\nbinVelocities em.vel\nrun 0\n")
    tessera("run", second, "--out", folder / "next", device="cpu")
    assert drawn == pytest.approx(900, rel=0.6)
    assert energy_log(folder / "next")["temperature"][0] == pytest.approx(drawn, rel=1e-4)


def test_a_checkpoint_stands_in_for_its_own_stage_alone(folder):
    tessera("run", configure(folder, START + "outputName eq\nrun 0\n"), "--out", folder / "eq", device="cpu")

    def after(text):
        return configure(folder, "binCoordinates eq.coor\n" + text, cell=1.1 * CELL)

    assert "binVelocities = typo.vel is not of the stage" in refusal("convert", after("binVelocities typo.vel"))
    assert "extendedSystem = eq/eq.xsc is not of the stage" in refusal("convert", after("extendedSystem eq/eq.xsc"))
    assert "begins another cell than that of" in refusal("convert", after("temperature 9"))
    step = "set f [open eq.restart.xsc]; gets $f; gets $f; firsttimestep [lindex [gets $f] 0]\n"
    own = after(step + HELD + "binVelocities eq.vel\nextendedSystem eq.restart.xsc\nrun 0\n")
    plan = tessera("run", own, "--out", folder / "next", device="cpu").stdout
    assert energy_log(folder / "next")["volume"][0] == pytest.approx(np.linalg.det(CELL / 10))
    assert f"18 atoms: those marked in {folder / 'r.pdb'}" in plan


def test_the_converted_file_says_the_same(folder):
    (folder / "extra.txt").write_text(EXTRA)
    text = START + HELD + "extraBonds on\nextraBondsFile extra.txt\nfixedAtoms on\nfixedAtomsCol B\nminimize 5\nrun 5\n"
    configuration = configure(folder, text)
    (folder / "converted.ini").write_text(tessera("convert", configuration).stdout)
    direct, converted = (report("energy", path, device="cpu") for path in (configuration, folder / "converted.ini"))
    assert (converted["settings"], converted["energy"]) == (direct["settings"], direct["energy"])
    assert direct["settings"]["dynamics"]["minimize_steps"] == "5"
    assert "only `tessera run` minimises" in refusal("bench", configuration, device="cpu")


def test_a_stage_in_vacuum_stays_in_vacuum(folder):
    vacuum = COMMON.replace("PME on", "switching off")
    (folder / "a.conf").write_text(vacuum + START + "run 1\n")
    (folder / "b.conf").write_text(vacuum + "binCoordinates a.coor\nbinVelocities a.vel\nextendedSystem a.xsc\n")
    tessera("run", folder / "a.conf", "--out", folder / "a", device="cpu")
    assert report("energy", folder / "b.conf", device="cpu")["settings"]["system"]["periodic"] == "none"
