"""The learner's decisions between two updates."""

from typing import NamedTuple

import numpy as np

from rummy_env import MAX_PLAYERS
from rummy_env.compiled import Array
from rummy_train.learn.advantages import seat_advantages


class Decisions(NamedTuple):
    """A row for each move of the learner's."""

    games: Array
    seats: Array
    observations: Array
    masks: Array
    actions: Array
    log_probabilities: Array
    values: Array
    tried: Array  # [rows, trials]: actions that a look-ahead compared, if there was one
    gains: Array  # by how much each beat their mean; 0 in spare places

    def take(self, rows: Array) -> "Decisions":
        return Decisions(*(column[rows] for column in self))


def no_trials(rows: int, width: int = 0) -> tuple[Array, Array]:
    return np.zeros((rows, width), np.int64), np.zeros((rows, width), np.float32)


class Rollout:
    """A move whose outcome is still open at an update waits here for the next one.

    Dropping it would flatter bad discards, which draw the longest replies. Keeping it with an
    advantage of zero would not do either, since normalising turns that into a gradient.
    """

    def __init__(self, games: int) -> None:
        self._games = games
        self._steps: list[tuple[Decisions, Array, Array]] = []

    def add(self, decisions: Decisions, rewards: Array, dones: Array) -> None:
        """One step: at most one decision in each game, and what the step paid every seat."""
        self._steps.append((decisions, rewards, dones))

    def forget(self, games: Array) -> None:
        """Drop the moves of games that have been abandoned."""
        self._steps = [
            (made.take(~np.isin(made.games, games)), rewards, dones)
            for made, rewards, dones in self._steps
        ]

    def settle(self, gamma: float, gae_lambda: float) -> tuple[Decisions, Array]:
        """Give up the decisions whose outcome is known, with their advantages."""
        by_step, rewards, dones = zip(*self._steps, strict=True)
        made = Decisions(*map(np.concatenate, zip(*by_step, strict=True)))
        places = np.arange(len(by_step)).repeat([len(one.games) for one in by_step]), made.games
        seats = np.full((len(by_step), self._games), -1)
        values = np.zeros(seats.shape, np.float32)
        seats[places], values[places] = made.seats, made.values
        found = seat_advantages(
            seats, values, np.stack(rewards), np.stack(dones), gamma, gae_lambda
        )
        advantages, settled = found.advantages[places], found.settled[places]
        self._begin_with(made.take(~settled), (advantages + made.values)[~settled])
        return made.take(settled), advantages[settled]

    def _begin_with(self, waiting: Decisions, paid_so_far: Array) -> None:
        self._steps = []
        for seat in np.unique(waiting.seats):
            own, rewards = waiting.seats == seat, np.zeros((self._games, MAX_PLAYERS), np.float32)
            rewards[waiting.games[own], seat] = paid_so_far[own]
            self.add(waiting.take(own), rewards, np.zeros(self._games, bool))
