"""The true state as an array, for central critics. No agent is given any of it."""

import numpy as np

from rummy_env.engine.cards import CARDS, JOKER, MAX_JOKERS
from rummy_env.engine.layout import TWO_DECKS, Field
from rummy_env.engine.state import Array
from rummy_env.game.game_array import GameArray
from rummy_env.game.observations import Encoding, card_counts
from rummy_env.game.rules import Rules


def state_fields(rules: Rules) -> list[Field]:
    cards, copies = _cards_and_copies(rules)
    hands = Field("hands", rules.players * cards, 0, copies)
    stock = Field("stock", copies * cards, 0, TWO_DECKS + rules.jokers)
    return [*Encoding.of(rules, "standard").fields, hands, stock]


def _cards_and_copies(rules: Rules) -> tuple[int, int]:
    return (JOKER + 1, MAX_JOKERS) if rules.jokers else (CARDS, 2)


def encode_states(games: GameArray) -> Array:
    """Seat 0's observation, each seat's hand, and the depth in the stock of each copy of a card."""
    records, rules, rows = games.records, games.rules, np.arange(len(games))
    hands = card_counts(rules, records["held"], records["twins"])[:, : rules.players]
    sizes = records["seen"]["stock_size"]
    depths = np.zeros((len(games), *reversed(_cards_and_copies(rules))), np.int8)
    for place in range(sizes.max()):  # from the bottom up, so that a card moves its copies down
        there = rows[sizes > place]
        cards = records["stock"][there, place]
        depths[there, 1:, cards] = depths[there, :-1, cards]
        depths[there, 0, cards] = sizes[there] - place
    parts = games.views(rows, 0)[0].observations(), hands, depths
    return np.hstack([part.reshape(len(games), -1) for part in parts])
