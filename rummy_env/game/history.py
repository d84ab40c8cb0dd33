"""The engine's log as Python values: the public moves, and how each deal ended."""

import functools
import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rummy_env.engine import history as log
from rummy_env.engine.state import ENDINGS, Array
from rummy_env.game.cards import DECK, Card
from rummy_env.game.notation import MOVES, Move


@dataclass(frozen=True)
class Event:
    """A move as everyone at the table saw it."""

    seat: int
    move: Move
    cards: tuple[Card, ...]
    """The cards that it showed: a take's as they lay in the pile, and none for a draw."""
    meld: int | None = None
    """The place in `view.melds` of the meld that it made or added to."""
    is_call: bool = False
    """Whether it was a Rummy call or a pile call, made after another seat's discard."""

    def to_dict(self) -> dict[str, Any]:
        """The event as plain JSON."""
        return vars(self) | {"move": str(self.move), "cards": list(map(str, self.cards))}

    def __repr__(self) -> str:
        taken = f" ({' '.join(self.cards)})" if self.move.depth else ""
        return f"<seat {self.seat}: {self.move}{taken}>"


@dataclass
class Deal:
    """The moves of one deal. The other fields stay empty until it ends."""

    history: list[Event] = field(default_factory=list)
    scores: list[int] = field(default_factory=list)
    """Each seat's score, as it counted."""
    caught_with: list[int] = field(default_factory=list)
    """The points left in each hand."""
    ending: str | None = None
    """Why it ended: `out`, `stock`, `stalemate` or `turn_cap`."""

    @property
    def out(self) -> int | None:
        """The seat that went out, if any did."""
        return self.caught_with.index(0) if 0 in self.caught_with else None


def read_deals(entries: Array) -> list[Deal]:
    """Each deal in which these entries have a move."""
    deals, deal = [], Deal()
    moves: list[dict[str, Any]] = []
    for kind, seat, value in map(log.read_entry, entries.tolist()):
        match kind:
            case log.MOVE | log.CALL:
                move, is_call = MOVES[value], kind == log.CALL
                moves.append({"seat": seat, "move": move, "cards": move.cards, "is_call": is_call})
            case log.TAKEN:
                moves[-1]["cards"] += (DECK[value],)
            case log.ON_MELD:
                moves[-1]["meld"] = value
            case log.SCORE:
                deal.scores.append(value)
            case log.CAUGHT:
                deal.caught_with.append(value)
            case log.ENDING:
                deal.history, deal.ending = [Event(**move) for move in moves], ENDINGS[value]
                deals.append(deal)
                deal, moves = Deal(), []
    return [*deals, Deal([Event(**move) for move in moves])] if moves else deals


@functools.lru_cache(maxsize=8)
def read_history(entries: bytes) -> tuple[Event, ...]:
    """The moves of one deal. A bot may read them at every decision, so each is decoded once."""
    words: Any = np.frombuffer(entries, np.int32)
    kinds, _, _ = log.read_entry(words)
    starts = (np.flatnonzero(kinds <= log.CALL) * words.itemsize).tolist()
    return tuple([_event(entries[a:b]) for a, b in itertools.pairwise([*starts, len(entries)])])


@functools.lru_cache(maxsize=4096)
def _event(entries: bytes) -> Event:
    return read_deals(np.frombuffer(entries, np.int32))[0].history[0]


def values_of(entries: Any, *wanted: int) -> Array:
    """The values of the entries of those kinds, in order."""
    kinds, _, values = log.read_entry(entries)
    is_wanted = np.logical_or.reduce([kinds == kind for kind in wanted])
    return np.extract(is_wanted, values)
