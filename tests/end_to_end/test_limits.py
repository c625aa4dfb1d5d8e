"""Input past each limit of docs/limits.md, and headers that promise more than their files hold, under caps."""

import gzip
import struct

import pytest
from harness import IS_SANITIZED, PROGRAM, refusal, report

MIB = 1 << 20
CAP_MB, CAP_SECONDS = 1000, 120

# The sanitizers reserve terabytes of addresses, so they keep their own count.
if IS_SANITIZED:
    MEMORY_CAP = f"export ASAN_OPTIONS=hard_rss_limit_mb={CAP_MB}:max_allocation_size_mb={CAP_MB}:quarantine_size_mb=16"
else:
    MEMORY_CAP = f"ulimit -v {CAP_MB * 1024}"
CAPPED = ("sh", "-c", f'{MEMORY_CAP}; ulimit -t {CAP_SECONDS}; exec "$@"', "sh", PROGRAM)

RUN = "[forces]\ncutoff = 0.4 nm\n[system]\n"
FIELD = "[ defaults ]\n1 2\n[ atomtypes ]\nC 12 0 A 0.3 0.4\n"
GRO = "\n1\n    1R        C    1   0.000   0.000   0.000\n3 3 3\n"
BOX = "0 30 xlo xhi\n0 30 ylo yhi\n0 30 zlo zhi\n"
METAL = "[system]\nunits = metal\nlattice = fcc 4 A\nmass = 1 amu\n[forces]\n"
VAST = 2_000_000_000


def rows(form, count):
    """`form` for each number i from 1, with the next as j."""
    return "".join(form.format(i=i, j=i + 1) for i in range(1, count + 1))


def molecule(count=1, atoms="1 C 1 R C 1\n", nrexcl=1):
    return f"[ moleculetype ]\nM {nrexcl}\n[ atoms ]\n{atoms}[ molecules ]\nM {count}\n"


def top(before="", body=None, keys="", **files):
    run = RUN + "topology = a.top\ncoordinates = a.gro\n" + keys
    return {"run.ini": run, "a.top": before + FIELD + (body or molecule()), "a.gro": GRO} | files


def includes(depth, times=1):
    chain = {f"i{level}": f'#include "i{level + 1}"\n' * times for level in range(1, depth)}
    return top('#include "i1"\n', **chain, **{f"i{depth}": ""})


def macros(depth, width=1, last="x", uses=1):
    chain = "".join(f"#define M{level}{f' M{level + 1}' * width}\n" for level in range(1, depth))
    return top(f"{chain}#define M{depth} {last}\n" + "M1\n" * uses)


def groups(count, selection="all"):
    return top(keys="[groups]\n" + rows("g{i} = " + selection + "\n", count))


def coordinates(name, content):
    return top(body=molecule(VAST)) | {"run.ini": RUN + f"topology = a.top\ncoordinates = {name}\n", name: content}


def netcdf(n_dimensions=2):
    """A header alone, of coordinates(atom, spatial)."""
    words = [b"CDF\2", 0, 10, n_dimensions, 4, b"atom", VAST, 7, b"spatial\0", 3, 0, 0]
    words += [11, 1, 11, b"coordinates\0", 2, 0, 1, 0, 0, 5, 2**32 - 1, 0, 200]
    return b"".join(word if isinstance(word, bytes) else struct.pack(">I", word) for word in words)


def psf(atoms="1 !NATOM\n1 S 1 R A T1 0.0 12\n", script="", types=1, bonds="0 !NBOND\n", rest="", **files):
    return {
        "run.ini": RUN + "topology = a.psf\nparameters = a.prm a.str\n",
        "a.psf": f"PSF\n{atoms}{bonds}0 !NTHETA\n0 !NPHI\n0 !NIMPHI\n{rest}",
        "a.prm": "BONDS\nT1 T1 1 1\nNONBONDED\n" + rows("T{i} 0 -0.1 2\n", types),
        "a.str": script,
    } | files


def psf_atoms(count, kind="1"):
    return f"{count} !NATOM\n" + rows("{i} S 1 R A T" + kind + " 0.0 12\n", count)


def extra_bonds(line):
    files = psf(psf_atoms(4), extra=line)
    return files | {"run.ini": files["run.ini"] + "extra_bonds = extra\n"}


def streams(depth, times=1):
    chain = {f"s{level}": f"stream s{level + 1}\n" * times for level in range(2, depth)}
    return psf(script="stream s2\n", **chain, **{f"s{depth}": ""})


def lone_pairs(count):
    places = "".join(f"2 {1 + 3 * k} F 1 0 0\n" for k in range(count))
    hosts = "".join(f"{3 + k} 1 2\n" for k in range(count))
    return psf(psf_atoms(count + 2), rest=f"{count} {3 * count} !NUMLP NUMLPH\n{places}{hosts}")


def data(header, sections="Atoms\n1 1 0 0 0\n", forces=""):
    run = f"[system]\nunits = metal\ntopology = a.data\n[forces]\n{forces or 'cutoff = 4 A'}\n"
    return {"run.ini": run, "a.data": f"Title\n{header}{BOX}{sections}"}


def eam(header):
    return {"run.ini": METAL + "eam = a.eam.fs\n", "a.eam.fs": "\n\n\n" + header}


def table(section):
    return {"run.ini": METAL + "table = a.table\ntable_pairs = 1 1 A\n", "a.table": "A\n" + section}


def prmtop(atoms):
    pointers = " ".join([str(atoms), "1", *["0"] * 9, "1", *["0"] * 19])
    return {"run.ini": RUN + "topology = prmtop\n", "prmtop": f"%FLAG POINTERS\n%FORMAT(10I8)\n{pointers}\n"}


def bomb(start=b"", line=b";" * 1023 + b"\n"):
    """Half a GiB in about 1 MB."""
    return gzip.compress(start) + gzip.compress(line * (16 * MIB // len(line))) * 32


def packed(mib, line):
    return gzip.compress(line * (mib * MIB // len(line)))


def wide_macro(text, **files):
    """A line `W W` has just under 200 times its length put in."""
    return top(f"#define W {'x' * 290}\n{text}", **files)


ATOMS = "{i} C 1 R C 1\n"
WIDE = "x" * 1000
MACROS = "macros expand to more than 64 MiB"

# Each case makes its files only when it runs.
PAST_A_LIMIT = {
    "line": (lambda: top("x" * 65 * MIB), "longer than 64 MiB"),
    "continued line": (lambda: top((WIDE + "\\\n") * 68000), "longer than 64 MiB"),
    "continued card": (lambda: psf(script=(WIDE + " -\n") * 68000), "longer than 64 MiB"),
    "expanded line": (lambda: top(f"#define W {WIDE}\n" + "W " * 68000 + "\n"), "longer than 64 MiB"),
    "gzip": (lambda: top('#include "a.gz"\n', **{"a.gz": bomb()}), "unpacks to more than 64 MiB"),
    "gzip after the end": (lambda: top() | {"a.gro": bomb(GRO.encode())}, "unpacks to more than 64 MiB"),
    "path": (lambda: {"run.ini": RUN + "topology = " + "x" * 4096}, "too long"),
    "selection": (lambda: groups(1, "index" + " 1" * 2046), "too long"),
    "groups": (lambda: groups(33), "more than 32 groups"),
    "brackets": (lambda: groups(1, "(" * 50 + "all" + ")" * 50), "too deeply"),
    "atoms": (lambda: top(body=molecule(VAST), keys="replicate = 100 100 100\n"), "2e+15 atoms"),
    "cmap": (lambda: top(body="[ cmaptypes ]\nC C C C C 1 361 361\n"), "from 4 to 360"),
    "nrexcl": (
        lambda: top(body=molecule(1, rows(ATOMS, 50001) + "[ bonds ]\n" + rows("{i} {j} 5\n", 50000), VAST)),
        "exclude more than 1000 pairs",
    ),
    "bonds to one atom": (
        lambda: psf(psf_atoms(20001), bonds="20000 !NBOND\n" + rows("1 {j}\n", 20000)),
        "exclude more than 1000 pairs",
    ),
    "repeated includes": (lambda: includes(32, times=2), "read again for more than 64 MiB"),
    "repeated streams": (lambda: streams(16, times=8), "read again for more than 64 MiB"),
    "repeated gzipped includes": (
        lambda: top('#include "a.gz"\n' * 20000, **{"a.gz": packed(4, b";" * 1023 + b"\n")}),
        "read again for more than 64 MiB",
    ),
    "repeated gzipped streams": (
        lambda: psf(script="stream a.gz\n" * 20000, **{"a.gz": packed(4, b"!" * 1023 + b"\n")}),
        "read again for more than 64 MiB",
    ),
    "include depth": (lambda: includes(33), "nested 32 deep"),
    "condition depth": (lambda: top("#ifndef A\n" * 65 + "#endif\n" * 65), "nested 64 deep"),
    "macro depth": (lambda: macros(17), "defined through itself"),
    "macros in one line": (lambda: macros(16, 10, "x" * 20), MACROS),
    "macros in many lines": (lambda: macros(2, 1000, WIDE, uses=100000), MACROS),
    "macros in a repeated file": (lambda: wide_macro('#include "a"\n' * 20000, a="W W\n" * 1000), MACROS),
    "macros in a gzipped file": (lambda: wide_macro('#include "a.gz"\n', **{"a.gz": packed(60, b"W W\n")}), MACROS),
    "pairs of a distance restraint": (
        lambda: top(
            body=molecule(atoms=rows("{i} C 1 R C 1\n", 2) + "[ distance_restraints ]\n" + "1 2 1 0 1 0 1 2 1\n" * 1001)
        ),
        "at most 1000",
    ),
    "GROMACS types": (
        lambda: top(body=rows("T{i} 12 0 A 0 0\n", 16385) + molecule(1, rows("{i} T{i} 1 R C 1\n", 16385))),
        "at most 16384",
    ),
    "stream depth": (lambda: streams(17), "16 deep"),
    "variable": (lambda: psf(script="set a x\n" + "set a @a@a\n" * 60), "at most 511"),
    "CHARMM types": (lambda: psf(psf_atoms(2049, "{i}"), types=2049), "at most 2048"),
    "lone pairs": (lambda: lone_pairs(17), "more than 16 lone pairs"),
    "extra bond's constant": (lambda: extra_bonds("bond 0 1 2e9 1"), "at most 1e+09"),
    "extra multiplicity": (lambda: extra_bonds("dihedral 0 1 2 3 1 101 0"), "from 0 to 100"),
    "data types": (lambda: data("4097 atom types\n"), "from 0 to 4096"),
    "data count": (lambda: data("1000000001 bonds\n"), "from 0 to 1000000000"),
    "data ID": (lambda: data("1 atoms\n1 atom types\n", f"Atoms # bond\n1 {2**63 - 1} 1 0 0 0\n"), "to 10^18"),
    "elements": (lambda: eam("1001" + " A" * 1001 + "\n"), "the number of elements"),
    "points": (lambda: eam("1 A\n10000001 1 5 1 4\n"), "to 10000000"),
    "spacing": (lambda: eam("1 A\n5 1e31 5 1 4\n"), "to 1e+30"),
    "rows": (lambda: table("N 100000001\n"), "to 100000000"),
    "distance": (lambda: table("N 2\n1 1e31 0 0\n"), "before 1e+30"),
    "PSF count": (lambda: psf(f"{2**31} !NATOM\n"), "to 2147483647"),
    "Amber count": (lambda: prmtop(2**31), "'2147483648' is not"),
}

EMPTY_PROMISES = {
    "gro": (lambda: coordinates("b.gro", f"\n{VAST}\n"), "too small"),
    "gro.gz": (lambda: coordinates("b.gro.gz", gzip.compress(b"\n%d\n" % VAST)), "too small"),
    "pdb": (lambda: coordinates("b.pdb", "END\n"), "too small"),
    "crd": (lambda: coordinates("b.cor", f"* Title\n{VAST}\n"), "too small"),
    "coor": (lambda: coordinates("b.coor", struct.pack("<I", VAST)), "too small"),
    "rst7": (lambda: coordinates("b.rst7", f"\n{VAST}\n"), "has 0 numbers"),
    "NetCDF atoms": (lambda: coordinates("b.nc", netcdf()), ("too small", "TESSERA_NETCDF=OFF")),
    "NetCDF dimensions": (lambda: coordinates("b.nc", netcdf(VAST)), "header is damaged"),
    "prmtop": (lambda: prmtop(VAST), "CHARGE is missing"),
    "PSF atoms": (lambda: psf(f"{VAST} !NATOM\n"), "fewer entries"),
    "PSF bonds": (lambda: psf(bonds=f"{VAST} !NBOND\n"), "fewer entries"),
    "data atoms": (lambda: data("1000000000 atoms\n1 atom types\n"), "ends after 1 of"),
    "data types": (lambda: data("1 atoms\n4096 atom types\n", forces="eam = a.eam"), "4096 atom types"),
    "EAM": (lambda: eam("1000" + " A" * 1000 + "\n10000000 1 10000000 1 4\n1 1\n"), "ends before"),
    "table": (lambda: table("N 100000000\n"), "ends after 0 of"),
}

AT_A_LIMIT = {
    "line": lambda: top(";" * (64 * MIB - 3) + "\n"),
    "word of punctuation": lambda: top("#define Z 1\n" + "-" * 4 * MIB + "\n"),
    "repeated gzipped includes": lambda: top('#include "a.gz"\n' * 17, **{"a.gz": packed(4, b";" * 1023 + b"\n")}),
    "include depth": lambda: includes(32),
    "condition depth": lambda: top("#ifndef A\n" * 64 + "#endif\n" * 64),
    "macro depth": lambda: macros(16),
    "groups": lambda: groups(32, "(" * 49 + "all" + ")" * 49),
}


def written(files, folder):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "run.ini"


@pytest.fixture
def folder(tmp_path):
    """Emptied afterwards, since some files are large."""
    yield tmp_path
    for path in tmp_path.iterdir():
        path.unlink()


def assert_refused(case, folder):
    make, causes = case
    message = refusal("energy", written(make(), folder), device="cpu", command=CAPPED)
    assert any(cause in message for cause in ([causes] if isinstance(causes, str) else causes)), message


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, folder):
    assert_refused(PAST_A_LIMIT[name], folder)


@pytest.mark.parametrize("name", EMPTY_PROMISES)
def test_a_header_gets_no_memory_for_what_its_file_lacks(name, folder):
    assert_refused(EMPTY_PROMISES[name], folder)


@pytest.mark.parametrize("name", AT_A_LIMIT)
def test_input_at_a_limit_is_read(name, folder):
    assert report("energy", written(AT_A_LIMIT[name](), folder), device="cpu", command=CAPPED)["atoms"] == 1


def test_too_many_overrides_are_refused():
    assert "more than 256" in refusal("energy", "run.ini", *["--set=dynamics.steps=1"] * 257, command=CAPPED)


def xtc(edge_nm=3, x_nm=0):
    return struct.pack(">3i10fi3f", 1995, 1, 0, 0, edge_nm, 0, 0, 0, 3, 0, 0, 0, 3, 1, x_nm, 0, 0)


def dimensions(count, name=b"name"):
    """A NetCDF header with nothing else."""
    one = struct.pack(">i", len(name)) + name + struct.pack(">i", 3)
    return b"CDF\2" + struct.pack(">3i", 0, 10, count) + one * count + bytes(16)


PAST_A_LIMIT_OF_FRAMES = {
    "coordinate": (xtc(x_nm=2e6), "atom 1 is at 2e+06 nm"),
    "edge": (xtc(edge_nm=2e6), "the box of frame 1"),
    "dimensions": (dimensions(1025), "header is damaged"),
    "name": (dimensions(1, b"n" * 260), "header is damaged"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT_OF_FRAMES)
def test_a_trajectory_past_a_limit_is_refused(name, folder):
    content, cause = PAST_A_LIMIT_OF_FRAMES[name]
    run_file = written(top(frames=content), folder)
    assert cause in refusal("rerun", run_file, "--trajectory", folder / "frames", device="cpu", command=CAPPED)
