"""Credit for moves when one learner may hold several seats of a game."""

from typing import NamedTuple

import numpy as np

from rummy_env.compiled import Array


class Advantages(NamedTuple):
    """Both are `[steps, games]`."""

    advantages: Array
    settled: Array  # false where nobody moved, and for each seat's last move if its episode goes on


def seat_advantages(
    seats: Array,
    values: Array,
    rewards: Array,
    dones: Array,
    gamma: float = 1.0,
    gae_lambda: float = 0.85,
) -> Advantages:
    """Generalised advantage estimation, with each seat's moves as a trajectory of their own.

    `seats`, `values` and `dones` are `[steps, games]`: who moved, or -1 if the learner did not; the
    mover's value estimate; and whether the step ended an episode. `rewards` is `[steps, games,
    players]`, since a seat is also paid while others move. Learn only from moves that are
    `settled`. For the others, the advantage is the reward so far less the value.
    """
    steps, games, players = rewards.shape
    advantages, settled = np.zeros((steps, games), np.float32), np.zeros((steps, games), bool)
    ahead = np.zeros((games, players))  # each seat's return from here on
    known = np.zeros((games, players), bool)
    for step in reversed(range(steps)):
        ended, rows = dones[step] != 0, np.flatnonzero(seats[step] >= 0)
        ahead[ended], known[ended] = 0, True
        ahead += rewards[step]
        movers, value = (rows, seats[step, rows]), values[step, rows]
        surprise, is_known = ahead[movers] - value, known[movers]
        advantages[step, rows], settled[step, rows] = surprise, is_known
        ahead[movers], known[movers] = gamma * (value + gae_lambda * surprise * is_known), True
    return Advantages(advantages, settled)
