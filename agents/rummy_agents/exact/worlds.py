"""Every way that the hidden cards can lie, and what the engine makes of a move in each.

A *table* is all that both players have seen so far, held as a game with any hidden cards. A *world*
is a table with both hands. The stock is whatever is left, and any of its cards may be drawn next.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from rummy_env import Game, Rules
from rummy_env.compiled import (
    Array,
    GameRecord,
    bit,
    blank_games,
    count_legal,
    helper,
    kernel,
    lowest,
    nth_legal,
    play,
    show_to_mover,
)
from rummy_env.sim import GameArray


class Worlds(NamedTuple):
    table: Array  # a row of the tables
    hands: Array  # bitboards, as [worlds, 2]
    last_moves: Array  # each seat's latest move, by its number in the tree, as [worlds, 2]
    chance: Array  # of any one way in which the cards could have come

    def take(self, rows: Array) -> "Worlds":
        return Worlds(*(array[rows] for array in self))


def count_deals(rules: Rules) -> int:
    """In how many ways a card can be turned up and two hands dealt."""
    cards, size = len(rules.pack), rules.hand_size
    return cards * math.comb(cards - 1, size) * math.comb(cards - 1 - size, size)


def every_deal(rules: Rules) -> tuple[GameArray, Worlds]:
    """A table for each card that can be turned up, and all their worlds."""
    size = rules.hand_size
    tables, dealt = [], []
    for table, card in enumerate(rules.pack):
        tables.append(Game.from_position({"hands": [size, size], "pile": card}, rules))
        others = [bit(int(other)) for other in rules.pack if other != card]
        hands = np.array([sum(hand) for hand in itertools.combinations(others, size)])
        first, second = np.nonzero((hands[:, None] & hands) == 0)
        dealt.append(np.column_stack([np.full(len(first), table), hands[first], hands[second]]))
    deals = np.concatenate(dealt)
    chance = np.full(len(deals), 1 / len(deals))
    worlds = Worlds(deals[:, 0].copy(), deals[:, 1:].copy(), np.zeros((len(deals), 2), int), chance)
    return GameArray.of(tables), worlds


def as_games(tables: GameArray, worlds: Worlds) -> GameArray:
    games = tables.take(worlds.table)
    _seat_all(games.records, worlds.hands)
    return games


def legal_actions(games: GameArray) -> tuple[Array, Array]:
    """How many the mover has in each game, and all of them in order."""
    counts = np.empty(len(games), np.int64)
    _count_all(games.seen, counts)
    actions = np.empty(counts.sum(), np.int64)
    _list_all(games.seen, actions)
    return counts, actions


def play_moves(
    tables: GameArray, worlds: Worlds, actions: Array, draws: Array
) -> tuple[Array, Array]:
    """Play an action in each world, with the `draws`th card of its stock on top.

    The worlds' hands change in place. Returns where the deal has ended, and seat 0's lead there.
    """
    ended, leads = np.empty(len(actions), bool), np.empty(len(actions))
    scratch = blank_games(tables.rules, 1)
    _play_all(tables.records, worlds.table, worlds.hands, actions, draws, scratch, ended, leads)
    return ended, leads


@kernel
def _count_all(views: Array, counts: Array) -> None:
    for row in range(len(views)):
        counts[row] = count_legal(views[row])


@kernel
def _list_all(views: Array, actions: Array) -> None:
    listed = 0
    for row in range(len(views)):
        for place in range(count_legal(views[row])):
            actions[listed] = nth_legal(views[row], place)
            listed += 1


@kernel
def _seat_all(games: Array, hands: Array) -> None:
    for row in range(len(games)):
        _deal_hidden(games[row], hands[row], 0)


@kernel
def _play_all(
    tables: Array,
    table: Array,
    hands: Array,
    actions: Array,
    draws: Array,
    scratch: Array,
    ended: Array,
    leads: Array,
) -> None:
    for row in range(len(actions)):
        scratch[0] = tables[table[row]]
        game = scratch[0]
        _deal_hidden(game, hands[row], draws[row])
        play(game, actions[row])
        hands[row, 0], hands[row, 1] = game.held[0], game.held[1]
        ended[row] = game.deal_ended
        leads[row] = game.deal_scores[0] - game.deal_scores[1]


@helper
def _deal_hidden(game: GameRecord, hands: Array, draw: int) -> None:
    """Give out these hands, and stack the other hidden cards with the `draw`th lowest on top."""
    size = game.seen.stock_size
    hidden = game.held[0] | game.held[1]
    for place in range(size):
        hidden |= bit(game.stock[place])
    game.held[0], game.held[1] = hands[0], hands[1]
    stock = hidden & ~hands[0] & ~hands[1]
    for place in range(size):
        game.stock[place] = lowest(stock)
        stock &= stock - 1
    if size:
        game.stock[size - 1], game.stock[draw] = game.stock[draw], game.stock[size - 1]
    show_to_mover(game)
