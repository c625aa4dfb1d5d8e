"""seeds.py BUILD FOLDER: fills FOLDER/TARGET with seeds, from the examples and from what BUILD's unit tests read."""

import hashlib
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "run/examples"
TESTS = {
    "run_file": ["run_file", "study_settings"],
    "gromacs": ["gromacs_top", "gromacs_terms", "gromacs_sites", "rigid_groups", "hydrogen_mass"],
    "amber": ["amber_prmtop"],
    "charmm": ["charmm_psf", "charmm_parameters", "namd_files"],
    "lammps_data": ["lammps_data", "lammps_forces"],
    "potentials": ["eam_files", "pair_tables"],
    "coordinates": ["gromacs_gro", "amber_restart", "charmm_coordinates", "namd_files"],
    "mdp": ["mdp"],
    "mdin": ["mdin"],
    "namd": ["namd", "tcl"],
    "extra_bonds": ["namd_files"],
    "selections": ["selections"],
}
EXAMPLE_OF = {"gromacs": "peptide/run.ini", "lammps_data": "bead-spring/run.ini", "potentials": "copper/run.ini"}
TOPOLOGY_OF = {"gromacs": "a.top", "amber": "a.prmtop", "charmm": "a.psf", "lammps_data": "a.data"}
COMMAND_LINES = [
    "run run.ini --out out --restart auto --max-time 1-02:03:04 --device cpu --set dynamics.steps=5",
    "check run.ini --json --ranks 8 --latency 2 --bandwidth 25 --set groups.a=all",
    "bench run.ini --steps 10 --set=forces.lj=",
]


def pack(files):
    return b"".join(b"\n==> %s <==\n%s" % (name.encode(), content) for name, content in files.items())


def unpack(sample):
    parts = re.split(rb"\n==> (.*) <==\n", sample)
    return {name.decode(): content for name, content in zip(parts[1::2], parts[2::2], strict=True)}


def named_by(run_file, files):
    """The run file and what it leads to, without the files that earlier tests left behind."""
    kept = {"run.ini": run_file}
    while found := {n: c for n, c in files.items() if n not in kept and any(n.encode() in k for k in kept.values())}:
        kept |= found
    return kept


def samples_of(test):
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TESSERA_SAMPLES": folder}
        subprocess.run([test], cwd=folder, env=environment, check=True, capture_output=True)
        return [unpack(path.read_bytes()) for path in Path(folder).iterdir()]


def seed_from(target, sample):
    if target == "run_file":
        return {"run.ini": sample.get("run.ini", b"")}
    if target == "mdp":
        return {"md.mdp": sample.get("md.mdp", b"")}
    if target == "extra_bonds":
        return {"extra": sample.get("extra", b"")}
    if target in ("namd", "mdin"):
        return {name: content for name, content in sample.items() if name != "given"}
    if target == "selections":
        return named_by(sample.get("run.ini", b""), {name: sample[name] for name in sample if ".ndx" in name})
    one_to_a_line = re.sub(rb"\n(?=[^=\n]+\n)", b" ", sample["given"])  # A list of paths has newlines.
    return named_by(re.sub(rb"(?m)^(\w+)\.(?=\w+=)", rb"[\1]\n", one_to_a_line), sample)


def with_usual_name(target, files):
    """Each target of a topology reads one name, whatever a mutation does to the run file."""
    given = re.search(rb"topology *= *(\S+)", files.get("run.ini", b""))
    if target in TOPOLOGY_OF and given and given[1].decode() in files:
        files[TOPOLOGY_OF[target]] = files.pop(given[1].decode())
    return files


def outputs_of(program):
    """Of 4 and 32 atoms, as the target expects."""
    for copies in (1, 2):
        for name in ("t.xtc", "t.dcd", "t.h5md", "t.nc", "t.trr"):
            keys = [f"system.replicate={copies} {copies} {copies}", "forces.cutoff=0.82", "dynamics.steps=3"]
            keys += [f"output.trajectory={name}", "output.trajectory_every=1", "output.energy_every=1"]
            with tempfile.TemporaryDirectory() as out:
                command = [program, "run", EXAMPLES / "lj-melt/run.ini", "--out", out, "--device", "cpu"]
                subprocess.run(command + [f"--set={key}" for key in keys], check=True, capture_output=True)
                yield from ({kept: Path(out, kept).read_bytes()} for kept in (name, "energy.csv"))


def trr_of_four_atoms():
    sizes = (0, 0, 36, 0, 0, 0, 0, 48, 0, 0)
    return struct.pack(">3i12s13i23f", 1993, 13, 12, b"GMX_trn_file", *sizes, 4, 0, 0, *range(23))


def all_seeds(build):
    for target, tests in TESTS.items():
        for test in tests:
            yield from ((target, seed_from(target, sample)) for sample in samples_of(build / f"tests/test_{test}"))
    for target, run_file in EXAMPLE_OF.items():
        files = {path.name: path.read_bytes() for path in (EXAMPLES / run_file).parent.glob("*.*")}
        kept = named_by(re.sub(rb";.*", b"", files["run.ini"]), files)
        yield target, {name: content for name, content in kept.items() if not name.endswith((".py", ".gro"))}
    for path in EXAMPLES.glob("*/*.ini"):
        for line in COMMAND_LINES:
            yield "run_file", {"arguments": line.replace(" ", "\n").encode(), "run.ini": path.read_bytes()}
    for files in outputs_of(build / "tessera"):
        yield "outputs", files
        yield from (("frames", {"frames": files[name]}) for name in files if name.endswith(("xtc", "dcd", "nc")))
    yield "frames", {"frames": trr_of_four_atoms()}


def main(build, folder):
    for target, files in all_seeds(Path(build).resolve()):
        seed = pack(with_usual_name(target, files))
        Path(folder, target).mkdir(parents=True, exist_ok=True)
        Path(folder, target, hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
