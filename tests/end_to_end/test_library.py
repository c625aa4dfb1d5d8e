"""libtessera, as the programs of library_hosts.py use it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import terms
from direct_sums import shaken_grid
from harness import PEPTIDE, PROGRAM, ROOT, energy_log, report, run_peptide, saved_state, tessera
from mishaps import SHIM
from numpy.testing import assert_allclose, assert_array_equal
from systems import ARGON, CHAIN, ION, WATER, direct_sum, scattered, wrapped, write_input
from test_box_corner import CORNER, RUN, write_data

BOX = [(2.3, 0, 0), (-0.9, 2.4, 0), (0.7, -1.0, 2.2)]
EXACT, DOUBLE = {"dynamics.reproducible": "yes"}, {"forces.precision": "double"}
WARM = {"dynamics.temperature": "300 K", "dynamics.seed": 1, "dynamics.timestep": "1 fs"}
BAROSTAT = {"dynamics.barostat": "isotropic", "dynamics.pressure": "3000 bar", "dynamics.barostat_time": "0.25 ps"}
RIGID = WARM | {"dynamics.constraints": "h-bonds", "dynamics.com_motion": "keep"}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


LIBRARY = re.search(r"libtessera\S* => (.*) \(", output_of("ldd", PROGRAM))[1]


def host_command(shim=""):
    """An instrumented library needs its sanitizer loaded before all else."""
    sanitizer = " ".join(re.findall(r"libasan\S* => (\S+)", output_of("ldd", LIBRARY)))
    script = Path(__file__).with_name("library_hosts.py")
    return ("env", f"LD_PRELOAD={sanitizer} {shim}", f"LIBTESSERA={LIBRARY}", sys.executable, script)


def host(function, ranks=1, fault=None, **arguments):
    """Nothing may be printed."""
    command = host_command(SHIM if fault else "")
    result = tessera(function, json.dumps(arguments, default=str), ranks=ranks, command=command, environment=fault)
    assert result.stdout + result.stderr == ""
    return np.load(arguments["result"]) if "result" in arguments else None


@pytest.fixture(params=[1, 3])
def on(request, device, tmp_path):
    """Runs a host on one rank, and on several."""
    return lambda function, **arguments: host(function, request.param, device=device, **arguments)


@pytest.fixture
def mixture():
    """Ends in a water and four single atoms."""
    return scattered(BOX, (CHAIN,) * 4 + (WATER,) * 40 + (ION,) + (ARGON,) * 3, seed=1)


@pytest.fixture
def run_file(mixture, tmp_path):
    return write_input(mixture, tmp_path)


def test_the_library_gives_the_programs_bits_however_often_it_is_asked(on, device, tmp_path):
    run_peptide(tmp_path / "out", 40, settings=EXACT | BAROSTAT, device=device)
    how = {"stretches": [0, 1, 9, 13, 17], "result": tmp_path / "a.npz", "checkpoint": tmp_path / "checkpoint.h5"}
    found = on("run_and_save", file=PEPTIDE, settings=EXACT | BAROSTAT, **how)
    positions, velocities, box = saved_state(tmp_path / "out")
    assert_array_equal(np.vstack(saved_state(tmp_path)), np.vstack([positions, velocities, box]))
    assert_array_equal(np.vstack([found["velocities"], found["box"]]), np.vstack([velocities, box]))
    assert_allclose(found["positions"], positions, rtol=0, atol=1e-14)
    log = energy_log(tmp_path / "out")
    for name in ("step", "time", "lj", "coulomb", "bond", "potential", "kinetic", "conserved", "temperature"):
        assert found[name] == pytest.approx(log[name][-1], rel=1e-9), name
    assert (found["pressure"], found["density"]) == pytest.approx((log["pressure"][-1], log["density"][-1]), rel=1e-9)


def test_the_program_and_the_library_continue_each_others_checkpoints(on, device, tmp_path):
    settings = EXACT | {"dynamics.thermostat": "nose-hoover"}
    run_peptide(tmp_path / "whole", 30, settings=settings, device=device)
    run_peptide(tmp_path / "out", 10, settings=settings, device=device)
    newest = tmp_path / "out/checkpoint.h5"
    on("run_and_save", file=newest, settings={}, stretches=[10], result=tmp_path / "a.npz", checkpoint=newest)
    run_peptide(tmp_path / "out", 30, "--restart=auto", settings=settings, device=device)
    assert_array_equal(np.vstack(saved_state(tmp_path / "out")), np.vstack(saved_state(tmp_path / "whole")))
    assert list(energy_log(tmp_path / "out")["step"]) == [0, 10, 20, 30]


@pytest.mark.parametrize("thermostat", ["bussi", "langevin"])
def test_live_keys_act_at_once_and_are_checkpointed(on, run_file, thermostat, tmp_path):
    settings = RIGID | BAROSTAT | {"dynamics.pressure": "1 bar", "forces.electric_field": "0 0 0 V/nm"}
    settings |= {"dynamics.thermostat": thermostat, "dynamics.thermostat_time": "0.05 ps"}
    settings |= {"restraints.atoms": "index 1 to 3", "restraints.k": "1000 kJ/mol/nm^2"}
    on("live_keys", file=run_file, settings=settings, checkpoint=tmp_path / "a.h5")


def test_setting_the_positions_that_were_read_moves_no_reference(on, run_file):
    held = {"restraints.atoms": "index 1 to 3", "restraints.k": "1000 kJ/mol/nm^2", "restraints.axes": "x"}
    on("drifts_along_a_free_axis", file=run_file, settings=RIGID | held)


def test_a_run_with_no_file_and_no_length_can_be_continued(device, tmp_path):
    settings = {"system.units": "lj", "system.lattice": "fcc 1.68", "system.replicate": "4 4 4", "forces.cutoff": 2.5}
    settings |= EXACT | {"dynamics.temperature": 1, "dynamics.seed": 1}
    how = {"device": device, "file": None, "settings": settings, "result": tmp_path / "a.npz"}
    host("run_and_save", stretches=[10], checkpoint=tmp_path / "a.h5", **how)
    tessera("run", tmp_path / "a.h5", "--out", tmp_path / "out", settings={"dynamics.steps": 20}, device=device)
    expected = host("run_and_save", stretches=[20], **how)["potential"]
    assert energy_log(tmp_path / "out")["potential"][-1] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("stretch", [1, 1.004, 1.15], ids=["same box", "same mesh", "new mesh"])
def test_a_state_that_is_set_has_the_forces_of_a_direct_sum(on, tmp_path, stretch):
    """Its molecules are split by the faces. None is rigid, since constraints add to the virial."""
    molecules = (CHAIN,) * 12 + (ION, ARGON) * 3
    run_file = write_input(scattered(BOX, molecules, seed=1), tmp_path)
    other = scattered(np.array(BOX) * stretch + [[0], [stretch - 1], [0]] * np.eye(3)[0], molecules, seed=2)
    np.savez(tmp_path / "state.npz", positions=wrapped(other.positions, other.box), box=other.box)
    settings = WARM | DOUBLE | {"dynamics.constraints": "none", "dynamics.timestep": "0.2 fs", "pme.accuracy": 1e-7}
    found = on(
        "set_and_save",
        file=run_file,
        settings=settings,
        state=tmp_path / "state.npz",
        steps=0,
        result=tmp_path / "a.npz",
    )
    expected = direct_sum(other)
    assert {name: float(found[name]) for name in expected.energy} == pytest.approx(expected.energy, abs=0.01)
    assert_allclose(found["forces"], expected.forces, atol=0.05)
    assert_allclose(found["virial"], expected.virial, atol=0.05)


def test_a_run_after_setting_is_a_fresh_run_from_that_state(on, device, mixture, run_file, tmp_path):
    (tmp_path / "other").mkdir()
    other = write_input(scattered(1.1 * np.array(BOX), mixture.molecules, seed=2), tmp_path / "other")
    # The two may choose other meshes and lists, so both must be exact.
    settings, result = RIGID | DOUBLE | EXACT | {"pme.accuracy": 1e-7}, tmp_path / "a.npz"
    start = on("run_and_save", file=other, settings=settings | {"dynamics.seed": 2}, stretches=[0], result=result)
    np.savez(tmp_path / "state.npz", **{name: start[name] for name in ("positions", "velocities", "box")})
    found = on("set_and_save", file=run_file, settings=settings, state=tmp_path / "state.npz", steps=30, result=result)
    settings |= {"dynamics.seed": 2, "dynamics.steps": 30}
    tessera("run", other, "--out", tmp_path / "out", settings=settings, device=device)
    for name, expected in zip(("positions", "velocities", "box"), saved_state(tmp_path / "out"), strict=True):
        assert_allclose(found[name], expected, atol=1e-5)


def test_what_is_set_comes_back(on, run_file):
    on("round_trips", file=run_file, settings=RIGID)


def test_reversed_velocities_retrace_the_steps(on, run_file):
    on("retraces_its_steps", file=run_file, settings=RIGID)


@pytest.mark.parametrize("name", ["site-3", "position-restraint"])
def test_forces_and_virial_are_the_slopes_of_the_energy(on, tmp_path, name):
    case = terms.CASES[name]
    system = terms.distorted_molecules(case.molecule, np.random.default_rng(1))
    file = write_input(system, tmp_path)
    (tmp_path / "s.top").write_text("\n".join(terms.topology_text(case)) + "\n")
    settings = {f"forces.{key}": value for key, value in case.settings.items()} | WARM
    # Restraints exert a torque, which the symmetric virial leaves out.
    on("differences", file=file, settings=settings, shears=name != "position-restraint")


def test_frozen_and_restrained_atoms_take_their_new_places(on, tmp_path):
    file = write_input(scattered(BOX, (ARGON,) * 30, seed=1, gap=0.35), tmp_path)
    held = {"dynamics.frozen": "index 1-3", "restraints.atoms": "index 4-6", "restraints.k": "1000 kJ/mol/nm^2"}
    on("held_atoms", file=file, settings=WARM | held)


def test_positions_count_from_the_origin_of_a_data_file(on, tmp_path):
    system, file = shaken_grid((4, 4, 5), 1.25), tmp_path / "run.ini"
    write_data(tmp_path / "a.data", system, CORNER)
    file.write_text(RUN)
    found = on("run_and_save", file=file, settings=DOUBLE, stretches=[0], result=tmp_path / "a.npz")
    assert_allclose(found["positions"], system.positions + CORNER, atol=1e-9)
    assert_allclose(found["box"], np.diag(system.edges), atol=1e-12)
    assert found["potential"] == pytest.approx(report("energy", file, settings=DOUBLE)["energy"]["potential"])
    on("round_trips", file=file, settings={})
    np.savez(tmp_path / "state.npz", box=1.1 * np.diag(system.edges))
    found = on("set_and_save", file=file, settings={}, state=tmp_path / "state.npz", steps=0, result=tmp_path / "b.npz")
    assert_allclose(found["positions"], 1.1 * (system.positions + CORNER), atol=1e-9)


def test_a_bad_state_is_refused_and_changes_no_bit(on, run_file):
    on("bad_states", file=run_file, settings=WARM | BAROSTAT | {"dynamics.thermostat": "bussi"})


def test_bad_calls_are_refused_and_a_blow_up_is_final(on, tmp_path):
    on("bad_calls", folder=tmp_path)


@pytest.mark.parametrize("call", [1, 5, 50])
def test_a_full_disk_costs_neither_the_old_checkpoint_nor_the_host(device, tmp_path, call):
    folder = tmp_path.resolve() / "full"
    folder.mkdir()
    (folder / "a.h5").write_text("the old one")
    fault = {"FAULT_FOLDER": str(folder), "FAULT_AT": f"0 a.h5.new {call}", "FAULT_KIND": "full"}
    host("fills_the_disk", fault=fault, device=device, path=folder / "a.h5", elsewhere=tmp_path / "a.h5")


def test_ranks_that_differ_are_all_refused(device, tmp_path):
    host("ranks_that_differ", 2, device=device, folder=tmp_path)


def test_a_minimisation_converges_and_can_be_set_back(on, run_file):
    on("minimises", file=run_file, settings={"dynamics.force_tolerance": "200 kJ/mol/nm"})


def test_simulations_at_the_same_time_keep_their_bits(on, run_file, tmp_path):
    on("at_the_same_time", file=run_file, settings=WARM | BAROSTAT | {"dynamics.thermostat": "bussi"}, folder=tmp_path)


def test_simulations_that_save_under_one_name_take_turns_up_to_the_renaming(run_file, tmp_path):
    """The first renaming by a thread is late, so the other has time to begin its own draft."""
    folder = tmp_path.resolve()
    fault = {"FAULT_FOLDER": str(folder), "FAULT_AT": "0 0-1.h5 1", "FAULT_KIND": "slow"}
    host("at_the_same_time", fault=fault, device="cpu", file=run_file, settings=WARM, folder=folder)


def test_submitted_steps_go_on_without_the_caller(device):
    host("submit_leaves_the_caller_free", device=device)


def test_a_host_keeps_its_process_as_it_was(device, run_file, tmp_path):
    host("host_with_its_own_mpi", device=device, file=run_file, folder=tmp_path)


def test_the_library_has_no_variables_but_its_locks_and_no_way_to_print_or_exit():
    table = output_of("objdump", "--syms", LIBRARY)
    if re.search("cudaMalloc|__asan_|no symbols", table):
        pytest.skip("the library is stripped, or has the variables of CUDA or of a sanitizer")
    variables = set(re.findall(r" O \.t?(?:data|bss)\s+\w+\s+(?:\.hidden )?(\S+)", table))
    of_the_compiler = re.compile(r"__|completed\.|\.gomp_critical|\.L")
    assert {name for name in variables if not of_the_compiler.match(name)} == {"library_locks"}
    called = set(re.findall(r"U (\w+)", output_of("nm", "--dynamic", LIBRARY)))
    assert not called & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "abort", "MPI_Abort"}


def test_the_header_is_strict_c_and_cpp():
    for compiler, language, standard in [("cc", "c", "c11"), ("c++", "c++", "c++11")]:
        options = ("-x", language, f"-std={standard}", "-Wall", "-Wextra", "-pedantic-errors", "-Werror")
        output_of(compiler, *options, "-fsyntax-only", ROOT / "run/api/tessera.h")
