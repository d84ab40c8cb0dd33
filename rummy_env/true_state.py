"""The true state as an array, for central critics. No agent is given any of it."""

import numpy as np
from gymnasium import spaces

from rummy_env.encoding import box_of, observation_fields
from rummy_env.engine.cards import CARDS
from rummy_env.engine.layout import Field
from rummy_env.engine.state import MAX_CARDS, Array
from rummy_env.game import Game
from rummy_env.notation import parse_cards


def state_space(players: int) -> spaces.Box:
    hidden = [Field("hands", players * CARDS, 0, 2), Field("stock", 2 * CARDS, 0, MAX_CARDS)]
    return box_of(observation_fields(players, "standard") + hidden)


def encode_state(game: Game) -> Array:
    """Seat 0's observation, each seat's hand, and the depth in the stock of each card and twin."""
    position = game.position()
    hands = np.zeros((game.rules.players, CARDS), np.int8)
    for seat, hand in enumerate(position["hands"]):
        for card in parse_cards(hand):
            hands[seat, int(card)] += 1
    stock = np.zeros((2, CARDS), np.int8)
    for depth, card in enumerate(parse_cards(position["stock"]), start=1):
        stock[1 if stock[0, int(card)] else 0, int(card)] = depth
    return np.concatenate([game.view(0).observation(), hands.ravel(), stock.ravel()])
