"""output.final: each format gives back the run's last state."""

import numpy as np
import pytest
from harness import ROOT, energy_log, message_of, refusal, report, run_peptide, saved_state, summary, tessera
from systems import mixture, write_input

TILTED = [[2.6, 0, 0], [-0.7, 2.5, 0], [0.5, -0.9, 2.7]]
BEADS = ROOT / "run/examples/bead-spring/run.ini"
MELT = ROOT / "run/examples/lj-melt/run.ini"


def run_to_final(run_file, folder, name, settings=None, **how):
    settings = {"dynamics.steps": 10, "output.final": name} | (settings or {})
    return tessera("run", run_file, "--out", folder, "--restart=auto", settings=settings, device="cpu", **how)


def sections(data_file):
    """The rows under each heading of a LAMMPS data file."""
    found = {"": (rows := [])}
    for line in filter(None, data_file.read_text().splitlines()[1:]):
        if line[0].isalpha():
            found[line] = rows = []
        else:
            rows.append(line.split())
    return found


@pytest.mark.parametrize(
    ("name", "ranks", "precision"), [("a.gro", 1, 5e-4), ("a.pdb", 1, 2e-4), ("a.rst7", 3, 1e-7), ("a.data", 1, 1e-11)]
)
def test_the_next_run_starts_where_this_one_ended(name, ranks, precision, tmp_path):
    run_file = write_input(mixture(TILTED), tmp_path)
    start = {"dynamics.timestep": "0.2 fs", "dynamics.temperature": "300 K"}
    run_to_final(run_file, tmp_path / "first", name, start, ranks=ranks)
    then = {"system.coordinates": tmp_path / "first" / name, "dynamics.steps": 0, "dynamics.temperature": ""}
    run_to_final(run_file, tmp_path / "second", name, start | then)

    (positions, velocities, box), read = (saved_state(tmp_path / run) for run in ("first", "second"))
    moved = (read[0] - positions) @ np.linalg.inv(box)
    # Rounded atoms are put back onto their constraints, which moves them as far again.
    assert np.abs((moved - moved.round()) @ box).max() < 3 * precision + 1e-6
    assert read[2] == pytest.approx(box, abs=precision * 2)
    assert name == "a.pdb" or np.median(np.abs(read[1] - velocities)) < 0.02 * np.median(np.abs(velocities))


def test_a_data_file_keeps_the_types_bonds_and_coefficients_of_each_copy(tmp_path):
    run_to_final(BEADS, tmp_path, "end.data", {"system.replicate": "2 1 1"}, ranks=2)
    source, written = sections(BEADS.with_name("melt.data")), sections(tmp_path / "end.data")
    for heading in source:
        assert written[heading] == source[heading] or heading.split(" #")[0] in ("", "Atoms", "Bonds")
    assert written["Bonds"][: len(source["Bonds"])] == source["Bonds"]
    assert len({atom[1] for atom in next(rows for heading, rows in written.items() if "Atoms" in heading)}) == 32
    again = report("energy", BEADS, settings={"system.topology": tmp_path / "end.data"})
    assert again["energy"]["potential"] == pytest.approx(energy_log(tmp_path)["potential"][-1], rel=1e-6)


def test_a_lattice_with_an_open_axis_becomes_a_data_file_whose_box_holds_it(tmp_path):
    slab = {"system.periodic": "x y"}
    run_to_final(MELT, tmp_path, "end.data", slab | {"system.replicate": "4 4 4"})
    written = sections(tmp_path / "end.data")
    low, high = (float(word) for word in written[""][-1][:2])
    assert low < min(float(atom[4]) for atom in written["Atoms # atomic"]) < 0 < high
    (tmp_path / "again.ini").write_text("[system]\nunits = lj\ntopology = end.data\n[forces]\ncutoff = 2.5\n")
    again = report("energy", tmp_path / "again.ini", settings=slab)
    assert again["energy"]["potential"] == pytest.approx(energy_log(tmp_path)["potential"][-1], rel=1e-6)


def test_a_final_that_could_not_be_written_or_is_an_input_is_refused_before_the_run(example, tmp_path):
    assert "which the run reads" in message_of(run_to_final(example, example.parent, "peptide.gro", status=2))
    vast = {"system.lattice": "fcc 1000", "system.replicate": "3 3 3", "output.final": "end.pdb"}
    assert "does not fit the columns" in refusal("run", MELT, "--out", tmp_path / "vast", settings=vast)


def test_a_final_that_fails_leaves_no_file_and_a_restart_writes_it(tmp_path):
    (tmp_path / "final.new").symlink_to("/dev/full")
    settings = {"output.final": "end.gro"}
    assert "end.gro: cannot write" in message_of(run_peptide(tmp_path, 5, settings=settings, status=3))
    assert summary(tmp_path)["status"] == "failed"
    assert not (tmp_path / "end.gro").exists()
    run_peptide(tmp_path, 5, "--restart=auto", settings=settings)
    assert "step= 5\n" in (tmp_path / "end.gro").read_text()


def test_a_final_does_not_replace_a_pair_table(tmp_path):
    table = tmp_path / "pairs.data"
    table.write_text("A\nN 3\n\n1 0.5 4 4\n2 1.5 1 2\n3 2.5 0 0\n")
    settings = {"system.replicate": "4 4 4", "forces.table": table, "forces.table_pairs": "1 1 A"}
    assert "which the run reads" in message_of(run_to_final(MELT, tmp_path, table.name, settings, status=2))


@pytest.mark.parametrize("name", ["end.gro", "end.pdb", "end.rst7", "end.data"])
def test_a_file_in_the_way_is_kept_and_the_runs_own_is_replaced(name, tmp_path):
    final, part = tmp_path / name, tmp_path / name.replace(".", ".part1.")
    final.write_text("mine")
    for steps, warnings in [(1, 1), (2, 0)]:
        result = run_peptide(tmp_path, steps, "--restart=auto", settings={"output.final": name})
        assert result.stderr.count(f"kept as {part}") == warnings
    assert sorted(tmp_path.glob("end.*")) == sorted([final, part])
    assert part.read_text() == "mine"


def test_neither_another_runs_final_nor_a_file_put_there_later_is_lost(tmp_path):
    def run(folder, steps, name):
        run_peptide(tmp_path / folder, steps, "--restart=auto", settings={"output.final": name})
        return (tmp_path / folder / name).read_text()

    other = run("other", 0, "a.gro")
    (tmp_path / "out").mkdir()
    for steps, name, text in [(1, "a.gro", other), (2, "b.gro", other), (3, "b.gro", "mine")]:
        (tmp_path / "out" / name).write_text(text)
        assert run("out", steps, name) != text
    assert [path.read_text() for path in sorted(tmp_path.glob("out/*.part*"))] == [other, other, "mine"]
