"""What a rank sends for a rebuild, a frame and a checkpoint, as the difference between the counts of two runs."""

import collections
import functools
import math
from typing import NamedTuple

import h5py
import numpy as np
import pytest
from harness import IS_SANITIZED, PROGRAM, saved_state, summary, tessera

COUNTER = PROGRAM.parent / "tests/libcount_messages.so"
pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="64 ranks are too slow and too large under the sanitizers")

RANKS = (4, 16, 64)
ATOMS, EDGE_NM, STEPS, TIMESTEP_PS = 8000, 8.0, 8, 0.1
LOGARITHMIC = {"MPI_Allreduce", "MPI_Bcast"}

RUN_FILE = f"""
[system]
units = real
topology = gas.data
[forces]
cutoff = 0.5 nm
[dynamics]
timestep = {TIMESTEP_PS} ps
steps = {STEPS}
[parallel]
balance = no
[output]
energy_every = 1000
"""


class Cost(NamedTuple):
    """Of the rank that has the most of each."""

    messages: float  # sent or received, whichever are more
    partners: int
    collectives: float
    kinds: set


class Gas:
    """Atoms in random order, so every domain has some of every slice. They pass through each other, and are so fast
    that each step has a rebuild."""

    def __init__(self, folder, fastest_nm_ps=1.0):
        self.folder = folder
        random = np.random.default_rng(1)
        self.position = random.uniform(0, EDGE_NM, (ATOMS, 3))
        self.velocity = random.uniform(-1, 1, (ATOMS, 3))
        self.velocity[::100] *= fastest_nm_ps
        self.velocity -= self.velocity.mean(axis=0)
        lines = ["A gas", f"{ATOMS} atoms", "1 atom types", *(f"0 {10 * EDGE_NM} {k}lo {k}hi" for k in "xyz")]
        lines += ["", "Masses", "", "1 40", "", "Pair Coeffs # lj/cut", "", "1 1e-9 0.01", "", "Atoms # atomic", ""]
        lines += [f"{i + 1} 1 {x} {y} {z}" for i, (x, y, z) in enumerate(10 * self.position)]
        lines += ["", "Velocities", ""]
        lines += [f"{i + 1} {x} {y} {z}" for i, (x, y, z) in enumerate(self.velocity / 100)]
        (folder / "gas.data").write_text("\n".join(lines) + "\n")
        (folder / "run.ini").write_text(RUN_FILE)
        self.run = functools.cache(self.run)

    def run(self, ranks, *settings):
        """The run's folder, and each rank's counts."""
        counts = self.folder / "-".join((str(ranks), *settings))
        counts.mkdir()
        command = ("env", f"LD_PRELOAD={COUNTER}", f"MESSAGES_FOLDER={counts}", PROGRAM)
        options = [f"--set={setting}" for setting in settings]
        out = counts / "out"
        tessera("run", self.folder / "run.ini", "--out", out, *options, ranks=ranks, device="cpu", command=command)
        rows = ([line.split() for line in (counts / str(rank)).read_text().splitlines()] for rank in range(ranks))
        return out, [collections.Counter({(what, which): int(n) for what, which, n in own}) for own in rows]

    def cost(self, ranks, times, *settings):
        """Of one of the `times` more that a run with these settings does something."""
        assert summary(self.run(ranks)[0])["plan"]["search_every"] == 1
        more = [a - b for a, b in zip(self.run(ranks, *settings)[1], self.run(ranks)[1], strict=True)]

        def most(*kinds):
            return max(sum(n for (what, _), n in own.items() if what == kind) for own in more for kind in kinds) / times

        partners = max(len({which for what, which in own if what != "call"}) for own in more)
        kinds = {which for own in more for what, which in own if what == "call"}
        cost = Cost(most("to", "from"), partners, most("call"), kinds)
        print(ranks, *settings, cost)  # for the manual's table
        return cost

    def position_at(self, step):
        return self.position + step * TIMESTEP_PS * self.velocity


@pytest.fixture(scope="module")
def gas(tmp_path_factory):
    return Gas(tmp_path_factory.mktemp("gas"))


def assert_grows_as_stages(costs, deliveries):
    """A delivery has a stage for each factor of 16 ranks, with a count and a message for each partner."""
    for ranks, cost in costs.items():
        stages = math.ceil(math.log(ranks, 16))
        partners = stages * (round(ranks ** (1 / stages)) - 1)
        assert deliveries * partners <= cost.messages <= 2 * deliveries * partners + math.log2(ranks)
        assert cost.partners <= partners + 2 * math.log2(ranks)
        assert cost.kinds <= LOGARITHMIC | {"MPI_Scan"}  # which opens a trajectory
    assert costs[64].messages <= costs[16].messages * math.log(64) / math.log(16)


@pytest.mark.parametrize("ranks", RANKS)
def test_a_rebuild_has_six_collectives_and_messages_for_neighbours_alone(gas, ranks):
    cost = gas.cost(ranks, STEPS, f"dynamics.steps={2 * STEPS}")
    domains = [int(n) for n in summary(gas.run(ranks)[0])["plan"]["domains"].split()]
    neighbours = math.prod(min(n, 3) for n in domains) - 1
    links = math.prod(min(n, 2) for n in domains) - 1
    assert cost.partners == neighbours
    # A count and the atoms, for migration and for the halo; and the step's positions and forces.
    assert 2 * neighbours <= cost.messages <= 2 * neighbours + 4 * links
    assert cost.collectives == 6
    assert cost.kinds <= LOGARITHMIC


@pytest.mark.parametrize("kind", ["h5md", "xtc", "dcd"])
def test_a_frame_goes_in_stages(gas, kind, thorough):
    if kind != "h5md" and not thorough:
        pytest.skip("the formats get their atoms in the same way")
    settings = (f"output.trajectory=a.{kind}", "output.trajectory_every=1")
    assert_grows_as_stages({ranks: gas.cost(ranks, STEPS + 1, *settings) for ranks in RANKS}, deliveries=1)
    if kind == "h5md":
        with h5py.File(gas.run(64, *settings)[0] / "a.h5md") as file:
            apart = file["particles/all/position/value"][STEPS] - gas.position_at(STEPS)
        assert np.abs(apart - EDGE_NM * np.round(apart / EDGE_NM)).max() < 1e-5


def test_a_checkpoint_goes_in_stages(gas):
    costs = {ranks: gas.cost(ranks, STEPS, "output.checkpoint_every=1") for ranks in RANKS}
    assert_grows_as_stages(costs, deliveries=2)
    assert costs[64].collectives == costs[16].collectives + 2
    assert np.abs(saved_state(gas.run(64)[0])[0] - gas.position_at(STEPS)).max() < 1e-6


@pytest.mark.parametrize("ranks", RANKS)
def test_a_run_has_no_all_to_all_and_no_mpi_io(gas, ranks):
    called = {which for own in gas.run(ranks)[1] for what, which in own if what == "call"}
    assert "MPI_Allreduce" in called
    assert not [name for name in called if "toall" in name or "File" in name]


def test_atoms_that_cross_many_domains_in_a_step_find_their_owners(tmp_path):
    """18 ranks take two stages, with parts of unequal size."""
    gas = Gas(tmp_path, fastest_nm_ps=11)
    out, _ = gas.run(18, "parallel.domains=18 1 1", "forces.cutoff=3.5 nm")
    assert np.abs(gas.velocity[:, 0]).max() * TIMESTEP_PS > 2 * EDGE_NM / 18
    assert np.abs(saved_state(out)[0] - gas.position_at(STEPS)).max() < 1e-6


def test_records_arrive_once_and_crowd_no_rank_on_their_way():
    counts = (1, 2, 3, 16, 17, 19, 26, 36, 37)
    lines = tessera(*counts, ranks=max(counts), command=(PROGRAM.parent / "tests/try_delivery",)).stdout.splitlines()
    assert len(lines) == 4 * len(counts)
    for line in lines:
        ranks, pattern, wrong, failed, crowding = line.split()
        assert (int(wrong), int(failed)) == (0, int(ranks) if pattern == "short-of-memory" else 0), line
        assert pattern == "to-one" or float(crowding) < 2.1, line
