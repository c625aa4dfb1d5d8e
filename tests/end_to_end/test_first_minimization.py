"""`minimize_steps`: a minimisation before the dynamics."""

import pytest
from harness import energy_log, refusal, report, snapshot, summary, tessera
from simulations import MIXTURE
from systems import write_input

SHORT = {"dynamics.minimize_steps": 2, "dynamics.steps": 2, "dynamics.temperature": "100 K"}


def test_it_leaves_out_what_needs_time(tmp_path):
    run_file, out = write_input(MIXTURE, tmp_path), tmp_path / "out"
    steady = {"electric_field a.field": "0 0.1 0 V/nm"}
    in_time = {"electric_field b.field": "0 0 1 V/nm", "electric_field b.period": "1 ps", "forces.lj_scale": "0.5 to 1"}
    in_time |= {"dynamics.strain_rate": "0 0 1e9 /s", "output.trajectory": "a.xtc", "output.trajectory_every": 1}
    tessera("run", run_file, "--out", out, settings=SHORT | steady | in_time, device="cpu")
    expected = report("energy", run_file, settings=steady | {"forces.lj_scale": 0.5}, device="cpu")["energy"]
    for term in ("field", "lj"):
        assert energy_log(out / "minimization")[term][0] == pytest.approx(expected[term], rel=1e-3)
    assert summary(out)["settings"]["electric_field b"]["period"] == "1 ps"
    assert [path.parent for path in out.rglob("*.xtc")] == [out]


def test_dynamics_that_are_refused_do_not_overwrite_a_run(tmp_path):
    command = ("run", write_input(MIXTURE, tmp_path), "--out", tmp_path / "out", "--overwrite")
    tessera(*command, settings=SHORT | {"dynamics.minimize_steps": ""}, device="cpu")
    before = snapshot(tmp_path / "out")
    assert "edge_speed" in refusal(*command, settings=SHORT | {"dynamics.edge_speed": "0 0 -900 nm/ps"}, device="cpu")
    assert snapshot(tmp_path / "out") == before
