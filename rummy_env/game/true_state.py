"""The true state as an array, for central critics. No agent is given any of it."""

import numpy as np

from rummy_env.engine.cards import CARDS, JOKER, MAX_JOKERS
from rummy_env.engine.kernels import TO_MOVE
from rummy_env.engine.layout import TWO_DECKS, Field
from rummy_env.engine.state import MAX_PLAYERS, Array
from rummy_env.game.game_array import GameArray
from rummy_env.game.observations import Encoding, layout_of
from rummy_env.game.rules import Rules, RulesLike


def state_fields(rules: Rules) -> list[Field]:
    cards, copies = _cards_and_copies(rules)
    hands = Field("hands", rules.players * cards, 0, copies)
    stock = Field("stock", copies * cards, 0, TWO_DECKS + rules.jokers)
    return [*Encoding.of(rules, "standard").fields, hands, stock]


def _cards_and_copies(rules: Rules) -> tuple[int, int]:
    return (JOKER + 1, MAX_JOKERS) if rules.jokers else (CARDS, 2)


def state_layout(rules: RulesLike = "classic") -> dict[str, slice]:
    """The slice of each field in a true state: the standard observation's, `hands` and `stock`.

    Examples:
        >>> hands = state_layout()["hands"]
        >>> hands.stop - hands.start
        104
    """
    return layout_of(state_fields(Rules.load(rules)))


def encode_states(games: GameArray, from_mover: bool = False) -> Array:
    """As seat 0 or the mover would see it: its observation, each hand, and the stock's order."""
    rows, seat = np.arange(len(games)), TO_MOVE if from_mover else 0
    cards, copies = _cards_and_copies(games.rules)
    hands, stock = np.split(games.hidden_cards(rows, seat)[:, :, :cards], [MAX_PLAYERS], axis=1)
    views, _ = games.views(rows, seat)
    parts = views.observations(), hands[:, : games.rules.players], stock[:, :copies]
    return np.hstack([part.reshape(len(games), -1) for part in parts])
