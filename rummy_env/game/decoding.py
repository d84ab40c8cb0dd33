"""Reading a view's record quickly enough for bots in Python, which read it at every move."""

import functools
import math
import struct
from typing import Any

from rummy_env.engine.state import VIEW
from rummy_env.game.cards import Meld, meld_cards, with_jokers

_FIELDS: Any = VIEW.fields


@functools.cache
def reader_of(name: str) -> tuple[Any, int, bool]:
    """How to unpack a field of the record, which is several times quicker than asking numpy."""
    field, offset = _FIELDS[name][:2]
    code = {1: "b", 2: "h", 4: "i", 8: "q"}[field.base.itemsize]
    return struct.Struct(f"={math.prod(field.shape)}{code}").unpack_from, offset, bool(field.shape)


# The table changes in few moves, and a program is sent it with each.
@functools.lru_cache(maxsize=256)
def melds_of(kinds: Any, cards: Any, sizes: Any, spots: Any) -> tuple[Meld, ...]:
    melds = (meld_cards(*meld) for meld in zip(kinds, cards, sizes, strict=True) if meld[2])
    return tuple(with_jokers(number, faces, spots) for number, faces in enumerate(melds))


@functools.lru_cache(maxsize=256)
def tablers_of(melds: tuple[Meld, ...], *tablings: Any) -> tuple[tuple[int | None, ...], ...]:
    seats: list[list[int | None]] = [[None] * len(meld) for meld in melds]
    for event in tablings:
        meld = melds[event.meld]
        faces = [card.face for card in meld]
        places = [faces.index(card.face) for card in event.cards]
        if len(meld) == 14 and (event.move.place == "high" or places[0] > places[-1]):
            places[-1] = 13  # the ace above the king, not its twin below the two
        for place in places:
            seats[event.meld][place] = event.seat
    return tuple(map(tuple, seats))
