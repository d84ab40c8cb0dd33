"""The supported names for bots that numba compiles. docs/compiled.md explains them.

The built-in bots use nothing else of the engine. The functions check nothing: an illegal action or
an index out of range corrupts a record silently, so test with `NUMBA_BOUNDSCHECK=1`.
"""

from rummy_env.engine.actions import (
    DISCARD,
    DRAW,
    NO_ACTION,
    ON_HIGH,
    ON_LOW,
    ON_SET,
    PASS,
    RUN,
    SET,
    action_of,
    cards_of,
)
from rummy_env.engine.bits import count, highest, lowest
from rummy_env.engine.cards import ACES, CARDS, DECK, KINGS, SUITS, bit, same_rank
from rummy_env.engine.chance import Key, pick, split
from rummy_env.engine.dealing import give, pop_pile, show_to_mover, start_match
from rummy_env.engine.jit import helper, inline, kernel
from rummy_env.engine.legal import card_at, count_legal, deepest_take, is_legal, nth_legal
from rummy_env.engine.melds import beyond_high, beyond_low
from rummy_env.engine.moves import left_of, play
from rummy_env.engine.scoring import hand_points, move_points, points
from rummy_env.engine.state import (
    CALLING,
    DRAWING,
    GAME,
    MAX_CARDS,
    NOBODY,
    OVER,
    PLAYING,
    Array,
    GameRecord,
    RulesRecord,
    ViewRecord,
)
from rummy_env.engine.tactics import (
    legal_table_moves,
    makers_each_way,
    meld_makers,
    richest_move,
    set_makers,
    table_all,
)
from rummy_env.engine.turn import (
    TableMoves,
    Turn,
    after_tabling,
    after_taking,
    has_any,
    open_ends,
    table_moves,
    turn_of,
)
from rummy_env.engine.views import pile_cards, redeal, unseen_cards
from rummy_env.game.rules import blank_games

__all__ = [
    "ACES",
    "CALLING",
    "CARDS",
    "DECK",
    "DISCARD",
    "DRAW",
    "DRAWING",
    "GAME",
    "KINGS",
    "MAX_CARDS",
    "NOBODY",
    "NO_ACTION",
    "ON_HIGH",
    "ON_LOW",
    "ON_SET",
    "OVER",
    "PASS",
    "PLAYING",
    "RUN",
    "SET",
    "SUITS",
    "Array",
    "GameRecord",
    "Key",
    "RulesRecord",
    "TableMoves",
    "Turn",
    "ViewRecord",
    "action_of",
    "after_tabling",
    "after_taking",
    "beyond_high",
    "beyond_low",
    "bit",
    "blank_games",
    "card_at",
    "cards_of",
    "count",
    "count_legal",
    "deepest_take",
    "give",
    "hand_points",
    "has_any",
    "helper",
    "highest",
    "inline",
    "is_legal",
    "kernel",
    "left_of",
    "legal_table_moves",
    "lowest",
    "makers_each_way",
    "meld_makers",
    "move_points",
    "nth_legal",
    "open_ends",
    "pick",
    "pile_cards",
    "play",
    "points",
    "pop_pile",
    "redeal",
    "richest_move",
    "same_rank",
    "set_makers",
    "show_to_mover",
    "split",
    "start_match",
    "table_all",
    "table_moves",
    "turn_of",
    "unseen_cards",
]
