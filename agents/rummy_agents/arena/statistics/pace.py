"""How long deals last, and how much of that is waiting. Stalling shows here, not in win rates."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rummy_env import Move
from rummy_env.compiled import DISCARD, JOKER, PASS, Array, action_of

PACE_HEADINGS = ("turns a deal", "idle turns")
_TAKE_THE_TOP = int(Move("take 1"))
_FIRST_DISCARD, _LAST_DISCARD = action_of(DISCARD, 0), action_of(DISCARD, JOKER)


class TurnCounts(NamedTuple):
    deals: int = 0
    turns: int = 0
    idle_turns: int = 0

    @classmethod
    def of_match(cls, deals: int, actions: Array) -> "TurnCounts":
        """A take that is followed at once by a discard was free and tabled nothing."""
        after_top = actions[1:][actions[:-1] == _TAKE_THE_TOP]
        is_idle = (after_top >= _FIRST_DISCARD) & (after_top <= _LAST_DISCARD)
        return cls(deals, int(np.count_nonzero(actions < PASS)), int(np.count_nonzero(is_idle)))

    def plus(self, other: "TurnCounts") -> "TurnCounts":
        return TurnCounts(
            self.deals + other.deals, self.turns + other.turns, self.idle_turns + other.idle_turns
        )


@dataclass(frozen=True)
class Pace:
    """A turn is idle if it takes the free top card and tables nothing."""

    turns_per_deal: float
    idle_share: float

    @classmethod
    def of(cls, tables: Iterable[TurnCounts]) -> "Pace | None":
        """None if no match was played to its end."""
        total = functools.reduce(TurnCounts.plus, tables, TurnCounts())
        if not total.turns:
            return None
        return cls(total.turns / total.deals, total.idle_turns / total.turns)

    def cells(self) -> tuple[str, str]:
        """Its figures under PACE_HEADINGS."""
        return f"{self.turns_per_deal:.1f}", f"{self.idle_share:.1%}"

    def __str__(self) -> str:
        return "{} turns a deal, of which {} were idle".format(*self.cells())
