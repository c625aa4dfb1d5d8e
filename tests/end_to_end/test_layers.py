"""The shape of the source tree."""

import graphlib
import re
from collections import Counter

from harness import ROOT

SOURCE_FOLDERS = ("src", "gpu", "comm", "io", "decomp", "run", "tests", "docs")


def included_by(path):
    return [ROOT / name for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)]


def test_no_two_folders_share_a_name():
    folders = [path for top in SOURCE_FOLDERS for path in (ROOT / top, *(ROOT / top).rglob("*")) if path.is_dir()]
    names = Counter(folder.name for folder in folders if folder.name != "__pycache__")
    assert [name for name, count in names.items() if count > 1] == []


def test_the_files_of_the_step_and_the_modules_form_no_circle():
    """A source file counts as one with its header, through which alone others can call it."""
    uses = {}
    for path in [*ROOT.glob("run/step/*.[ch]"), *ROOT.glob("run/modules/*.[ch]")]:
        own = path.with_suffix("")
        uses.setdefault(own, set()).update({header.with_suffix("") for header in included_by(path)} - {own})
    assert ROOT / "run/step/forces" in uses[ROOT / "run/step/loop"]
    graphlib.TopologicalSorter(uses).prepare()
    assert not re.findall(r"^\w.* ts_\w+\(", (ROOT / "run/step/state.h").read_text(), re.MULTILINE)


def test_no_kernel_includes_the_settings_or_the_list_of_modules():
    """So a new key recompiles no CUDA."""
    seen, pending = set(), [*ROOT.glob("gpu/*.cu*"), *ROOT.glob("run/modules/*_kernels.h")]
    while pending:
        path = pending.pop()
        seen.add(path)
        pending += set(included_by(path)) - seen
    assert ROOT / "src/device/domain.h" in seen
    assert not seen & {ROOT / name for name in ("src/model/settings.h", "src/model/key.h", "run/modules/list.h")}
