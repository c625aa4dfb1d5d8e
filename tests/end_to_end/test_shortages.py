"""Too little memory, and folders that cannot be written to."""

import collections
import contextlib
import ctypes
import itertools
import os
import shutil

import pytest
from harness import (
    IS_SANITIZED,
    PATIENCE_S,
    PEPTIDE,
    PROGRAM,
    finish,
    message_of,
    peptide_run,
    refusal,
    report,
    run_peptide,
    saved_step,
    snapshot,
    started,
    tessera,
    wait_until,
)
from simulations import MIXTURE
from systems import write_input

# Root could write anywhere.
AS_A_USER = ("setpriv", "--bounding-set=-dac_override", PROGRAM) if os.geteuid() == 0 else (PROGRAM,)


def capped(megabytes, rank):
    """One rank alone is short of memory, so the others must hear of it."""
    script = f'[ "${{OMPI_COMM_WORLD_RANK:-${{PMI_RANK:-0}}}}" != {rank} ] || ulimit -v {megabytes * 1024}; exec "$@"'
    return ("sh", "-c", script, "sh", PROGRAM)


def least_cap(ranks, rank, environment):
    """In megabytes: from there on the program gets as far as its run file. MPI loads whichever plug-ins fit, so some
    lower caps do too. Under 320, Open MPI may hang as it starts several ranks."""
    for megabytes in range(600, 0 if ranks == 1 else 319, -4 * ranks):
        how = {"ranks": ranks, "command": capped(megabytes, rank), "environment": environment}
        with started("check", PEPTIDE, "--set=no.key=1", **how) as process:
            if not process.communicate(timeout=PATIENCE_S)[1].startswith("tessera: error: --set"):
                return megabytes + 4 * ranks
    return megabytes


def test_a_card_that_cannot_be_opened_is_not_passed_over(gpu):
    """The driver reserves far more addresses than the CPU needs."""
    assert "no usable GPU: " in refusal("energy", PEPTIDE, command=capped(2000, 0))
    assert report("energy", PEPTIDE, command=capped(2000, 0), device="cpu")["device"] == "cpu"


def test_a_read_only_folder_is_refused_before_the_run(finished_run):
    before = snapshot(finished_run)
    finished_run.chmod(0o555)
    for out, options in [(finished_run, ["--restart=auto"]), (finished_run / "new", [])]:
        assert "Permission denied" in message_of(run_peptide(out, 30, *options, ranks=2, command=AS_A_USER, status=2))
    assert snapshot(finished_run) == before
    run_peptide(finished_run.with_name("new"), 30, "--restart", finished_run / "checkpoint.h5", command=AS_A_USER)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_checkpoint_is_not_taken_for_damaged_where_mpi_cannot_load_its_io(ranks, finished_run):
    before = snapshot(finished_run)
    arguments, how = peptide_run(finished_run, 30, "--restart=auto", ranks=ranks)
    with started(*arguments, environment={"OMPI_MCA_io": "^ompio,romio321,romio341"}, **how) as process:
        stderr = process.communicate(timeout=PATIENCE_S)[1]
    if process.returncode == 0:
        pytest.skip("this MPI has no such plug-ins")
    assert (process.returncode, stderr.count("MPI-IO cannot open"), stderr.count("damaged")) == (2, 1, 0)
    assert snapshot(finished_run) == before


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers reserve terabytes of addresses")
@pytest.mark.parametrize(("ranks", "short_rank"), [(1, 0), (2, 0), (2, 1)])
def test_too_little_memory_gives_one_message_and_loses_nothing(ranks, short_rank, thorough, tmp_path):
    """From a cap that stops the set-up to one that lets the run end; afresh, and at a restart."""
    settings = {
        "system.replicate": "4 3 3" if ranks == 1 else "5 5 5",
        "output.trajectory": "a.xtc",
        "output.final": "a.gro",
    }
    first, out, counts = tmp_path / "first", tmp_path / "out", collections.Counter()
    if not thorough:
        vast = {"system.replicate": "40 40 40"}
        result = run_peptide(out, 1, settings=vast, ranks=ranks, command=capped(2000, short_rank), status=2)
        assert "not enough memory" in message_of(result)
        assert not out.exists()
        return
    run_peptide(first, 0, settings=settings)
    # The 64 MB arena of MPI's thread makes its start fail at random wherever that just fits.
    environment = {"MALLOC_ARENA_MAX": "1"} if ranks == 1 else {}
    caps = range(least_cap(ranks, short_rank, environment), 2000, 4 * ranks)
    for restarts in (False, True):
        for megabytes in caps:
            shutil.rmtree(out, ignore_errors=True)
            if restarts:
                shutil.copytree(first, out)
            arguments, how = peptide_run(out, 2, "--restart=auto", settings=settings, ranks=ranks)
            with started(*arguments, command=capped(megabytes, short_rank), environment=environment, **how) as process:
                stderr = process.communicate(timeout=PATIENCE_S)[1]
            counts[process.returncode] += 1
            if process.returncode == 0:
                break
            says_why = "memory" in stderr.replace(str(tmp_path), "")  # The folder is named after this test.
            if process.returncode not in (2, 3) or stderr.count("tessera: error") != 1 or not says_why:
                counts["wrong"] += 1
                print(megabytes, restarts, process.returncode, stderr[:600])
            assert not restarts or report("inspect", out / "checkpoint.h5")["whole"]
    print(ranks, short_rank, dict(counts))
    assert (counts[0], counts["wrong"]) == (2, 0)


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers have their own allocator")
def test_a_rank_that_runs_short_anywhere_in_a_rebuild_ends_all_with_its_message(thorough, tmp_path):
    """Most arrays are made in the first rebuild. On four domains in a row, some atoms go beyond the neighbours."""
    shim = PROGRAM.parent / "tests/libshort_memory.so"
    for calls in itertools.count(0, 1 if thorough else 7):
        command = ("env", f"LD_PRELOAD={shim}", "SHORT_RANK=2", f"SHORT_AFTER={calls}", PROGRAM)
        settings = {"parallel.domains": "4 1 1"}
        arguments, how = peptide_run(tmp_path / str(calls), 2, settings=settings, ranks=4, command=command)
        with started(*arguments, **how) as process:
            stderr = process.communicate(timeout=PATIENCE_S)[1]
        if process.returncode == 0:
            break
        assert process.returncode in (2, 3), (calls, stderr)
        assert stderr.count("tessera: error") == stderr.count("tessera: error: not enough memory") == 1, (calls, stderr)
    assert calls > 50


@contextlib.contextmanager
def card_filler():
    """Gives a function that takes all of the GPU's free memory but so many megabytes, until the block ends."""
    driver, context, taken = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    driver.cuCtxSetCurrent(context)

    def fill(spared_megabytes):
        spared = ctypes.c_uint64()
        driver.cuMemAlloc_v2(ctypes.byref(spared), ctypes.c_size_t(spared_megabytes << 20))
        for bits in range(36, 20, -1):
            while driver.cuMemAlloc_v2(ctypes.byref(taken), ctypes.c_size_t(1 << bits)) == 0:
                pass
        driver.cuMemFree_v2(spared)

    try:
        yield fill
    finally:
        driver.cuDevicePrimaryCtxRelease_v2(0)


@pytest.fixture
def own_card(gpu, thorough):
    if not thorough:
        pytest.skip("it fills the GPU, which would fail the tests beside it")
    return gpu


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_card_too_small_for_a_restart_loses_nothing(own_card, ranks, tmp_path):
    how = {"settings": {"system.replicate": "10 10 10"}, "device": own_card, "ranks": ranks}
    run_peptide(tmp_path / "out", 0, **how)
    before = (tmp_path / "out/checkpoint.h5").read_bytes()
    for megabytes in (100, 900 * ranks, 1800):
        with card_filler() as fill:
            fill(megabytes)
            assert "memory" in message_of(run_peptide(tmp_path / "out", 10, "--restart=auto", status=2, **how))
        assert (tmp_path / "out/checkpoint.h5").read_bytes() == before


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_card_that_fills_up_during_a_run_loses_nothing(own_card, ranks, tmp_path):
    """The lists of a shrinking box have to grow."""
    squeezed = {"system.replicate": "6 6 6", "dynamics.timestep": "1 fs", "dynamics.strain_rate": "-20 -20 -20 /ns"}
    settings = squeezed | {"dynamics.steps": 30000, "output.checkpoint_every": 300, "dynamics.temperature": "300 K"}
    out = tmp_path / "out"
    arguments = ("run", write_input(MIXTURE, tmp_path), "--out", out, "--restart=auto")
    with card_filler() as fill, started(*arguments, settings=settings, device=own_card, ranks=ranks) as process:
        wait_until((out / "checkpoint.previous.h5").exists, process)
        fill(0)
        assert "memory" in message_of(finish(process, status=3))
    steps = saved_step(out / "checkpoint.h5") + 10
    tessera(*arguments, settings=settings | {"dynamics.steps": steps}, device=own_card)
    assert saved_step(out / "checkpoint.h5") == steps
