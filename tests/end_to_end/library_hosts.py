"""Programs that use the library, each in a process of its own: library_hosts.py FUNCTION ARGUMENTS_AS_JSON."""

import ctypes as c
import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from library import BAD_INPUT, FAILED, LIBRARY, ON_ABORT, CallError, Simulation, call, own_rank
from numpy.testing import assert_allclose, assert_equal

EXACT = {"dynamics.reproducible": "yes"}
DOUBLE = {"forces.precision": "double"}
CRYSTAL = {"system.units": "lj", "system.lattice": "fcc 1.68", "system.replicate": "4 4 4", "forces.cutoff": 2.5}
CRYSTAL |= {"dynamics.timestep": 0.005, "dynamics.temperature": 1, "dynamics.seed": 1}


def refusal(function, *arguments, status=BAD_INPUT, **keywords):
    try:
        function(*arguments, **keywords)
    except CallError as error:
        found, message = error.args
    else:
        found, message = 0, "the call was accepted"
    assert found == status, message
    return message


def everything(sim):
    report = sim.report()
    found = sim.state() | sim.energies() | {name: getattr(report, name) for name in report.NUMBERS}
    return found | {"forces": sim.array("forces"), "virial": np.array(report.virial), "step": sim.step()}


def save(sim, path):
    found = everything(sim)
    if own_rank() == 0:
        np.savez(path, **found)


def run_and_save(device, file, settings, stretches, result, checkpoint=None):
    """Looks at everything after each stretch."""
    with Simulation(file, settings, device) as sim:
        for steps in stretches:
            sim.run(steps)
            save(sim, result)
            if checkpoint:
                sim.write_checkpoint(checkpoint)


def measure_pressures(device, file, settings, frames, result):
    """The diagonal of each frame's pressure, from lists that are made for it."""
    saved, pressures = np.load(frames), []
    with Simulation(file, settings, device) as sim:
        for positions, velocities in zip(saved["position"], saved["velocity"], strict=True):
            sim.set_state(positions, velocities)
            pressures.append(np.diag(sim.report().pressure_tensor))
    np.savez(result, pressures=pressures)


def set_and_save(device, file, settings, state, steps, result):
    with Simulation(file, settings, device) as sim:
        sim.set_state(**np.load(state))
        sim.run(steps)
        save(sim, result)


def round_trips(device, file, settings):
    with Simulation(file, settings | DOUBLE, device) as sim:
        sim.run(20)
        before = everything(sim)
        far = before["positions"] + [3, -2, 5] @ before["box"]
        for name, values in [*sim.state().items(), ("positions", far)]:
            sim.set_array(name, values)
            for key, value in everything(sim).items():
                assert_allclose(value, values if key == name else before[key], rtol=1e-6, atol=1e-4, err_msg=key)
        sim.set_state(positions=before["positions"], velocities=-2 * before["velocities"])
        assert_allclose(sim.array("velocities"), -2 * before["velocities"], atol=1e-7)
        assert_allclose(sim.report().kinetic, 4 * before["kinetic"], rtol=1e-7)


def retraces_its_steps(device, file, settings):
    """Leapfrog is reversible only if the velocities that are set are those of the positions' time."""
    with Simulation(file, settings | DOUBLE, device) as sim:
        start = sim.state()
        sim.run(20)
        assert np.abs(sim.array("positions") - start["positions"]).max() > 0.01
        sim.set_array("velocities", -sim.array("velocities"))
        sim.run(20)
        assert_allclose(sim.array("positions"), start["positions"], atol=1e-6)
        assert_allclose(sim.array("velocities"), -start["velocities"], atol=1e-4)


def differences(device, file, settings, shears):
    """Forces and virial are the slopes of the energy, and setting positions keeps the velocities."""
    with Simulation(file, settings | DOUBLE, device) as sim:
        rng, h = np.random.default_rng(1), 1e-6
        sim.set_array("positions", sim.array("positions") + rng.normal(scale=0.02, size=(sim.atoms, 3)))
        start = everything(sim)

        def slope(state_at):
            energies = []
            for x in (h, -h):
                sim.set_state(**state_at(x))
                energies.append(sim.energy())
            return (energies[0] - energies[1]) / (2 * h)

        r, box, move = start["positions"], start["box"], rng.normal(size=(sim.atoms, 3))
        assert_allclose(slope(lambda x: {"positions": r + x * move}), -np.sum(start["forces"] * move), rtol=1e-4)
        strain = rng.normal(size=(3, 3)) * (np.tri(3) if shears else np.eye(3))
        work = -np.sum(start["virial"] * strain)
        assert_allclose(slope(lambda x: {"positions": r + x * r @ strain, "box": box + x * box @ strain}), work, 1e-3)
        sim.set_state(positions=r, box=box)
        assert_allclose(slope(lambda x: {"box": box + x * box @ strain}), work, 1e-3)
        assert_allclose(sim.array("velocities"), start["velocities"], atol=1e-9)


def held_atoms(device, file, settings):
    """The first three atoms are frozen, and the next three restrained with 1000 kJ/mol/nm^2."""
    with Simulation(file, settings | DOUBLE, device) as sim:
        start = sim.state()
        moved = start["positions"] + [0.1, 0, 0] + [1, 0, -2] @ start["box"]
        sim.set_state(positions=moved, velocities=np.ones((sim.atoms, 3)))
        assert_allclose(sim.energy("restraint"), 3 * 1000 * 0.1**2 / 2, rtol=1e-5)
        assert not sim.array("velocities")[:3].any()
        sim.run(10)
        assert_allclose(sim.array("positions")[:3], moved[:3], atol=1e-8)


def drifts_along_a_free_axis(device, file, settings):
    """Held along x alone, in a box whose b has a part along x."""
    with Simulation(file, settings | DOUBLE, device) as sim:
        sim.set_array("velocities", np.tile([0.0, 10, 0], (sim.atoms, 1)))
        sim.run(200)
        before = sim.energy("restraint")
        sim.set_array("positions", sim.array("positions"))
        assert_allclose(sim.energy("restraint"), before, rtol=1e-6)


def live_keys(device, file, settings, checkpoint):
    """The first three atoms are restrained with 1000 kJ/mol/nm^2, in a field of zeros, at 1 bar."""
    with Simulation(file, settings | EXACT, device) as sim:
        sim.run(40)
        spring, forces = sim.energy("restraint"), sim.array("forces")
        sim.set("restraints.k", "30 kJ/mol/A^2")
        assert_allclose(sim.energy("restraint"), 3 * spring, rtol=1e-5)
        sim.set("restraints.k", "1000 kJ/mol/nm^2")
        sim.set("Forces.Electric-Field", " 0 0 1 V/nm ")
        assert_allclose((sim.array("forces") - forces).sum(axis=0), [0, 0, 96.485], atol=0.01)
        for key, text, cause in [
            ("forces.cutoff", "1 nm", "is fixed once a simulation exists"),
            ("dynamics.temperature", "300", "followed by K"),
            ("dynamics.temperature", "300 to 400 K", "cannot become a ramp"),
            ("dynamics.pressure", "1 1 none bar", "must keep its axes"),
            ("restraints other.k", "1 eV/A^2", "unknown section"),
        ]:
            assert cause in refusal(sim.set, key, text)
        assert (sim.get("dynamics.temperature"), sim.get("dynamics.pressure")) == ("300 K", "1 bar")

        volume = np.linalg.det(sim.state()["box"])
        sim.set("forces.electric_field", "0 0 0 V/nm")
        sim.set("dynamics.temperature", "1200 K")
        sim.set("dynamics.pressure", "5000 bar")
        sim.run(400)
        assert 800 < sim.report().temperature < 1700
        assert np.linalg.det(sim.state()["box"]) < 0.9 * volume
        sim.write_checkpoint(checkpoint)
        sim.run(30)
        with Simulation(checkpoint, {}, device) as continued:
            continued.run(30)
            assert_equal(continued.state(), sim.state())


def bad_states(device, file, settings):
    with Simulation(file, settings | EXACT, device) as sim, Simulation(file, settings | EXACT, device) as twin:
        sim.run(7)
        r, v, box = sim.state().values()

        def changed(array, index, value):
            copy = array.copy()
            copy[index] = value
            return copy

        for words, state in [
            (f"position of atom {sim.atoms} ", {"positions": changed(r, -1, np.nan)}),
            ("velocity of atom 1 ", {"velocities": changed(v, 0, np.inf)}),
            ("from the origin", {"positions": r + 1e7}),
            ("not finite", {"box": changed(box, (1, 1), np.nan)}),
            ("flat", {"box": changed(box, (2, 2), 0)}),
            ("flat", {"box": -box}),
            ("turn the system", {"box": changed(box, (0, 1), 0.5)}),
            ("a halo of", {"box": changed(box, (2, 2), 0.02)}),
            ("not finite", {"positions": changed(r, -1, r[-2])}),
            ("not finite", {"positions": changed(r, -1, r[-2]), "box": 1.2 * box}),
            ("fixed distances", {"positions": changed(r, -6, r[-6] + 0.5)}),
            ("nothing to set", {}),
        ]:
            message = refusal(sim.set_state, **state)
            assert words in message, message
        twin.run(7)
        assert_equal(everything(sim), everything(twin))
        sim.run(15)
        twin.run(15)
        assert_equal(everything(sim), everything(twin))


def bad_calls(device, folder):
    assert "forces.cutoff" in refusal(Simulation, None, CRYSTAL | {"forces.cutof": 2}, device)
    assert "absent.ini" in refusal(Simulation, f"{folder}/absent.ini", None, device)
    assert "absent.h5" in refusal(Simulation, f"{folder}/absent.h5", None, device)
    assert "GPU" in refusal(Simulation, None, CRYSTAL, device, gpu=c.pointer(c.c_int(1000)))
    assert "null" in refusal(call, "run", None, c.c_int64(1))
    for key, value in {"trajectory": "a.xtc", "final": "a.data", "checkpoint_every": 10}.items():
        assert f"output.{key} " in refusal(Simulation, None, CRYSTAL | {f"output.{key}": value}, device)
        with Simulation(None, CRYSTAL | {f"output.{key}": value}, device, ignore_output=True) as sim:
            assert sim.get(f"output.{key}") == str(value)
    with Simulation(None, CRYSTAL | {"dynamics.strain_rate": "-0.01 0 0"}, device) as sim:
        assert "no box" in refusal(sim.run, 20000)
        assert "cannot be taken" in refusal(sim.run, -1)
        assert "no steps" in refusal(sim.finish)
        assert "no energy term" in refusal(sim.energy, "eam")
        assert "forces.cutoff" in refusal(sim.get, "forces.cutof")
        assert "null" in refusal(call, "get_forces", sim.handle, None)
        assert ".h5" in refusal(sim.write_checkpoint, f"{folder}/run.ini")
        assert "absent" in refusal(sim.write_checkpoint, f"{folder}/absent/a.h5", status=FAILED)
        sim.run(3)
        assert (sim.step(), sim.get("output.final"), LIBRARY.tessera_units(sim.handle)) == (3, "", b"lj")
        sim.set_array("velocities", 3e3 * sim.array("velocities"))
        message = refusal(sim.run, 100, status=FAILED)
        assert "blew up" in message
        assert refusal(sim.energy, status=FAILED) == message
    assert not os.listdir(folder)


def ranks_that_differ(device, folder):
    with Simulation(None, CRYSTAL, device) as sim:
        rank, r = own_rank(), sim.array("positions")
        assert "differ" in refusal(sim.run, 5 + rank)
        assert "differ" in refusal(sim.set_state, positions=r, velocities=r if rank else None)
        assert "not finite" in refusal(sim.set_state, positions=r * (np.nan if rank else 1))
        assert "another path" in refusal(sim.write_checkpoint, f"{folder}/{rank}.h5")
        sim.run(5)
    assert "cutof" in refusal(Simulation, None, CRYSTAL | ({"forces.cutof": 2} if rank else {}), device)


def fills_the_disk(device, path, elsewhere):
    old = Path(path).read_bytes()
    with Simulation(None, CRYSTAL, device) as sim:
        assert "No space left" in refusal(sim.write_checkpoint, path, status=FAILED)
        sim.run(5)
        sim.write_checkpoint(elsewhere)
    assert [file.read_bytes() for file in Path(path).parent.iterdir()] == [old]


def minimises(device, file, settings):
    with Simulation(file, settings | {"dynamics.method": "minimize"}, device) as sim:
        start = everything(sim)
        assert not sim.report().has_converged
        assert "no velocities" in refusal(sim.set_state, **sim.state())
        sim.run(5000)
        assert sim.report().has_converged
        assert 0 < sim.step() < 5000
        assert sim.energy() < start["potential"]
        sim.set_array("positions", start["positions"])
        assert not sim.report().has_converged
        assert_allclose(sim.energy(), start["potential"], rtol=1e-4)


def at_the_same_time(device, file, settings, folder):
    """From the caller's threads, and then from the library's."""

    def create(seed, **options):
        return Simulation(file, settings | EXACT | {"dynamics.seed": seed}, device, **options)

    def whole_life(seed):
        with create(seed, alone=True) as sim:
            sim.run(30)
            sim.write_checkpoint(f"{folder}/{own_rank()}-{seed}.h5")
        with Simulation(f"{folder}/{own_rank()}-{seed}.h5", None, device, alone=True) as sim:
            sim.run(30)
            return everything(sim)

    expected = [whole_life(seed) for seed in (1, 2)]
    with ThreadPoolExecutor(4) as pool:
        assert_equal(list(pool.map(whole_life, (1, 2, 1, 2))), 2 * expected)
    with create(1) as first, create(2, threads=2) as second:
        first.submit(60)
        second.submit(60)
        assert "tessera_finish" in refusal(first.energy)
        assert first.step() == 0
        second.finish()
        first.finish()
        assert_equal([everything(first), everything(second)], expected)
        first.submit(5)


def submit_leaves_the_caller_free(device):
    """The short run begins and ends within the long one, whose thread then ends by itself."""

    def threads():
        return set(os.listdir("/proc/self/task"))

    steps = 200000 if device == "gpu" else 10000
    with Simulation(None, CRYSTAL, device) as long, Simulation(None, CRYSTAL, device) as short:
        before = threads()
        long.submit(steps)
        own = threads() - before
        short.submit(1)
        short.finish()
        assert own
        assert own <= threads()
        while own <= threads():
            time.sleep(0.01)
        long.finish()
        assert (long.step(), short.step()) == (steps, 1)


def host_with_its_own_mpi(device, file, folder):
    """It also has its own HDF5 errors and signals, and a garbage collector that comes late."""

    def process_state():
        printer, context = c.c_void_p(), c.c_void_p()
        LIBRARY.H5Eget_auto2(c.c_int64(0), c.byref(printer), c.byref(context))
        caught = [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("SigIgn")]
        handlers = [c.create_string_buffer(256) for _ in (signal.SIGINT, signal.SIGTERM)]
        for number, handler in zip((signal.SIGINT, signal.SIGTERM), handlers, strict=True):
            LIBRARY.sigaction(number, None, handler)
        return printer.value, caught, [handler.raw[:8] for handler in handlers]

    LIBRARY.MPI_Init(None, None)
    before = process_state()
    Path(f"{folder}/bad.h5").write_text("no checkpoint")
    refusal(Simulation, f"{folder}/bad.h5", None, device)
    with Simulation(file, None, device, alone=True) as sim:
        assert len(sim.warnings) == 1
        assert "charge" in sim.warnings[0]
        assert "MPI_THREAD_MULTIPLE" in refusal(sim.submit, 1)
        sim.run(1)
        sim.write_checkpoint(f"{folder}/good.h5")
        with Simulation(None, CRYSTAL, device) as other:
            assert not other.warnings
    assert before[0]
    assert process_state() == before
    with Simulation(None, CRYSTAL, device) as late:
        LIBRARY.MPI_Finalize()
        assert "finalized" in refusal(late.run, 1)
    assert "finalized" in refusal(Simulation, None, CRYSTAL, device)


@ON_ABORT
def give_up(_, rank, text):
    print(f"on_abort {rank}: {text.decode()}", flush=True)
    os._exit(7)


def dawdle(device, settings, seconds):
    """Rank 0 has finished its submitted steps, and then waits in a call, while the others do something else."""
    with Simulation(None, CRYSTAL | settings, device, on_abort=give_up) as sim:
        sim.submit(10)
        time.sleep(seconds)
        sim.finish()
        time.sleep(seconds if own_rank() else 0)
        sim.run(10)
        assert sim.step() == 20


def stall(device, settings):
    with Simulation(None, CRYSTAL | settings, device, on_abort=give_up) as sim:
        sim.submit(10**9)
        if own_rank() == 1:
            os.kill(os.getpid(), signal.SIGSTOP)
        sim.finish()


if __name__ == "__main__":
    globals()[sys.argv[1]](**json.loads(sys.argv[2]))
