"""A Coulomb cutoff beyond that of Lennard-Jones, by the key and by the planner's choice."""

import functools
import json
import re

import numpy as np
import pytest
from agreement import ACCURACY, assert_agree
from harness import PEPTIDE, refusal, report, run_peptide, summary, tessera
from mishaps import assert_same_bits
from simulations import MIXTURE, thermostat
from systems import (
    ARGON,
    COULOMB,
    CUTOFF,
    ION,
    Forces,
    Molecule,
    direct_sum,
    near_pairs,
    scattered,
    write_input,
)

LONG_NM = 1.25
LONG = {"forces.coulomb_cutoff": f"{LONG_NM} nm"}
LJ_FORMS = ["shift", "truncate", "potential-switch", "force-switch", "charmm-switch", "charmm-force-switch"]
ANION = Molecule("anion", ("O",), (-1,), ((0, 0, 0),))
FAINT = Molecule("faint", ("Ar",), (0.01,), ((0, 0, 0),))  # Turns PME on, and moves nothing.


@functools.cache
def exact_mixture():
    return direct_sum(MIXTURE)


@pytest.fixture
def evaluate(tmp_path, device):
    """Gives what the program finds for a system, its plan, and the energy and virial of each atom."""

    def run(settings, system=MIXTURE, **how):
        outputs = ("--forces", tmp_path / "forces", "--per-atom", tmp_path / "each")
        found = report("energy", write_input(system, tmp_path), *outputs, device=device, settings=settings, **how)
        forces = Forces(found["energy"], np.loadtxt(tmp_path / "forces"), np.array(found["virial"]))
        return forces, found["plan"], np.loadtxt(tmp_path / "each")

    return run


def mesh_points(plan):
    return np.prod([int(length) for length in plan["pme"]["grid"].split()])


@pytest.mark.parametrize(
    ("settings", "ranks"),
    [
        ({}, 1),
        ({}, 3),
        ({}, 8),
        ({"parallel.loopback": "yes"}, 1),
        ({"pme.alpha": "2.9 /nm"}, 1),
        ({"forces.pair_kernel": "table"}, 2),
        ({"forces.precision": "double"}, 2),
        ({"dynamics.reproducible": "yes"}, 2),
        ({"dynamics.reproducible": "yes", "forces.precision": "double"}, 1),
    ],
    ids=str,
)
def test_energies_forces_and_virial_are_those_of_the_direct_sum(evaluate, settings, ranks):
    found, plan, each = evaluate(LONG | {"pme.accuracy": ACCURACY} | settings, ranks=ranks)
    assert plan["coulomb_cutoff_nm"] == plan["pme"]["cutoff_nm"] == LONG_NM < plan["prune_radius_nm"]
    assert_agree(found, exact_mixture())
    assert each[:, 0].sum() == pytest.approx(found.energy["potential"], rel=1e-5)


@pytest.mark.parametrize("device", ["cpu"])
@pytest.mark.parametrize("form", ["portable", "avx2", "avx512"])
def test_each_simd_form_is_right(evaluate, form):
    found, plan, _ = evaluate(LONG | {"pme.accuracy": ACCURACY}, environment={"TESSERA_SIMD": form})
    if form not in plan["hardware"]:
        pytest.skip(f"this processor lacks {form}")
    assert_agree(found, exact_mixture())


def test_the_mesh_is_coarser_for_the_same_accuracy(evaluate):
    short, long = (evaluate({"pme.order": 4} | settings)[1] for settings in ({}, LONG))
    assert short["coulomb_cutoff_nm"] == CUTOFF
    assert mesh_points(long) < 0.6 * mesh_points(short)


def lj_settings(form):
    return {"forces.lj": form} | ({"forces.switch_from": "0.6 nm"} if "switch" in form else {})


def argon_with_an_ion_pair():
    """Only two atoms have Coulomb forces, so that the rest show Lennard-Jones alone."""
    return scattered(2.6 * np.eye(3), (ION, ANION) + (ARGON,) * 120, seed=8, gap=0.36)


@pytest.mark.parametrize("kernel", ["analytic", "table"])
@pytest.mark.parametrize("form", LJ_FORMS)
def test_lennard_jones_ends_where_it_did(evaluate, form, kernel):
    system = argon_with_an_ion_pair()
    settings = lj_settings(form) | {"forces.tail_correction": "yes", "forces.pair_kernel": kernel}
    (short, _, short_each), (long, _, long_each) = (evaluate(settings | more, system) for more in ({}, LONG))
    for term in set(short.energy) - {"coulomb", "potential"}:
        assert long.energy[term] == pytest.approx(short.energy[term], rel=1e-6), term
    # One pair just beyond the cutoff would add 0.07 kJ/mol/nm, and 0.006 kJ/mol to each of its atoms.
    np.testing.assert_allclose(long.forces[2:], short.forces[2:], rtol=0, atol=2e-3)
    np.testing.assert_allclose(long_each[2:, 0], short_each[2:, 0], rtol=0, atol=1e-4)


@pytest.mark.parametrize(("form", "terms"), [*((form, 4) for form in LJ_FORMS), ("shift", 10), ("force-switch", 10)])
def test_steps_between_reports_have_the_same_lennard_jones_forces(simulate, form, terms):
    """Those steps take other kernels. The atoms are cold, so that no list misses a pair."""
    system = scattered(2.6 * np.eye(3), (FAINT,) + (ARGON,) * 120, seed=8, gap=0.36)
    settings = lj_settings(form) | {"dynamics.timestep": "1 fs", "dynamics.temperature": "0.1 K"}
    plain = simulate(system, 40, 40, settings | {"forces.coulomb": "none"})
    mesh = {4: {"pme.accuracy": 5e-10}, 10: {"pme.accuracy": 5e-12, "pme.order": 7}}[terms]
    long = simulate(system, 40, 40, settings | LONG | mesh)
    assert long.plan["pme"]["polynomial_terms"] == terms
    # One pair just beyond the cutoff would add 7e-5 nm/ps.
    np.testing.assert_allclose(long.velocities, plain.velocities, rtol=0, atol=2e-5)


@pytest.mark.parametrize("form", ["reaction-field", "truncate"])
def test_a_reaction_field_and_plain_coulomb_reach_as_far(evaluate, form):
    system = scattered(2.6 * np.eye(3), (ION, ANION) * 20, seed=9, gap=0.36)
    settings = {"forces.coulomb": form} | ({"forces.epsilon_rf": 61} if form == "reaction-field" else {})
    found, plan, _ = evaluate(LONG | settings, system, ranks=2)
    exact = evaluate({"forces.coulomb": "none"}, system)[0]
    k = 60 / (123 * LONG_NM**3) if form == "reaction-field" else 0
    c = 1 / LONG_NM + k * LONG_NM**2 if form == "reaction-field" else 0
    charges = np.tile([1, -1], 20)
    i, j, apart, _ = near_pairs(system, LONG_NM)
    r, qq = np.linalg.norm(apart, axis=1), COULOMB * charges[i] * charges[j]
    exact.energy["coulomb"] = -COULOMB * c * len(charges) / 2
    exact.add_pairs("coulomb", i, j, apart, qq * (1 / r + k * r**2 - c), qq * (2 * k * r - 1 / r**2))
    assert plan["coulomb_cutoff_nm"] == LONG_NM
    for term in ("lj", "coulomb"):
        assert found.energy[term] == pytest.approx(exact.energy[term], rel=1e-5)
    np.testing.assert_allclose(found.forces, exact.forces, rtol=0, atol=1e-5 * abs(exact.forces).max())
    np.testing.assert_allclose(found.virial, exact.virial, rtol=0, atol=1e-5 * abs(exact.virial).max())


@pytest.mark.parametrize(("ranks", "form"), [(1, "shift"), (3, "force-switch")])
def test_energy_is_conserved(simulate, ranks, form):
    end = simulate(MIXTURE, 1000, 10, LONG | lj_settings(form) | {"dynamics.timestep": "1 fs"}, ranks=ranks)
    assert np.ptp(end.log["total"]) < 0.01 * np.ptp(end.log["potential"])


def test_the_lists_keep_the_buffer_that_lennard_jones_needs(simulate):
    """With next to no charge, nothing at the lists' own edge asks for one."""
    system = scattered(3 * np.eye(3), (FAINT,) + (ARGON,) * 250, seed=10, gap=0.35)
    settings = LONG | {"dynamics.timestep": "5 fs"}
    without, with_lj = (simulate(system, 400, 400, settings | {"forces.lj": lj}).plan for lj in ("none", "shift"))
    assert without["prune_radius_nm"] < LONG_NM + 0.005 < with_lj["prune_radius_nm"]


def test_a_reproducible_run_has_the_same_bits_on_any_ranks_and_across_a_restart(tmp_path, device):
    settings = LONG | {"dynamics.reproducible": "yes", "dynamics.seed": 3} | thermostat("langevin", 1)
    run_peptide(tmp_path / "whole", 60, settings=settings, device=device)
    for steps, ranks in [(30, 3), (60, 2)]:
        run_peptide(tmp_path / "parts", steps, "--restart", "auto", settings=settings, device=device, ranks=ranks)
    assert_same_bits(tmp_path / "parts", tmp_path / "whole")


def test_a_restart_may_not_change_it_and_a_new_stage_inherits_it(tmp_path):
    run_peptide(tmp_path / "first", 10, settings=LONG)
    again = ("run", PEPTIDE, "--out", tmp_path / "first", "--restart", "auto")
    assert "coulomb_cutoff" in refusal(*again, device="cpu", settings={"forces.coulomb_cutoff": "1.1 nm"})
    (tmp_path / "next.ini").write_text("[system]\ncoordinates = first/checkpoint.h5\n")

    def cutoff(settings):
        return report("energy", tmp_path / "next.ini", device="cpu", settings=settings)["plan"]["coulomb_cutoff_nm"]

    assert cutoff({}) == LONG_NM
    assert cutoff({"forces.cutoff": "1.3 nm"}) == 1.3
    assert cutoff({"forces.cutoff": "9 A", "forces.coulomb": "pme"}) == LONG_NM
    assert cutoff({"forces.cutoff": "0.8 nm"}) == 0.8
    assert cutoff({"forces.coulomb": "reaction-field", "forces.epsilon_rf": 78}) == 0.9
    assert cutoff({"forces.coulomb_cutoff": "none"}) == 0.9


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"forces.coulomb_cutoff": "0.8 nm"}, "forces.coulomb_cutoff is shorter than forces.cutoff"),
        ({"forces.coulomb_cutoff": "1.2 A"}, "forces.coulomb_cutoff is shorter than forces.cutoff"),
        (LONG | {"forces.cutoff": "none", "forces.coulomb": "truncate"}, "coulomb_cutoff contradicts cutoff = none"),
        (LONG | {"forces.coulomb": "none"}, "forces.coulomb_cutoff has no effect without Coulomb forces"),
        (LONG | {"pme.alpha": "7 /nm"}, "does not suit a cutoff of 1.25 nm"),
        ({"forces.coulomb_cutoff": "40 nm"}, "spans more than 1000 domains"),
    ],
)
def test_what_cannot_be_meant_is_refused(settings, cause):
    assert cause in refusal("energy", PEPTIDE, device="cpu", settings=settings)


def test_the_same_length_in_another_unit_changes_nothing():
    plain, same = (
        report("energy", PEPTIDE, device="cpu", settings={"forces.cutoff": "0.7 nm"} | more)
        for more in ({}, {"forces.coulomb_cutoff": "7 A"})
    )
    assert (same["energy"], same["plan"]) == (plain["energy"], plain["plan"])


LARGE = {"system.replicate": "30 30 30"}


def foreseen(ranks, settings):
    return report("check", PEPTIDE, "--ranks", ranks, device="gpu", settings=settings)


def test_the_planner_lengthens_it_where_the_mesh_messages_bound_the_step():
    chosen, held = foreseen(64, LARGE), foreseen(64, LARGE | {"forces.coulomb_cutoff": f"{CUTOFF} nm"})
    cutoff = chosen["plan"]["coulomb_cutoff_nm"]
    assert held["plan"]["coulomb_cutoff_nm"] == CUTOFF < cutoff < chosen["plan"]["prune_radius_nm"]
    assert mesh_points(chosen["plan"]) < mesh_points(held["plan"])
    assert chosen["plan"]["expected_force_error"] < 5e-5 * 13893.5
    assert chosen["modelled"]["us_per_step"] < 0.95 * held["modelled"]["us_per_step"]
    assert chosen["modelled"]["parts_us"]["pairs"] > (cutoff / CUTOFF) ** 2 * held["modelled"]["parts_us"]["pairs"]
    text = tessera("check", PEPTIDE, "--ranks", 64, device="gpu", settings=LARGE).stdout
    assert f"cutoff {CUTOFF} nm, Coulomb cutoff {cutoff:g} nm," in text


@pytest.mark.parametrize(
    ("ranks", "settings"),
    [
        (1, {}),
        (2, {}),
        (64, {"dynamics.reproducible": "yes"}),
        (64, {"pme.alpha": "3.5 /nm"}),
        (64, {"pme.grid": "600 600 600"}),
        (64, {"forces.pair_kernel": "table"}),
    ],
    ids=str,
)
def test_the_planner_leaves_it_where_it_gains_nothing_or_may_not_choose(ranks, settings):
    assert foreseen(ranks, LARGE | settings)["plan"]["coulomb_cutoff_nm"] == CUTOFF


# So short a cutoff needs a mesh that costs more than the pairs, even on six CPU ranks.
MESH_BOUND = {"forces.cutoff": "0.4 nm", "pme.order": 4}


def test_the_planners_choice_changes_no_physics(tmp_path):
    alone, shared = (
        report("energy", PEPTIDE, "--forces", tmp_path / str(ranks), device="cpu", settings=MESH_BOUND, ranks=ranks)
        for ranks in (1, 6)
    )
    assert alone["plan"]["coulomb_cutoff_nm"] == 0.4 < shared["plan"]["coulomb_cutoff_nm"]
    assert shared["energy"]["lj"] == pytest.approx(alone["energy"]["lj"], rel=1e-6)
    errors = np.linalg.norm(np.loadtxt(tmp_path / "6") - np.loadtxt(tmp_path / "1"), axis=1)
    assert np.sqrt(np.mean(errors**2)) < np.sqrt(2) * 5e-5 * 13893.5


@pytest.mark.parametrize(
    ("ranks", "settings"),
    [(1, {}), (3, {}), (1, {"pme.accuracy": 5e-5}), (2, {"dynamics.reproducible": "yes"})],
    ids=str,
)
def test_a_mesh_that_is_copied_from_a_plan_keeps_its_accuracy(tmp_path, device, ranks, settings):
    plan = report("check", PEPTIDE, "--ranks=6", device="cpu", settings=MESH_BOUND)["plan"]
    mesh = MESH_BOUND | {"pme.grid": plan["pme"]["grid"]} | settings
    exact = {"forces.cutoff": "0.4 nm", "forces.precision": "double", "pme.accuracy": 1e-6}
    report("energy", PEPTIDE, "--forces", tmp_path / "exact", device="cpu", settings=exact)
    found = report("energy", PEPTIDE, "--forces", tmp_path / "found", device=device, settings=mesh, ranks=ranks)["plan"]
    assert found["pme"]["grid"] == plan["pme"]["grid"]
    assert 0.4 < found["coulomb_cutoff_nm"] == plan["coulomb_cutoff_nm"]
    errors = np.linalg.norm(np.loadtxt(tmp_path / "found") - np.loadtxt(tmp_path / "exact"), axis=1)
    assert np.sqrt(np.mean(errors**2)) < 5e-5 * 13893.5


@pytest.mark.parametrize(
    ("settings", "is_warned"),
    [
        ({"pme.grid": "32 32 32"}, False),
        ({"pme.grid": "8 8 8"}, True),
        ({"pme.grid": "10 10 10", "forces.coulomb_cutoff": f"{CUTOFF} nm"}, True),
    ],
    ids=["fine", "hopeless", "held"],
)
def test_a_given_mesh_keeps_the_cutoff_if_a_longer_one_is_needless_or_useless_or_ruled_out(settings, is_warned):
    result = tessera("energy", PEPTIDE, "--json", device="cpu", settings=settings | {"pme.order": 4})
    assert json.loads(result.stdout)["plan"]["coulomb_cutoff_nm"] == CUTOFF
    assert ("times the error of pme.accuracy" in result.stderr) == is_warned


def test_the_best_accuracy_that_a_refusal_names_is_that_of_the_longest_cutoff():
    mesh = {"pme.grid": "8 8 8", "pme.order": 4}
    message = refusal("check", PEPTIDE, device="cpu", settings=mesh | {"pme.accuracy": 1e-5})
    advised = re.search(r"set pme.accuracy to (\S+) or more", message)[1]
    plan = report("check", PEPTIDE, device="cpu", settings=mesh | {"pme.accuracy": advised})["plan"]
    assert plan["coulomb_cutoff_nm"] == pytest.approx(1.5 * CUTOFF)


def test_a_run_keeps_the_planners_choice_on_other_ranks_and_in_a_box_that_renews_its_mesh(tmp_path, device):
    settings = MESH_BOUND | {"dynamics.strain_rate": "0 0 -0.5 /ps", "dynamics.timestep": "1 fs"}
    plans = []
    for steps, ranks, on in [(1, 6, "cpu"), (2, 1, device), (200, 2, device)]:
        run_peptide(tmp_path, steps, "--restart", "auto", settings=settings, ranks=ranks, device=on)
        plans.append(summary(tmp_path)["plan"])
    first, resumed, squeezed = plans
    assert resumed["pme"] == first["pme"] != squeezed["pme"]
    assert 0.4 < first["coulomb_cutoff_nm"] == squeezed["coulomb_cutoff_nm"] < squeezed["prune_radius_nm"]
