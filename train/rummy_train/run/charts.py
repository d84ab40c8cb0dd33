"""The pictures in a run's folder."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rummy_agents.arena import BENCHMARK_RATINGS
from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_train.league.population import Population, Ratings, Row

_STYLE: Any = {
    "text.parse_math": False,  # agents' names are plain text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
STEPS_LABEL = "learner decisions (millions)"


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # missing glyphs
        yield


@styled()
def draw_charts(population: Population, ratings: Ratings, players: int) -> dict[str, bytes]:
    """Each picture, by the name of its file."""
    panels = 3 if population.exact else 2
    curves = Figure(figsize=(3 + 4 * panels, 4.2), layout="constrained")
    wins, points, *third = curves.subplots(1, panels)
    _learning_curves(wins, points, population, players)
    if population.exact:
        steps, exact = _columns(population.exact.values(), "steps", "exploitability")
        third[0].plot(steps / 1e6, exact, "o-", color="C3")
        title = "Exact exploitability (points a deal)"
        third[0].set(title=title, xlabel=STEPS_LABEL, xlim=(0, None), ylim=(0, None))
    league = Figure(figsize=(11, 4.6), layout="constrained")
    over_time, table = league.subplots(1, 2)
    _ratings_over_time(over_time, population, ratings)
    _cross_table(table, population)
    charts = {"learning-curve.png": _png(curves), "league.png": _png(league)}
    if population.strength or population.exploiters:
        charts["strength.png"] = _png(_strength(population, players))
    return charts


def _png(figure: Figure) -> bytes:
    figure.savefig(png := io.BytesIO(), format="png", dpi=110)
    return png.getvalue()


def _label(name: str) -> str:
    return printable(name)[-40:].lstrip("_")  # a legend skips labels that start with _


def _learning_curves(wins: Axes, points: Axes, population: Population, players: int) -> None:
    for name in population.baselines:
        rows = [row for row in population.results if row["opponent"] == name]
        keys = "steps", "win_rate", "low", "high", "points_per_deal"
        steps, rate, low, high, lead = _columns(rows, *keys)
        wins.plot(steps / 1e6, 100 * rate, marker="o", label=_label(name))
        wins.fill_between(steps / 1e6, 100 * low, 100 * high, alpha=0.15, linewidth=0)
        points.plot(steps / 1e6, lead, marker="o")
    wins.set(title="Matches won (%), with 95% intervals", xlabel=STEPS_LABEL, ylim=(0, 102))
    points.set(title="Lead in points a deal", xlabel=STEPS_LABEL)
    wins.legend(title="against", loc="lower right", frameon=False)
    for axes, par in ((wins, 100 / players), (points, 0)):
        axes.axhline(par, color="grey", linestyle=":", linewidth=1)
        axes.set_xlim(left=0)


def _plot_ratings(axes: Axes, moments: Array, rating: Array, low: Array, high: Array) -> Array:
    """A rating of which only a bound is known is a triangle at that bound. Returns the heights."""
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    axes.plot(moments, np.where(has_low & has_high, rating, np.nan), marker="o")
    axes.fill_between(moments, low, high, has_low & has_high, alpha=0.15, linewidth=0)
    shown = np.where(has_low == has_high, rating, np.where(has_low, low, high))
    for is_bound, marker, label in (
        (has_high > has_low, "v", "at most"),
        (has_low > has_high, "^", "at least"),
    ):
        if is_bound.any():
            axes.plot(
                moments[is_bound],
                shown[is_bound],
                marker,
                color="C0",
                fillstyle="none",
                label=label,
            )
            axes.legend(loc="lower right", frameon=False)
    return shown


def _ratings_over_time(axes: Axes, population: Population, ratings: Ratings) -> None:
    steps = np.array(list(population.steps.values())) / 1e6
    shown = _plot_ratings(axes, steps, *np.array([ratings[name] for name in population.steps]).T)
    at = list(population.steps).index(population.best)
    best = steps[at], shown[at]
    axes.plot(*best, marker="*", markersize=14, linestyle="")
    axes.annotate("best", best, (0, -18), textcoords="offset points", ha="center")
    for name, (elo, *_) in ratings.items():
        if name not in population.steps:
            axes.axhline(elo, color="grey", linestyle=":", linewidth=1)
            axes.annotate(_label(name), (0, elo), (4, 3), textcoords="offset points", color="grey")
    axes.set(title="Rating (Elo), with 95% intervals", xlabel=STEPS_LABEL)
    axes.set_xlim(left=0)


def _strength(population: Population, players: int) -> Figure:
    """Is the run still improving, has it passed the champion, and can it be exploited?"""
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    if population.strength:
        rating, exploited = figure.subplots(1, 2, sharex=True, width_ratios=(3, 2))
        _benchmark_ratings(rating, population)
    else:  # the benchmark's scale is for other rules or other baselines
        exploited = figure.subplots()
    if population.exploiters:
        keys = "seconds", "win_rate", "low", "high"
        seconds, *rates = _columns(population.exploiters.values(), *keys)
        rate, low, high = 100 * np.array(rates)
        exploited.errorbar(seconds / 60, rate, (rate - low, high - rate), fmt="o-", color="C3")
    else:
        exploited.text(0.5, 0.75, "no exploiter yet", ha="center", transform=exploited.transAxes)
    exploited.axhline(100 / players, color="grey", linestyle=":", linewidth=1)
    title = "An exploiter's wins against the best agent (%)"
    exploited.set(title=title, xlabel="minutes", xlim=(0, None), ylim=(0, 100))
    return figure


def _benchmark_ratings(axes: Axes, population: Population) -> None:
    keys = "seconds", "rating", "low", "high"
    seconds, rating, low, high = _columns(population.strength.values(), *keys)
    shown = _plot_ratings(axes, seconds / 60, rating, low, high)
    low, high = (np.where(np.isfinite(end), end, shown) for end in (low, high))
    # The first snapshots are far behind, and would squash the part that is of interest.
    champion = BENCHMARK_RATINGS["champion"]
    bottom = min(low[len(low) // 4 :].min(), champion - 200) - 50
    top = max(high.max(), champion)
    axes.set_ylim(bottom, top + 50)
    rungs = {elo: name for name, elo in BENCHMARK_RATINGS.items() if bottom <= elo <= top}
    for elo, name in rungs.items():
        axes.axhline(elo, color="black" if elo == champion else "grey", linestyle=":", linewidth=1)
        place: Any = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        axes.annotate(name, (0, elo), (4, 3), color="grey", **place)
    axes.set(title="Rating on the benchmark's scale (Elo), with 95% intervals", xlabel="minutes")


def _columns(rows: Iterable[Row], *keys: str) -> Array:
    return np.array([[row[key] for key in keys] for row in rows]).T


def _cross_table(axes: Axes, population: Population) -> None:
    names = list(population.pool)[-16:]
    shares = population.cross_table(names)
    axes.imshow(shares, cmap="RdBu", vmin=-0.3, vmax=1.3)
    for one, other in np.argwhere(~np.isnan(shares)):
        axes.text(other, one, f"{100 * shares[one, other]:.0f}", ha="center", va="center", size=8)
    labels = [_short_name(name, population) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=45, size=8, ha="right")
    axes.set_yticks(range(len(names)), labels, size=8)
    axes.set_title("Row's wins against column (%), where they met")


def _short_name(name: str, population: Population) -> str:
    if name in population.exploiters:
        return f"exploiter {population.exploiters[name]['steps'] / 1e6:.3g}M"
    return f"{population.steps[name] / 1e6:.3g}M"
