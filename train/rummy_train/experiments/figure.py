"""A comparison's learning curves, for a paper."""

import io
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rummy_env.errors import printable
from rummy_train.experiments.curves import Row
from rummy_train.experiments.stored_runs import EXPLOITABILITY, POINTS, WINS, Measure
from rummy_train.run.charts import STEPS_LABEL, styled

_MOST_PANELS = 4
_PANEL_INCHES, _LETTERS_AN_INCH = 3.4, 11
_LABELS = {
    WINS: "matches won (%)",
    POINTS: "lead in points a deal",
    EXPLOITABILITY: "points a deal",
}
_MARKERS = "osD^v"  # so that groups can be told apart in grey


@styled()
def draw(rows: Sequence[Row], shown: str, axis: str, kind: str) -> bytes:
    """A panel of the measure `shown` for each baseline, as a file of that `kind`."""
    measures = dict.fromkeys(Measure(row.measure, row.opponent) for row in rows)
    panels = [one for name in (shown, EXPLOITABILITY) for one in measures if one.name == name]
    panels, groups = panels[-_MOST_PANELS:], list(dict.fromkeys(row.group for row in rows))
    styles: dict[str, dict[str, Any]] = {
        group: {"color": f"C{at}", "marker": _MARKERS[(at + at // 10) % len(_MARKERS)]}
        for at, group in enumerate(groups)
    }
    legend = [Line2D([], [], label=printable(name)[:60], **style) for name, style in styles.items()]
    if any(row.stopped_early for row in rows):
        legend.append(Line2D([], [], color="grey", marker="x", linestyle="", label="stopped early"))
    labels = [str(line.get_label()) for line in legend]
    column_inches = 0.7 + max(map(len, labels)) / _LETTERS_AN_INCH
    width = max(_PANEL_INCHES * len(panels), 4.5, column_inches)
    columns = min(int(width / column_inches), len(legend))
    figure = Figure((width, 3.2 + 0.22 * -(-len(legend) // columns)), layout="constrained")
    for axes, measure in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        if measure.name == shown and measure != panels[0]:
            axes.sharey(figure.axes[0])
        for group, style in styles.items():
            own = [r for r in rows if (r.group, r.measure, r.opponent) == (group, *measure)]
            _draw_group(axes, own, axis, 100 if measure.name == WINS else 1, style)
        _label(axes, measure, axis)
    figure.legend(legend, labels, loc="outside lower center", ncols=columns, frameon=False)
    figure.savefig(file := io.BytesIO(), format=kind, dpi=200)
    return file.getvalue()


def _draw_group(axes: Axes, rows: list[Row], axis: str, unit: int, style: dict[str, Any]) -> None:
    def columns(some: list[Row]) -> Any:
        moments = [row.seconds if axis == "time" else row.decisions for row in some]
        figures = np.array([(row.value, row.low, row.high) for row in some], float)
        return np.array(moments, float) / (60 if axis == "time" else 1e6), *(unit * figures.T)

    for _, same_run in itertools.groupby((r for r in rows if r.series == "run"), lambda r: r.run):
        moments, values, *_ = columns(points := list(same_run))
        axes.plot(moments, values, color=style["color"], alpha=0.35, linewidth=0.7)
        if points[0].stopped_early:
            axes.plot(moments[-1], values[-1], "x", color=style["color"], markersize=8)
    if means := [row for row in rows if row.series == "mean"]:
        moments, values, low, high = columns(means)
        axes.fill_between(moments, low, high, color=style["color"], alpha=0.15, linewidth=0)
        axes.plot(moments, values, markevery=max(len(means) // 12, 1), **style)


def _label(axes: Axes, measure: Measure, axis: str) -> None:
    title = (
        f"Against {printable(measure.opponent)[-28:]}"
        if measure.opponent
        else "Exact exploitability"
    )
    moments = "minutes of training" if axis == "time" else STEPS_LABEL
    axes.set(title=title, xlabel=moments, ylabel=_LABELS[measure.name], xlim=(0, None))
    if measure.name == EXPLOITABILITY:
        axes.set_ylim(bottom=0)
