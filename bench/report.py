"""Tables and the plot."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter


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
            + [f"**{s:.2f}**" if s == top else f"{s:.2f}" for s, top in zip(entry.scores, best, strict=True)]
            for entry in entries
        ]
        return f"## {self.title}: {self.measure}\n\n" + table(["Method", "1080p, ms", *self.cases], rows)


def number(milliseconds: float) -> str:
    return f"{milliseconds:.{0 if milliseconds >= 100 else 1 if milliseconds >= 1 else 2}f}"


def share(size: float, milliseconds: float, bandwidth: float) -> str:
    """The share of the bandwidth that moving that many bytes in that time takes."""
    fraction = 1e3 * size / milliseconds / bandwidth
    return f"{fraction:.{0 if fraction >= 0.1 else 1}%}"


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def plot(comparisons: list[Comparison], path: Path) -> None:
    """Draws each method's mean score against its time. An element's presets are joined by a line."""
    figure = Figure(figsize=(6 * len(comparisons), 4.4), layout="constrained")
    for axes, comparison in zip(figure.subplots(1, len(comparisons), squeeze=False)[0], comparisons, strict=True):
        groups: dict[str, list[tuple[str, float, float]]] = {}
        for entry in comparison.ours + comparison.peers:
            group, _, label = entry.name.partition(" preset=" if entry in comparison.ours else " ")
            groups.setdefault(group, []).append((label, entry.milliseconds, float(np.mean(entry.scores))))
        for group, points in groups.items():
            style = {"FFmpeg": "C7s", "OpenCV": "k^"}.get(group, "o-")
            axes.plot([p[1] for p in points], [p[2] for p in points], style, label=group)
            for index, (label, time, score) in enumerate(points):
                rise = -11 if style == "o-" and index % 2 == 0 else 5
                axes.annotate(label, (time, score), (0, rise), textcoords="offset points", ha="center", fontsize=8)
        axes.set(title=comparison.title, xscale="log", xlabel="ms a 1080p frame", ylabel=f"mean {comparison.measure}")
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        axes.margins(0.12)
        axes.grid(alpha=0.3)
        axes.legend(fontsize=8)
    figure.savefig(path, dpi=100)
