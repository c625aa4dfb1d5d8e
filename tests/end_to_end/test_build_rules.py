"""What CMake refuses, which GPU architectures it chooses, and what the shared library exports."""

import os
import re
import subprocess

import pytest
from harness import PROGRAM, ROOT


def cmake(*arguments, **environment):
    return subprocess.run(["cmake", *arguments], env=os.environ | environment, capture_output=True, text=True)


def test_every_missing_library_is_named_with_its_package(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "HDF5", "ZLIB")]
    hidden += [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    options = ["--preset=default", f"-S{ROOT}", f"-B{tmp_path}", "-DTESSERA_CUDA=OFF", *hidden]
    result = cmake(*options, PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="", CMAKE_PREFIX_PATH="")
    assert result.returncode == 1
    libraries = [word for word in (ROOT / "run/build").read_text().split() if word.endswith("-dev")]
    assert libraries
    assert [package for package in libraries if package not in result.stderr] == []


@pytest.mark.parametrize(
    ("line", "is_allowed"),
    [
        ('#include "src/a.h"', True),
        ('#include "comm/a.h"', True),
        ("#include <sys/stat.h>", True),
        ('#include "io/a.h"', False),
        ("  # include <io/a.h> /* one; two */", False),
        ('#include "../io/a.h"', False),
        ('#include "src/../io/a.h"', False),
    ],
)
def test_a_folder_includes_only_those_that_it_uses(line, is_allowed, tmp_path):
    for folder in ("src", "comm", "io"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.h").touch()
    (tmp_path / "comm/b.c").write_text(f"{line}\n")
    result = cmake(f"-DROOT={tmp_path}", "-DFOLDER=comm", "-DUSES=src", "-P", ROOT / "run/cmake/check_includes.cmake")
    assert (result.returncode == 0) == is_allowed
    assert ("comm/b.c includes io/a.h" in result.stderr) != is_allowed


@pytest.mark.parametrize(
    ("nvidia_smi", "options", "chosen"),
    [
        ("echo 9.0; echo 8.6; echo 9.0", [], "90, 86"),
        ("echo 13.0", [], "120"),
        ("echo 7.0; echo 8.0", [], "80"),
        ("echo 7.0", [], "75-virtual"),
        ("echo Driver/library version mismatch: 580.95; exit 18", [], "75-virtual"),
        ("echo 9.0", ["-DTESSERA_ALL_GPUS=ON"], "75, 80-real, 90-real, 100-real, 120-real"),
        ("echo 9.0", ["-DCMAKE_CUDA_ARCHITECTURES=80"], "80"),
    ],
)
def test_the_build_is_for_the_gpus_that_are_present(nvidia_smi, options, chosen, tmp_path):
    tools = {"nvidia-smi": nvidia_smi, "nvcc": "printf 'compute_%s\\n' 70 75 80 86 120 90 100"}
    for name, script in tools.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    script = ["-DCMAKE_CUDA_COMPILER=nvcc", "-P", ROOT / "run/cmake/architectures.cmake"]
    result = cmake(*options, *script, PATH=f"{tmp_path}:{os.environ['PATH']}", CUDAARCHS="")
    assert re.search(rf"architecture {chosen}, [a-z]", result.stdout)


def dynamic_symbols(path, which):
    listing = subprocess.run(["nm", "--dynamic", which, path], capture_output=True, text=True, check=True).stdout
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def test_the_library_exports_its_header_and_what_the_program_calls():
    loaded = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    exported = dynamic_symbols(re.search(r"libtessera\S* => (.*) \(", loaded)[1], "--defined-only")
    called = dynamic_symbols(PROGRAM, "--undefined-only")
    declared = set(re.findall(r"\b(tessera_\w+)\(", (ROOT / "run/api/tessera.h").read_text()))
    assert declared <= exported
    assert {name for name in exported - declared - called if not name.startswith("TESSERA_")} == set()
