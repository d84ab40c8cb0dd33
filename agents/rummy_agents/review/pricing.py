"""What decisions cost. Most get one cheap look, and only a move that looks wrong gets more.

The move that looks best in some re-deals has been lucky in them. So the figure that is kept comes
from fresh ones, which had no part in choosing either the decision or the better move.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rummy_agents.review.adviser import Adviser, Impression
from rummy_agents.review.results import Decision
from rummy_agents.rollouts import mean_and_error
from rummy_agents.valuation import leads_of
from rummy_env import Move, View, Views


class _Pass(NamedTuple):
    stream: int
    samples: int
    rounds: int


_CHEAP, _CLOSER = _Pass(0, 8, 1), _Pass(1, 24, 1)
# A move may also have been lucky in the network's values, so a large cost is judged a round later.
_FRESH_SMALL, _FRESH_LARGE = _Pass(2, 32, 1), _Pass(2, 96, 2)
_SMALL, _LARGE = 1, 4  # the points from which a rival counts, and from which its lead is large
_LIKELY_MOVES, _LIKELY_CHANCE = 3, 0.1


@dataclass(frozen=True)
class Choice:
    """A move of a record that was not forced."""

    index: int
    deal: int
    number: int
    view: View
    played: Move


class _Case:
    """A choice, the rival moves that may yet prove better, and their gains in each re-deal."""

    def __init__(self, choice: Choice, impression: Impression) -> None:
        self.choice, self.value = choice, impression.lead
        self.was_likely = choice.played in impression.likely
        tried = impression.likely[:_LIKELY_MOVES] if impression.is_network else impression.ranked
        self.rivals = [move for move in tried if move != choice.played]
        self.gains = np.zeros((len(self.rivals), 0))

    def keep(self, most: int, benefit_of_doubt: float) -> None:
        """Drop the rivals that do not lead, even when given that many standard errors."""
        if self.rivals:
            means, errors = mean_and_error(self.gains)
            hopeful = means + benefit_of_doubt * errors >= _SMALL
            kept = [at for at in (-means).argsort(kind="stable") if hopeful[at]][:most]
            self.rivals, self.gains = [self.rivals[at] for at in kept], self.gains[kept]


def price(choices: Sequence[Choice], adviser: Adviser) -> list[Decision]:
    views = Views.of([choice.view for choice in choices])
    cases = list(map(_Case, choices, adviser.first_look(views, _LIKELY_CHANCE)))
    _sample(cases, adviser, _CHEAP)
    for case in cases:
        case.keep(most=2, benefit_of_doubt=0.5)
    _sample(cases, adviser, _CLOSER)
    small: list[_Case] = []
    large: list[_Case] = []
    for case in cases:
        case.keep(most=1, benefit_of_doubt=0)
        (large if case.rivals and case.gains.mean() >= _LARGE else small).append(case)
        case.gains = case.gains[:, :0]
    _sample(small, adviser, _FRESH_SMALL)
    _sample(large, adviser, _FRESH_LARGE)
    return [_verdict(case, adviser) for case in cases]


def _sample(cases: list[_Case], adviser: Adviser, how: _Pass) -> None:
    """Add re-deals to each case that is still open."""
    if not (cases := [case for case in cases if case.rivals or case.value is None]):
        return
    views = Views.of([case.choice.view for case in cases])
    moves = [[case.choice.played, *case.rivals] for case in cases]
    streams = [(case.choice.index, how.stream) for case in cases]
    found = adviser.try_moves(views, moves, how.samples, how.rounds, streams)
    for case, (points, worth, _) in zip(cases, found, strict=True):
        case.gains = np.hstack([case.gains, worth[1:] - worth[0]])
        if case.value is None:
            case.value = float(points.mean())


def _verdict(case: _Case, adviser: Adviser) -> Decision:
    choice, view = case.choice, case.choice.view
    best, cost, error = choice.played, 0.0, 0.0
    if case.rivals and case.gains.mean() > 0:
        best, (cost, error) = case.rivals[0], map(float, mean_and_error(case.gains[0]))
    (ahead,) = leads_of(np.array([view.totals]), np.array([view.seat]), view.rules).tolist()
    assert case.value is not None
    return Decision(
        **vars(choice),
        seat=view.seat,
        best=best,
        then=adviser.rest_of_turn(view, best) if cost else (),
        cost=cost,
        error=error,
        value=case.value,
        lead=ahead + case.value,
        was_likely=case.was_likely,
    )
