"""The legal moves of each phase. They are worked out from a view, so a mask cannot leak."""

import numpy as np

from rummy_env.engine.actions import (
    DISCARD,
    DRAW,
    NO_ACTION,
    NUM_ACTIONS,
    ON_HIGH,
    ON_LOW,
    ON_SET,
    PASS,
    ROWS,
    SET,
    action_of,
)
from rummy_env.engine.bits import count, highest, lowest
from rummy_env.engine.cards import CARDS, bit
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.state import CALLING, DRAWING, PLAYING, ViewRecord
from rummy_env.engine.turn import after_taking, can_finish, discards, table_moves, turn_of


@helper
def list_legal(view: ViewRecord) -> None:
    """Fill `view.legal` for the seat to move."""
    for row in range(ROWS):
        view.legal[row] = 0
    if view.phase == DRAWING:
        _list_draws(view)
    elif view.phase == PLAYING:
        _list_plays(view)
    elif view.phase == CALLING:
        _list_calls(view)


@inline
def _list_draws(view: ViewRecord) -> None:
    _allow(view, DRAW)
    turn = turn_of(view)
    for depth in range(1, view.pile_size + 1):
        turn = after_taking(turn, card_at(view, depth), depth, view.rules)
        if can_finish(turn, view.rules):
            _allow(view, depth)


@inline
def _list_plays(view: ViewRecord) -> None:
    turn = turn_of(view)
    for row, cards in enumerate(table_moves(turn, view.rules)):
        view.legal[SET + row] = cards
    view.legal[DISCARD] = discards(turn)


@inline
def _list_calls(view: ViewRecord) -> None:
    _allow(view, PASS)
    offered = bit(card_at(view, 1))
    view.legal[ON_SET] = offered & view.set_ends
    view.legal[ON_HIGH] = offered & view.high_ends
    view.legal[ON_LOW] = offered & view.low_ends


@inline
def _allow(view: ViewRecord, action: int) -> None:
    view.legal[action // CARDS] |= bit(action % CARDS)


@inline
def card_at(view: ViewRecord, depth: int) -> int:
    """The card of the pile that `take depth` reaches."""
    return np.int64(view.pile[view.pile_size - depth])  # type: ignore[return-value]


@inline
def can_be_called(view: ViewRecord) -> bool:
    """Whether the top of the pile is one on which others may call Rummy."""
    ends = view.set_ends | view.high_ends | view.low_ends
    return view.rules.rummy_call and view.pile_size > 0 and ends & bit(card_at(view, 1)) != 0


@inline
def is_legal(view: ViewRecord, action: int) -> bool:
    return 0 <= action < NUM_ACTIONS and view.legal[action // CARDS] & bit(action % CARDS) != 0


@inline
def count_legal(view: ViewRecord) -> int:
    total = 0
    for row in range(ROWS):
        total += count(view.legal[row])
    return total


@helper
def nth_legal(view: ViewRecord, skip: int) -> int:
    """The legal action that has `skip` others before it."""
    for row in range(ROWS):
        cards = view.legal[row]
        if skip < count(cards):
            for _ in range(skip):
                cards &= cards - 1
            return action_of(row, lowest(cards))
        skip -= count(cards)
    return NO_ACTION


@inline
def deepest_take(view: ViewRecord) -> int:
    """In phase `draw`, the largest legal `take N`, or 0."""
    return CARDS + highest(view.legal[1]) if view.legal[1] else highest(view.legal[0])
