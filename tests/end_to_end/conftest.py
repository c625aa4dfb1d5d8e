import shutil

import pytest

pytest.register_assert_rewrite("agreement", "harness", "mishaps", "simulations", "terms")

from harness import PEPTIDE, report, run_peptide  # noqa: E402
from simulations import simulator  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try all faults and 200 killed runs, not a quick share")


@pytest.fixture
def thorough(request):
    return request.config.getoption("thorough")


@pytest.fixture(scope="session")
def gpu():
    """Skips the test where the program finds no GPU."""
    if report("energy", PEPTIDE)["device"] != "gpu":
        pytest.skip("there is no GPU here, or the program was built without CUDA")
    return "gpu"


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """Runs the test once on each device."""
    return request.getfixturevalue("gpu") if request.param == "gpu" else "cpu"


@pytest.fixture
def simulate(tmp_path, device):
    return simulator(tmp_path, device)


@pytest.fixture
def example(tmp_path):
    """The run file in a copy of the example, which the test may edit."""
    return shutil.copytree(PEPTIDE.parent, tmp_path / "input") / PEPTIDE.name


@pytest.fixture(scope="session")
def original_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "out"
    for steps in (20, 25):
        run_peptide(folder, steps, "--restart", "auto")
    return folder


@pytest.fixture
def finished_run(original_run, tmp_path):
    """The folder of a run of the example with rows at steps 0, 10, 20 and 25, and checkpoints at 20 and 25."""
    return shutil.copytree(original_run, tmp_path / "out")
