"""What a run writes for people to read: tables, charts and TensorBoard's figures."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from rummy_agents.tables import Table
from rummy_env.errors import printable
from rummy_env.inputs import write_atomically
from rummy_train.failures import WriteFailure, resume_command, writing
from rummy_train.league.population import Row
from rummy_train.run.events import EventFile
from rummy_train.run.progress import PROGRESS, ProgressFile
from rummy_train.run.state import RunState

_CHART_SECONDS = 180  # drawing takes seconds, for which every process waits
_WHOLE_LOG = 5000  # updates; after them ever more are skipped, so that the logs almost stop growing
_RESULTS = "snapshot", "steps", "opponent", "matches", "win_rate", "low", "high", "points_per_deal"


class Logs:
    """On Windows a table or chart cannot be written while a viewer such as Excel has it open. That
    must not stop training, so a write that fails is tried again after each update."""

    def __init__(self, folder: Path, state: RunState, columns: Sequence[str]) -> None:
        """`columns` are those of the learner's figures that progress.csv has."""
        self._folder, self._state, self._columns = folder, state, columns
        self._events = EventFile(folder / "tensorboard", state.steps)
        self._events.add_settings(state.steps, state.settings | {"rules": state.config.rules})
        self._progress = ProgressFile(folder, columns, state.steps, state.unwritten_progress)
        self._charted_at = state.seconds
        self._due: dict[str, Callable[[], None]] = {PROGRESS: self._progress.write}
        self._warned_of: set[str] = set()
        self._logged_at: dict[str, int] = {}
        self._write_due()

    def update(self, figures: Mapping[str, Any]) -> None:
        state = self._state
        tags = (name if name.startswith("rollout/") else f"train/{name}" for name in figures)
        self.write(dict(zip(tags, figures.values(), strict=True)), state.steps)
        if self._takes(PROGRESS, state.steps) or state.progress >= 1:
            row = [figures.get(column, math.nan) for column in self._columns]
            self._progress.add(state.steps, [state.seconds, state.env_seconds, *row])
            self._due[PROGRESS] = self._progress.write
        self._write_due()

    def _takes(self, figure: str, steps: int) -> bool:
        """Whether a figure is to be logged now, and if so, note that it has been."""
        if 0 < steps - self._logged_at.get(figure, 0) < steps / _WHOLE_LOG:
            return False
        self._logged_at[figure] = steps
        return True

    def write(self, figures: Mapping[str, Any], step: int) -> None:
        """Send the figures that are numbers to TensorBoard."""
        numbers = {printable(k): float(one) for k, one in figures.items() if isinstance(one, Real)}
        if due := {key: value for key, value in numbers.items() if self._takes(key, step)}:
            self._events.add(step, due)

    def changes(self) -> None:
        if changes := self._state.changes:
            self._put("changes.csv", _csv(changes[0], (change.values() for change in changes)))
            self._write_due()

    def snapshot(self) -> None:
        population = self._state.population
        figures = {
            f"{column}/{baseline}": figure
            for column in ("win_rate", "points_per_deal")
            for baseline, figure in population.latest(column).items()
        }
        if (points := population.exploitability_of(population.newest)) is not None:
            figures["exploitability"] = points
        if population.newest in population.strength:
            figures["rating"] = _without_guess(population.strength[population.newest])["rating"]
        self._write_news(figures)

    def exploiter(self) -> None:
        *_, last = self._state.population.exploiters.values()
        self._write_news({"exploiter_win_rate": last["win_rate"]})

    def _write_news(self, figures: dict[str, float]) -> None:
        state = self._state
        self.write(figures, state.steps)
        is_chart_old = state.seconds - self._charted_at > _CHART_SECONDS
        self._write_results(with_charts=is_chart_old and state.progress < 1)

    def finish(self) -> None:
        self.changes()
        if self._state.population.best:
            self._write_results(with_charts=True)
        self._write_due()
        if self._due:
            warnings.warn(
                f"{printable(self._folder)}: could not bring {', '.join(self._due)} up to date. "
                f"Nothing is lost: mend that, then run: {resume_command(self._folder)}",
                stacklevel=2,
            )

    def _write_results(self, with_charts: bool) -> None:
        population = self._state.population
        rows = ([result[column] for column in _RESULTS] for result in population.results)
        self._put("evaluations.csv", _csv(_RESULTS, rows))
        self._put_history("exploitability.csv", "snapshot", population.exact)
        strength = {name: _without_guess(row) for name, row in population.strength.items()}
        self._put_history("strength.csv", "snapshot", strength)
        self._put_history("exploiters.csv", "exploiter", population.exploiters)
        if with_charts:
            from rummy_train.run.charts import draw_charts  # slow, and only the leader draws

            self._charted_at, ratings = self._state.seconds, population.ratings()
            rated = {}
            for name, (rating, low, high) in ratings.items():
                row = {"rating": rating, "low": low, "high": high}
                rated[name] = {"steps": population.steps.get(name)} | _without_guess(row)
            self._put_history("ratings.csv", "agent", rated)
            charts = draw_charts(population, ratings, self._state.config.rules.sides)
            for name, picture in charts.items():
                self._put(name, picture)
        self._write_due()

    def _put_history(self, file: str, kind: str, history: Mapping[str, Row]) -> None:
        if history:
            rows = ([name, *figures.values()] for name, figures in history.items())
            self._put(file, _csv([kind, *next(iter(history.values()))], rows))

    def _put(self, file: str, data: bytes) -> None:
        self._due[file] = partial(write_atomically, self._folder / file, data)

    def _write_due(self) -> None:
        for name, write in list(self._due.items()):
            try:
                with writing(self._folder / name):
                    write()
                del self._due[name]
            except WriteFailure as error:
                if name not in self._warned_of:
                    self._warned_of.add(name)
                    warnings.warn(
                        f"{error}. Training goes on, and writes it when it can: close any "
                        "program that has it open",
                        stacklevel=2,
                    )


def _without_guess(row: Row) -> Row:
    """An agent that has won or lost everything has a bound, and no rating."""
    return row if math.isfinite(row["high"] - row["low"]) else row | {"rating": None}


def _csv(headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> bytes:
    return Table(list(headings), map(list, rows)).csv().encode()
