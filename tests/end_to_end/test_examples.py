"""The commands of docs/tutorials.md, and the scripts that analyse their runs."""

import re
import runpy
import subprocess

import numpy as np
import pytest
from harness import PATIENCE_S, PROGRAM, ROOT, job_environment, summary

EXAMPLES = ROOT / "run/examples"
INTRODUCTION, *TUTORIALS = (ROOT / "docs/tutorials.md").read_text().split("\n## ")

BRIEFLY = "--set dynamics.time= --set dynamics.steps={} --set output.energy_every=2 "
# These two still have to cover the strains and temperatures that their scripts fit.
SHORTENED = {
    "pull.ini": BRIEFLY.format(60) + "--set 'dynamics.strain_rate=0 0 200 /ns'",
    "quench.ini": BRIEFLY.format(200) + "--set dynamics.thermostat_time=0.05",
}


def commands_in(text):
    blocks = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    return "".join(blocks).replace("\\\n", "").splitlines()


def shell(command, folder, status=0):
    with job_environment() as environment:
        result = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True, timeout=PATIENCE_S
        )
    assert result.returncode == status, f"{command}\n{result.stderr}"
    return result


def write_log(folder, **columns):
    """An energy.csv with these columns, and zeros in the others that every log has."""
    zeros = np.zeros_like(next(iter(columns.values())))
    usual = ("step", "time", "potential", "kinetic", "total", "conserved", "temperature", "pressure", "density")
    columns = dict.fromkeys((*usual, "pressure_xx", "pressure_yy"), zeros) | columns
    header = ",".join(f"{name} (bar)" if "pressure" in name else name for name in columns)
    np.savetxt(folder / "energy.csv", np.transpose(list(columns.values())), delimiter=",", header=header, comments="")


@pytest.mark.parametrize("text", TUTORIALS, ids=lambda text: text.splitlines()[0])
def test_a_tutorial_runs_as_it_is_written(text, tmp_path):
    (tmp_path / "run").symlink_to(ROOT / "run")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/tessera").symlink_to(PROGRAM)
    for command in commands_in(text):
        if stage := re.match(r"build/tessera run \S+/(\S+) --out (\S+)", command):
            result = shell(f"{command} {SHORTENED.get(stage[1], BRIEFLY.format(20))}", tmp_path)
            assert summary(tmp_path / stage[2])["status"] == "finished"
            assert "tessera: warning" not in result.stderr
        else:
            shell(command, tmp_path)
    promised = re.findall(r"`(out/\S+)`", text)
    assert any(path.endswith(".png") for path in promised)
    assert [path for path in promised if not (tmp_path / path).exists()] == []


def test_the_tutorials_install_only_what_the_tests_have_run_with():
    (command,) = commands_in(INTRODUCTION)
    assert set(command.split()) <= set((ROOT / "tests/all").read_text().split())


def test_the_mixture_is_what_its_script_writes():
    written = runpy.run_path(str(EXAMPLES / "glass/write_mixture.py"))["data_file"]()
    assert written == (EXAMPLES / "glass/mixture.data").read_text()


def test_yield_is_the_first_peak_and_not_the_highest(tmp_path):
    strain = np.arange(750) * 0.0002
    stress_gpa = np.where(strain < 0.0799, 50 * strain, 100 * (strain - 0.07))
    write_log(tmp_path, box_cz=20 * (1 + strain), pressure_zz=-1e4 * stress_gpa)
    printed = shell(f"{EXAMPLES}/copper/stress_strain.py .", tmp_path).stdout.splitlines()
    assert printed[:2] == ["Young's modulus 50 GPa", "yield stress 3.9 GPa, at a strain of 0.079"]


def test_the_glass_transition_is_where_the_slope_changes(tmp_path):
    temperature = np.linspace(0.8, 0.1, 700)
    volume, potential = (temperature + 2 * np.maximum(temperature - bend, 0) for bend in (0.42, 0.36))
    write_log(tmp_path, temperature=temperature, volume=volume, potential=potential)
    printed = shell(f"{EXAMPLES}/glass/transition.py .", tmp_path).stdout.splitlines()
    assert printed[:2] == ["Tg 0.42, from the volume", "Tg 0.36, from the potential"]


@pytest.mark.parametrize(("script", "cause"), [("copper/stress_strain.py", "strain"), ("glass/transition.py", "rows")])
def test_a_script_says_why_another_kind_of_run_will_not_do(script, cause, finished_run):
    (message,) = shell(f"{EXAMPLES / script} .", finished_run, status=2).stderr.splitlines()
    assert cause in message.split("error: energy.csv: ")[1]
