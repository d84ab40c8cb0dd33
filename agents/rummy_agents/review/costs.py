"""What decisions cost. Most get one cheap look, and only a move that looks wrong gets more.

The move that looks best in some re-deals has been lucky in them. So the figure that is kept comes
from fresh ones, which had no part in choosing either the decision or the better move.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rummy_agents.review.adviser import Adviser, FirstLook
from rummy_agents.review.results import Decision
from rummy_agents.search.evaluator import mean_and_error
from rummy_agents.search.points import leads_of
from rummy_env import Move, View, Views


class _Stage(NamedTuple):
    stream: int
    samples: int
    rounds: int


_CHEAP, _CLOSER = _Stage(0, 8, 1), _Stage(1, 24, 1)
# A move may also have been lucky in the network's values, so a large cost is judged a round later.
_FRESH_SMALL, _FRESH_LARGE = _Stage(2, 32, 1), _Stage(2, 96, 2)
_SMALL, _LARGE = 1, 4  # the points from which another move counts, and from which its lead is large
_LIKELY_MOVES, _LIKELY_CHANCE = 3, 0.1
HALF_REAL_GAIN = 5  # points; `benchmarks/review.py costs` fits it


class Choice(NamedTuple):
    """A move of a record that was not forced."""

    place: int
    deal: int
    number: int
    view: View
    played: Move


class _Comparison:
    """A choice, the other moves that may yet prove better, and their gains in each re-deal."""

    def __init__(self, choice: Choice, look: FirstLook) -> None:
        self.choice, self.value = choice, look.lead
        self.was_likely = choice.played in look.likely
        tried = look.likely[:_LIKELY_MOVES] if look.is_network else look.ranked
        self.others = [move for move in tried if move != choice.played]
        self.gains = np.zeros((len(self.others), 0))

    def keep(self, most: int, benefit_of_doubt: float) -> None:
        """Drop the moves that do not lead, even when given that many standard errors."""
        if self.others:
            means, errors = mean_and_error(self.gains)
            may_lead = means + benefit_of_doubt * errors >= _SMALL
            kept = [at for at in (-means).argsort(kind="stable") if may_lead[at]][:most]
            self.others, self.gains = [self.others[at] for at in kept], self.gains[kept]


def find_costs(choices: Sequence[Choice], adviser: Adviser) -> list[Decision]:
    views = Views.of([choice.view for choice in choices])
    comparisons = list(map(_Comparison, choices, adviser.first_look(views, _LIKELY_CHANCE)))
    _sample(comparisons, adviser, _CHEAP)
    for one in comparisons:
        one.keep(most=2, benefit_of_doubt=0.5)
    _sample(comparisons, adviser, _CLOSER)
    last_stage: dict[_Stage, list[_Comparison]] = {_FRESH_SMALL: [], _FRESH_LARGE: []}
    for one in comparisons:
        one.keep(most=1, benefit_of_doubt=0)
        is_large = one.others and one.gains.mean() >= _LARGE
        last_stage[_FRESH_LARGE if is_large else _FRESH_SMALL].append(one)
        one.gains = one.gains[:, :0]
    for stage, group in last_stage.items():
        _sample(group, adviser, stage)
    leads = leads_of(views.totals, views.seat, views.rules).tolist()
    return [_decision(one, lead, adviser) for one, lead in zip(comparisons, leads, strict=True)]


def _sample(comparisons: list[_Comparison], adviser: Adviser, stage: _Stage) -> None:
    """Add re-deals to each comparison that is still open."""
    comparisons = [one for one in comparisons if one.others or one.value is None]
    if not comparisons:
        return
    views = Views.of([one.choice.view for one in comparisons])
    moves = [[one.choice.played, *one.others] for one in comparisons]
    streams = [(one.choice.place, stage.stream) for one in comparisons]
    outcomes = adviser.try_moves(views, moves, stage.samples, stage.rounds, streams)
    ends = np.cumsum(list(map(len, moves)))
    for one, points in zip(comparisons, np.split(outcomes.points_with_match, ends), strict=False):
        one.gains = np.hstack([one.gains, points[1:] - points[0]])
        if one.value is None:  # then the adviser has played to the end, in plain points
            one.value = float(points.mean())


def _decision(comparison: _Comparison, earlier_lead: float, adviser: Adviser) -> Decision:
    place, deal, number, view, played = comparison.choice
    best, cost, error = played, 0.0, 0.0
    if comparison.others and comparison.gains.mean() > 0:
        best = comparison.others[0]
        gain, gain_error = map(float, mean_and_error(comparison.gains[0]))
        cost, error = price(adviser, gain, gain_error)
    assert comparison.value is not None
    return Decision(
        index=place,
        deal=deal,
        number=number,
        seat=view.seat,
        played=played,
        best=best,
        then=adviser.rest_of_turn(view, best) if cost else (),
        cost=cost,
        error=error,
        value=comparison.value,
        lead=earlier_lead + comparison.value,
        was_likely=comparison.was_likely,
        view=view,
    )


def price(adviser: Adviser, gain: float, error: float) -> tuple[float, float]:
    """What a gain that the adviser sees comes to when it is played out, and the error of that.

    Fresh re-deals remove the luck of the cards, but not the flaws in the values that helped to
    choose the move. Those make up much of a small gain, and little of a large one.
    """
    if not adviser.uses_values:  # it has played to the end already
        return gain, error
    real_share = gain / (gain + HALF_REAL_GAIN)
    slope = real_share * (2 - real_share)  # of the price, as the gain grows
    return real_share * gain, slope * error
