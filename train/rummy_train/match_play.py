"""Teaching the learner to win the match, and not only the deal."""

from typing import Any

import numpy as np

from rummy_env.engine.state import NOBODY, Array
from rummy_env.versus import Versus
from rummy_train.vec_env import RummyVecEnv

_DEAL_POINTS = 100  # roughly what the leader adds in a deal
_DEAL_SPREAD = 47  # the logistic scale of one deal's swing


def win_chances(totals: Array, target: int) -> Array:
    """A rough chance for each seat: a lead counts for more as fewer deals remain."""
    best = totals.max(axis=1, keepdims=True)
    deals_left = np.maximum(target - best, 0) / _DEAL_POINTS + 0.5
    odds = np.exp((totals - best) / (_DEAL_SPREAD * np.sqrt(deals_left)))
    return odds / odds.sum(axis=1, keepdims=True)


class MatchPlayEnv(RummyVecEnv):
    """Plays whole matches, but ends the learner's episode with each deal.

    The deal's last step also pays for the change in the chance of winning the match, which adds up
    to the match's result. Credit then need not travel over hundreds of moves, and the learner still
    sees that at 480 to 300 a safe 20 points are worth more than a risky 100.
    """

    def __init__(self, versus: Versus, weight: float, seed: int | None = None) -> None:
        super().__init__(versus, seed)
        self._weight = weight

    def _chances(self) -> Array:
        rules, seen = self.versus.task.rules, self.versus.tables.games["seen"]
        chances = win_chances(seen["totals"][:, : rules.players], rules.target)
        winners = seen["winner"][:, None]
        return np.where(winners == NOBODY, chances, winners == np.arange(rules.players))

    def _play(self, actions: Any) -> tuple[Array, Array, Array]:
        deals = self.versus.tables.games["seen"]["deals"]
        chances, deals_before = self._chances(), deals.copy()
        payouts, terminated, truncated = super()._play(actions)
        payouts = payouts + 2 * self._weight * (self._chances() - chances)
        return payouts, terminated | truncated | (deals != deals_before), np.zeros_like(truncated)
