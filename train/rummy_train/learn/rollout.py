"""The learner's moves between two updates, and the credit that each of them gets."""

from typing import NamedTuple

import numpy as np

from rummy_env.compiled import Array
from rummy_train.config import PpoSettings

Moves = dict[str, Array]  # named columns, with a row for each move
_DEFAULTS = PpoSettings()


class Advantages(NamedTuple):
    """What `seat_advantages` gives. Both arrays are `[steps, games]`.

    Attributes:
        advantages: The advantage of each move.
        settled: Whether the move can be learnt from. It is false where the learner did not move,
            and for each seat's last move in an episode that has not ended yet. The advantage of
            such a last move is only the reward so far less the value.
    """

    advantages: Array
    settled: Array


def seat_advantages(
    seats: Array,
    values: Array,
    rewards: Array,
    dones: Array,
    gamma: float = _DEFAULTS.gamma,
    gae_lambda: float = _DEFAULTS.gae_lambda,
) -> Advantages:
    """Generalised advantage estimation, with each seat's moves as a trajectory of their own.

    Args:
        seats: `[steps, games]`: the seat that moved, or -1 where the learner did not move.
        values: `[steps, games]`: the mover's value estimate.
        rewards: `[steps, games, players]`, since a seat is also paid while others move.
        dones: `[steps, games]`: whether the step ended an episode.
        gamma: The discount for each of a seat's own moves.
        gae_lambda: From 0, which trusts the next value, to 1, which trusts only the rewards.

    Returns:
        The advantages, and which moves are settled. Learn only from those.
    """
    steps, games, players = rewards.shape
    advantages, settled = np.zeros((steps, games), np.float32), np.zeros((steps, games), bool)
    ahead = np.zeros((games, players))  # each seat's return from here on
    known = np.zeros((games, players), bool)
    for step in reversed(range(steps)):
        ended = dones[step] != 0
        ahead[ended], known[ended] = 0, True
        ahead += rewards[step]
        rows = np.flatnonzero(seats[step] >= 0)
        movers, value = (rows, seats[step, rows]), values[step, rows]
        surprise = ahead[movers] - value
        advantages[step, rows], settled[step, rows] = surprise, known[movers]
        ahead[movers] = gamma * (value + gae_lambda * np.where(known[movers], surprise, 0))
        known[movers] = True
    return Advantages(advantages, settled)


def take(moves: Moves, rows: Array) -> Moves:
    """`rows` is a mask, or their numbers."""
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    return {name: column.take(rows, axis=0) for name, column in moves.items()}


def joined(parts: list[Moves]) -> Moves:
    parts = [part for part in parts if len(part["games"])] or parts[:1]  # empty ones lack columns
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class Rollout:
    """A move whose outcome is still open at an update waits here for the next one.

    Dropping it would flatter bad discards, which draw the longest replies. Keeping it with an
    advantage of zero would not do either, since normalising turns that into a gradient.
    """

    def __init__(self) -> None:
        self._moves: list[Moves] = []
        self._rewards: list[Array] = []
        self._dones: list[Array] = []

    def add(self, moves: Moves, rewards: Array, dones: Array) -> None:
        """One step: its moves, with `games`, `seats` and `values`, and what each seat was paid."""
        self._moves.append(moves | {"steps": np.full(len(moves["games"]), len(self._rewards))})
        self._rewards.append(rewards)
        self._dones.append(dones)

    def forget(self, games: Array) -> None:
        """Drop the moves of games that have been abandoned."""
        self._moves = [take(moves, ~np.isin(moves["games"], games)) for moves in self._moves]

    def settle(self, gamma: float, gae_lambda: float) -> Moves:
        """Give up the moves whose outcome is known, with their `advantages` and `returns`."""
        moves, rewards, dones = joined(self._moves), np.stack(self._rewards), np.stack(self._dones)
        places = moves["steps"], moves["games"]
        seats, values = np.full(dones.shape, -1), np.zeros(dones.shape, np.float32)
        seats[places], values[places] = moves["seats"], moves["values"]
        found = seat_advantages(seats, values, rewards, dones, gamma, gae_lambda)
        advantages, settled = found.advantages[places], found.settled[places]
        returns = advantages + moves["values"]

        # A game has at most one waiting move for each seat, so each seat gets a step of its own.
        self._moves, self._rewards, self._dones = [], [], []
        for seat in np.unique(moves["seats"][~settled]):
            waiting = ~settled & (moves["seats"] == seat)
            paid_so_far = np.zeros_like(rewards[0])
            paid_so_far[moves["games"][waiting], seat] = returns[waiting]
            self.add(take(moves, waiting), paid_so_far, np.zeros_like(dones[0]))
        return take(moves | {"advantages": advantages, "returns": returns}, settled)
