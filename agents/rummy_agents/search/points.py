"""Converting between a lead in points, the chance of winning the match, and a network's value.

Our networks learn from the `dense` reward, plus `win_weight` times the change in `match_values`
at the end of the deal. The lead that would be paid just as much, if the match went on, is the value
in points. So points are plain points, except that winning or losing the match counts for more.
"""

import numpy as np

from rummy_env import Rules, View
from rummy_env.compiled import NOBODY, Array
from rummy_env.sim import win_chances

_POINTS_PER_REWARD = 100
_BIG_DEAL = 200  # points that a side seldom adds to what it has tabled
_HALVINGS = 20  # of the range that holds the answer, which leaves about 0.001 points


def match_values(views: Array, rules: Rules) -> Array:
    """Twice each seat's chance of winning the match, as `[views, players]`.

    It is a rough estimate from the totals, in which a lead counts for more as fewer deals remain.
    It is exact once a side has won.

    Args:
        views: View records, such as `views.records` or `stepper.games.seen`.
    """
    winners, sides = views["winner"][:, None], side_of_each_seat(rules)
    chances = _chances(views["totals"], rules)[:, sides]
    return 2 * np.where(winners == NOBODY, chances, winners == sides)


def side_of_each_seat(rules: Rules) -> Array:
    return np.arange(rules.players) % rules.sides


def _chances(totals: Array, rules: Rules) -> Array:
    """`[rows, sides]`: the chances in matches that go on."""
    chances = np.empty((len(totals), rules.sides))
    win_chances(np.ascontiguousarray(totals, np.float64), rules.target, chances)
    return chances


def chances_after(gains: Array, totals: Array, seats: Array, rules: Rules) -> Array:
    """Each seat's chance in a match that goes on, once its lead has grown by its gain.

    One row of `totals` and one seat may stand for all the gains.
    """
    sides = seats % rules.sides
    shares = (sides[:, None] == np.arange(rules.sides)) - 1 / rules.sides  # of a gain of one point
    totals = totals[:, : rules.sides] + gains[:, None] * shares
    return _chances(totals, rules)[np.arange(len(gains)), sides]


def may_end_the_match(view: View) -> bool:
    """If so, a network's value is mostly about who wins, and cannot be read as points."""
    rules = view.rules
    for side in range(rules.sides):
        tabled = sum(view.melded[seat] for seat in rules.seats_of(side))
        if view.totals[side] + tabled + _BIG_DEAL >= rules.target:
            return True
    return False


def leads_of(scores: Array, seats: Array, rules: Rules) -> Array:
    """For each row, the score of its seat's side less the mean of the other sides'."""
    own = scores[np.arange(len(seats)), seats].astype(np.float64)
    return (rules.sides * own - scores[:, : rules.sides].sum(axis=1)) / (rules.sides - 1)


def expected_leads(views: Array, values: Array, rules: Rules, win_weight: float) -> Array:
    """The lead in this deal that a network expects, by its `values` of these view records."""
    seats, sides = views["seat"], side_of_each_seat(rules)
    tabled = views["melded"][:, : rules.players] @ (sides[:, None] == sides)
    # The reward has paid for the tabled points already, and the value is all that is to come.
    worth = values + win_weight * match_values(views, rules)[np.arange(len(views)), seats]
    totals = views["totals"][:, : rules.players] + tabled
    return leads_of(tabled, seats, rules) + _points_worth(worth, totals, seats, rules, win_weight)


def match_bonuses(views: Array, seats: Array, rules: Rules, win_weight: float) -> Array:
    """The points that it is worth to each seat that these matches have been won or lost."""
    worth = win_weight * match_values(views, rules)[np.arange(len(views)), seats]
    return _points_worth(worth, views["totals"], seats, rules, win_weight)


def _points_worth(
    worth: Array, totals: Array, seats: Array, rules: Rules, win_weight: float
) -> Array:
    """By bisection, the gain whose reward, with the match's value after it, makes up `worth`."""
    low = _POINTS_PER_REWARD * (worth - 2 * win_weight)  # a match's value lies between 0 and 2
    high = _POINTS_PER_REWARD * worth
    for _ in range(_HALVINGS):
        gain = (low + high) / 2
        match_value = 2 * chances_after(gain, totals, seats, rules)
        is_too_low = gain / _POINTS_PER_REWARD + win_weight * match_value < worth
        low, high = np.where(is_too_low, gain, low), np.where(is_too_low, high, gain)
    return (low + high) / 2
