"""Tables and the plot."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter
from matplotlib.transforms import Bbox

Point = tuple[str, float, float]  # a name, a time and a score


@dataclass
class Entry:
    name: str
    milliseconds: float  # a 1080p frame, on all cores
    scores: list[float]  # one a case


@dataclass
class Comparison:
    title: str
    measure: str
    cases: list[str]
    ours: list[Entry]
    peers: list[Entry]
    higher_is_better: bool

    def markdown(self) -> str:
        """A table, with the best score of each case in bold."""
        entries = self.ours + self.peers
        best = (np.max if self.higher_is_better else np.min)([entry.scores for entry in entries], axis=0)
        rows = [
            [f"`{entry.name}`" if entry in self.ours else entry.name, number(entry.milliseconds)]
            + [score(s, top) for s, top in zip(entry.scores, best, strict=True)]
            for entry in entries
        ]
        return f"## {self.title}: {self.measure}\n\n" + table(["Method", "1080p, ms", *self.cases], rows)


def score(value: float, best: float) -> str:
    return f"**{value:.2f}**" if value == best else f"{value:.2f}"


def number(milliseconds: float) -> str:
    return f"{milliseconds:.{0 if milliseconds >= 100 else 1 if milliseconds >= 1 else 2}f}"


def share(size: float, milliseconds: float, bandwidth: float) -> str:
    """The share of the bandwidth that moving that many bytes in that time takes."""
    fraction = 1e3 * size / milliseconds / bandwidth
    return f"{fraction:.{0 if fraction >= 0.1 else 1}%}"


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def label(axes: Axes, points: list[Point]) -> None:
    """Names each point on the first side where that covers no other point or name."""
    sides = [
        (0, 5, "center", "bottom"),
        (0, -6, "center", "top"),
        (0, 5, "left", "bottom"),
        (6, 0, "left", "center"),
        (-6, 0, "right", "center"),
    ]
    taken = [Bbox.from_bounds(*(axes.transData.transform(point[1:]) - 4), 8, 8) for point in points]
    for name, time, quality in points:
        text = axes.annotate(name, (time, quality), (0, 0), textcoords="offset points", fontsize=8)
        for right, up, across, down in sides:
            text.set(position=(right, up), horizontalalignment=across, verticalalignment=down)
            if not text.get_window_extent().count_overlaps(taken):
                break
        taken.append(text.get_window_extent())


def draw(axes: Axes, comparison: Comparison) -> list[Point]:
    """Draws each method's mean score against its time. An element's presets are joined by a line."""
    groups: dict[str, list[Point]] = {}
    for entry in comparison.ours + comparison.peers:
        group, _, name = entry.name.partition(" preset=" if entry in comparison.ours else " ")
        groups.setdefault(group, []).append((name, entry.milliseconds, float(np.mean(entry.scores))))
    for group, points in groups.items():
        style = {"FFmpeg": "C7s", "OpenCV": "k^"}.get(group, "o-")
        axes.plot([point[1] for point in points], [point[2] for point in points], style, label=group)
    axes.set(title=comparison.title, xscale="log", xlabel="ms a 1080p frame", ylabel=f"mean {comparison.measure}")
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.margins(0.12)
    axes.grid(alpha=0.3)
    axes.legend(fontsize=8, loc="lower right" if comparison.higher_is_better else "upper left")
    return [point for points in groups.values() for point in points]


def plot(comparisons: list[Comparison], path: Path) -> None:
    figure = Figure(figsize=(6 * len(comparisons), 4.4), dpi=100, layout="constrained")
    panels = figure.subplots(1, len(comparisons), squeeze=False)[0]
    drawn = [(axes, draw(axes, comparison)) for axes, comparison in zip(panels, comparisons, strict=True)]
    figure.draw_without_rendering()  # which settles the layout
    for axes, points in drawn:
        label(axes, points)
    figure.savefig(path)
