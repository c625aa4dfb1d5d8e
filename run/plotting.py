"""What run/plot and the examples' scripts share: reading energy.csv, and saving a picture."""

import csv
import re
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

Values = NDArray[np.float64]

COLUMNS = ("step", "time", "potential", "kinetic", "total", "conserved", "temperature", "pressure", "density")


@dataclass(frozen=True)
class Column:
    values: Values
    unit: str


Log = dict[str, Column]


def read_log(path: Path) -> Log:
    """Leaves out a last row that a run is still writing, or was killed in."""
    lines = path.read_text(encoding="utf-8-sig").split("\n")[:-1]
    header, *rows = list(csv.reader(filter(str.strip, lines))) or [[]]
    if not rows:
        raise ValueError("it has no rows yet")
    if any(len(row) != len(header) for row in rows):
        raise ValueError("its rows are not as long as its header")
    titles = [[*re.split(r" \((.*)\)$", title), ""] for title in header]
    log = {title[0]: Column(values, title[1]) for title, values in zip(titles, np.array(rows, float).T, strict=True)}
    if absent := [name for name in COLUMNS if name not in log]:
        raise ValueError(f"it has no column {absent[0]}")
    return log


def block_means(values: Values, blocks: int) -> Values:
    """The means of consecutive stretches, which tame thermal noise."""
    return np.array([block.mean() for block in np.array_split(values, min(blocks, len(values)))])


@contextmanager
def blaming(parser: ArgumentParser, path: Path) -> Iterator[None]:
    """Turns a failure into one message about the file, and status 2."""
    try:
        yield
    except (OSError, ValueError, csv.Error) as failure:
        parser.exit(2, f"{parser.prog}: error: {path}: {getattr(failure, 'strerror', None) or failure}\n")


def save(parser: ArgumentParser, figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    with blaming(parser, path):
        figure.savefig(path)
    print(path)
