"""The whole game as one fixed-size numpy record. A batch is an array of them.

Each class below is both the type that mypy checks and the source of a numpy dtype.
"""

import functools
from typing import Annotated, Any, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from rummy_env.engine.actions import ALL_ROWS
from rummy_env.engine.cards import CARDS, MAX_JOKERS

MAX_PLAYERS = 8
MAX_CARDS = 2 * CARDS + MAX_JOKERS
MAX_MELDS = MAX_CARDS // 3
NOBODY = -1

DRAWING, PLAYING, CALLING, OVER = range(4)
PHASES = ("draw", "play", "call", "over")
OUT, STOCK, STALEMATE, TURN_CAP = range(4)
ENDINGS = ("out", "stock", "stalemate", "turn_cap")  # why a deal ended

Array = NDArray[Any]
Flag = Annotated[bool, np.bool_]
Byte = Annotated[int, np.int8]
Short = Annotated[int, np.int16]
Int = Annotated[int, np.int32]
Long = Annotated[int, np.int64]
Cards = Annotated[int, np.int64]
SeatCards = Annotated[Array, (np.int64, MAX_PLAYERS)]
SeatPoints = Annotated[Array, (np.int16, MAX_PLAYERS)]


class RulesRecord(Protocol):
    target: Short
    opening_points: Short
    max_turns: Short
    max_deals: Short
    stalemate_turns: Short
    players: Byte
    sides: Byte
    decks: Byte
    jokers: Byte
    hand_size: Byte
    ace_points: Byte
    low_ace_points: Byte
    going_out_bonus: Byte
    five_point_pips: Flag
    free_top_card: Flag
    take_back: Flag
    take_for_lay_off: Flag
    ace_high: Flag
    boathouse: Flag
    refill_stock: Flag
    stock_out_penalty: Flag
    rummy_call: Flag
    pile_call: Flag
    play_past_stock: Flag
    ranks: Byte
    suits: Byte


class ViewRecord(Protocol):
    """All that one seat may know. Unused slots are zero, so equal views have equal bytes."""

    rules: RulesRecord

    # The seat's own.
    held: Cards
    twins: Cards
    legal: Annotated[Array, (np.int64, ALL_ROWS)]  # a bitboard for each row of the action table
    seat: Byte

    # Public from here on.
    to_move: Byte
    phase: Byte
    discarder: Byte  # whose discard is being offered for a call, or NOBODY
    winner: Byte
    stock_size: Byte
    pile_size: Byte
    meld_count: Byte
    turns: Int
    deals: Int
    idle_turns: Int  # counted only under `stalemate_turns`
    owed: Cards
    barred: Cards
    table: Cards
    table_twins: Cards
    set_ends: Cards  # what can be laid off on a set, above a run, and below a run
    high_ends: Cards
    low_ends: Cards
    shared_ends: Cards  # what two melds would take in the same way
    hand_sizes: Annotated[Array, (np.int8, MAX_PLAYERS)]
    opened: Annotated[Array, (np.int8, MAX_PLAYERS)]
    melded: SeatPoints
    totals: Annotated[Array, (np.int32, MAX_PLAYERS)]
    known: SeatCards  # seen to be taken, and still held
    known_twins: SeatCards
    thrown: SeatCards  # discarded in this deal
    passed: SeatCards  # left on top of the pile in this deal, by drawing instead
    pile: Annotated[Array, (np.int8, MAX_CARDS)]  # oldest first
    meld_kinds: Annotated[Array, (np.int8, MAX_MELDS)]  # SET or RUN, oldest first
    meld_cards: Annotated[Array, (np.int8, MAX_MELDS)]  # as in the action table
    meld_sizes: Annotated[Array, (np.int8, MAX_MELDS)]
    joker_spots: Annotated[Array, (np.int16, MAX_JOKERS)]  # of those tabled: see `spot_of`


class LogMarks(Protocol):
    """Where a game's entries lie in the log that `history` writes."""

    start: Long  # of the moves played since the game was dealt or copied
    deal: Long  # of the deal under way
    end: Long
    limit: Long  # of the room that the game may write in


class GameRecord(Protocol):
    """The view of the seat to move, and what is hidden from it."""

    seen: ViewRecord  # numba reserves the attribute name `view`
    marks: LogMarks
    seed: Annotated[int, np.uint64]
    moves: Int  # played so far

    # What the last move did, for rewards and statistics.
    mover: Byte
    deal_ended: Flag
    ending: Byte  # of the last finished deal
    tabled: Int

    held: SeatCards
    twins: SeatCards
    stock: Annotated[Array, (np.int8, MAX_CARDS)]  # top last
    deal_scores: SeatPoints  # of the last finished deal, as they counted
    caught_with: SeatPoints  # the points left in each hand by that deal
    prepaid: SeatPoints  # what the `dense` reward has paid so far in this deal


@functools.cache  # numba recognises the very same dtype far sooner than an equal one
def _dtype_of(record: type) -> np.dtype[np.void]:
    fields = [
        (name, hint.__metadata__[0] if hasattr(hint, "__metadata__") else _dtype_of(hint))
        for name, hint in get_type_hints(record, include_extras=True).items()
    ]
    return np.dtype(fields, align=True)


RULES = _dtype_of(RulesRecord)
VIEW = _dtype_of(ViewRecord)
GAME = _dtype_of(GameRecord)


def empty_records(count: int, dtype: np.dtype[np.void]) -> Array:
    """Several times quicker than `np.empty`, which walks through the dtype's fields."""
    return np.frombuffer(np.empty(count * dtype.itemsize, np.uint8).data, dtype)


def records_from(data: bytes, dtype: np.dtype[np.void]) -> Array:
    """Records from their bytes: the quick way to copy, and it keeps the dtype that numba knows."""
    return np.frombuffer(bytearray(data), dtype)
