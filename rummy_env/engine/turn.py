"""What a player may do within one turn.

A `Turn` is a small immutable value, so the engine and the bots can look ahead with the very
functions that decide what is legal.
"""

from typing import NamedTuple

import numpy as np

from rummy_env.engine.actions import (
    ALL_ROWS,
    JOKER_RUN,
    JOKER_SET,
    ON_HIGH,
    ON_LOW,
    ON_SET,
    RUN,
    SET,
    cards_of,
    shape_of,
)
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import (
    DECK,
    JOKERS,
    ONE_OF_EACH,
    above,
    below,
    bit,
    minus,
    plus,
    same_rank,
)
from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.melds import (
    beyond_high,
    beyond_low,
    ends_of,
    runs_in,
    runs_of,
    sets_in,
    sets_of,
)
from rummy_env.engine.state import DRAWING, RulesRecord, ViewRecord


class Turn(NamedTuple):
    held: int
    twins: int
    size: int
    set_ends: int
    high_ends: int
    low_ends: int
    shared_ends: int
    owed: int
    barred: int


class TableMoves(NamedTuple):
    """The rows SET to ON_LOW of the action table: the melds and lay-offs without a joker."""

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
        view.shared_ends,
        view.owed & mine,
        view.barred & mine,
    )


@inline
def open_ends(turn: Turn) -> int:
    return turn.set_ends | turn.high_ends | turn.low_ends


@inline
def fitting(ends: int) -> int:
    """The cards that can be laid off at these ends, a joker among them."""
    return ends | JOKERS if ends else 0


@inline
def card_at(view: ViewRecord, depth: int) -> int:
    """The card of the pile that `take depth` reaches."""
    return np.int64(view.pile[(view.pile_size - depth) & 127])  # type: ignore[return-value]


@inline
def is_free_take(view: ViewRecord, depth: int) -> bool:
    """The top card is never free to a caller, or past the stock.

    Nor is it free to a seat that has discarded it, or three cards could go round for ever.
    """
    rules = view.rules
    if depth != 1 or not rules.free_top_card or view.phase != DRAWING or view.stock_size == 0:
        return False
    return rules.take_back or (view.thrown[view.to_move] & bit(card_at(view, 1))) == 0


@inline
def take_duty(view: ViewRecord, depth: int) -> tuple[int, int]:
    """What is owed and what is barred after `take depth`."""
    card = bit(card_at(view, depth))
    return (0, card) if is_free_take(view, depth) else (card, 0)


@inline
def after_taking(turn: Turn, view: ViewRecord, depth: int) -> Turn:
    """The turn after `take depth`, given the turn after taking all that lies on that card."""
    held, twins = plus(turn.held, turn.twins, bit(card_at(view, depth)))
    _, _, size, set_ends, high_ends, low_ends, shared_ends, _, _ = turn
    owed, barred = take_duty(view, depth)
    return Turn(held, twins, size + 1, set_ends, high_ends, low_ends, shared_ends, owed, barred)


@inline
def after_tabling(turn: Turn, kind: int, card: int, rules: RulesRecord) -> Turn:
    """The turn after a meld or lay-off. An end that two melds share counts as closed by it."""
    if kind >= JOKER_SET:
        return _after_tabling_joker(turn, kind, card, rules)
    return _after_laying(turn, kind, card, cards_of(kind, card), rules)


@cold
def _after_tabling_joker(turn: Turn, kind: int, card: int, rules: RulesRecord) -> Turn:
    return _after_laying(turn, shape_of(kind), card, cards_of(kind, card), rules)


@inline
def _after_laying(turn: Turn, shape: int, card: int, cards: int, rules: RulesRecord) -> Turn:
    face = bit(card)
    held, twins = minus(turn.held, turn.twins, cards)
    set_ends, high_ends, low_ends = turn.set_ends, turn.high_ends, turn.low_ends
    if shape == ON_SET:
        set_ends ^= face
    elif shape == ON_HIGH:
        high_ends = (high_ends ^ face) | beyond_high(face, rules)
    elif shape == ON_LOW:
        low_ends = (low_ends ^ face) | beyond_low(face)
    else:
        fourth, high, low = ends_of(shape, card, 3, rules)
        set_ends, high_ends, low_ends = set_ends | fourth, high_ends | high, low_ends | low
    size = turn.size - (3 if shape <= RUN else 1)
    owed, barred = turn.owed & ~cards, turn.barred & ~cards
    return Turn(held, twins, size, set_ends, high_ends, low_ends, turn.shared_ends, owed, barred)


@inline
def spare_cards(turn: Turn, rules: RulesRecord) -> int:
    """How many cards may go on the table: under `boathouse`, one stays for the discard."""
    return turn.size - 1 if rules.boathouse else turn.size


@inline
def discards(turn: Turn) -> int:
    return 0 if turn.owed else turn.held & ONE_OF_EACH & ~turn.barred


@inline
def is_stranded(turn: Turn, rules: RulesRecord) -> bool:
    """Whether the hand is nothing but the barred card, with nowhere to lay it."""
    if not turn.barred or (turn.held & ONE_OF_EACH) != turn.barred:
        return False
    fits = turn.barred & fitting(open_ends(turn) | turn.shared_ends)
    return not fits or spare_cards(turn, rules) < 1


@inline
def _may_strand(turn: Turn) -> bool:
    """Five cards are a meld and barred twins, or a lay-off and four jokers. After a meld, a joker
    always has a place."""
    return turn.barred != 0 and turn.size <= 5


@inline
def table_moves(turn: Turn, rules: RulesRecord) -> TableMoves:
    """The melds and lay-offs without a joker after which the turn can be finished."""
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
    if _may_strand(turn):
        return _not_stranding(moves, turn, rules)
    return moves


@inline
def has_any(moves: TableMoves) -> bool:
    return (moves.sets | moves.runs | moves.on_set | moves.on_high | moves.on_low) != 0


@inline
def joker_moves(turn: Turn, kind: int, rules: RulesRecord) -> int:
    """As `table_moves`, for one of the rows with a joker, which the turn must hold."""
    shape, spare, owed = shape_of(kind), spare_cards(turn, rules), turn.owed
    if spare < (3 if shape <= RUN else 1):
        return 0
    if shape <= RUN:
        one = owed & DECK or turn.held  # an owed joker is paid by any of these
        cards = _joker_melds(kind, one, turn.held, rules)
        cards |= _joker_melds(kind, turn.held, one, rules)
    else:
        cards = (turn.set_ends, turn.high_ends, turn.low_ends)[shape - ON_SET]
        if owed and not rules.take_for_lay_off:
            return 0
        if owed & DECK:
            cards = _bridges(shape, cards, owed, spare, rules)
    return _row_not_stranding(kind, cards, turn, rules) if _may_strand(turn) else cards


@inline
def _joker_melds(kind: int, one: int, other: int, rules: RulesRecord) -> int:
    """The melds of a joker's row whose other two cards are, in order, in these bitboards."""
    place = (kind - JOKER_SET) % 3
    if place == 0:
        first, second, third = DECK, one, other
    elif place == 1:
        first, second, third = one, DECK, other
    else:
        first, second, third = one, other, DECK
    if kind < JOKER_RUN:
        return sets_of(first, second, third)
    return runs_of(first, second, third, rules)


@cold
def _can_table_joker(turn: Turn, rules: RulesRecord) -> bool:
    cards = 0
    for kind in range(JOKER_SET, ALL_ROWS):
        cards |= joker_moves(turn, kind, rules)
    return cards != 0


@inline
def can_table(turn: Turn, rules: RulesRecord) -> bool:
    """Whether any meld or lay-off is open, with a joker or without."""
    without_joker = has_any(table_moves(turn, rules))
    if turn.held & JOKERS and not without_joker:
        return _can_table_joker(turn, rules)
    return without_joker


@inline
def can_finish(turn: Turn, rules: RulesRecord) -> bool:
    """Whether a turn that has come this far is no dead end."""
    return can_table(turn, rules) if turn.owed else not is_stranded(turn, rules)


@inline
def _paying(moves: TableMoves, owed: int, spare: int, rules: RulesRecord) -> TableMoves:
    """Those of `moves` that play the owed card, or are a bridge to it."""
    sets = moves.sets & (same_rank(owed) ^ owed)
    runs = moves.runs & (owed | below(owed | below(owed)))
    if not rules.take_for_lay_off:
        return TableMoves(sets, runs, 0, 0, 0)
    on_high = (moves.on_high & owed) | _bridges(ON_HIGH, moves.on_high, owed, spare, rules)
    on_low = (moves.on_low & owed) | _bridges(ON_LOW, moves.on_low, owed, spare, rules)
    return TableMoves(sets, runs, moves.on_set & owed, on_high, on_low)


@inline
def _bridges(shape: int, lay_offs: int, owed: int, spare: int, rules: RulesRecord) -> int:
    """Those lay-offs next to which the owed card can then be laid."""
    bridged = owed if spare >= 2 else 0
    if shape == ON_HIGH:
        return below(beyond_high(lay_offs, rules) & bridged)
    return above(beyond_low(lay_offs) & bridged) if shape == ON_LOW else 0


@cold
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
