"""Comparing runs. Those that differ only in their seed are a group, and the seed is the unit."""

import csv
import dataclasses
import itertools
import math
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import rummy_agents
from rummy_agents.arena import head_to_head
from rummy_agents.tables import Printable, Table
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import (
    PathLike,
    error_context,
    integer,
    parse_json,
    read_text,
    write_atomically,
)
from rummy_train.config import TrainConfig
from rummy_train.config.per_device import for_device
from rummy_train.own_code import is_stand_in
from rummy_train.run.folder import RunFolder

MAX_RUNS = 200
_NOT_THE_METHOD = ("seed", "device", "threads")
_SEED = 1_000_003  # of the deals between groups, which no run has seen
# Two runs have made a change at the same time if they are within either of these.
_APART, _SECONDS_APART = 0.02, 2
Curve = list[tuple[float, float]]  # decisions, and a figure of the snapshot made then


@dataclass(frozen=True)
class Mean:
    """A mean over seeds, with its 95% interval if there are several."""

    mean: float
    interval: tuple[float, float] | None

    @classmethod
    def over_seeds(cls, figures: Sequence[float]) -> "Mean":
        """Of figures that cannot be negative, with Student's interval."""
        from scipy import stats

        mean, seeds = float(np.mean(figures)), len(figures)
        if seeds < 2:
            return cls(mean, None)
        half = float(stats.t.ppf(0.975, seeds - 1) * np.std(figures, ddof=1) / seeds**0.5)
        return cls(mean, (max(mean - half, 0), mean + half))

    @classmethod
    def of(cls, rates: Sequence[float], matches: int) -> "Mean":
        """Of win rates in that many `matches` each.

        The interval is Student's. Seeds that happen to agree make it collapse, though the luck of
        the cards remains, so Wilson's for all the matches takes its place where that is wider.
        """
        from scipy import stats

        mean, interval = dataclasses.astuple(cls.over_seeds(rates))
        if not interval:
            return cls(mean, None)
        low, high = interval[0], min(interval[1], 1)
        played = matches * len(rates)
        luck = stats.binomtest(round(mean * played), played).proportion_ci(method="wilson")
        if luck.high - luck.low > high - low:
            low, high = float(luck.low), float(luck.high)
        return cls(mean, (low, high))

    def __format__(self, spec: str) -> str:
        if not self.interval:
            return f"{self.mean:{spec}}"
        low, high = self.interval
        return f"{self.mean:{spec}} ({low:{spec}} to {high:{spec}})"

    def __str__(self) -> str:
        return f"{self:.1%}"


@dataclass(frozen=True)
class Group:
    name: str  # the settings in which it differs from the other groups
    runs: list[str]
    decisions: int  # behind a run's best agent, on average
    run_decisions: int  # in a whole run, on average
    against: dict[str, Mean]  # the best agents' win rate against each baseline
    exploitability: Mean | None  # the best agents', in points a deal, where it is exact


@dataclass(frozen=True)
class Comparison(Printable):
    """What `compare` found. It prints as tables.

    Attributes:
        groups: For each set of runs with the same settings: its `name`, its `runs`, the `decisions`
            behind a best agent, the `run_decisions` of a whole run, and the win rates `against`
            the baselines. A win rate has a `mean`, and an `interval` if there are several seeds.
            So has the exact `exploitability`, which is None unless the game is small enough.
        head_to_head: The row's win rate against the column, or None where two groups did not meet.
    """

    groups: list[Group]
    head_to_head: list[list[Mean | None]]

    def to_dict(self) -> dict[str, Any]:
        """What `rummy compare --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        baselines = list(dict.fromkeys(name for group in self.groups for name in group.against))
        names = [f"{place}. {group.name}" for place, group in enumerate(self.groups, start=1)]
        yield "Matches won by each run's best agent, with 95% intervals if there are several seeds:"
        scores, meetings = [], []
        for name, group, met in zip(names, self.groups, self.head_to_head, strict=True):
            decisions = f"{group.decisions:,} of {group.run_decisions:,}"
            rates = (str(group.against.get(baseline, "")) for baseline in baselines)
            scores.append((name, str(len(group.runs)), decisions, *rates))
            meetings.append((name, *(str(rate or "") for rate in met)))
        yield Table(("group", "seeds", "decisions", *(f"against {b}" for b in baselines)), scores)
        exact = zip(names, (group.exploitability for group in self.groups), strict=True)
        if rows := [(name, f"{points:.3f}") for name, points in exact if points]:
            yield Table(("group", "exact exploitability, in points a deal"), rows)
        if any(map(any, self.head_to_head)):
            yield Table(("wins against", *(str(n + 1) for n in range(len(names)))), meetings)


@dataclass(frozen=True)
class _Run:
    path: Path
    config: TrainConfig
    settings: dict[str, Any]  # by dotted key
    changes: list[dict[str, str]]  # the rows of changes.csv
    steps: int
    best_steps: int
    rates: dict[str, float]  # of the best agent, against each baseline
    curves: dict[str | None, Curve]  # for each baseline; under None, of the exploitability
    exploitability: float | None

    def is_like(self, other: "_Run") -> bool:
        """A run that was changed on the way is another method than its last settings."""
        is_timed = not self.config.steps or any(
            "after_minutes" in one for one in self.config.stages
        )

        def are_alike(ours: dict[str, str], theirs: dict[str, str]) -> bool:
            clock, slack = ("seconds", _SECONDS_APART) if is_timed else ("steps", 0)
            moments = float(ours[clock]), float(theirs[clock])
            is_together = ours["steps"] == theirs["steps"] or math.isclose(
                *moments, rel_tol=_APART, abs_tol=slack
            )
            return is_together and all(ours[key] == theirs[key] for key in ("setting", "old"))

        return (
            self.settings == other.settings
            and len(self.changes) == len(other.changes)
            and all(map(are_alike, self.changes, other.changes))
        )

    @property
    def description(self) -> dict[str, Any]:
        changes = ("{setting} from {old} at {steps}".format_map(row) for row in self.changes)
        return self.settings | {"changed": "; ".join(changes)}


def compare(
    runs: Sequence[PathLike], out: PathLike | None = None, *, matches: int = 200
) -> Comparison:
    """Compare finished runs. Those that differ only in their seed are a group.

    Args:
        runs: The runs' folders.
        out: A `.png` file to draw the learning curves into.
        matches: Two groups under the same rules meet seed by seed, and play this many each time.
    """
    matches = integer("matches", matches, 1, 100_000)
    if isinstance(runs, str | os.PathLike) or not 1 <= len(runs) <= MAX_RUNS:
        raise InputError(f"give a list of 1 to {MAX_RUNS} runs' folders")
    if out is not None and Path(out).suffix.lower() != ".png":
        raise InputError(f"{printable(out)}: the name must end in .png")
    groups: list[list[_Run]] = []
    for run in map(_read, {Path(run).resolve(): run for run in runs}.values()):
        if group := next((group for group in groups if run.is_like(group[0])), None):
            group.append(run)
        else:
            groups.append([run])
    names = _names([group[0].description for group in groups])
    for name, group in zip(names, groups, strict=True):
        if len({run.config.seed for run in group}) < len(group):
            warnings.warn(
                f"{printable(name)}: runs share a seed, so the intervals may be too narrow",
                stacklevel=2,
            )
    if out is not None:
        from rummy_train.run.charts import draw_comparison

        curves = [[run.curves for run in group] for group in groups]
        with error_context(out):
            write_atomically(Path(out), draw_comparison(names, curves))
    meetings = [[_meet(one, other, matches) for other in groups] for one in groups]
    return Comparison(list(map(_summary, names, groups)), meetings)


def _read(path: PathLike) -> _Run:
    unfinished = InputError(f"{printable(path)} is not a finished run: resume it, or leave it out")
    if not Path(path, "result.json").is_file():
        raise unfinished
    folder = RunFolder.existing(path)
    config, curves = folder.config(), dict[str | None, Curve]()
    with error_context(folder.path):
        try:
            result = parse_json(read_text(folder.path / "result.json"))
            rates = {name: float(one["win_rate"]) for name, one in result["against"].items()}
            snapshots = {}
            for row in _rows(folder.path / "evaluations.csv"):
                snapshots[row["snapshot"]] = int(row["steps"])
                if row["opponent"] in rates:
                    point = float(row["steps"]), float(row["win_rate"])
                    curves.setdefault(row["opponent"], []).append(point)
            steps, best_steps = int(result["steps"]), snapshots[result["best"]]
            # An extension that was interrupted has left the result of the shorter run.
            is_spent = (
                steps >= config.steps if config.steps else result["seconds"] >= 60 * config.minutes
            )
            changes = _changes_in(folder)
            if (points := result.get("exploitability")) is not None:
                points, rows = float(points), _rows(folder.path / "exploitability.csv")
                curves[None] = [(float(row["steps"]), float(row["exploitability"])) for row in rows]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise InputError(
                "result.json or a table is damaged: rummy train --resume writes them again"
            ) from None
    if not is_spent or max(snapshots.values()) > steps:
        raise unfinished
    method = _method(folder, for_device(config, bool(result.get("on_gpu"))))
    return _Run(folder.path, config, method, changes, steps, best_steps, rates, curves, points)


def _rows(path: Path) -> Iterator[dict[str, str]]:
    return csv.DictReader(read_text(path).splitlines())


def _method(folder: RunFolder, config: TrainConfig) -> dict[str, Any]:
    """All that must be the same in the runs of a group."""
    settings = config.dotted() | {"rules": str(config.rules)}
    for key in _NOT_THE_METHOD:
        del settings[key]
    fingerprints = folder.fingerprints()
    for key, fingerprint in fingerprints.items():
        settings[key] = f"{settings.get(key, '')}#{fingerprint}"
    names = (config.env.shaping, config.network.kind, config.start_from, *config.opponents)
    if not fingerprints and any(map(is_stand_in, names)):
        warnings.warn(
            f"{printable(folder.path)} does not record which objects it was given, so it is a "
            "group of its own",
            stacklevel=4,
        )
        settings["run"] = str(folder.path)
    return settings


def _changes_in(folder: RunFolder) -> list[dict[str, str]]:
    path = folder.path / "changes.csv"
    rows = _rows(path) if path.exists() else ()
    return [row for row in rows if row["setting"] not in _NOT_THE_METHOD]


def _names(settings: list[dict[str, Any]]) -> list[str]:
    keys = dict.fromkeys(itertools.chain(*settings))
    differing = [
        key for key in keys if any(one.get(key) != settings[0].get(key) for one in settings)
    ]
    if not differing:
        return ["same settings"]
    columns = [_labels(key, [one.get(key, "") for one in settings]) for key in differing]
    return [", ".join(parts) for parts in zip(*columns, strict=True)]


def _labels(key: str, values: list[Any]) -> list[str]:
    """A path is cut down to its last part, unless that would make two look alike."""
    whole = [str(value) for value in values]
    short = [Path(value).name if isinstance(value, str) else str(value) for value in values]
    texts = short if len(set(short)) == len(set(whole)) else whole
    return [f"{key}={text or 'none'}" for text in texts]


def _summary(name: str, runs: list[_Run]) -> Group:
    matches = runs[0].config.evaluation.final_matches
    against = {b: Mean.of([run.rates[b] for run in runs], matches) for b in runs[0].rates}
    decisions = round(np.mean([run.best_steps for run in runs]))
    run_decisions = round(np.mean([run.steps for run in runs]))
    exact = [run.exploitability for run in runs if run.exploitability is not None]
    points = Mean.over_seeds(exact) if len(exact) == len(runs) else None
    return Group(name, [str(run.path) for run in runs], decisions, run_decisions, against, points)


def _meet(ours: list[_Run], theirs: list[_Run], matches: int) -> Mean | None:
    """No run plays twice, so that the meetings are independent."""
    rules = ours[0].config.rules
    if ours is theirs or rules != theirs[0].config.rules:
        return None
    rates = []
    for seed, pair in enumerate(zip(ours, theirs, strict=False), _SEED):
        one, other = (rummy_agents.load(run.path) for run in pair)
        rates.append(head_to_head(one, other, rules, seed, matches).of_agent(0, "").win_rate)
    return Mean.of(rates, matches)
