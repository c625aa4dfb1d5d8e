"""Materials at the edges: short ranges among long ones, tables left behind, and atoms far outside an open box."""

import numpy as np
import pytest
from direct_sums import System, shaken_grid
from harness import PEPTIDE, ROOT, energy_log, message_of, refusal, report, tessera
from materials import REPULSIVE_RANGE, lennard_jones

PLAIN_PAIRS = "Pair Coeffs # lj/cut\n\n1 1 1\n2 1 1"


def run_file(folder, system, *coefficients):
    (folder / "a.data").write_text(system.data_file(*coefficients))
    (folder / "run.ini").write_text("[system]\nunits = lj\ntopology = a.data\n")
    return folder / "run.ini"


def dimer(distance, start=1.0, bonds=()):
    return System(np.array([(start, 1, 1), (start + distance, 1, 1)]), np.full(3, 8.0), np.array([0, 1]), list(bonds))


def test_a_short_ranged_solvent_keeps_its_buffer_beside_a_longer_cutoff(tmp_path, device):
    system = shaken_grid((9, 9, 9), 1.25)
    system.types = (np.arange(729) % 100 == 0).astype(int)
    pairs = f"PairIJ Coeffs # lj/cut\n\n1 1 1 1 {REPULSIVE_RANGE}\n1 2 1 1 {REPULSIVE_RANGE}\n2 2 1 1 1.5"
    path = run_file(tmp_path, system, pairs)
    data = tmp_path / "a.data"
    data.write_text(data.read_text().replace("\n1 1\n2 2\n", "\n1 1\n2 50\n"))
    settings = {"dynamics.temperature": 1.5, "dynamics.timestep": 0.003, "dynamics.steps": 3000, "dynamics.seed": 1}
    tessera("run", path, "--out", tmp_path / "out", settings=settings, device=device)
    log = energy_log(tmp_path / "out")
    assert np.ptp(log["total"]) < 0.005 * log["kinetic"].mean()


def test_only_a_minimisation_may_go_below_a_tables_first_row(tmp_path, device):
    rows = [f"{k + 1} {r} {10 * (3 - r) ** 2} {20 * (3 - r)}" for k, r in enumerate(np.linspace(2, 3, 101))]
    (tmp_path / "a.table").write_text("\n".join(["T", "N 101", "", *rows]) + "\n")
    settings = {"forces.table": tmp_path / "a.table", "forces.table_pairs": "* * T"}
    inside = report("energy", run_file(tmp_path, dimer(2.5)), settings=settings, device=device)
    assert inside["energy"]["table"] == pytest.approx(2.5, 1e-4)

    path = run_file(tmp_path, dimer(1))
    stopped = tessera("energy", path, settings=settings, device=device, ranks=2, status=3)
    assert "closer than their table's first row" in stopped.stderr
    settings |= {"dynamics.method": "minimize", "dynamics.steps": 100}
    assert (
        tessera("run", path, "--out", tmp_path / "out", settings=settings, device=device).stderr.count("warning") == 1
    )
    assert energy_log(tmp_path / "out")["table"][0] == pytest.approx(30, 1e-4)


@pytest.mark.parametrize("ranks", [1, 3])
def test_atoms_far_outside_an_open_box_see_each_other_and_no_one_else(tmp_path, device, ranks):
    wrap_of_sites = 256 / 0.3405
    parts = [dimer(1.2, start) for start in (1, 1 + wrap_of_sites, 1 + 2 * wrap_of_sites, -5000)]
    system = System(np.vstack([part.positions for part in parts]), parts[0].edges, np.tile([0, 1], len(parts)))
    settings = {"system.periodic": "none", "forces.cutoff": 2.5, "forces.lj": "truncate"}
    result = report("energy", run_file(tmp_path, system, PLAIN_PAIRS), settings=settings, device=device, ranks=ranks)
    assert result["energy"]["lj"] == pytest.approx(len(parts) * lennard_jones(1.2), rel=1e-5)


def spring(folder, length):
    path = run_file(folder, dimer(length, bonds=[(0, 1)]), "Bond Coeffs # harmonic\n\n1 1 0")
    return "energy", path, "--set", "system.periodic=none", "--set", "forces.lj=none"


def test_a_spring_may_be_longer_than_an_open_box(tmp_path, device):
    result = report(*spring(tmp_path, 12), settings={"parallel.domains": "3 1 1"}, device=device, ranks=3)
    assert result["energy"]["bond"] == pytest.approx(144, rel=1e-5)


def test_a_spring_beyond_the_longest_span_stops_the_run(tmp_path, device):
    assert "100 nm" in message_of(tessera(*spring(tmp_path, 400), status=3, device=device))


@pytest.mark.parametrize("ranks", [1, 3])
def test_per_atom_values_with_pme_and_bonded_terms_sum_to_the_totals(tmp_path, device, ranks):
    result = report("energy", PEPTIDE, "--per-atom", tmp_path / "values", device=device, ranks=ranks)
    values = np.loadtxt(tmp_path / "values")
    virial = np.array(result["virial"])[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    scale = abs(result["energy"]["potential"])
    np.testing.assert_allclose(values.sum(axis=0), [result["energy"]["potential"], *virial], rtol=0, atol=1e-5 * scale)


def test_weighted_pairs_count_without_a_cutoff(tmp_path, device):
    path = run_file(tmp_path, dimer(1.2, bonds=[(0, 1)]), PLAIN_PAIRS, "Bond Coeffs # harmonic\n\n1 1 0")
    energy = report("energy", path, settings={"forces.cutoff": "none", "forces.special_lj": "0.5 1 1"}, device=device)[
        "energy"
    ]
    assert energy["potential"] == pytest.approx(1.2**2 + lennard_jones(1.2) / 2, rel=1e-5)


@pytest.mark.parametrize("style", ["lj/cut/coul/debye", "lj/cut/coul/long/soft", "lj/charmm/coul/charmm/implicit"])
def test_a_pair_style_with_another_coulomb_law_is_refused(tmp_path, style):
    path = run_file(tmp_path, dimer(1.2), PLAIN_PAIRS.replace("lj/cut", style))
    assert style in refusal("energy", path, settings={"forces.cutoff": 2.5, "forces.lj": "shift"})


def test_a_switch_must_begin_inside_every_cutoff(tmp_path):
    path = run_file(tmp_path, dimer(1.2), "Pair Coeffs # lj/cut\n\n1 1 1 2\n2 1 1 2.5")
    settings = {"forces.lj": "charmm-switch", "forces.cutoff": 2.5, "forces.switch_from": 2.2}
    assert "switch_from is not inside every cutoff" in refusal("energy", path, settings=settings)


@pytest.mark.parametrize("key", ["system.topology", "system.coordinates", "forces.table", "forces.eam"])
def test_a_file_that_may_be_cut_within_its_last_number_gets_one_warning(tmp_path, key):
    path, source = run_file(tmp_path, dimer(1.2), PLAIN_PAIRS), tmp_path / "a.data"
    settings = {"forces.cutoff": 2.5}
    if key == "forces.table":
        source, settings = tmp_path / "a.table", {"forces.table_pairs": "* * T"}
        source.write_text("T\nN 3\n\n1 1 2 1\n2 2 1 1\n3 3 0 1\n")
    elif key == "forces.eam":
        example = ROOT / "run/examples/copper"
        path, source, settings = example / "run.ini", example / "sutton-chen.eam.alloy", {}
    copy = tmp_path / f"copy-{source.name}"
    for ending, warnings in [("\n", 0), ("", 1)]:
        copy.write_text(source.read_text().rstrip() + ending)
        result = tessera("energy", path, settings=settings | {key: copy}, device="cpu", ranks=2)
        assert result.stderr.count("may be cut short") == warnings


def test_a_bad_per_atom_path_leaves_the_forces_file_alone(tmp_path):
    (tmp_path / "forces").write_text("earlier")
    assert "absent" in refusal(
        "energy", PEPTIDE, "--forces", tmp_path / "forces", "--per-atom", tmp_path / "absent/values"
    )
    assert (tmp_path / "forces").read_text() == "earlier"
