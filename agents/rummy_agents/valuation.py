"""A network's value in points.

The champions learn from the `dense` reward, plus `win_weight` times the change in `match_values`
at the end of the deal. The lead that would be paid just as much, if the match went on, is the value
in points. So points are plain points, except that winning or losing the match counts for more.
"""

from typing import Any

import numpy as np

from rummy_agents.champion import Champion
from rummy_agents.search.match_value import match_values
from rummy_env import Rules
from rummy_env.agent import Adapter
from rummy_env.compiled import NOBODY, Array

_POINTS_PER_REWARD = 100
_HALVINGS = 20  # of the range that holds the answer, which leaves about 0.001 points


def win_weight_of(agent: Any) -> float | None:
    """The `win_weight` in an agent's values; None if it has none, or they are in unknown units."""
    return 2.0 if isinstance(Adapter.of(agent).bot, Champion) else None


def leads_of(scores: Array, seats: Array, rules: Rules) -> Array:
    """For each row, the score of its seat's side less the mean of the other sides'."""
    sides, own = rules.sides, scores[np.arange(len(seats)), seats].astype(np.float64)
    return (sides * own - scores[:, :sides].sum(axis=1)) / (sides - 1)


def expected_leads(views: Array, values: Array, rules: Rules, win_weight: float) -> Array:
    """The lead in this deal that a network expects, by its `values` of these view records."""
    seats, rows = views["seat"], np.arange(len(views))
    side_of = np.array([rules.side_of(seat) for seat in range(rules.players)])
    tabled = views["melded"][:, : rules.players] @ (side_of[:, None] == side_of)
    # The reward has paid for the tabled points already, and the value is all that is to come.
    worth = values + win_weight * match_values(views, rules)[rows, seats]
    totals = views["totals"][:, : rules.players] + tabled
    return leads_of(tabled, seats, rules) + _points_worth(worth, totals, seats, rules, win_weight)


def match_bonuses(views: Array, seats: Array, rules: Rules, win_weight: float) -> Array:
    """The points that it is worth to each seat that these matches have been won or lost."""
    worth = win_weight * match_values(views, rules)[np.arange(len(views)), seats]
    return _points_worth(worth, views["totals"][:, : rules.players], seats, rules, win_weight)


def _points_worth(
    worth: Array, totals: Array, seats: Array, rules: Rules, win_weight: float
) -> Array:
    """The gain in lead whose reward, with the match's value after it, makes up `worth`."""
    rows, side_of = np.arange(len(seats)), np.array([*map(rules.side_of, range(rules.players))])
    shares = (side_of[seats][:, None] == side_of) - 1 / rules.sides  # of a gain of one point
    matches = np.zeros(len(seats), [("totals", float, rules.players), ("winner", int)])
    matches["winner"] = NOBODY
    # A match's value lies between 0 and 2.
    low, high = (_POINTS_PER_REWARD * (worth - win_weight * value) for value in (2, 0))
    for _ in range(_HALVINGS):
        gain = (low + high) / 2
        matches["totals"] = totals + gain[:, None] * shares
        paid = gain / _POINTS_PER_REWARD + win_weight * match_values(matches, rules)[rows, seats]
        low, high = np.where(paid < worth, (gain, high), (low, gain))
    return (low + high) / 2
