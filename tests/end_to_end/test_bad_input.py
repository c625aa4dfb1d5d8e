"""Bad input ends every rank with status 2 and one message, and touches no earlier output."""

import pytest
from harness import PEPTIDE, ROOT, refusal, snapshot, tessera


def replacing(old, new):
    return lambda path: path.write_text(path.read_text().replace(old, new, 1))


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-3000])


FAULTS = {
    "missing run file": ("run.ini", lambda path: path.unlink(), "run.ini"),
    "unknown key": ("run.ini", replacing("cutoff ", "cutof "), "run.ini:7"),
    "no length": ("run.ini", replacing("steps", "; steps"), "dynamics.steps"),
    "no velocities": ("run.ini", replacing("seed", "velocities = file\nseed"), "holds none"),
    "domains that do not fit the ranks": (
        "run.ini",
        replacing("[output]", "[parallel]\ndomains=2 2 2\n[output]"),
        "domains",
    ),
    "missing include": ("forcefield.itp", lambda path: path.unlink(), "peptide.top:2"),
    "missing parameter": ("forcefield.itp", replacing("  C   O   1", "; C   O   1"), "peptide.top:"),
    "unsupported section": ("peptide.top", replacing("[ system ]", "[ cmap ]\n2 7 8 15 17 1\n[ system ]"), "cmap"),
    "count that does not match": ("peptide.top", replacing("NA 2", "NA 3"), "peptide.gro"),
    "truncated coordinates": ("peptide.gro", cut_short, "peptide.gro:"),
    "malformed coordinate": ("peptide.gro", replacing(" 1400   ", " 1400  x"), "peptide.gro:1402"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_input_touches_no_earlier_output(fault, example, finished_run):
    name, spoil, place = FAULTS[fault]
    spoil(example.with_name(name))
    before = snapshot(finished_run)
    assert place in refusal("run", example, "--out", finished_run, "--overwrite", ranks=3, device="cpu")
    assert snapshot(finished_run) == before


def test_bad_input_creates_no_folder(example, tmp_path):
    cut_short(example.with_name("peptide.gro"))
    refusal("run", example, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("out", ["file", "file/out"])
def test_a_file_in_the_place_of_the_folder_is_refused(out, tmp_path):
    (tmp_path / "file").write_text("mine")
    assert "Not a directory" in refusal("run", PEPTIDE, "--out", tmp_path / out, ranks=2)
    assert (tmp_path / "file").read_text() == "mine"


def test_atoms_named_otherwise_than_in_the_topology_get_one_warning(example):
    replacing(" CH3", " CX3")(example.with_name("peptide.gro"))
    stderr = tessera("energy", example, ranks=2, device="cpu").stderr
    assert stderr.count("peptide.gro:3: this atom is CX3, but CH3 in the topology (1 names differ)") == 1


def test_macros_for_a_system_that_has_none_are_refused():
    copper = ROOT / "run/examples/copper/run.ini"
    assert "system.define sets macros" in refusal("energy", copper, settings={"system.define": "POSRES"}, ranks=2)
