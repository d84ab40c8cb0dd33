"""Keeping the moves of many games at once, to write their records when they end."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_env.engine.state import Array
from rummy_env.files import PathLike
from rummy_env.records import Record, RecordWriter
from rummy_env.rules import Rules


class MoveLog:
    """The actions played so far in each of `size` games."""

    def __init__(self, size: int) -> None:
        self._actions = np.zeros((size, 256), np.int16)
        self._lengths = np.zeros(size, np.int64)

    def add(self, rows: Array, actions: Array) -> None:
        places = self._lengths[rows]
        if len(rows) and places.max() == self._actions.shape[1]:
            self._actions = np.hstack([self._actions, np.zeros_like(self._actions)])
        self._actions[rows, places] = actions
        self._lengths[rows] = places + 1

    def actions(self, row: int) -> Array:
        return self._actions[row, : self._lengths[row]].copy()

    def clear(self, rows: Array | int) -> None:
        self._lengths[rows] = 0


class Recorder:
    def __init__(self, path: PathLike, rules: Rules, size: int) -> None:
        self.log = MoveLog(size)
        self._writer = RecordWriter(path)
        self._rules = rules

    def write(
        self,
        row: int,
        seed: int,
        position: dict[str, Any] | None = None,
        agents: Sequence[str] | None = None,
    ) -> None:
        """Write the game in `row`, which began from `seed` or `position`, and forget its moves."""
        actions = self.log.actions(row).tolist()
        self._writer.write(Record.of_moves(self._rules, seed, actions, position, agents))
        self.log.clear(row)
