"""With `reproducible = yes`, the same bits however the work is divided and wherever the run is restarted."""

import shutil

import materials
import networks
import numpy as np
import pytest
import terms
from frames import PRECISION_NM, read_frames
from harness import PEPTIDE, ROOT, energy_log, refusal, report, saved_state, saved_step, summary, tessera
from mishaps import assert_same_bits
from simulations import MIXTURE, thermostat
from systems import CHAIN, coordinates_text, write_input

EXAMPLES = ROOT / "run/examples"
ARGON_SIGMA_NM = 0.3405
COMMON = {
    "dynamics.reproducible": "yes",
    "dynamics.seed": 3,
    "output.energy_every": 7,
    "output.trajectory": "a.h5md",
    "output.trajectory_every": 13,
    "output.trajectory_fields": "velocity force energy virial",
}
AT_PRESSURE = {"dynamics.barostat": "isotropic", "dynamics.pressure": "1 bar", "dynamics.barostat_time": "1 ps"}
HOT = {"dynamics.temperature": "900 K", "dynamics.timestep": "1 fs"}


# Each of these writes its files into `folder`, and gives a run file and settings.


def peptide_at_pressure_under_langevin(folder):
    xtc = {"output.trajectory": "a.xtc", "output.trajectory_fields": "", "output.final": "end.gro"}
    trr = {"output.second_trajectory": "a.trr", "output.second_trajectory_fields": "velocity force"}
    trr["output.second_trajectory_every"] = 7
    return PEPTIDE, AT_PRESSURE | thermostat("langevin", 1) | xtc | trr


def restrained_gas_under_ramps(folder):
    settings = {"restraints.atoms": "name C N", "restraints.k": "500 kJ/mol/nm^2", "dynamics.frozen": "index 1 2"}
    ramps = {"dynamics.temperature": "300 to 400 K", "forces.lj_scale": "1 to 0.9", "forces.pair_kernel": "table"}
    return write_input(MIXTURE, folder), HOT | settings | ramps | thermostat("nose-hoover", 0.3)


def gas_in_a_shrinking_tilted_box(folder):
    """Its mesh is chosen anew many times."""
    squeeze = {"dynamics.strain_rate": "-100 0 -50 /ns", "forces.lj": "force-switch", "forces.switch_from": "0.5 nm"}
    return write_input(MIXTURE, folder), HOT | squeeze | thermostat("bussi", 0.1)


def gas_in_double_precision(folder):
    return write_input(MIXTURE, folder), HOT | {"forces.precision": "double"} | thermostat("nose-hoover", 0.07)


def minimised_gas(folder):
    return write_input(MIXTURE, folder), {"dynamics.method": "minimize", "dynamics.force_tolerance": "1e-9 kJ/mol/nm"}


def water_with_sites(folder):
    case = terms.CASES["site-3out-in-water"]
    system = terms.distorted_molecules(case.molecule, np.random.default_rng(1))
    run_file = write_input(MIXTURE, folder)
    # Without a core, a site would fall onto another molecule's oxygen.
    (folder / "s.top").write_text("\n".join(terms.topology_text(case)).replace("M 0 0 V 0 0", "M 0 0 V 0.2 1") + "\n")
    (folder / "s.gro").write_text("\n".join(coordinates_text(system)) + "\n")
    return run_file, HOT | AT_PRESSURE | thermostat("langevin", 0.5)


def networks_at_pressure(folder):
    return write_input(networks.WITH_SITES, folder), HOT | AT_PRESSURE | thermostat("bussi", 0.1)


def ties_and_rare_terms(folder):
    parts = [terms.CASES[name] for name in ("other-bonds", "other-restraints", "flat-bottoms")]
    run_file = write_input(terms.distorted_molecules(CHAIN, np.random.default_rng(1)), folder)
    case = terms.Case("", "".join(part.sections for part in parts), ties=terms.TIES)
    (folder / "s.top").write_text("\n".join(terms.topology_text(case)) + "\n")
    return run_file, HOT | AT_PRESSURE | thermostat("langevin", 0.5)


def material(prepare, folder, temperature, timestep):
    (folder / "run.ini").write_text("[system]\ntopology = a.data\n")
    return folder / "run.ini", prepare(folder)[0] | {"dynamics.temperature": temperature, "dynamics.timestep": timestep}


def eam_alloy(folder):
    return material(materials.alloy_in_a_cell_thinner_than_the_cutoff, folder, "900 K", "0.5 fs")


def eam_with_lennard_jones(folder):
    return material(materials.alloy_with_lennard_jones, folder, "900 K", "0.5 fs")


def tables_in_a_slab(folder):
    return material(materials.tables_in_a_slab, folder, "300 K", "0.5 fs")


def all_pairs(folder):
    return material(materials.all_pairs_at_their_nearest_image, folder, 2, 0.003)


def copper_from_a_lattice(folder):
    return EXAMPLES / "copper/run.ini", AT_PRESSURE | {"dynamics.barostat": "anisotropic"}


def polymer_melt(folder):
    return EXAMPLES / "bead-spring/run.ini", {}


@pytest.mark.parametrize(
    "prepare",
    [
        peptide_at_pressure_under_langevin,
        restrained_gas_under_ramps,
        gas_in_a_shrinking_tilted_box,
        gas_in_double_precision,
        minimised_gas,
        water_with_sites,
        networks_at_pressure,
        ties_and_rare_terms,
        eam_alloy,
        eam_with_lennard_jones,
        tables_in_a_slab,
        all_pairs,
        copper_from_a_lattice,
        polymer_melt,
    ],
)
def test_every_output_has_the_same_bits(prepare, device, thorough, tmp_path):
    run_file, settings = prepare(tmp_path)
    steps, middle = (2000, 1037) if thorough else (130, 67)
    settings = COMMON | {"dynamics.steps": steps, "output.checkpoint_every": middle} | settings

    def run(name, *options, more=None, threads=1, **how):
        environment = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        arguments = ("run", run_file, "--out", tmp_path / name, *options)
        tessera(*arguments, settings=settings | (more or {}), device=device, environment=environment, **how)
        return tmp_path / name

    alone = run("alone")
    assert np.ptp(energy_log(alone)["potential"]) > 0
    assert_same_bits(run("threads", threads=3, more={"parallel.loopback": "yes"}), alone)
    for ranks in (2, 3, 8) if thorough else (3,):
        assert_same_bits(run(f"ranks-{ranks}", ranks=ranks, more={"parallel.balance": "yes"}), alone)
    if prepare is not minimised_gas:  # The minimiser starts afresh from a checkpoint's positions.
        earlier = shutil.copytree(alone, tmp_path / "restarted") / "checkpoint.previous.h5"
        assert saved_step(earlier) == middle
        assert_same_bits(run("restarted", "--restart", earlier, ranks=2), alone)


def test_redone_intervals_and_other_outputs_change_no_bit(device, tmp_path):
    """From rest the first lists are far too thin, and a restart's are planned for no motion again."""
    run_file = write_input(MIXTURE, tmp_path)
    settings = {"dynamics.reproducible": "yes", "dynamics.temperature": "0 K", "dynamics.timestep": "1 fs"}
    tessera("run", run_file, "--out", tmp_path / "whole", settings=settings | {"dynamics.steps": 300}, device=device)
    for steps in (1, 99, 200, 300):
        more = {"dynamics.steps": steps, "output.energy_every": 3, "output.trajectory": "a.xtc"}
        tessera("run", run_file, "--out", tmp_path / "parts", "--restart=auto", settings=settings | more, device=device)
    assert_same_bits(tmp_path / "parts", tmp_path / "whole", ["checkpoint.h5"])
    assert summary(tmp_path / "whole")["plan"]["redone_intervals"] > 0


@pytest.mark.parametrize("change_every", [1, 10])
def test_a_restart_on_either_side_of_a_change_of_the_box_changes_no_bit(change_every, device, tmp_path):
    """The box shrinks fast, so that the mesh is renewed within intervals and at a part's last step."""
    run_file = write_input(MIXTURE, tmp_path)
    settings = HOT | AT_PRESSURE | thermostat("bussi", 0.05) | {"dynamics.reproducible": "yes", "dynamics.seed": 3}
    settings |= {"dynamics.barostat_time": f"{25 * change_every} fs", "dynamics.pressure": "20000 bar"}
    tessera("run", run_file, "--out", tmp_path / "whole", settings=settings | {"dynamics.steps": 70}, device=device)
    for steps, ranks in ((9, 1), (10, 2), (11, 1), (29, 1), (30, 1), (40, 1), (70, 3)):
        how = {"settings": settings | {"dynamics.steps": steps, "output.energy_every": 3}, "ranks": ranks}
        tessera("run", run_file, "--out", tmp_path / "parts", "--restart=auto", device=device, **how)
    assert energy_log(tmp_path / "whole")["volume"][-1] < 0.95 * MIXTURE.volume()
    assert_same_bits(tmp_path / "parts", tmp_path / "whole", ["checkpoint.h5"])


@pytest.mark.parametrize("prepare", [peptide_at_pressure_under_langevin, eam_alloy, copper_from_a_lattice])
@pytest.mark.parametrize("form", ["portable", "avx2"])
def test_narrower_simd_forms_keep_their_own_bits(form, prepare, tmp_path):
    run_file, settings = prepare(tmp_path)
    settings = COMMON | settings | {"dynamics.steps": 30}
    for ranks in (1, 2):
        how = {"settings": settings, "ranks": ranks, "device": "cpu", "environment": {"TESSERA_SIMD": form}}
        tessera("run", run_file, "--out", tmp_path / str(ranks), **how)
    if form not in summary(tmp_path / "1")["plan"]["hardware"]:
        pytest.skip(f"this processor lacks {form}")
    assert_same_bits(tmp_path / "2", tmp_path / "1")


def test_a_minimisation_converges_on_forces_whose_squares_are_below_a_grain(tmp_path):
    descent = {"dynamics.method": "minimize", "dynamics.force_tolerance": 1e-6, "dynamics.steps": 4000}
    settings = descent | {"dynamics.reproducible": "yes", "forces.precision": "double", "dynamics.thermostat": "none"}
    tessera("run", EXAMPLES / "bead-spring/run.ini", "--out", tmp_path / "out", settings=settings)
    assert summary(tmp_path / "out")["has_converged"]


def test_xtc_holds_the_positions_of_h5md(tmp_path):
    for name in ("a.xtc", "a.h5md"):
        settings = COMMON | {"dynamics.steps": 13, "output.trajectory": name, "output.trajectory_fields": ""}
        tessera("run", PEPTIDE, "--out", tmp_path / name, settings=settings, ranks=2)
    packed, plain = (read_frames(tmp_path / name / name)[-1].positions for name in ("a.xtc", "a.h5md"))
    np.testing.assert_allclose(packed, plain, rtol=0, atol=PRECISION_NM["xtc"])


def test_energy_is_conserved(device, tmp_path):
    settings = {"dynamics.reproducible": "yes", "dynamics.thermostat": "none", "dynamics.steps": 500}
    run_file = write_input(MIXTURE, tmp_path)
    settings |= HOT | {"output.energy_every": 10}
    tessera("run", run_file, "--out", tmp_path / "out", settings=settings, device=device)
    log = energy_log(tmp_path / "out")
    assert np.ptp(log["conserved"]) < 0.02 * np.ptp(log["potential"])


def forces_of(run_file, folder, settings, **how):
    tessera("energy", run_file, "--forces", folder / "forces.txt", settings=settings, **how)
    return np.loadtxt(folder / "forces.txt")


@pytest.mark.parametrize("kernel", ["analytic", "table"])
def test_pairs_too_strong_for_integers_keep_their_force(kernel, device, tmp_path):
    squeezed = tmp_path / "squeezed.gro"
    *head, box = (PEPTIDE.parent / "peptide.gro").read_text().splitlines()
    squeezed.write_text("\n".join([*head, " ".join(str(0.97 * float(edge)) for edge in box.split()), ""]))
    settings = {"system.coordinates": squeezed, "forces.pair_kernel": kernel, "pme.grid": "24 24 24", "pme.order": 4}
    expected = forces_of(PEPTIDE, tmp_path, settings, device=device)
    settings["dynamics.reproducible"] = "yes"
    alone, divided = (forces_of(PEPTIDE, tmp_path, settings, device=device, ranks=ranks) for ranks in (1, 2))
    assert np.sum(np.abs(expected) > 1e4) > 20
    np.testing.assert_allclose(alone, expected, rtol=1e-4, atol=0.1)
    np.testing.assert_array_equal(divided, alone)


@pytest.mark.parametrize("grid", ["16 15 14", "27 25 49", "23 26 22", "36 60 21", "9 294 10", "12 17 1331"])
def test_lines_of_any_length_give_the_forces_of_one_whole_transform(grid, device, tmp_path):
    settings = {"pme.grid": grid, "pme.order": 4, "forces.precision": "double"}
    expected = forces_of(PEPTIDE, tmp_path, settings, device=device)
    found = forces_of(PEPTIDE, tmp_path, settings | {"dynamics.reproducible": "yes"}, device=device)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5)


def test_a_line_too_long_for_a_card_is_refused_by_name():
    settings = {"dynamics.reproducible": "yes", "pme.grid": "8 3200 8", "pme.order": 4}
    assert "takes edges of up to 3072 points" in refusal("check", PEPTIDE, settings=settings, device="gpu")


def two_atoms(folder, distance):
    header = "\n\n2 atoms\n1 atom types\n" + "".join(f"0 20 {x}lo {x}hi\n" for x in "xyz")
    atoms = f"\nAtoms # atomic\n\n1 1 1 1 1\n2 1 {1 + distance} 1 1\n"
    (folder / "a.data").write_text(header + "\nMasses\n\n1 1\n\nPair Coeffs # lj/cut\n\n1 1 1\n" + atoms)
    (folder / "run.ini").write_text("[system]\nunits = lj\ntopology = a.data\n[dynamics]\nreproducible = yes\n")
    return folder / "run.ini"


def test_the_tail_of_a_long_cutoff_is_not_rounded_away(device, tmp_path):
    forces = forces_of(two_atoms(tmp_path, 6.5), tmp_path, {"forces.cutoff": 7}, device=device)
    assert forces[0, 0] == pytest.approx(24 / 6.5**7, rel=0.1)


def test_a_minimiser_s_tolerance_is_met_by_the_true_force(device, tmp_path):
    settings = {"forces.cutoff": 2.5, "dynamics.method": "minimize", "dynamics.force_tolerance": 3e-5}
    tessera(
        "run",
        two_atoms(tmp_path, 1.3),
        "--out",
        tmp_path / "out",
        settings=settings | {"dynamics.steps": 2000},
        device=device,
    )
    assert summary(tmp_path / "out")["has_converged"]
    positions = saved_state(tmp_path / "out")[0]
    r = np.linalg.norm(positions[1] - positions[0]) / ARGON_SIGMA_NM
    assert abs(48 / r**13 - 24 / r**7) < 5e-5


def test_threads_that_take_several_bonded_terms_round_each_by_itself(gpu):
    """On one rank, so many terms share a part of the GPU's threads."""
    settings = {"dynamics.reproducible": "yes", "system.replicate": "4 4 3"}
    alone, shared = (report("energy", PEPTIDE, device=gpu, settings=settings, ranks=ranks) for ranks in (1, 2))
    assert (alone["energy"], alone["virial"]) == (shared["energy"], shared["virial"])
