"""A test that may be looked at after every block: which of two agents wins more matches?"""

from typing import NamedTuple

import numpy as np

from rummy_env.compiled import Array

ERROR_RATE = 0.05
MARGIN = 0.02  # agents whose win rates are within this of a half count as level
_STAKES = np.geomspace(0.02, 0.9, 12)


class Verdict(NamedTuple):
    outcome: str  # `first`, `second`, `level` or `undecided`
    blocks: int


def decide(wins: Array) -> Verdict:
    """The first verdict that the blocks reach, in order, from their wins: [blocks, 2].

    This is testing by betting. Gamblers stake fixed shares of their wealth on each block, against
    a claim about the mean result. If the claim is true, Ville's inequality says that their joint
    wealth multiplies by k with a chance of at most 1/k, however long they play and whatever the
    results' distribution.
    """
    lead = (wins[:, 0].astype(float) - wins[:, 1]) / 2  # from -1 to 1
    margin = 2 * MARGIN
    reached = {
        "first": _first_win(lead, ERROR_RATE / 2),
        "second": _first_win(-lead, ERROR_RATE / 2),
        # Level means refuting both "leads by the margin" and "trails by the margin".
        "level": max(_first_win(margin - lead, ERROR_RATE), _first_win(lead + margin, ERROR_RATE)),
    }
    outcome = min(reached, key=reached.__getitem__)
    if reached[outcome] > len(wins):
        return Verdict("undecided", len(wins))
    return Verdict(outcome, reached[outcome])


def _first_win(gains: Array, error_rate: float) -> int:
    """After how many blocks "the mean gain is at most 0" is refuted; beyond the end if never."""
    wealth = np.zeros(len(gains))
    for stake in _STAKES:
        growth = np.log1p(stake * gains).cumsum()
        wealth += np.exp(np.clip(growth, -50, 50))  # clipped only to stay a finite number
    rich = np.flatnonzero(wealth >= len(_STAKES) / error_rate)
    return int(rich[0]) + 1 if len(rich) else len(gains) + 1
