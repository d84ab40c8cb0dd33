"""What decisions cost. Most get one cheap look, and only a move that looks wrong gets more.

The move that looks best in some re-deals has been lucky in them. So the figure that is kept comes
from fresh ones, which had no part in choosing either the decision or the better move.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rummy_agents.review.adviser import Adviser
from rummy_agents.review.results import Decision
from rummy_agents.rollouts import mean_and_error
from rummy_agents.valuation import leads_of
from rummy_env import Move, View, Views
from rummy_env.compiled import Array

_PLAUSIBLE_MOVES, _PLAUSIBLE_CHANCE = 3, 0.1
# The samples and rounds of each pass.
_CHEAP, _CLOSER, _FRESH = (8, 1), (24, 1), (64, 1)
_WORTH_PRICING = 1.0  # points


class Choice(NamedTuple):
    """A move of a record that was not forced."""

    index: int  # type: ignore[assignment]
    deal: int
    number: int
    view: View
    played: Move


@dataclass
class _Case:
    """A choice, the moves that may yet prove better, and by how much they have led so far."""

    choice: Choice
    rivals: list[Move]
    value: float | None
    gains: Array = field(init=False)  # [rivals, samples]

    def __post_init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.gains = np.zeros((len(self.rivals), 0))

    def keep(self, most: int, benefit_of_doubt: float) -> None:
        """Drop the rivals that do not lead, even when given that many standard errors."""
        if self.rivals:
            means, errors = mean_and_error(self.gains)
            hopeful = means + benefit_of_doubt * errors >= _WORTH_PRICING
            kept = [at for at in (-means).argsort(kind="stable") if hopeful[at]][:most]
            self.rivals, self.gains = [self.rivals[at] for at in kept], self.gains[kept]


def price(choices: Sequence[Choice], adviser: Adviser) -> list[Decision]:
    views = Views.of([choice.view for choice in choices])
    plausible, values = adviser.first_look(views, _PLAUSIBLE_MOVES, _PLAUSIBLE_CHANCE)
    cases = [
        _Case(
            choice,
            [move for move in plausible[at] if move != choice.played],
            None if values is None else float(values[at]),
        )
        for at, choice in enumerate(choices)
    ]
    _try(cases, adviser, 0, *_CHEAP)
    for case in cases:
        case.keep(most=2, benefit_of_doubt=0.5)
    _try(cases, adviser, 1, *_CLOSER)
    for case in cases:
        case.keep(most=1, benefit_of_doubt=0)
        case.forget()
    _try(cases, adviser, 2, *_FRESH)
    return [_verdict(case, adviser) for case in cases]


def _try(cases: list[_Case], adviser: Adviser, stage: int, samples: int, rounds: int) -> None:
    """Add samples to each case that is still open."""
    if not (cases := [case for case in cases if case.rivals or case.value is None]):
        return
    views = Views.of([case.choice.view for case in cases])
    moves = [[case.choice.played, *case.rivals] for case in cases]
    streams = [(case.choice.index, stage) for case in cases]
    found = adviser.try_moves(views, moves, samples, rounds, streams)
    for case, leads in zip(cases, found, strict=True):
        case.gains = np.hstack([case.gains, leads[1:] - leads[0]])
        if case.value is None:
            case.value = float(leads.mean())


def _verdict(case: _Case, adviser: Adviser) -> Decision:
    index, deal, number, view, played = case.choice
    best, cost, error = played, 0.0, 0.0
    if case.rivals and case.gains.mean() > 0:
        best, (cost, error) = case.rivals[0], map(float, mean_and_error(case.gains[0]))
    assert case.value is not None
    (ahead,) = leads_of(np.array([view.totals]), np.array([view.seat]), view.rules).tolist()
    then = () if best == played else adviser.rest_of_turn(view, best)
    return Decision(
        *(index, deal, number, view.seat, played, best, then),
        *(cost, error, case.value, ahead + case.value, view),
    )
