"""How long deals last, and how much of that is waiting. Stalling shows here, not in win rates."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rummy_env import Move
from rummy_env.compiled import DISCARD, JOKER, PASS, Array, action_of

_TAKE_THE_TOP = int(Move("take 1"))
_FIRST_DISCARD, _LAST_DISCARD = action_of(DISCARD, 0), action_of(DISCARD, JOKER)


def count_turns(actions: Array) -> tuple[int, int]:
    """The turns of a match, and the idle ones among them."""
    # A take that is followed at once by a discard was free and tabled nothing.
    after_top = actions[1:][actions[:-1] == _TAKE_THE_TOP]
    is_idle = (after_top >= _FIRST_DISCARD) & (after_top <= _LAST_DISCARD)
    return int(np.count_nonzero(actions < PASS)), int(np.count_nonzero(is_idle))


@dataclass(frozen=True)
class Pace:
    """How quickly the deals went, in the matches that nobody forfeited.

    Attributes:
        turns_per_deal: The mean number of turns in a deal.
        idle_share: The share of turns that took the free top card and tabled nothing.
    """

    HEADINGS: ClassVar = ("turns a deal", "idle turns")

    turns_per_deal: float
    idle_share: float

    def cells(self) -> tuple[str, str]:
        """Its figures as text, for a table with the `HEADINGS`."""
        return f"{self.turns_per_deal:.1f}", f"{self.idle_share:.1%}"

    def __str__(self) -> str:
        return "{} turns a deal, of which {} were idle".format(*self.cells())


def pace_of(deals: int, turns: int, idle_turns: int) -> Pace | None:
    """None if no match was played to its end."""
    return Pace(turns / deals, idle_turns / turns) if turns else None
