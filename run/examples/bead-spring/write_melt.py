#!/usr/bin/env python3
"""Writes melt.data: bead-spring chains cut from one path that winds through a cubic grid, so that no beads overlap."""

from pathlib import Path

SIDE = 8
CHAIN_BEADS = 32
DENSITY = 0.85


def winding_path() -> list[tuple[int, int, int]]:
    """Visits every site, each a neighbour of the one before."""
    forth, back = range(SIDE), range(SIDE - 1, -1, -1)
    rows = [(y, z) for z in forth for y in (back if z % 2 else forth)]
    return [(x, y, z) for row, (y, z) in enumerate(rows) for x in (back if row % 2 else forth)]


def data_file() -> str:
    spacing = DENSITY ** (-1 / 3)
    atoms = [
        f"{bead + 1} {bead // CHAIN_BEADS + 1} 1 " + " ".join(f"{(k + 0.5) * spacing:.4f}" for k in site)
        for bead, site in enumerate(winding_path())
    ]
    joined_to_next = [bead for bead in range(1, len(atoms)) if bead % CHAIN_BEADS]
    bonds = [f"{number} 1 {bead} {bead + 1}" for number, bead in enumerate(joined_to_next, 1)]
    blocks = [
        ["A bead-spring melt, written by write_melt.py"],
        [f"{len(atoms)} atoms", f"{len(bonds)} bonds", "1 atom types", "1 bond types"],
        [f"0 {SIDE * spacing:.4f} {axis}lo {axis}hi" for axis in "xyz"],
        ["Masses", "", "1 1"],
        ["Pair Coeffs # lj/cut", "", "1 1 1"],
        ["Bond Coeffs # fene", "", "1 30 1.5 1 1"],
        ["Atoms # bond", "", *atoms],
        ["Bonds", "", *bonds],
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("melt.data").write_text(data_file())
