"""Facts about a hand that any good player works out. Shared by the bots and the observations."""

from rummy_env.engine.actions import ALL_ROWS, JOKER_SET, NO_ACTION, SET, action_of, kind_and_card
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import DECK, JOKERS
from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.scoring import move_points, points
from rummy_env.engine.state import RulesRecord, ViewRecord
from rummy_env.engine.turn import (
    TableMoves,
    Turn,
    after_tabling,
    has_any,
    joker_moves,
    open_ends,
    table_moves,
)


@inline
def legal_table_moves(view: ViewRecord) -> TableMoves:
    legal = view.legal
    return TableMoves(legal[SET], legal[SET + 1], legal[SET + 2], legal[SET + 3], legal[SET + 4])


@helper
def richest_move(moves: TableMoves, rules: RulesRecord) -> tuple[int, int]:
    """The meld or lay-off that scores most, and its points. A tie goes to a run, which can grow."""
    best, most = NO_ACTION, 0
    for row, cards in enumerate(moves):
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            scored = move_points(SET + row, card, rules)
            if scored >= most:
                best, most = action_of(SET + row, card), scored
    return best, most


@cold
def richest_joker_move(turn: Turn, rules: RulesRecord) -> tuple[int, int]:
    """As `richest_move`, among the moves with a joker. The lay-offs that one opens count too."""
    best, scored, most = NO_ACTION, 0, 0
    for kind in range(JOKER_SET, ALL_ROWS):
        cards = joker_moves(turn, kind, rules)
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            left, own = after_tabling(turn, kind, card, rules), move_points(kind, card, rules)
            merit = own + points(left.held & DECK & open_ends(left), rules)
            if merit > most:  # a tie goes to a set, which gives the others one lay-off at most
                best, scored, most = action_of(kind, card), own, merit
    return best, scored


@inline
def next_tabling(turn: Turn, moves: TableMoves, rules: RulesRecord) -> tuple[int, int]:
    """The richest of `moves`; if there is none, of those with a joker; or NO_ACTION."""
    if has_any(moves):
        return richest_move(moves, rules)
    return richest_joker_move(turn, rules) if turn.held & JOKERS else (NO_ACTION, 0)


@inline
def table_all(turn: Turn, rules: RulesRecord) -> tuple[Turn, int]:
    """Table cards as `next_tabling` would until none can be. Return what is left and the points."""
    turn, total = _table_naturals(turn, 0, rules)
    return _table_jokers(turn, total, rules) if turn.held & JOKERS else (turn, total)


@inline
def _table_naturals(turn: Turn, total: int, rules: RulesRecord) -> tuple[Turn, int]:
    while True:
        moves = table_moves(turn, rules)
        if not has_any(moves):
            return turn, total
        action, scored = richest_move(moves, rules)
        kind, card = kind_and_card(action)
        turn, total = after_tabling(turn, kind, card, rules), total + scored


@cold
def _table_jokers(turn: Turn, total: int, rules: RulesRecord) -> tuple[Turn, int]:
    while turn.held & JOKERS:
        action, scored = richest_joker_move(turn, rules)
        if action == NO_ACTION:
            break
        kind, card = kind_and_card(action)
        turn, total = _table_naturals(after_tabling(turn, kind, card, rules), total + scored, rules)
    return turn, total
