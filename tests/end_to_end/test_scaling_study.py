"""run/cluster/scaling."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from harness import PATIENCE_S, PEPTIDE, PEPTIDE_ATOMS, PROGRAM, ROOT, job_environment

sys.path.append(str(ROOT / "run/cluster"))
from chart import draw
from study import Bench, Cell, Point, write_table


def scaling(kind, ranks, folder, *options, repeats=1):
    words = [kind, PEPTIDE, "--ranks", ranks, "--out", folder, "--tessera", PROGRAM, "--steps=5", "--device=cpu"]
    words += ["--launcher", "mpirun --bind-to none", *(["--repeats", str(repeats)] if repeats else []), *options]
    command = [sys.executable, ROOT / "run/cluster/scaling", *words]
    with job_environment() as environment:
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE_S)


def table(folder):
    with open(folder / "scaling.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_a_weak_study_multiplies_the_run_files_own_copies(tmp_path):
    result = scaling("weak", "2,1", tmp_path, "--set", "system.replicate=2 1 1")
    assert result.returncode == 0, result.stderr
    one, two = table(tmp_path)
    assert (one["replicate"], two["replicate"]) == ("2 1 1", "2 2 1")
    assert (int(one["atoms"]), int(two["atoms"])) == (2 * PEPTIDE_ATOMS, 4 * PEPTIDE_ATOMS)
    assert float(two["efficiency"]) == pytest.approx(float(one["us_per_step"]) / float(two["us_per_step"]))
    assert float(two["halo_us"]) > 0


def test_a_failed_count_is_reported_and_the_others_are_kept(tmp_path):
    result = scaling("strong", "1,2", tmp_path, "--set", "parallel.domains=2 1 1")
    assert result.returncode == 3
    one, two = table(tmp_path)
    assert (one["status"], one["us_per_step"], two["status"], two["efficiency"]) == ("failed", "", "ok", "1.0")
    assert "domains" in one["error"]
    assert "failed: --set: domains" in result.stderr
    assert (tmp_path / "scaling.png").read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in scaling("strong", "1", tmp_path).stderr


def timed(ranks, us):
    plan = {"threads": 1, "domains": "1 1 1", "pencils": "1 1", "transport": "host", "hardware": "a CPU"}
    speeds = {"us_per_step": us, "ns_per_day": 1200 / us, "atom_steps_per_second": 1e8 / us}
    return {"ranks": ranks, "atoms": 100, "device": "cpu", "plan": plan, "phases": {"pairs": us / 2}} | speeds


def test_rounds_take_the_counts_in_turn_and_the_table_has_the_median_and_the_range(tmp_path):
    # The launcher answers with these in turn, and a report for another count is an error. Four ranks fail in round two.
    answers = [
        timed(1, 100),
        timed(2, 80),
        timed(4, 50),
        timed(1, 300),
        timed(2, 75),
        None,
        timed(1, 120),
        timed(2, 60),
    ]
    for n, answer in enumerate(answers):
        (tmp_path / f"answer-{n}").write_text(json.dumps(answer, indent=1) + "\n" if answer else "tessera: error: lost")
    launcher = f"""sh -c 'set -- "$0"/answer-*; cat "$1"; rm "$1"' {tmp_path}"""
    result = scaling("strong", "1,2,4", tmp_path, "--launcher", launcher, repeats=None)
    assert (result.returncode, result.stderr) == (3, "     4 ranks: failed: lost\n")
    assert "75.0 us/step (60.0 to 80.0 in 3 runs), efficiency 80%" in result.stdout
    one, two, four = table(tmp_path)
    assert [float(one[f"us_per_step{end}"]) for end in ("_min", "", "_max")] == [100, 120, 300]
    assert (one["runs"], one["pairs_us"]) == ("3", "60.0")
    assert [float(two[f"efficiency{end}"]) for end in ("_min", "", "_max")] == pytest.approx([0.75, 0.8, 1])
    assert [float(two[f"ns_per_day{end}"]) for end in ("_min", "", "_max")] == [15, 16, 20]
    assert [four[name] for name in ("status", "error", "runs", "us_per_step")] == ["failed", "lost", "1", "50"]
    assert (tmp_path / "bench-2.log").read_text().count('"us_per_step"') == 3


def test_error_bars_reach_from_the_slowest_run_to_the_fastest():
    times = {1: (100, 300, 120), 2: (80, 75, 60)}
    points = [Point(ranks, runs=[timed(ranks, us) for us in times[ranks]]) for ranks in times]
    speed, efficiency, _ = draw(points, "run.ini", False).axes
    for axes, ends in ((speed, [[4, 12], [15, 20]]), (efficiency, [[40, 120], [75, 100]])):
        np.testing.assert_allclose(np.array(axes.collections[0].get_segments())[:, :, 1], ends)
    assert efficiency.get_ylim()[1] > 120


def test_a_study_needs_a_run_of_each_count(tmp_path):
    result = scaling("strong", "1", tmp_path, "--repeats=0")
    assert result.returncode == 2
    assert "not a number of runs" in result.stderr


@pytest.mark.parametrize(
    ("edges", "along", "copies", "shape"),
    [
        ((1, 1, 1), "xyz", 512, (8, 8, 8)),
        ((1, 1, 1), "xyz", 12, (3, 2, 2)),
        ((1, 1, 1), "xyz", 7, (7, 1, 1)),
        ((4, 1, 1), "xyz", 16, (1, 4, 4)),
        ((2, 2, 1), "xy", 16, (4, 4, 1)),
    ],
)
def test_the_box_stays_compact(edges, along, copies, shape):
    assert Cell({"box": np.diag(edges)}, 1, along).most_compact(copies) == shape


def test_a_fixed_mesh_grows_with_the_box():
    settings = {"system": {"replicate": "1 1 1"}, "pme": {"grid": "20 24 28"}}
    cell = Cell({"box": np.eye(3), "settings": settings}, 4, "xyz")
    assert cell.settings_for(16) == {"system.replicate": "2 2 1", "pme.grid": "40 48 28"}


@pytest.mark.parametrize(
    ("script", "timeout_s", "cause"),
    [
        ("""for i in 1 2; do printf 'a warning\\n{\\n"ranks": 1\\n}\\n'; done""", None, "saw 1 rank"),
        ("exit 9", None, "status 9"),
        ("exec sleep 1000", 0.1, "no result within"),
    ],
)
def test_a_launcher_that_misbehaves_gives_no_figures(tmp_path, script, timeout_s, cause):
    Bench(["sh", "-c", script], "tessera", [], [], tmp_path, timeout_s).measure(point := Point(2), None)
    assert cause in point.error
    assert not point.runs


def test_a_message_stays_text_in_a_spreadsheet(tmp_path):
    write_table(tmp_path / "scaling.csv", [Point(1, error='=a.ini:3: "b", c')])
    assert table(tmp_path)[0]["error"] == '\'=a.ini:3: "b", c'
