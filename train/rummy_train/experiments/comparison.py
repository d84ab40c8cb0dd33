"""Comparing groups of runs: their best agents, their matches with each other, and a figure."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import rummy_agents
from rummy_agents.arena import head_to_head
from rummy_agents.tables import Printable, Table
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, choice, error_context, integer, write_atomically
from rummy_train.experiments.curves import AXES, Row, best_of, rows_of
from rummy_train.experiments.grouping import Runs, groups_of
from rummy_train.experiments.seeds import Mean
from rummy_train.experiments.stored_runs import EXPLOITABILITY, POINTS, WINS, Measure, StoredRun

_SEED = 1_000_003  # of the deals between groups, which no run has seen
_NO_WINNER = "Most matches had no winner, so these are points a deal."
_FIGURES = (".pdf", ".svg", ".png")


@dataclass(frozen=True)
class Group:
    name: str
    runs: list[str]
    stopped_early: list[str]
    decisions: int  # behind a run's best agent, on average
    run_decisions: int  # in a whole run, on average
    against: dict[str, Mean]  # the best agents' win rate against each baseline
    points_against: dict[str, Mean]
    exploitability: Mean | None  # the best agents', in points a deal, where it is exact

    def size(self) -> tuple[int, str]:
        return len(self.runs), f"{self.decisions:,} of {self.run_decisions:,}"


@dataclass(frozen=True)
class Comparison(Printable):
    """What `compare` found. It prints as tables.

    Each figure has a `mean`, and an `interval` if there are several seeds.

    Attributes:
        groups: For each: its `name`, its `runs`, those that were `stopped_early`, the `decisions`
            behind a best agent, and the `run_decisions` of a whole run. Then the best agents' win
            rates `against` the baselines, their `points_against` them, and their exact
            `exploitability`, which is None unless the game is small enough.
        head_to_head: The row's win rate against the column, or None where two groups did not meet.
        head_to_head_points: The row's lead in points a deal.
        by_points: Whether most matches against some baseline had no winner, so points are shown.
        head_to_head_by_points: The same, for the matches between groups.
    """

    groups: list[Group]
    head_to_head: list[list[Mean | None]]
    head_to_head_points: list[list[Mean | None]]
    by_points: bool
    head_to_head_by_points: bool

    def to_dict(self) -> dict[str, Any]:
        """What `rummy compare --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        groups, what = self.groups, "Matches won by"
        if self.by_points:
            yield _NO_WINNER
            what = "The lead of"
        yield f"{what} each run's best agent, with 95% intervals if there are several seeds:"
        names = [
            f"{at}. {g.name}{' *' if g.stopped_early else ''}" for at, g in enumerate(groups, 1)
        ]
        figures = [group.points_against if self.by_points else group.against for group in groups]
        baselines = list(dict.fromkeys(itertools.chain(*figures)))
        scores = [
            (name, *group.size(), *_cells(map(own.get, baselines), self.by_points))
            for name, group, own in zip(names, groups, figures, strict=True)
        ]
        yield Table(("group", "seeds", "decisions", *(f"against {b}" for b in baselines)), scores)
        exact = zip(names, (group.exploitability for group in groups), strict=True)
        if rows := [(name, f"{points:.3f}") for name, points in exact if points]:
            yield Table(("group", "exact exploitability, in points a deal"), rows)
        yield from self._meetings(names)
        if stopped := [run for group in groups for run in group.stopped_early]:
            yield f"* Stopped early, and judged as far as it got: {', '.join(stopped)}"

    def _meetings(self, names: list[str]) -> Iterator[str | Table]:
        by_points, meetings, what = self.head_to_head_by_points, self.head_to_head, "wins"
        if by_points:
            yield _NO_WINNER
            meetings, what = self.head_to_head_points, "points"
        if any(map(any, meetings)):
            rows = ((n, *_cells(met, by_points)) for n, met in zip(names, meetings, strict=True))
            yield Table((f"{what} against", *(str(at + 1) for at in range(len(names)))), rows)


def _cells(figures: Iterable[Mean | None], are_points: bool) -> tuple[str, ...]:
    spec = "+.2f" if are_points else ".1%"
    return tuple(f"{figure:{spec}}" if figure else "" for figure in figures)


class _Meeting(NamedTuple):
    wins: Mean
    points: Mean
    no_winner: float


def compare(
    runs: Runs, out: PathLike | None = None, *, matches: int = 200, axis: str = "decisions"
) -> Comparison:
    """Compare groups of runs, across their seeds.

    Args:
        runs: The runs' folders, of which those that differ only in their seed are a group. Or a
            dict from each group's name to its folders.
        out: A `.pdf`, `.svg` or `.png` file for the learning curves. Their figures, and those of
            the best agents, go to a `.csv` file of the same name.
        matches: Two groups under the same rules meet seed by seed, and play this many each time.
        axis: The curves run along `decisions` or `time`.
    """
    matches, axis = integer("matches", matches, 1, 100_000), choice("axis", axis, AXES)
    if out is not None and Path(out).suffix.lower() not in _FIGURES:
        raise InputError(f"{printable(out)}: the name must end in .png, .pdf or .svg")
    groups = groups_of(runs)
    meetings = [
        [_meet(one, other, matches) for other in groups.values()] for one in groups.values()
    ]
    by_points = _is_mostly([run.no_winner for group in groups.values() for run in group])
    if out is not None:
        rows = [row for name, group in groups.items() for row in rows_of(name, group, axis)]
        _publish(Path(out), rows, POINTS if by_points else WINS, axis)
    return Comparison(
        list(itertools.starmap(_summary, groups.items())),
        [[met.wins if met else None for met in row] for row in meetings],
        [[met.points if met else None for met in row] for row in meetings],
        by_points,
        _is_mostly([met.no_winner for row in meetings for met in row if met]),
    )


def _is_mostly(shares: list[float]) -> bool:
    return 2 * sum(shares) > len(shares)


def _publish(out: Path, rows: list[Row], shown: str, axis: str) -> None:
    from rummy_train.experiments.figure import draw

    files = {
        out: draw(rows, shown, axis, out.suffix[1:].lower()),
        out.with_suffix(".csv"): Table(Row._fields, rows).csv().encode(),
    }
    for path, contents in files.items():
        with error_context(path):
            write_atomically(path, contents)


def _summary(name: str, runs: list[StoredRun]) -> Group:
    best = best_of(runs)
    wins, points = (
        {measure.opponent: mean for measure, mean in best.items() if measure.name == kind}
        for kind in (WINS, POINTS)
    )
    return Group(
        name,
        runs=[str(run.path) for run in runs],
        stopped_early=[str(run.path) for run in runs if run.stopped_early],
        decisions=round(np.mean([run.best_steps for run in runs])),
        run_decisions=round(np.mean([run.steps for run in runs])),
        against=wins,
        points_against=points,
        exploitability=best.get(Measure(EXPLOITABILITY)),
    )


def _meet(ours: list[StoredRun], theirs: list[StoredRun], matches: int) -> _Meeting | None:
    """No run plays twice, so that the meetings are independent."""
    rules = ours[0].config.rules
    if ours is theirs or rules != theirs[0].config.rules:
        return None
    played = []
    for seed, pair in enumerate(zip(ours, theirs, strict=False), _SEED):
        one, other = (rummy_agents.load(run.path) for run in pair)
        played.append(head_to_head(one, other, rules, seed, matches))
    own = [scores.of_agent(0, "") for scores in played]
    return _Meeting(
        Mean.of_win_rates([score.win_rate for score in own], matches),
        Mean.of([score.points_per_deal for score in own]),
        float(np.mean([scores.truncated / scores.matches for scores in played])),
    )
