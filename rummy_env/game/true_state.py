"""The true state as an array, for central critics. No agent is given any of it."""

import numpy as np

from rummy_env.engine.cards import CARDS
from rummy_env.engine.layout import Field
from rummy_env.engine.state import MAX_CARDS, Array
from rummy_env.game.game_array import GameArray
from rummy_env.game.observations import card_counts, observation_fields


def state_fields(players: int) -> list[Field]:
    hidden = [Field("hands", players * CARDS, 0, 2), Field("stock", 2 * CARDS, 0, MAX_CARDS)]
    return observation_fields(players, "standard") + hidden


def encode_states(games: GameArray) -> Array:
    """Seat 0's observation, each seat's hand, and the depth in the stock of each card and twin."""
    records, rows = games.records, np.arange(len(games))
    hands = card_counts(records["held"], records["twins"])[:, : games.rules.players]
    sizes, depths = records["seen"]["stock_size"], np.zeros((len(games), 2, CARDS), np.int8)
    for place in range(sizes.max()):  # from the bottom up, so that a card moves its twin down
        there = rows[sizes > place]
        cards = records["stock"][there, place]
        depths[there, 1, cards] = depths[there, 0, cards]
        depths[there, 0, cards] = sizes[there] - place
    parts = games.views(rows, 0)[0].observations(), hands, depths
    return np.hstack([part.reshape(len(games), -1) for part in parts])
