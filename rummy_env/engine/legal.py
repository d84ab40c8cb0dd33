"""The legal moves of each phase. They are worked out from a view, so a mask cannot leak."""

from rummy_env.engine.actions import (
    ALL_ROWS,
    DISCARD,
    DRAW,
    JOKER_LAY_OFF,
    JOKER_SET,
    MAX_ACTIONS,
    NO_ACTION,
    ON_SET,
    PASS,
    ROWS,
    SET,
    action_of,
    kind_and_card,
)
from rummy_env.engine.bits import count, highest, lowest
from rummy_env.engine.cards import CARDS, JOKER, JOKERS, bit
from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.melds import meld_makers
from rummy_env.engine.state import CALLING, DRAWING, PLAYING, ViewRecord
from rummy_env.engine.turn import (
    after_taking,
    can_finish,
    card_at,
    discards,
    fitting,
    joker_moves,
    open_ends,
    table_moves,
    turn_of,
)

MAX_TAKE = PASS - 1


@helper
def list_legal(view: ViewRecord) -> None:
    """Fill `view.legal` for the seat to move."""
    clear_legal(view)
    if view.phase == DRAWING:
        _list_draws(view)
    elif view.phase == PLAYING:
        _list_plays(view)
    elif view.phase == CALLING:
        _list_calls(view)


@inline
def clear_legal(view: ViewRecord) -> None:
    for row in range(ROWS):
        view.legal[row] = 0
    if view.rules.jokers:
        for row in range(ROWS, ALL_ROWS):
            view.legal[row] = 0


@inline
def _list_draws(view: ViewRecord) -> None:
    turn, rows = turn_of(view), _with((0, 0), no_take(view), True)
    for depth in range(1, min(view.pile_size, MAX_TAKE) + 1):
        turn = after_taking(turn, view, depth)
        rows = _with(rows, depth, can_finish(turn, view.rules))
    view.legal[0], view.legal[1] = rows


@inline
def no_take(view: ViewRecord) -> int:
    """The action that leaves the pile alone, in phase `draw` or `call`."""
    return DRAW if view.phase == DRAWING and view.stock_size else PASS


@inline
def _list_plays(view: ViewRecord) -> None:
    turn = turn_of(view)
    for row, cards in enumerate(table_moves(turn, view.rules)):
        view.legal[SET + row] = cards
    view.legal[DISCARD] = discards(turn)
    if turn.held & JOKERS:
        _list_joker_plays(view)


@cold
def _list_joker_plays(view: ViewRecord) -> None:
    for kind in range(JOKER_SET, ALL_ROWS):
        view.legal[kind] = joker_moves(turn_of(view), kind, view.rules)


@cold
def _list_calls(view: ViewRecord) -> None:
    takes = _callable_depths(view) if view.rules.pile_call else (0, 0)
    view.legal[0], view.legal[1] = _with(takes, PASS, True)
    if view.rules.pile_call:
        return
    offered = card_at(view, 1)
    for row, ends in enumerate((view.set_ends, view.high_ends, view.low_ends)):
        if offered == JOKER:
            view.legal[JOKER_LAY_OFF + row] = ends
        else:
            view.legal[ON_SET + row] = ends & bit(offered)


@cold
def _callable_depths(view: ViewRecord) -> tuple[int, int]:
    """The takes that reach a card which is playable with no help from a hand, as two rows."""
    rules = view.rules
    lay_offs = fitting(open_ends(turn_of(view))) if rules.take_for_lay_off else 0
    on_it, rows = 0, (0, 0)  # the cards that lie on it
    for depth in range(1, min(view.pile_size, MAX_TAKE) + 1):
        card = bit(card_at(view, depth))
        if card & JOKERS:
            melds = meld_makers(on_it, on_it, rules)
        elif on_it & JOKERS:
            melds = meld_makers(card, on_it, rules)
        else:
            melds = meld_makers(card, on_it, rules) & on_it
        rows = _with(rows, depth, (melds | (card & lay_offs)) != 0)
        on_it |= card
    return rows


@inline
def _with(rows: tuple[int, int], action: int, is_allowed: bool) -> tuple[int, int]:
    """The first two rows of the action table, with a draw, take or pass added if it is allowed."""
    if action < CARDS:
        return rows[0] | (is_allowed << action), rows[1]
    return rows[0], rows[1] | (is_allowed << (action - CARDS))


@inline
def can_be_called(view: ViewRecord) -> bool:
    """Whether the pile has a card that the other seats may claim out of turn."""
    if view.rules.pile_call:
        return _callable_depths(view) != (0, 0)
    if not (view.rules.rummy_call and view.pile_size):
        return False
    return (fitting(open_ends(turn_of(view))) & bit(card_at(view, 1))) != 0


@inline
def is_legal(view: ViewRecord, action: int) -> bool:
    kind, card = kind_and_card(action)
    return 0 <= action < MAX_ACTIONS and (view.legal[kind] & bit(card)) != 0


@inline
def count_legal(view: ViewRecord) -> int:
    total = 0
    for row in range(ROWS):
        total += count(view.legal[row])
    if view.rules.jokers:
        for row in range(ROWS, ALL_ROWS):
            total += count(view.legal[row])
    return total


@helper
def nth_legal(view: ViewRecord, skip: int) -> int:
    """The legal action that has `skip` others before it."""
    for row in range(ALL_ROWS):
        cards = view.legal[row]
        if skip < count(cards):
            for _ in range(skip):
                cards &= cards - 1
            return action_of(row, lowest(cards))
        skip -= count(cards)
    return NO_ACTION


@inline
def deepest_take(view: ViewRecord) -> int:
    """The largest legal `take N`, or 0."""
    deep = view.legal[1] & ~bit(PASS - CARDS)
    return CARDS + highest(deep) if deep else highest(view.legal[0] | bit(DRAW))
