"""Facts about a hand that any good player works out. Shared by the bots and the observations."""

from rummy_env.engine.actions import NO_ACTION, SET, action_of
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import CARDS, DECK, above, other_suits
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.melds import runs_of
from rummy_env.engine.scoring import move_points
from rummy_env.engine.state import RulesRecord, ViewRecord
from rummy_env.engine.turn import TableMoves, Turn, after_tabling, has_any, table_moves


@inline
def set_makers(one: int, other: int) -> int:
    """The cards that make a set with a card of `one` and a card of `other`."""
    a1, a2, a3 = other_suits(one)
    b1, b2, b3 = other_suits(other)
    return a1 & (b2 | b3) | a2 & (b1 | b3) | a3 & (b1 | b2)


@inline
def run_makers(one: int, other: int, rules: RulesRecord) -> tuple[int, int, int]:
    """The cards that make a run with a card of `one` and one of `other`: lowest, middle, top."""
    return (
        runs_of(DECK, one, other, rules) | runs_of(DECK, other, one, rules),
        above(runs_of(one, DECK, other, rules) | runs_of(other, DECK, one, rules)),
        above(above(runs_of(one, other, DECK, rules) | runs_of(other, one, DECK, rules))),
    )


@inline
def makers_each_way(one: int, other: int, rules: RulesRecord) -> tuple[int, int, int, int]:
    """The set makers, then the three kinds of run makers."""
    low, middle, top = run_makers(one, other, rules)
    return set_makers(one, other), low, middle, top


@inline
def meld_makers(one: int, other: int, rules: RulesRecord) -> int:
    """The cards that make any meld with a card of `one` and a card of `other`."""
    sets, low, middle, top = makers_each_way(one, other, rules)
    return sets | low | middle | top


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


@helper
def table_all(turn: Turn, rules: RulesRecord) -> tuple[Turn, int]:
    """Table cards, richest move first, until none can be. Return what is left and the points."""
    total = 0
    while True:
        moves = table_moves(turn, rules)
        if not has_any(moves):
            return turn, total
        action, scored = richest_move(moves, rules)
        turn = after_tabling(turn, action // CARDS, action % CARDS, rules)
        total += scored
