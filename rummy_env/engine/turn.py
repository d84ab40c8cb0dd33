"""What a player may do within one turn.

A `Turn` is a small immutable value, so the engine and the bots can look ahead with the very
functions that decide what is legal.
"""

from typing import NamedTuple

import numpy as np

from rummy_env.engine.actions import ON_HIGH, ON_LOW, ON_SET, RUN, SET, cards_of
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import above, below, bit, minus, plus, same_rank
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.melds import beyond_high, beyond_low, ends_of, runs_in, sets_in
from rummy_env.engine.state import RulesRecord, ViewRecord


class Turn(NamedTuple):
    held: int
    twins: int
    size: int
    set_ends: int
    high_ends: int
    low_ends: int
    owed: int
    barred: int


class TableMoves(NamedTuple):
    """The rows SET to ON_LOW of the action table."""

    sets: int
    runs: int
    on_set: int
    on_high: int
    on_low: int


@inline
def turn_of(view: ViewRecord) -> Turn:
    """The turn of the view's seat; for a waiting seat, as if it were to begin now."""
    mine = -1 if view.seat == view.to_move else 0
    return Turn(
        view.held,
        view.twins,
        np.int64(view.hand_sizes[view.seat]),  # type: ignore[arg-type]
        view.set_ends,
        view.high_ends,
        view.low_ends,
        view.owed & mine,
        view.barred & mine,
    )


@inline
def open_ends(turn: Turn) -> int:
    return turn.set_ends | turn.high_ends | turn.low_ends


@inline
def take_duty(card: int, depth: int, rules: RulesRecord) -> tuple[int, int]:
    """What is owed and what is barred after taking down to `card`."""
    return (0, bit(card)) if depth == 1 and rules.free_top_card else (bit(card), 0)


@inline
def after_taking(turn: Turn, card: int, depth: int, rules: RulesRecord) -> Turn:
    """The turn after taking down to `card`, given the turn after taking all that lies on it."""
    held, twins = plus(turn.held, turn.twins, bit(card))
    owed, barred = take_duty(card, depth, rules)
    return Turn(
        held, twins, turn.size + 1, turn.set_ends, turn.high_ends, turn.low_ends, owed, barred
    )


@inline
def after_tabling(turn: Turn, kind: int, card: int, rules: RulesRecord) -> Turn:
    """The turn after a meld or lay-off. An end that two melds share counts as closed by it."""
    cards = cards_of(kind, card)
    held, twins = minus(turn.held, turn.twins, cards)
    set_ends, high_ends, low_ends = turn.set_ends, turn.high_ends, turn.low_ends
    if kind == ON_SET:
        set_ends ^= cards
    elif kind == ON_HIGH:
        high_ends = high_ends ^ cards | beyond_high(cards, rules)
    elif kind == ON_LOW:
        low_ends = low_ends ^ cards | beyond_low(cards)
    else:
        fourth, high, low = ends_of(kind, card, 3, rules)
        set_ends, high_ends, low_ends = set_ends | fourth, high_ends | high, low_ends | low
    size = turn.size - (3 if kind <= RUN else 1)
    return Turn(
        held, twins, size, set_ends, high_ends, low_ends, turn.owed & ~cards, turn.barred & ~cards
    )


@inline
def spare_cards(turn: Turn, rules: RulesRecord) -> int:
    """How many cards may go on the table: under `boathouse`, one stays for the discard."""
    return turn.size - 1 if rules.boathouse else turn.size


@inline
def discards(turn: Turn) -> int:
    return 0 if turn.owed else turn.held & ~turn.barred


@inline
def is_stranded(turn: Turn, rules: RulesRecord) -> bool:
    """Whether the hand is nothing but the barred card, with nowhere to lay it."""
    if not turn.barred or turn.held != turn.barred:
        return False
    return not (turn.barred & open_ends(turn) and spare_cards(turn, rules) >= 1)


@inline
def table_moves(turn: Turn, rules: RulesRecord) -> TableMoves:
    """The melds and lay-offs after which the turn can still be finished."""
    spare = spare_cards(turn, rules)
    for_melds = turn.held if spare >= 3 else 0
    for_lay_offs = turn.held if spare >= 1 else 0
    moves = TableMoves(
        sets_in(for_melds),
        runs_in(for_melds, rules),
        for_lay_offs & turn.set_ends,
        for_lay_offs & turn.high_ends,
        for_lay_offs & turn.low_ends,
    )
    if turn.owed:
        return _paying(moves, turn.owed, spare, rules)
    if turn.barred and turn.size <= 5:  # at most a meld, the barred card and its twin
        return _not_stranding(moves, turn, rules)
    return moves


@inline
def has_any(moves: TableMoves) -> bool:
    return (moves.sets | moves.runs | moves.on_set | moves.on_high | moves.on_low) != 0


@inline
def can_finish(turn: Turn, rules: RulesRecord) -> bool:
    """Whether a turn that has come this far is no dead end."""
    return has_any(table_moves(turn, rules)) if turn.owed else not is_stranded(turn, rules)


@inline
def _paying(moves: TableMoves, owed: int, spare: int, rules: RulesRecord) -> TableMoves:
    """Those of `moves` that play the owed card, or are a bridge to it."""
    sets = moves.sets & (same_rank(owed) ^ owed)
    runs = moves.runs & (owed | below(owed | below(owed)))
    if not rules.take_for_lay_off:
        return TableMoves(sets, runs, 0, 0, 0)
    bridged = owed if spare >= 2 else 0
    on_high = moves.on_high & owed | below(beyond_high(moves.on_high, rules) & bridged)
    on_low = moves.on_low & owed | above(beyond_low(moves.on_low) & bridged)
    return TableMoves(sets, runs, moves.on_set & owed, on_high, on_low)


@helper
def _not_stranding(moves: TableMoves, turn: Turn, rules: RulesRecord) -> TableMoves:
    return TableMoves(
        _row_not_stranding(SET, moves.sets, turn, rules),
        _row_not_stranding(RUN, moves.runs, turn, rules),
        _row_not_stranding(ON_SET, moves.on_set, turn, rules),
        _row_not_stranding(ON_HIGH, moves.on_high, turn, rules),
        _row_not_stranding(ON_LOW, moves.on_low, turn, rules),
    )


@helper
def _row_not_stranding(kind: int, cards: int, turn: Turn, rules: RulesRecord) -> int:
    safe = 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if not is_stranded(after_tabling(turn, kind, card, rules), rules):
            safe |= bit(card)
    return safe
