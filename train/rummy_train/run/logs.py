"""What a run writes for people to read: tables, charts and TensorBoard's figures."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter

from rummy_agents.arena import csv_text
from rummy_env.errors import printable
from rummy_env.inputs import write_atomically
from rummy_train.league.ladder import Ladder
from rummy_train.run.board import Board
from rummy_train.run.charts import draw_charts
from rummy_train.run.failures import WriteFailure, resume_command, writing
from rummy_train.run.progress import PPO_COLUMNS, ProgressFile

_PROGRESS = "progress.csv"
_EVALUATIONS = (
    *("snapshot", "steps", "opponent", "matches", "win_rate", "low", "high", "points_per_deal"),
)


class Logs(KVWriter):
    """On Windows a table or chart cannot be written while a viewer such as Excel has it open. That
    must not stop training, so a write that fails is tried again after each update."""

    def __init__(self, folder: Path, steps: int, unwritten: Iterable[list[str]] = ()) -> None:
        self._folder = folder
        self._board = Board(folder / "tensorboard", steps)
        self.progress = ProgressFile(folder / _PROGRESS, steps, unwritten)
        self._due: dict[str, Callable[[], None]] = {_PROGRESS: self.progress.write}
        self._warned_of: set[str] = set()
        self._write_due()

    def update(
        self, steps: int, seconds: float, env_seconds: float, ppo: Mapping[str, Any]
    ) -> None:
        figures = {f"train/{column}": float(ppo[f"train/{column}"]) for column in PPO_COLUMNS}
        self._board.add(steps, figures)
        self.progress.add(steps, (seconds, env_seconds, *figures.values()))
        self._due[_PROGRESS] = self.progress.write
        self._write_due()

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0
    ) -> None:
        """Whatever else is logged through SB3, by callbacks for one."""
        figures = {
            printable(key): float(value)
            for key, value in key_values.items()
            if isinstance(value, Real) and key.removeprefix("train/") not in PPO_COLUMNS
            if "tensorboard" not in (key_excluded.get(key) or ())
        }
        if figures:
            self._board.add(step, figures)

    def close(self) -> None:
        """Nothing is held open."""

    def evaluation(self, ladder: Ladder, snapshot: str) -> None:
        figures = {
            f"{column}/{printable(row['opponent'])}": row[column]
            for row in ladder.results
            if row["snapshot"] == snapshot and row["opponent"] not in ladder.steps
            for column in ("win_rate", "points_per_deal")
        }
        self._board.add(ladder.steps[snapshot], figures)
        self._replace(_evaluations(ladder))

    def standings(self, ladder: Ladder, players: int) -> None:
        """Write every table and chart that the ladder gives."""
        ratings = ladder.ratings()
        rows = [
            [name, ladder.steps.get(name), r, *ci.tolist()] for name, (r, ci) in ratings.items()
        ]
        table = csv_text(("agent", "steps", "rating", "low", "high"), rows).encode()
        charts = draw_charts(ladder, ratings, players)
        self._replace(_evaluations(ladder) | {"ratings.csv": table} | charts)

    def finish(self) -> None:
        self._write_due()
        if self._due:
            warnings.warn(
                f"{printable(self._folder)}: could not bring {', '.join(self._due)} up to date. "
                f"Nothing is lost: mend that, then run: {resume_command(self._folder)}",
                stacklevel=2,
            )

    def _replace(self, files: Mapping[str, bytes]) -> None:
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


def _evaluations(ladder: Ladder) -> dict[str, bytes]:
    rows = [[row[column] for column in _EVALUATIONS] for row in ladder.results]
    return {"evaluations.csv": csv_text(_EVALUATIONS, rows).encode()}
