"""The plot of a scaling study."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from study import Point

MOST_LEVEL_LABELS = 8


def label_ranks(axes: Axes, places: list[int], points: list[Point]) -> None:
    rotation = 90 if len(points) > MOST_LEVEL_LABELS else 0
    axes.set_xticks(places, [str(point.ranks) for point in points], rotation=rotation)
    axes.set_xticks([], minor=True)
    axes.set_xlabel("ranks")


def draw_with_spread(axes: Axes, points: list[Point], figures: list[float]) -> None:
    """Each bar reaches from the slowest run to the fastest."""
    low, high = np.array([point.spread(figure) for point, figure in zip(points, figures, strict=True)]).T
    bars = [figures - low, high - figures] if any(len(point.runs) > 1 for point in points) else None
    label = "median and range" if bars else "measured"
    axes.errorbar([point.ranks for point in points], figures, bars, fmt="o-", markersize=4, capsize=4, label=label)
    axes.set_xscale("log")


def draw_speed(axes: Axes, points: list[Point], is_weak: bool) -> None:
    pace = "tau" if "tau_per_day" in points[0].report else "ns"
    key, unit = ("atom_steps_per_second", "atom-steps/s") if is_weak else (f"{pace}_per_day", f"{pace}/day")
    ranks, speed = np.array([(point.ranks, point.report[key]) for point in points]).T
    draw_with_spread(axes, points, list(speed))
    axes.loglog(ranks, speed[0] * ranks / ranks[0], "k--", linewidth=1, label="ideal")
    for point, y in zip(points, speed, strict=True):
        label = f"{y:.0f}" if 1e3 <= y < 1e6 else f"{y:.3g}"
        foot = (point.ranks, point.spread(y)[0])
        axes.annotate(label, foot, (0, -14), textcoords="offset points", ha="center", fontsize="small")
    axes.margins(0.1)
    axes.set(title="Speed", ylabel=unit)
    axes.legend(fontsize="small", loc="upper left")


def draw_efficiency(axes: Axes, points: list[Point]) -> None:
    percent = [100 * point.efficiency(points) for point in points]
    draw_with_spread(axes, points, percent)
    top = max(point.spread(figure)[1] for point, figure in zip(points, percent, strict=True))
    axes.axhline(100, color="k", linestyle="--", linewidth=1)
    axes.margins(x=0.1)
    first = points[0].ranks
    axes.set(title=f"Efficiency against {first} rank{'s' * (first > 1)}", ylabel="%", ylim=(0, 1.1 * top))


def draw_phases(axes: Axes, points: list[Point], is_weak: bool) -> None:
    """A strong study's times are multiplied by the ranks, so that a phase that scales keeps its height."""
    places = list(range(len(points)))
    weights = np.array([1 if is_weak else point.ranks for point in points])
    top = np.zeros(len(points))
    for colour, name in enumerate(points[0].report["phases"]):
        us = weights * [point.report["phases"][name] for point in points]
        if us.any():
            axes.bar(places, us, 0.7, top, label=name, color=f"C{colour}")
        top = top + us
    steps = weights * [point.report["us_per_step"] for point in points]
    axes.plot(places, steps, "D", color="white", markeredgecolor="k", label="whole step")
    handles, names = axes.get_legend_handles_labels()
    axes.legend(handles[::-1], names[::-1], fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(title="Time by phase", ylabel="us a step" if is_weak else "us a step, times the ranks")
    axes.set_ylim(0, 1.05 * max(*top, *steps))
    label_ranks(axes, places, points)


def draw(all_points: list[Point], name: str, is_weak: bool) -> Figure:
    points = [point for point in all_points if point.runs]
    first = points[0].report
    size = f"{first['atoms'] / first['ranks']:,.0f} atoms a rank" if is_weak else f"{first['atoms']:,} atoms"
    title = f"{'Weak' if is_weak else 'Strong'} scaling of {name}: {size}, {first['plan']['hardware']}"
    if failed := [str(point.ranks) for point in all_points if point.error]:
        title += f"\nRank counts that failed: {', '.join(failed)}"
    figure = Figure(figsize=(14, 4.8), dpi=110, layout="constrained")
    figure.suptitle(title, parse_math=False)
    speed, efficiency, phases = figure.subplots(1, 3)
    draw_speed(speed, points, is_weak)
    draw_efficiency(efficiency, points)
    draw_phases(phases, points, is_weak)
    for axes in (speed, efficiency):
        label_ranks(axes, [point.ranks for point in points], points)
        axes.grid(alpha=0.3)
    return figure
