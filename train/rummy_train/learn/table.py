"""Training games under one set of rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_agents.search import match_values
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import CALLER, Stepper, Task, first_seeds
from rummy_train.learn.episodes import Episodes
from rummy_train.learn.shaping import Shaping, play_shaped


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
        own_sides: Array,
        seed: int,
        win_weight: float,
        shaping: Shaping | None,
    ) -> None:
        """`own_sides` has a side for each game that is the learner's, whoever the opponents are."""
        self.stepper = stepper = Stepper(task, len(seating), skips_forced=True)
        stepper.seating[:] = seating
        stepper.start(stepper.rows, first_seeds(seed, len(seating)))
        self._win_weight, self._shaping = win_weight, shaping
        self._deals = np.zeros(len(seating), np.int64)
        self._chances = match_values(stepper.games.seen, task.rules)
        self.next_seating = seating  # which each game takes as its episode ends
        self._episodes = Episodes(own_sides)  # a side has the number of its first seat
        self.infos: dict[int, dict[str, Any]] = {}  # of the episodes that the last step ended

    def play(self, rows: Array, actions: Array, opponents: Sequence[Adapter]) -> None:
        """The learner's moves, and then one move of each opponent wherever it is to move.

        Waiting for whole turns instead would ask each opponent several times, about fewer and fewer
        games.
        """
        stepper = self.stepper
        self._episodes.count_moves(rows, stepper.games.seen["to_move"][rows])
        if self._shaping:
            play_shaped(stepper, rows, actions, self._shaping)
        else:
            stepper.play(rows, actions)
        for number, opponent in enumerate(opponents):
            if len(theirs := stepper.rows_awaiting(number)):
                stepper.play_agent(opponent, theirs)

    def settle(self) -> tuple[Array, Array]:
        """What each seat has been paid, and which episodes have ended. Those games go on."""
        stepper, rules = self.stepper, self.stepper.task.rules
        seen, rewards, dones = stepper.games.seen, stepper.take_rewards(), stepper.statuses != 0
        if self._win_weight:
            dones = seen["deals"] != self._deals
        rows = np.flatnonzero(dones)
        if self._win_weight and len(rows):
            rewards[rows] += self._win_weight * (match_values(seen, rules) - self._chances)[rows]
        self._report(rewards, rows)
        if not len(rows):
            return rewards, dones
        stepper.seating[rows] = self.next_seating[rows]
        stepper.waiting[rows] = stepper.seating[rows, seen["to_move"][rows]]
        if len(over := stepper.ended_rows()):
            stepper.restart(over)
        self._deals, self._chances = seen["deals"].copy(), match_values(seen, rules)
        return rewards, dones

    def _report(self, rewards: Array, ended: Array) -> None:
        self._episodes.add_rewards(rewards)
        self.infos = self._episodes.finish(ended)
        if self.stepper.task.episode == "match":
            winners = self.stepper.games.seen["winner"]
            for row in self.stepper.ended_rows().tolist():
                self.infos[row]["is_success"] = bool(winners[row] == self._episodes.seats[row])

    def learner_rows(self) -> Array:
        return self.stepper.rows_awaiting(CALLER)
