#!/usr/bin/env python3
"""Writes sutton-chen.eam.alloy: the Sutton-Chen potential of copper, in eV and A.

An atom's energy is epsilon (sum of (a / r)^n / 2 - c sqrt(sum of (a / r)^m)). Both sums are tapered to zero here, so
the crystal is slightly less bound than with the infinite range of the original.
"""

import math
from collections.abc import Callable
from pathlib import Path

EPSILON, A, C, N, M = 1.2382e-2, 3.61, 39.432, 9, 6
CORE, TAPER_FROM, CUTOFF = 1.2, 6.0, 7.0
POINTS, LARGEST_DENSITY = 501, 500


def inverse_power(r: float, power: int) -> float:
    """(a / r)^power, with a straight line in the place of its pole."""
    if r < CORE:
        return inverse_power(CORE, power) * (1 + power * (1 - r / CORE))
    t = max(r - TAPER_FROM, 0) / (CUTOFF - TAPER_FROM)
    return math.pow(A / r, power) * (1 - t**3 * (10 - 15 * t + 6 * t**2))


def array(function: Callable[[float], float], end: float) -> list[str]:
    values = [f"{function(end * k / (POINTS - 1)):.10g}" for k in range(POINTS)]
    return [" ".join(values[first : first + 5]) for first in range(0, POINTS, 5)]


def table() -> str:
    lines = [
        "UNITS: metal",
        f"Sutton-Chen copper, tapered from {TAPER_FROM} to {CUTOFF} A",
        "Written by write_table.py",
        "1 Cu",
        f"{POINTS} {LARGEST_DENSITY / (POINTS - 1)} {POINTS} {CUTOFF / (POINTS - 1)} {CUTOFF}",
        f"29 63.546 {A} fcc",
        *array(lambda density: -EPSILON * C * math.sqrt(density), LARGEST_DENSITY),
        *array(lambda r: inverse_power(r, M), CUTOFF),
        *array(lambda r: r * EPSILON * inverse_power(r, N), CUTOFF),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("sutton-chen.eam.alloy").write_text(table())
