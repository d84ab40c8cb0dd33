"""How the learner's episodes went, in the words of SB3's `Monitor`."""

import time
from typing import Any

import numpy as np

from rummy_env.compiled import Array


class Episodes:
    """It follows one of the learner's seats in each game: over all seats, rewards cancel out."""

    def __init__(self, seats: Array) -> None:
        self.seats = seats
        self._rows = np.arange(len(seats))
        self._returns = np.zeros(len(seats))
        self._lengths = np.zeros(len(seats), np.int64)
        self._began = time.time()

    def count_moves(self, rows: Array, movers: Array) -> None:
        self._lengths[rows] += movers == self.seats[rows]

    def add_rewards(self, rewards: Array) -> None:
        self._returns += rewards[self._rows, self.seats]

    def finish(self, rows: Array) -> dict[int, dict[str, Any]]:
        """The `info` of each of these games, whose episodes have ended."""
        seconds = time.time() - self._began
        figures = zip(self._returns[rows].tolist(), self._lengths[rows].tolist(), strict=True)
        infos = [{"episode": {"r": paid, "l": length, "t": seconds}} for paid, length in figures]
        self._returns[rows] = self._lengths[rows] = 0
        return dict(zip(rows.tolist(), infos, strict=True))
