"""A network's value in points.

Our networks learn from the `dense` reward, plus `win_weight` times the change in `match_values`
at the end of the deal. The lead that would be paid just as much, if the match went on, is the value
in points. So points are plain points, except that winning or losing the match counts for more.
"""

from typing import Any

import numpy as np

from rummy_agents.champion import network_of
from rummy_agents.networks.neural import Neural
from rummy_agents.search.match_value import match_values
from rummy_env import Rules, View
from rummy_env.compiled import NOBODY, Array

_PAID, _POINTS_PER_REWARD = ("deal", "dense"), 100
_BIG_DEAL = 200  # points that a side seldom adds to what it has tabled
_HALVINGS = 20  # of the range that holds the answer, which leaves about 0.001 points


def valuer_of(agent: Any, rules: Rules) -> tuple[Neural, float] | None:
    """An agent's network and the `win_weight` in its values, if those can be read as points."""
    network = network_of(agent, rules)
    if network and network.has_value and (payoff := network.card.payoff):
        return (network, payoff.win_weight) if (payoff.episode, payoff.reward) == _PAID else None
    return None


def may_end_the_match(view: View) -> bool:
    """If so, a network's value is mostly about who wins, and cannot be read as points."""
    rules = view.rules
    for side in range(rules.sides):
        tabled = sum(view.melded[seat] for seat in rules.seats_of(side))
        if view.totals[side] + tabled + _BIG_DEAL >= rules.target:
            return True
    return False


def chances_after(view: View, leads: Array) -> Array:
    """The chance of winning a match that goes on, after each of these leads in the view's deal."""
    seats = np.full(len(leads), view.seat)
    return _values_after(leads, np.array([view.totals]), seats, view.rules) / 2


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
    # A match's value lies between 0 and 2.
    low, high = (_POINTS_PER_REWARD * (worth - win_weight * value) for value in (2, 0))
    for _ in range(_HALVINGS):
        gain = (low + high) / 2
        paid = gain / _POINTS_PER_REWARD + win_weight * _values_after(gain, totals, seats, rules)
        low, high = np.where(paid < worth, (gain, high), (low, gain))
    return (low + high) / 2


def _values_after(gains: Array, totals: Array, seats: Array, rules: Rules) -> Array:
    """Each seat's `match_values` once its lead has grown by its gain, and nobody has won."""
    side_of = np.array([*map(rules.side_of, range(rules.players))])
    shares = (side_of[seats][:, None] == side_of) - 1 / rules.sides  # of a gain of one point
    matches = np.zeros(len(seats), [("totals", float, rules.players), ("winner", int)])
    matches["totals"], matches["winner"] = totals + gains[:, None] * shares, NOBODY
    return match_values(matches, rules)[np.arange(len(seats)), seats]
