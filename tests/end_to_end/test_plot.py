"""run/plot."""

import subprocess
import sys

from harness import ROOT


def plot(*arguments):
    return subprocess.run([sys.executable, ROOT / "run/plot", *arguments], capture_output=True, text=True)


def test_a_run_that_is_still_writing_is_drawn_with_its_units(finished_run):
    with open(finished_run / "energy.csv", "a") as log:
        log.write("30,0.06,-2")
    assert plot(finished_run, "--out", finished_run / "a.svg").stderr == ""
    image = (finished_run / "a.svg").read_text()
    for words in ("Energies", "Temperature", "Pressure", "Density", "Drift", "time (ps)", "kJ/mol/ps an atom"):
        assert words in image


def test_a_folder_without_a_log_gets_one_message(tmp_path):
    result = plot(tmp_path)
    assert result.returncode == 2
    assert result.stderr == f"plot: error: {tmp_path}/energy.csv: No such file or directory\n"


def test_a_log_that_an_editor_has_saved_gives_the_same_picture(finished_run):
    log, image = finished_run / "energy.csv", finished_run / "energy.png"
    plot(finished_run)
    clean = image.read_bytes()
    log.write_text(log.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert plot(finished_run).stderr == ""
    assert image.read_bytes() == clean
