"""The report's charts. Each is a row of panels; a mark is a median, and its whisker the slowest and fastest run."""
from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter
from measurements import Speed

COLOURS = {"avx512": "#0072b2", "avx2": "#009e73", "sse2": "#e69f00", "neon": "#56b4e9", "auto": "#cc79a7",
           "scalar": "#d55e00", "load only": "#555555"}


@dataclass(frozen=True)
class Panel:
    title: str
    series: dict[str, dict[str, Speed]]  # by the legend's name, then by the place along the axis


def draw_panel(axes: Any, panel: Panel, has_lines: bool) -> None:
    places = list(dict.fromkeys(place for points in panel.series.values() for place in points))
    width = 0.8 / len(panel.series)
    for number, (name, points) in enumerate(panel.series.items()):
        across = [places.index(place) + (0 if has_lines else (number + 0.5) * width - 0.4) for place in points]
        medians = [speed.median for speed in points.values()]
        whiskers = [[speed.median - speed.low for speed in points.values()],
                    [speed.high - speed.median for speed in points.values()]]
        style = {"yerr": whiskers, "label": name, "color": COLOURS.get(name)}
        if has_lines:
            axes.errorbar(across, medians, marker="o", capsize=3, linestyle="--" if name == "load only" else "-", **style)
        else:
            axes.bar(across, medians, width, error_kw={"linewidth": 0.8}, **style)
    axes.set_xticks(range(len(places)), places)
    axes.set_title(panel.title)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)


def draw(path: Path, title: str, unit: str, panels: list[Panel], has_lines: bool = False) -> None:
    figure = Figure(figsize=(max(9, 4 * len(panels) + 1), 3.8), constrained_layout=True)
    row = figure.subplots(1, len(panels), squeeze=False, sharey=has_lines)[0]
    legend = {}
    for axes, panel in zip(row, panels):
        draw_panel(axes, panel, has_lines)
        legend.update({label: handle for handle, label in zip(*axes.get_legend_handles_labels())})
    if has_lines:
        row[0].set_yscale("log")
        row[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        row[0].yaxis.set_major_formatter(FormatStrFormatter("%g"))
        row[0].yaxis.set_minor_formatter(NullFormatter())
    row[0].set_ylabel(unit)
    row[-1].legend(legend.values(), legend.keys(), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.suptitle(title)
    figure.savefig(path, dpi=90)
