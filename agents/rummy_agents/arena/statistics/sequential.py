"""A test that may be looked at after every block: which of two agents is stronger?"""

from typing import NamedTuple

import numpy as np

from rummy_agents.arena.statistics.scores import Scores
from rummy_env.compiled import Array

ERROR_RATE = 0.05
MARGIN = 0.02  # agents whose win rates are within this of a half count as level
MEASURES = ("auto", "wins", "points")
_FIRST_LOOK = 8  # blocks, which are too few for any verdict
_LIMIT_IN_SPREADS, _LEAST_LIMIT = 2, 1.0  # the second in points a deal
_STAKES = np.geomspace(0.02, 0.9, 12)


class Verdict(NamedTuple):
    outcome: str  # `first`, `second`, `level` or `undecided`
    blocks: int
    points_margin: float | None = None  # if points decided: the lead a deal that counts as level


def decide_on(scores: Scores, blocks: int, by: str) -> Verdict:
    """From the first so many blocks. `auto` goes by points if most early matches had no winner."""
    if blocks < _FIRST_LOOK:
        return Verdict("undecided", blocks)
    wins, totals = scores.wins[:blocks], scores.totals[:blocks].astype(float)
    if by == "wins" or (by == "auto" and wins[:_FIRST_LOOK].sum() >= _FIRST_LOOK):
        return decide(wins)
    return decide_by_points((totals[:, 0] - totals[:, 1]) / np.maximum(scores.deals[:blocks], 1))


def decide(wins: Array) -> Verdict:
    """The first verdict that the blocks reach, in order, from their wins: [blocks, 2]."""
    return _bet_on((wins[:, 0].astype(float) - wins[:, 1]) / 2)


def decide_by_points(leads: Array) -> Verdict:
    """From the lead a deal in each block. A bet needs a limit, which the first blocks set."""
    limit = max(
        _LIMIT_IN_SPREADS * float(np.sqrt(np.square(leads[:_FIRST_LOOK]).mean())), _LEAST_LIMIT
    )
    return _bet_on(np.clip(leads / limit, -1, 1))._replace(points_margin=2 * MARGIN * limit)


def _bet_on(lead: Array) -> Verdict:
    """Testing by betting, on each block's result from -1 to 1.

    Gamblers stake fixed shares of their wealth on each block, against a claim about the mean
    result. If the claim is true, Ville's inequality says that their joint wealth multiplies by k
    with a chance of at most 1/k, however long they play and whatever the results' distribution.
    """
    margin = 2 * MARGIN
    reached = {
        "first": _first_win(lead, ERROR_RATE / 2),
        "second": _first_win(-lead, ERROR_RATE / 2),
        # Level means refuting both "leads by the margin" and "trails by the margin".
        "level": max(_first_win(margin - lead, ERROR_RATE), _first_win(lead + margin, ERROR_RATE)),
    }
    outcome = min(reached, key=reached.__getitem__)
    if reached[outcome] > len(lead):
        return Verdict("undecided", len(lead))
    return Verdict(outcome, reached[outcome])


def _first_win(gains: Array, error_rate: float) -> int:
    """After how many blocks "the mean gain is at most 0" is refuted; beyond the end if never."""
    wealth = np.zeros(len(gains))
    for stake in _STAKES:
        growth = np.log1p(stake * gains).cumsum()
        wealth += np.exp(np.clip(growth, -50, 50))  # clipped only to stay a finite number
    rich = np.flatnonzero(wealth >= len(_STAKES) / error_rate)
    return int(rich[0]) + 1 if len(rich) else len(gains) + 1
