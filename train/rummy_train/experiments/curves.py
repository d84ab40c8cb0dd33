"""Every figure that a comparison shows, a row for each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rummy_train.experiments.seeds import Mean
from rummy_train.experiments.stored_runs import POINTS, WINS, Measure, StoredRun

AXES = ("decisions", "time")


class Row(NamedTuple):
    group: str
    series: str  # `run`, the group's `mean`, or its `best` agents on fresh deals
    measure: str
    opponent: str
    run: str = ""
    seeds: int = 1
    stopped_early: int = 0  # of those seeds
    decisions: int | None = None
    seconds: float | None = None
    value: float = 0.0
    low: float | None = None
    high: float | None = None


def mean_of(measure: str, figures: Sequence[float], matches: int) -> Mean:
    if measure == WINS:
        return Mean.of_win_rates(figures, matches)
    return Mean.of(figures) if measure == POINTS else Mean.of(figures, least=0)


def best_of(runs: Sequence[StoredRun]) -> dict[Measure, Mean]:
    """For each measure that all these runs have."""
    matches = runs[0].config.evaluation.final_matches
    return {
        measure: mean_of(measure.name, [run.best[measure] for run in runs], matches)
        for measure in runs[0].best
        if all(measure in run.best for run in runs)
    }


def rows_of(group: str, runs: Sequence[StoredRun], axis: str) -> Iterator[Row]:
    for measure in dict.fromkeys(measure for run in runs for measure in run.curves):
        measured = [run for run in runs if measure in run.curves]
        for run in measured:
            own = Row(group, "run", *measure, str(run.path), stopped_early=int(run.stopped_early))
            yield from (own._replace(**point._asdict()) for point in run.curves[measure])
        yield from _mean_curve(Row(group, "mean", *measure), measured, axis)
    decisions = round(np.mean([run.best_steps for run in runs]))
    for measure, mean in best_of(runs).items():
        yield _across(Row(group, "best", *measure, decisions=decisions), runs, mean)


def _mean_curve(row: Row, runs: Sequence[StoredRun], axis: str) -> Iterator[Row]:
    """It ends with the shortest run that finished. One that was stopped counts as far as it got."""
    curves = [np.array(run.curves[Measure(row.measure, row.opponent)]) for run in runs]
    moments = [curve[:, AXES.index(axis)] for curve in curves]
    finished = [own for own, run in zip(moments, runs, strict=True) if not run.stopped_early]
    grid = min(finished, key=max) if finished else max(moments, key=max)
    first = min(max(map(min, moments)), grid[-1])  # no curve is stretched back
    for moment in np.unique(grid.clip(first)).tolist():
        there = [at for at, own in enumerate(moments) if moment <= own[-1]]
        figures = [float(np.interp(moment, moments[at], curves[at][:, 2])) for at in there]
        mean = mean_of(row.measure, figures, runs[0].config.evaluation.matches)
        if axis == "time":
            placed = row._replace(seconds=moment)
        else:
            placed = row._replace(decisions=round(moment))
        yield _across(placed, [runs[at] for at in there], mean)


def _across(row: Row, runs: Sequence[StoredRun], mean: Mean) -> Row:
    (low, high), stopped = mean.interval or (None, None), sum(run.stopped_early for run in runs)
    return row._replace(seeds=len(runs), stopped_early=stopped, value=mean.mean, low=low, high=high)
