"""The measurements of a scaling study, and its table."""

import csv
import json
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

Report = dict[str, Any]

PLAN = ("threads", "domains", "pencils", "transport")
SPEEDS = ("steps", "us_per_step", "ns_per_day", "tau_per_day", "atom_steps_per_second")


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Cell:
    """The system that a weak study copies, as `tessera energy` reports it, and the ranks that each copy gets."""

    report: Report
    ranks: int
    along: str

    def most_compact(self, copies: int) -> tuple[int, int, int]:
        """The copies along each box vector that give the least surface."""
        a, b, c = self.report["box"]
        faces = np.linalg.norm(np.cross([b, c, a], [c, a, b]), axis=1)
        divisors = [n for n in range(copies, 0, -1) if copies % n == 0]
        shapes = [(x, y, copies // (x * y)) for x in divisors for y in divisors if copies % (x * y) == 0]
        allowed = [s for s in shapes if all(n == 1 or axis in self.along for axis, n in zip("xyz", s, strict=True))]
        return min(allowed, key=lambda shape: round(float(np.sum(faces / faces.sum() / shape)), 9))

    def settings_for(self, ranks: int) -> dict[str, str]:
        """A mesh that the run file fixes grows with the box, or the larger systems would get away with less work."""
        shape = self.most_compact(ranks // self.ranks)
        return {
            f"{section}.{key}": " ".join(str(int(word) * n) for word, n in zip(value.split(), shape, strict=True))
            for section, key in (("system", "replicate"), ("pme", "grid"))
            if (value := self.report["settings"].get(section, {}).get(key))
        }


@dataclass
class Point:
    """A rank count, with the report of each run that succeeded, and the cause of the one that did not."""

    ranks: int
    replicate: str = ""
    runs: list[Report] = field(default_factory=list)
    error: str = ""

    @property
    def report(self) -> Report:
        """That of the median run, so that all figures belong together. Of two in the middle, it is the slower."""
        return sorted(self.runs, key=lambda run: float(run["us_per_step"]))[len(self.runs) // 2]

    def spread(self, figure: float) -> tuple[float, float]:
        """What a figure that is proportional to the speed is in the slowest run, and in the fastest."""
        times = [run["us_per_step"] for run in self.runs]
        median = self.report["us_per_step"]
        return figure * (median / max(times)), figure * (median / min(times))

    def speedup(self, points: list["Point"]) -> float:
        """In atom-steps a second, which serves strong and weak studies alike."""
        return float(self.report["atom_steps_per_second"] / baseline(points).report["atom_steps_per_second"])

    def efficiency(self, points: list["Point"]) -> float:
        return self.speedup(points) * baseline(points).ranks / self.ranks

    def describe(self, points: list["Point"]) -> str:
        atoms, us = self.report["atoms"], self.report["us_per_step"]
        times = [run["us_per_step"] for run in self.runs]
        spread = f" ({min(times):.1f} to {max(times):.1f} in {len(times)} runs)" if len(times) > 1 else ""
        return f"{atoms:,} atoms, {us:.1f} us/step{spread}, efficiency {self.efficiency(points):.0%}"


def baseline(points: list[Point]) -> Point:
    return next(point for point in points if point.runs)


@dataclass(frozen=True)
class Bench:
    launcher: list[str]
    program: str
    options: list[str]
    length: list[str]
    folder: Path
    timeout_s: float | None

    def launch(self, command: str, ranks: int, options: list[str], is_repeat: bool = False) -> Report:
        words = [*self.launcher, "-n", str(ranks), self.program, command, *self.options, *options, "--json"]
        log = self.folder / f"{command}-{ranks}.log"
        earlier_bytes = log.stat().st_size if is_repeat else 0
        with log.open("a" if is_repeat else "w") as output:
            print(shlex.join(words), file=output, flush=True)
            with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=output) as process:
                try:
                    printed = process.communicate(timeout=self.timeout_s)[0].decode(errors="replace")
                except subprocess.TimeoutExpired:
                    raise Failed(f"no result within {self.timeout_s:g} s; see {log}") from None
                finally:
                    process.terminate()  # A launcher that is killed outright leaves its ranks behind.
                    process.wait()
            output.write(printed)
        # Launchers and network libraries put their warnings on stdout too.
        found = re.search(r"^\{$.*?^\}$", printed, re.MULTILINE | re.DOTALL)
        if process.returncode == 0 and found:
            try:
                report: Report = json.loads(found[0])
            except ValueError:
                raise Failed(f"other output is mixed into the report; see {log}") from None
            if report["ranks"] != ranks:
                raise Failed(f"the program saw {report['ranks']} rank(s); does the launcher match its MPI library?")
            return report
        said = log.read_bytes()[earlier_bytes:].decode(errors="replace")
        if message := re.search("^tessera: error: (.*)", said, re.MULTILINE):
            raise Failed(message[1])
        raise Failed(f"the launcher ended with status {process.returncode} and no report; see {log}")

    def measure(self, point: Point, cell: Cell | None) -> None:
        """Gives the point one more run, or an error."""
        settings = cell.settings_for(point.ranks) if cell else {}
        point.replicate = settings.get("system.replicate", "")
        options = [*self.length, *(f"--set={key}={value}" for key, value in settings.items())]
        try:
            report = self.launch("bench", point.ranks, options, is_repeat=bool(point.runs))
        except Failed as failure:
            point.error = str(failure)
            return
        if cell and report["atoms"] * cell.ranks != cell.report["atoms"] * point.ranks:
            point.error = f"replicate = {point.replicate} did not multiply the atoms by the ranks"
        else:
            point.runs.append(report)


def read_cell(bench: Bench, counts: list[int], along: str | None) -> Cell:
    """Asks on the first rank count that can answer."""
    failures = []
    for ranks in counts:
        try:
            report = bench.launch("energy", ranks, [])
        except Failed as failure:
            failures.append(failure)
            continue
        along = along or report["settings"]["system"]["periodic"]
        if along == "none":
            raise Failed("the system has no periodic axis to grow along; name some with --along")
        return Cell(report, counts[0], along)
    raise failures[0]


def row_of(point: Point, points: list[Point]) -> dict[str, object]:
    row: dict[str, object] = {"ranks": point.ranks, "status": "failed" if point.error else "ok"}
    if point.replicate:
        row["replicate"] = point.replicate
    if point.runs:
        report = point.report
        row |= {"atoms": report["atoms"], "device": report["device"]}
        row |= {name: report["plan"][name] for name in PLAN}
        row |= {name: report[name] for name in SPEEDS if name in report}
        row |= {"speedup": point.speedup(points), "efficiency": point.efficiency(points)}
        row |= {f"{name}_us": us for name, us in report["phases"].items()}
    return row


def spread_of(point: Point, points: list[Point]) -> dict[str, object]:
    if not point.runs:
        return {"runs": 0}
    columns: dict[str, object] = {"runs": len(point.runs)}
    for name in SPEEDS[1:]:
        if values := [run[name] for run in point.runs if name in run]:
            columns |= {f"{name}_min": min(values), f"{name}_max": max(values)}
    for name, figure in (("speedup", point.speedup(points)), ("efficiency", point.efficiency(points))):
        columns[f"{name}_min"], columns[f"{name}_max"] = point.spread(figure)
    return columns


def write_table(path: Path, points: list[Point]) -> None:
    figures = [row_of(point, points) for point in points]
    # A message may begin with a file's name, which a spreadsheet must not take for a formula.
    errors: list[dict[str, object]] = [{"error": re.sub(r"^(?=[=+\-@\s])", "'", point.error)} for point in points]
    spreads = [spread_of(point, points) for point in points]
    names = dict.fromkeys(name for row in (*figures, *errors, *spreads) for name in row)
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, list(names), lineterminator="\n")
        table.writeheader()
        for figure, error, spread in zip(figures, errors, spreads, strict=True):
            table.writerow({**figure, **error, **spread})
