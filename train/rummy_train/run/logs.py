"""What a run writes for people to read: tables, charts and TensorBoard's figures."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter

from rummy_agents.tables import Table
from rummy_env.errors import printable
from rummy_env.inputs import write_atomically
from rummy_train.failures import WriteFailure, resume_command, writing
from rummy_train.run.events import EventFile
from rummy_train.run.progress import PROGRESS, ProgressFile
from rummy_train.run.state import RunState

_CHART_SECONDS = 180  # drawing takes seconds, for which every process waits
_RESULTS = "snapshot", "steps", "opponent", "matches", "win_rate", "low", "high", "points_per_deal"


class Logs(KVWriter):
    """On Windows a table or chart cannot be written while a viewer such as Excel has it open. That
    must not stop training, so a write that fails is tried again after each update."""

    def __init__(self, folder: Path, state: RunState, columns: Sequence[str]) -> None:
        """`columns` are those of the learner's figures that progress.csv has."""
        self._folder, self._state, self._columns = folder, state, columns
        self._events = EventFile(folder / "tensorboard", state.steps)
        self._progress = ProgressFile(folder, columns, state.steps, state.unwritten_progress)
        self._charted_at = state.seconds
        self._due: dict[str, Callable[[], None]] = {PROGRESS: self._progress.write}
        self._warned_of: set[str] = set()
        self._write_due()

    def update(self, figures: Mapping[str, Any]) -> None:
        state = self._state
        self.write({f"train/{name}": figure for name, figure in figures.items()}, {}, state.steps)
        row = [figures.get(column, math.nan) for column in self._columns]
        self._progress.add(state.steps, [state.seconds, state.env_seconds, *row])
        self._due[PROGRESS] = self._progress.write
        self._write_due()

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0
    ) -> None:
        """Send figures to TensorBoard. SB3's logger calls this too, with what callbacks record."""
        figures = {
            printable(key): float(value)
            for key, value in key_values.items()
            if isinstance(value, Real) and "tensorboard" not in (key_excluded.get(key) or ())
        }
        if figures:
            self._events.add(step, figures)

    def close(self) -> None:
        """Nothing is held open."""

    def snapshot(self) -> None:
        state = self._state
        figures = {
            f"{column}/{baseline}": figure
            for column in ("win_rate", "points_per_deal")
            for baseline, figure in state.ladder.latest(column).items()
        }
        if (points := state.ladder.latest_exploitability) is not None:
            figures["exploitability"] = points
        self.write(figures, {}, state.steps)
        self._write_results(
            state.progress < 1 and state.seconds - self._charted_at > _CHART_SECONDS
        )

    def finish(self) -> None:
        if self._state.ladder.best:
            self._write_results(with_charts=True)
        self._write_due()
        if self._due:
            warnings.warn(
                f"{printable(self._folder)}: could not bring {', '.join(self._due)} up to date. "
                f"Nothing is lost: mend that, then run: {resume_command(self._folder)}",
                stacklevel=2,
            )

    def _write_results(self, with_charts: bool) -> None:
        ladder = self._state.ladder
        rows = [[result[column] for column in _RESULTS] for result in ladder.results]
        files = {"evaluations.csv": Table(_RESULTS, rows).csv().encode()}
        if ladder.exact:
            rows = [[name, *figures.values()] for name, figures in ladder.exact.items()]
            table = Table(("snapshot", "steps", "seconds", "exploitability"), rows)
            files["exploitability.csv"] = table.csv().encode()
        if with_charts:
            from rummy_train.run.charts import draw_charts  # slow, and only the leader draws

            self._charted_at, ratings = self._state.seconds, ladder.ratings()
            rows = [[name, ladder.steps.get(name), *rating] for name, rating in ratings.items()]
            table = Table(("agent", "steps", "rating", "low", "high"), rows)
            files["ratings.csv"] = table.csv().encode()
            files |= draw_charts(ladder, ratings, self._state.config.rules.sides)
        for name, data in files.items():
            self._due[name] = partial(write_atomically, self._folder / name, data)
        self._write_due()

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
