"""Teaching the learner to win the match, and not only the deal."""

from typing import Any

import numpy as np

from rummy_agents.search.match_value import match_values
from rummy_env.compiled import Array
from rummy_env.stepper.versus import Versus
from rummy_train.learn.vec_env import RummyVecEnv


class MatchPlayEnv(RummyVecEnv):
    """Plays whole matches, but ends the learner's episode with each deal.

    The deal's last step also pays for the change in the chance of winning the match, which adds up
    to the match's result. Credit then need not travel over hundreds of moves, and the learner still
    sees that at 480 to 300 a safe 20 points are worth more than a risky 100.
    """

    def __init__(self, versus: Versus, weight: float, seed: int | None = None) -> None:
        super().__init__(versus, seed)
        self._weight = weight

    def _play(self, actions: Any) -> tuple[Array, Array, Array]:
        seen, rules = self.versus.stepper.games.seen, self.versus.task.rules
        values, deals = match_values(seen, rules), seen["deals"].copy()
        payouts, terminated, truncated = super()._play(actions)
        payouts = payouts + self._weight * (match_values(seen, rules) - values)
        return payouts, terminated | truncated | (seen["deals"] != deals), np.zeros_like(truncated)
