"""Amber's mdin files, their restraints, and 12-6-4 ions."""

import itertools

import numpy as np
import pytest
from harness import energy_log, refusal, report, saved_state, tessera
from small_inputs import prmtop_lines

KCAL, EDGE_A, CUTOFF_A = 4.184, 20.0, 8.0
GRID = np.array(list(itertools.product(range(5), repeat=3))) * EDGE_A / 5
POSITIONS_A = (GRID + np.random.default_rng(1).uniform(0.1, 0.9, GRID.shape)).round(4)
ATOMS = len(GRID)


def write_coordinates(path, positions_a, edge_a=EDGE_A):
    numbers = [f"{x:12.7f}" for x in positions_a.ravel()]
    rows = ["".join(numbers[k : k + 6]) for k in range(0, len(numbers), 6)]
    path.write_text("\n".join(["ions", f"{ATOMS:6}", *rows, f"{edge_a:12.7f}" * 3, ""]))


def ions(folder, mdin, n_types=3):
    """The arguments for a gas of ions, and C4 by pair. Types 1 and 2 differ in C4 alone, and 3 has only that."""
    types = np.arange(ATOMS) % n_types
    pairs = [(i, j) for i in range(n_types) for j in range(i + 1)]
    index = np.array([[pairs.index((max(i, j), min(i, j))) for j in range(n_types)] for i in range(n_types)])
    c4 = np.random.default_rng(2).uniform(0, 20, len(pairs)).round(2)
    sections = {
        "POINTERS": [ATOMS, n_types, *[0] * 8, ATOMS, ATOMS, *[0] * 19],
        "ATOM_NAME": [f"I{t}" for t in types],
        "CHARGE": [0.0, *[3.0, -3.0] * (ATOMS // 2)],
        "MASS": [24.0] * ATOMS,
        "ATOM_TYPE_INDEX": (types + 1).tolist(),
        "NUMBER_EXCLUDED_ATOMS": [1] * ATOMS,
        "NONBONDED_PARM_INDEX": (index.ravel() + 1).tolist(),
        "RESIDUE_LABEL": ["ION"] * ATOMS,
        "RESIDUE_POINTER": list(range(1, ATOMS + 1)),
        "LENNARD_JONES_ACOEF": [0.0 if 2 in pair else 5e5 for pair in pairs],
        "LENNARD_JONES_BCOEF": [0.0 if 2 in pair else 300.0 for pair in pairs],
        "LENNARD_JONES_CCOEF": c4.tolist(),
        "EXCLUDED_ATOMS_LIST": [0] * ATOMS,
        "AMBER_ATOM_TYPE": ["I"] * ATOMS,
    }
    (folder / "a.parm7").write_text("\n".join(prmtop_lines(sections)) + "\n")
    write_coordinates(folder / "a.rst7", POSITIONS_A)
    (folder / "md.in").write_text(mdin)
    arguments = folder / "md.in", "--topology", folder / "a.parm7", "--coordinates", folder / "a.rst7"
    return arguments, c4[index[types][:, types]]


@pytest.mark.parametrize(
    ("n_types", "ranks", "settings"),
    [
        (3, 1, {}),
        (70, 2, {"forces.lj": "shift", "forces.lj_scale": 0.5}),
        (3, 1, {"forces.coulomb_cutoff": "9 A"}),
        (3, 1, {"forces.coulomb": "none"}),
    ],
)
def test_c4_terms_add_their_energy_forces_and_virial(tmp_path, device, n_types, ranks, settings):
    arguments, c4 = ions(tmp_path, "t\n &cntrl /\n", n_types)
    both = {"yes": None, "no": None}
    for word in both:
        files = "--forces", tmp_path / word, "--per-atom", tmp_path / "each"
        more = settings | {"forces.c4_terms": word}
        both[word] = report("energy", *arguments, *files, settings=more, device=device, ranks=ranks)
        assert np.loadtxt(tmp_path / "each")[:, 0].sum() == pytest.approx(both[word]["energy"]["potential"], abs=0.01)
    apart = POSITIONS_A[:, None] - POSITIONS_A
    apart -= EDGE_A * np.round(apart / EDGE_A)
    r2 = (apart**2).sum(axis=2) + np.diag([np.inf] * ATOMS)
    c4 = KCAL * settings.get("forces.lj_scale", 1) * c4 * (r2 < CUTOFF_A**2)
    energy = (c4 * (("forces.lj" in settings) / CUTOFF_A**4 - 1 / r2**2)).sum() / 2
    pulls = -4 * (c4 / r2**3)[:, :, None] * apart
    assert both["yes"]["energy"]["lj"] - both["no"]["energy"]["lj"] == pytest.approx(energy, rel=1e-5)
    np.testing.assert_allclose(np.loadtxt(tmp_path / "yes") - np.loadtxt(tmp_path / "no"), 10 * pulls.sum(1), atol=0.02)
    virial = np.einsum("ijk,ijl->kl", apart, pulls) / 2
    np.testing.assert_allclose(np.subtract(both["yes"]["virial"], both["no"]["virial"]), virial, atol=0.05)


def test_a_switch_is_refused_for_c4_terms(tmp_path):
    arguments, _ = ions(tmp_path, "t\n &cntrl\n fswitch=6 /\n")
    assert "md.in:3: forces.lj is a switch" in refusal("energy", *arguments)


@pytest.mark.parametrize("ntp", [0, 1])
def test_the_box_of_a_reference_moves_nothing(tmp_path, ntp):
    arguments, _ = ions(tmp_path, f"t\n &cntrl ntp={ntp}, ntr=1, restraint_wt=2, restraintmask=':1-10' /\n")
    write_coordinates(tmp_path / "reference.rst7", POSITIONS_A + 0.1, 1.05 * EDGE_A)
    energy = report("energy", *arguments, "--reference", tmp_path / "reference.rst7", device="cpu")["energy"]
    assert energy["restraint"] == pytest.approx(KCAL * 2 * 10 * 3 * 0.1**2, rel=1e-4)


def test_velocities_lag_only_under_irest(tmp_path):
    """A leap from v(-dt/2) goes further than one from v(0), by a dt^2 / 2."""
    ends = []
    for irest in (0, 1):
        arguments, _ = ions(tmp_path, f"t\n &cntrl ntx=5, irest={irest}, dt=0.02, nscm=0 /\n")
        title, count, *rows, box = (tmp_path / "a.rst7").read_text().splitlines()
        speeds = [f"{0.01:12.7f}" * (len(row) // 12) for row in rows]
        (tmp_path / "a.rst7").write_text("\n".join([title, count, *rows, *speeds, box, ""]))
        tessera("run", *arguments, "--out", tmp_path / str(irest), device="cpu")
        ends.append(saved_state(tmp_path / str(irest))[0])
    report("energy", *arguments, "--forces", tmp_path / "f.txt", device="cpu")
    np.testing.assert_allclose(ends[1] - ends[0], np.loadtxt(tmp_path / "f.txt") / 24 * 0.02**2 / 2, atol=1e-6)
    assert np.abs(ends[1] - ends[0]).max() > 5e-5


HELD = """Heating
 &cntrl nstlim=20, dt=0.002, ntpr=10, ntwx=10, ntt=3, gamma_ln=5, tempi=10, ig=3, ntr=1, nmropt=1 /
 &wt type='TEMP0', istep2=20, value1=10, value2=300 /
 &wt type='END' /
DISANG=a.rest
&end
Weak
1.0
RES 1 10
END
Strong
5.0
FIND
I1 * * ION
SEARCH
RES 5 999
END
END
"""

WELLS = """# The second has the numbers of the first.
 &rst iat=1,2, r1=0, r2=1, r3=2, r4=3, rk2=7, rk3=10 /
 &rst iat(1)=1, iat(2)=6 &end
 &rst iresid=1, iat=2,1,6, atnam='I1','I0','I2', r1=0, r2=120, r3=130, r4=180 /
 &rst iat=2,1,6,31, r0=170, k0=4 /
"""


def restraint_energy():
    x = POSITIONS_A
    tails = sum(10 * (2 * (np.linalg.norm(x[k] - x[0]) - 3) + 1) for k in (1, 5))
    a, b, c = x[0] - x[1], x[5] - x[0], x[30] - x[5]
    angle = np.arccos(-a @ b / np.linalg.norm(a) / np.linalg.norm(b))
    torsion = np.arctan2(np.linalg.norm(b) * a @ np.cross(b, c), np.cross(a, b) @ np.cross(b, c))
    twist = (torsion - np.radians(170) + np.pi) % (2 * np.pi) - np.pi
    weights = [5 if k % 3 == 1 and k >= 4 else k < 10 for k in range(ATOMS)]
    return KCAL * (tails + 7 * (angle - np.radians(120)) ** 2 + 4 * twist**2 + 3 * 0.1**2 * sum(weights))


def test_a_restrained_heating_runs_as_its_run_file_does_and_its_checkpoint_keeps_the_terms(tmp_path, device):
    arguments, _ = ions(tmp_path, HELD)
    (tmp_path / "a.rest").write_text(WELLS)
    write_coordinates(tmp_path / "reference.rst7", POSITIONS_A + 0.1)
    arguments += "--reference", tmp_path / "reference.rst7"
    (tmp_path / "run.ini").write_text(tessera("convert", *arguments).stdout)
    tessera("run", *arguments, "--out", tmp_path / "whole", device=device)
    tessera("run", tmp_path / "run.ini", "--out", tmp_path / "parts", settings={"dynamics.steps": 10}, device=device)
    (tmp_path / "next.in").write_text(" &cntrl ntx=5 /")
    stage = tmp_path / "next.in", "--coordinates", tmp_path / "parts/checkpoint.h5"
    assert "has restraints; keep them with disang" in refusal("energy", *stage)
    assert "restraint" not in report("energy", *stage, *arguments[1:3], *arguments[5:])["energy"]
    for name in ("a.parm7", "a.rest"):
        (tmp_path / name).unlink()
    tessera("run", tmp_path / "run.ini", "--out", tmp_path / "parts", "--restart", "auto", device=device, ranks=2)
    whole, parts = energy_log(tmp_path / "whole"), energy_log(tmp_path / "parts")
    assert whole["restraint"][0] == pytest.approx(restraint_energy(), rel=1e-5)
    assert whole["temperature"][0] == pytest.approx(10, rel=0.2)
    for term in ("restraint", "lj", "temperature"):
        assert parts[term] == pytest.approx(whole[term], rel=1e-4)
    assert {"trajectory.nc", "final.rst7"} <= {path.name for path in (tmp_path / "whole").iterdir()}


def test_an_mdin_is_known_although_its_namelist_is_misspelt(tmp_path):
    (tmp_path / "heat.in").write_text("Heat\n &cntl\n cut=9\n /\n")
    assert "has no &cntrl namelist" in refusal("check", tmp_path / "heat.in")
