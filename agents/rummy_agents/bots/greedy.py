"""`greedy`: the anchor of every rating. Its play must never change."""

from rummy_agents.agent import CompiledBot
from rummy_env.compiled import (
    ACES,
    CALLING,
    DECK,
    DISCARD,
    JOKER,
    NO_ACTION,
    PLAYING,
    Key,
    Turn,
    ViewRecord,
    action_of,
    after_taking,
    bit,
    deck_of,
    deepest_take,
    hand_points,
    has_any,
    highest,
    inline,
    is_legal,
    legal_table_moves,
    lowest,
    meld_makers,
    next_tabling,
    no_take,
    nth_legal,
    richest_move,
    same_rank,
    table_all,
    turn_of,
)


class Greedy(CompiledBot):
    """Takes what pays at once, tables all that it can, and throws its highest loose card."""

    name = "greedy"

    @staticmethod
    @inline
    def move(view: ViewRecord, key: Key, weights: tuple[float, ...]) -> int:
        return greedy_move(view)


@inline
def greedy_move(view: ViewRecord) -> int:
    if view.phase != PLAYING:
        return rummy_call(view) if is_rummy_call(view) else _best_take(view)
    tabling, _ = next_tabling(turn_of(view), legal_table_moves(view), view.rules)
    if tabling != NO_ACTION:
        return tabling
    return action_of(DISCARD, _highest(_loose_cards(view)))


@inline
def is_rummy_call(view: ViewRecord) -> bool:
    return view.phase == CALLING and view.rules.rummy_call


@inline
def rummy_call(view: ViewRecord) -> int:
    """The richest call. A joker scores the same anywhere: the first move after `pass` will do."""
    moves = legal_table_moves(view)
    return richest_move(moves, view.rules)[0] if has_any(moves) else nth_legal(view, 1)


@inline
def _best_take(view: ViewRecord) -> int:
    """The shallowest depth with the best gain, if that is positive."""
    turn = turn_of(view)
    best, most = 0, -(1 << 30)
    for depth in range(deepest_take(view) + 1):
        if depth:
            turn = after_taking(turn, view, depth)
        if not depth or is_legal(view, depth):
            worth = _twice_the_worth(turn, view)
            if worth > most:
                best, most = depth, worth
    return best or no_take(view)


@inline
def _twice_the_worth(turn: Turn, view: ViewRecord) -> int:
    """The points that can be tabled at once, less half of those left in hand; doubled."""
    left, tabled = table_all(turn, view.rules)
    return 2 * tabled - hand_points(left.held, left.twins, view.rules)


@inline
def _loose_cards(view: ViewRecord) -> int:
    """The legal discards, less any that a card not yet on the table would make into a meld."""
    deck = deck_of(view.rules.ranks, view.rules.suits)
    in_play = deck & ~(view.table_twins if view.rules.decks == 2 else view.table)
    loose = view.legal[DISCARD] & DECK & ~meld_makers(view.held, in_play, view.rules)
    return loose if loose else view.legal[DISCARD]


@inline
def _highest(cards: int) -> int:
    """Aces first, then from kings down; the first suit among equals; a joker last."""
    if not cards & DECK:
        return JOKER
    ranks = same_rank(cards)
    top_rank = ACES if ranks & ACES else same_rank(bit(highest(ranks)))
    return lowest(cards & top_rank)
