"""Training games under one set of rules."""

from collections.abc import Callable, Sequence

import numpy as np

from rummy_agents.search.match_value import match_values
from rummy_env import InputError, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.game.task import Task, first_seeds
from rummy_env.stepper.stepper import CALLER, Stepper

# From the movers' views, their actions and their views afterwards, to an extra reward for each.
Shaping = Callable[[Views, Array, Views], Array]


class Table:
    """Games in which some seats are the learner's. Forced moves are played without asking.

    With a `win_weight`, whole matches are played, but each deal is an episode. Its last step also
    pays for the change in the chance of winning the match, which adds up to the match's result.
    Credit then need not travel over hundreds of moves, and the learner still sees that at 480 to
    300 a safe 20 points are worth more than a risky 100.
    """

    def __init__(
        self,
        task: Task,
        seating: Array,
        seed: int,
        win_weight: float,
        shaping: Shaping | None,
    ) -> None:
        self.stepper = stepper = Stepper(task, len(seating), skips_forced=True)
        stepper.seating[:] = seating
        stepper.start(stepper.rows, first_seeds(seed, len(seating)))
        self._win_weight, self._shaping = win_weight, shaping
        self._deals = np.zeros(len(seating), np.int64)
        self._chances = match_values(stepper.games.seen, task.rules)

    def play(self, rows: Array, actions: Array, opponents: Sequence[Adapter]) -> None:
        """The learner's moves, and then one move of each opponent wherever it is to move.

        Waiting for whole turns instead would ask each opponent several times, about fewer and fewer
        games.
        """
        stepper = self.stepper
        if self._shaping:
            self._play_shaped(self._shaping, rows, actions)
        else:
            stepper.play(rows, actions)
        for number, opponent in enumerate(opponents):
            if len(theirs := stepper.rows_awaiting(number)):
                stepper.play_agent(opponent, theirs)

    def _play_shaped(self, shaping: Shaping, rows: Array, actions: Array) -> None:
        stepper = self.stepper
        before, _ = stepper.games.views(rows)
        stepper.play(rows, actions)
        for seat in np.unique(before.seat):
            own = before.seat == seat
            after, _ = stepper.games.views(rows[own], seat)
            extra = np.asarray(shaping(before[own], actions[own], after), np.float64)
            if extra.shape != (len(after),) or not np.isfinite(extra).all():
                raise InputError(
                    f"the shaping function must give a finite reward for each of its {len(after)} "
                    f"moves, not an array of shape {extra.shape} or one with NaN"
                )
            stepper.rewards[rows[own], seat] += extra

    def settle(self) -> tuple[Array, Array]:
        """What each seat has been paid, and which episodes have ended. Those games go on."""
        stepper, rules = self.stepper, self.stepper.task.rules
        seen, rewards, dones = stepper.games.seen, stepper.take_rewards(), stepper.statuses != 0
        if self._win_weight:
            dones = seen["deals"] != self._deals
        if not len(rows := np.flatnonzero(dones)):
            return rewards, dones
        if self._win_weight:
            rewards[rows] += self._win_weight * (match_values(seen, rules) - self._chances)[rows]
        if len(over := stepper.ended_rows()):
            stepper.restart(over)
        self._deals, self._chances = seen["deals"].copy(), match_values(seen, rules)
        return rewards, dones

    def learner_rows(self) -> Array:
        return self.stepper.rows_awaiting(CALLER)
