"""A node of one deal's game tree: the engine's game, with a chance node before each hidden card."""

import functools
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.actions import DRAW
from rummy_env.engine.rewards import DEAL, POINTS, POINTS_PER_REWARD, RUNNING
from rummy_env.engine.state import NOBODY, Array
from rummy_env.errors import IllegalMove
from rummy_env.game.cards import DECK, boards_of
from rummy_env.game.game import Game
from rummy_env.game.rules import Rules
from rummy_env.open_spiel import chance


@functools.lru_cache(maxsize=64)
def pack_of(rules: Rules) -> tuple[int, ...]:
    """The number of each card in the game, once for each copy."""
    return tuple(map(int, rules.pack))


def cards_to_deal(rules: Rules) -> int:
    """The hands and the upcard, which is the card that starts the pile."""
    return 1 + rules.players * rules.hand_size


@dataclass(frozen=True)
class Node:
    """A node never changes, so clones of a state share it."""

    rules: Rules
    dealt: tuple[int, ...] = ()  # the upcard, and then each seat's hand in rising order
    game: Game | None = None  # once all of those are dealt
    moves: tuple[tuple[int, int], ...] = ()  # each with the seat before the action
    draws: tuple[tuple[int, int], ...] = ()  # each with the seat before the card
    to_move: int = NOBODY
    is_drawing: bool = False  # the last move is a draw, which the engine plays once it has a card
    returns: tuple[float, ...] = ()  # once the deal is over

    @property
    def is_chance(self) -> bool:
        return self.game is None or self.is_drawing

    def dealt_to(self, seat: int) -> tuple[int, ...]:
        first = 1 + seat * self.rules.hand_size
        return self.dealt[first : first + self.rules.hand_size]

    def drawn_by(self, seat: int) -> tuple[int, ...]:
        return tuple(card for drawer, card in self.draws if drawer == seat)

    def cards_given_to(self, seat: int) -> tuple[int, ...]:
        return self.dealt_to(seat) + self.drawn_by(seat)

    def moves_seen_by(self, seat: int) -> list[tuple[int, int, int | None]]:
        """Each move's seat and action, with the card if it is a draw of this seat's."""
        drawn = iter(self.drawn_by(seat))
        return [
            (mover, action, next(drawn, None) if (mover, action) == (seat, DRAW) else None)
            for mover, action in self.moves
        ]

    @functools.cached_property
    def legal_actions(self) -> list[int]:
        assert self.game
        return list(map(int, self.game.legal_moves()))

    def chance_outcomes(self) -> chance.Outcomes:
        if self.game:
            return chance.any_card(_stock_of(self.game).tolist())
        if not self.dealt:
            return chance.any_card(pack_of(self.rules))
        return chance.next_card(*self._hand_in_dealing(), self.rules.hand_size)

    def child(self, action: int) -> Self:
        """The node after a move or a chance outcome. An impossible one raises IllegalMove."""
        if self.game is None:
            return self._after_dealing(action)
        if self.returns:
            raise IllegalMove("the deal is over")
        if self.is_drawing:
            game = self.game.copy()
            _put_on_top(_stock_of(game), action)
            return self._after_playing(game, DRAW, draws=(*self.draws, (self.to_move, action)))
        moves = (*self.moves, (self.to_move, action))
        if action == DRAW and DRAW in self.legal_actions:
            return replace(self, moves=moves, is_drawing=True)
        return self._after_playing(self.game.copy(), action, moves=moves)

    def _hand_in_dealing(self) -> tuple[Counter[int], tuple[int, ...]]:
        """The cards from which the next hand comes, and what it has of them so far."""
        first = len(self.dealt) - (len(self.dealt) - 1) % self.rules.hand_size
        pool = Counter(pack_of(self.rules))
        pool.subtract(self.dealt[:first])
        return pool, self.dealt[first:]

    def _after_dealing(self, card: int) -> Self:
        is_possible = card in pack_of(self.rules)
        if is_possible and self.dealt:
            pool, hand = self._hand_in_dealing()
            is_possible = chance.count_hands(pool, [*hand, card], self.rules.hand_size) > 0
        if not is_possible:
            raise _no_outcome(card)
        node = replace(self, dealt=(*self.dealt, card))
        if len(node.dealt) < cards_to_deal(self.rules):
            return node
        game = node._dealt_game()
        return replace(node, game=game, to_move=game.to_move)

    def _dealt_game(self) -> Game:
        """A first deal with these cards. Reading them as a position would be far slower."""
        game = _any_first_deal(self.rules).copy()
        records = game._array.records
        for seat in range(self.rules.players):
            hand = boards_of(DECK[card] for card in self.dealt_to(seat))
            records["held"][0, seat], records["twins"][0, seat] = hand
        records["seen"]["pile"][0, 0] = self.dealt[0]
        stock = Counter(pack_of(self.rules)) - Counter(self.dealt)
        _stock_of(game)[:] = list(stock.elements())
        kernels.complete_position(records)
        return game

    def _after_playing(self, game: Game, action: int, **changes: Any) -> Self:
        seen, rewards = game._array.seen, np.zeros(self.rules.players)
        max_deals = seen["rules"]["max_deals"]
        max_deals[0] = 1  # or the engine would clear the table for another deal
        status, to_move, _ = game._step(action, DEAL, POINTS, rewards)
        max_deals[0] = self.rules.max_deals
        if status != RUNNING:
            changes["returns"] = _in_points(rewards, self.rules)
            # The scores tell what the hands were worth, which is in no information state.
            seen["totals"], seen["opened"], seen["winner"] = 0, 0, NOBODY
        return replace(self, game=game, to_move=to_move, is_drawing=False, **changes)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


@functools.lru_cache(maxsize=64)
def _any_first_deal(rules: Rules) -> Game:
    return Game(rules, seed=0)


def _in_points(rewards: Array, rules: Rules) -> tuple[float, ...]:
    """A lead over the mean of the other sides is a whole number of points over their number."""
    others = rules.sides - 1
    return tuple(round(reward * POINTS_PER_REWARD * others) / others for reward in rewards.tolist())


def _stock_of(game: Game) -> Array:
    """The engine's own stock, top last. Its order means nothing, since chance picks each card."""
    array = game._array
    return array.records["stock"][0, : array.seen["stock_size"][0]]


def _put_on_top(stock: Array, card: int) -> None:
    cards = stock.tolist()
    if card not in cards:
        raise _no_outcome(card)
    stock[cards.index(card)], stock[-1] = cards[-1], card


def _no_outcome(card: int) -> IllegalMove:
    return IllegalMove(f"card {card} cannot come next: choose one of the state's chance_outcomes()")
