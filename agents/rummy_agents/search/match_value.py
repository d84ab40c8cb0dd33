"""Who is likely to win a match, by the totals alone."""

import numpy as np

from rummy_env import Rules
from rummy_env.compiled import NOBODY, Array

_DEAL_POINTS = 100  # roughly what the leader adds in a deal
_DEAL_SPREAD = 47  # the logistic scale of one deal's swing


def match_values(views: Array, rules: Rules) -> Array:
    """For each view record and seat, twice a rough chance of winning: exact once a seat has won.

    A lead counts for more as fewer deals remain.
    """
    totals, winners = views["totals"][:, : rules.sides], views["winner"][:, None]
    best = totals.max(axis=1, keepdims=True)
    deals_left = np.maximum(rules.target - best, 0) / _DEAL_POINTS + 0.5
    odds = np.exp((totals - best) / (_DEAL_SPREAD * np.sqrt(deals_left)))
    chances = odds / odds.sum(axis=1, keepdims=True)
    by_side = 2 * np.where(winners == NOBODY, chances, winners == np.arange(rules.sides))
    return by_side[:, list(map(rules.side_of, range(rules.players)))]
