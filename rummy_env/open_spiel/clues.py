"""What a seat's view and its history tell about the cards that were given out face down.

Seats are counted from the one that opened the deal, as OpenSpiel counts its players.
"""

from collections import Counter
from types import SimpleNamespace
from typing import Any, NamedTuple

from rummy_env.engine.actions import DRAW
from rummy_env.engine.dealing import must_refill
from rummy_env.engine.state import NOBODY
from rummy_env.game.history import Event
from rummy_env.game.view import View
from rummy_env.open_spiel.nodes import pack_of

DEALT = -1  # as a time: before the first move


class Slot(NamedTuple):
    """A place for one face-down card."""

    player: int  # who got it, or NOBODY while it lies in the stock
    time: int  # the number of the move that drew it, or DEALT
    pool: int  # 0 for the pack, and one more for each refill of the stock


class Shown(NamedTuple):
    """A card that a player was not known to hold, and so must have got in an earlier slot."""

    player: int
    time: int
    card: int
    first_pool: int  # every copy from the pools before this one had been shown already


class Clues:
    """The slots of a deal so far, the cards that can be in them, and those that have been shown.

    Attributes:
        slots: The hands, then the draws in order, and then the rest of the stock.
        pools: For the pack and for each refill, the cards that fill its slots.
        shown: In order. The viewer's hand counts as shown after the last move.
        fits: Whether the history leads from a fresh deal with this upcard to the view's table.
    """

    def __init__(self, view: View, upcard: int) -> None:
        rules, history = view.rules, view.history
        self.view, self.upcard = view, upcard
        self.opener = history[0].seat if history else view.to_move
        self.viewer = self.player_at(view.seat)
        self.actions = [int(event.move) for event in history]
        self.pools = [Counter(pack_of(rules)) - Counter([upcard])]
        players = range(rules.players)
        self.slots = [Slot(player, DEALT, 0) for player in players for _ in range(rules.hand_size)]
        self.shown: list[Shown] = []
        self.fits = True
        self._pile = [upcard]
        self._stock_size = self.pools[0].total() - len(self.slots)
        self._unshown = self.pools[0].copy()
        self._first_pools: dict[int, int] = {}  # by card
        self._passed_by_opener = set[int]()
        self._taken = [Counter[int]() for _ in players]  # from the pile, and still held

        for time, event in enumerate(history):
            self._follow(time, event)
        if view.phase == "draw":
            self._begin_turn()
        for card in view.hand:
            self._show(self.viewer, len(history), int(card))
        self.slots += [Slot(NOBODY, len(history), len(self.pools) - 1)] * self._stock_size
        self.fits &= self._leads_to_the_view()

    def player_at(self, seat: int) -> int:
        return (seat - self.opener) % self.view.rules.players

    def _follow(self, time: int, event: Event) -> None:
        player, cards = self.player_at(event.seat), list(map(int, event.cards))
        if event.move.kind in ("draw", "take") and not event.is_call:
            self._begin_turn()
        if event.move == DRAW:
            self.slots.append(Slot(player, time, len(self.pools) - 1))
            self._stock_size -= 1
            if player == 0:
                self._passed_by_opener.update(self._pile[-1:])
        elif event.move.kind == "take" or event.is_call:
            self.fits &= self._pile[-len(cards) :] == cards
            del self._pile[-len(cards) :]
            if event.move.kind == "take":  # the card of a Rummy call goes straight to the table
                self._taken[player].update(cards)
        else:
            for card in cards:
                self._show(player, time, card)
            if event.move.kind == "discard":
                self._pile += cards

    def _begin_turn(self) -> None:
        table: Any = SimpleNamespace(
            rules=self.view.rules, stock_size=self._stock_size, pile_size=len(self._pile)
        )
        if must_refill(table):
            *stock, top = self._pile
            self._first_pools |= {
                card: len(self.pools) for card in stock if not self._unshown[card]
            }
            self._unshown.update(stock)
            self.pools.append(Counter(stock))
            self._pile, self._stock_size = [top], len(stock)

    def _show(self, player: int, time: int, card: int) -> None:
        if self._taken[player][card]:
            self._taken[player][card] -= 1
        else:
            self.shown.append(Shown(player, time, card, self._first_pools.get(card, 0)))
            self._unshown[card] -= 1
            self.fits &= self._unshown[card] >= 0

    def _leads_to_the_view(self) -> bool:
        view = self.view
        return (
            self._pile == list(map(int, view.pile))
            and self._stock_size == view.stock_size
            and self._passed_by_opener == set(map(int, view.passed[self.opener]))
            and sum(event.move.kind == "discard" for event in view.history) == view.turns
            and sum(event.move.kind == "meld" for event in view.history) == len(view.melds)
            and (bool(view.history) or view.phase == "draw")
            and (bool(view.history) or set(view.hand_sizes) == {view.rules.hand_size})
        )


def possible_upcards(view: View) -> list[int]:
    """The opener either took the upcard or passed it. All else that it passed was a discard."""
    if not view.history:
        return list(map(int, view.pile[:1]))
    first = view.history[0]
    discards = {card for thrown in view.thrown for card in thrown}
    passed = sorted(view.passed[first.seat], key=lambda card: card in discards)
    return list(map(int, first.cards[:1] or passed))
