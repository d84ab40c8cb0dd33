"""Paying the learner a reward of the user's own."""

from collections.abc import Callable

import numpy as np

from rummy_env import InputError, Views
from rummy_env.compiled import Array
from rummy_env.sim import GameArray, Stepper, Task

# From the movers' views, their actions and their views afterwards, to an extra reward for each.
Shaping = Callable[[Views, Array, Views], Array]


def play_shaped(stepper: Stepper, rows: Array, actions: Array, shaping: Shaping) -> None:
    """Play the actions, and add what `shaping` makes of them to the movers' rewards."""
    if not len(rows):
        return
    before, _ = stepper.games.views(rows)
    copies = stepper.games.take(rows)
    stepper.play(rows, actions)
    played = _played_within_the_deal(stepper.task, copies, actions)
    played.match_ids = stepper.games.match_ids[rows]
    for seat in np.unique(before.seat):
        own = np.flatnonzero(before.seat == seat)
        after, _ = played.views(own, seat)
        extra = np.asarray(shaping(before[own], actions[own], after), np.float64)
        if extra.shape != (len(after),) or not np.isfinite(extra).all():
            raise InputError(
                f"the shaping function must give a finite reward for each of its {len(after)} "
                f"moves, not an array of shape {extra.shape} or one with NaN"
            )
        stepper.rewards[rows[own], seat] += extra


def _played_within_the_deal(task: Task, games: GameArray, actions: Array) -> GameArray:
    """The engine deals again at once, but leaves the cards lying after a match's last deal."""
    games.seen["rules"]["max_deals"] = 1
    stepper = Stepper(task, len(games), skips_forced=True)
    stepper.start_as(stepper.rows, games)
    stepper.play(stepper.rows, actions)
    stepper.games.seen["rules"]["max_deals"] = task.rules.max_deals
    return stepper.games
