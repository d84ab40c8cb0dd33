"""A random history among all those that one seat cannot tell from the true one.

Nothing here is given a card that the seat has not seen.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from rummy_env.engine import kernels
from rummy_env.engine.actions import DRAW
from rummy_env.engine.state import VIEW, records_from
from rummy_env.errors import InputError
from rummy_env.game.cards import DECK, boards_of
from rummy_env.game.rules import Rules, blank_games
from rummy_env.open_spiel import chance
from rummy_env.open_spiel.clues import DEALT, Clues
from rummy_env.open_spiel.nodes import pack_of

_EMPTY = -1
_SWAPS_PER_SLOT = 20
_REPAIR_STEPS = 1000
_WORSENING = 0.05  # the chance that a repair keeps a swap for the worse, to leave a dead end
# Only a view that no deal leads to comes near these.
_MAX_FAILED_REPAIRS = 100
_MAX_ATTEMPTS = 200_000


def sample_history(clues: Clues, own_cards: Sequence[int], random: Random) -> list[int]:
    """The chance outcomes and moves of a deal that leads to the clues' view.

    Args:
        clues: What the seat has seen.
        own_cards: The cards that it was dealt and then drew, as far as it remembers them.
        random: The source of chance.
    """
    filling, failed_repairs = _Filling(clues, own_cards, random), 0
    for _ in range(_MAX_ATTEMPTS):
        filling.deal()
        if not filling.repair():
            failed_repairs += 1
            if failed_repairs == _MAX_FAILED_REPAIRS:
                break
        elif filling.mover_can_finish():
            pack = pack_of(clues.view.rules)
            if len(set(pack)) < len(pack):
                filling.mix()
            return filling.history()
    raise InputError("no deal leads to this view: play the deal from its start")


def sample_dealing(
    rules: Rules, upcard: int, player: int, own_cards: Sequence[int], random: Random
) -> list[int]:
    """The upcard and all the hands, for a player that has seen only its lowest cards so far."""
    pool, own = Counter(pack_of(rules)) - Counter([upcard]), list(own_cards)
    while len(own) < rules.hand_size:
        cards, chances = zip(*chance.next_card(pool, own, rules.hand_size), strict=True)
        own += random.choices(cards, chances)
    rest = sorted((pool - Counter(own)).elements())
    random.shuffle(rest)
    hands = [sorted(rest.pop() for _ in own) for _ in range(rules.players - 1)]
    hands.insert(player, own)
    return [upcard, *itertools.chain(*hands)]


class _Filling:
    """A card for each slot of the clues."""

    def __init__(self, clues: Clues, own_cards: Sequence[int], random: Random) -> None:
        self.clues, self.slots, self.random = clues, clues.slots, random
        self.cards = [_EMPTY] * len(self.slots)
        self.slots_of = defaultdict[int, list[int]](list)  # by player, oldest first
        for place, slot in enumerate(self.slots):
            self.slots_of[slot.player].append(place)
        self.remembered = dict(zip(self.slots_of[clues.viewer], own_cards, strict=False))
        self.open_slots: list[list[int]] = [[] for _ in clues.pools]  # by pool
        for place, slot in enumerate(self.slots):
            if place not in self.remembered:
                self.open_slots[slot.pool].append(place)
        self.times_shown: dict[tuple[int, int], list[int]] = {}  # by player and card
        for player, time, card in clues.shown:
            self.times_shown.setdefault((player, card), []).append(time)

        view = clues.view
        self.mover = clues.player_at(view.to_move)
        has_duty = view.phase == "play" and bool(view.owed or view.barred)
        self.is_mover_bound = has_duty and view.to_move != view.seat
        self.game = blank_games(view.rules, 1)
        self.game["seen"] = records_from(view._data, VIEW)

    def deal(self) -> None:
        """Put each shown card in a random earlier slot of its player, and shuffle in the rest.

        Without twins or jokers this is uniform, since the number of slots that a card can choose
        from does not depend on the choices before it.
        """
        self.cards = [_EMPTY] * len(self.slots)
        left = [pool.copy() for pool in self.clues.pools]

        def put(place: int, card: int) -> None:
            self.cards[place] = card
            left[self.slots[place].pool][card] -= 1

        for place, card in self.remembered.items():
            put(place, card)
        placed = Counter(self.remembered.values())
        for player, time, card in self.clues.shown:
            if player == self.clues.viewer and placed[card]:
                placed[card] -= 1
                continue
            places = [
                place
                for place in self._slots_before(player, time)
                if self.cards[place] == _EMPTY and left[self.slots[place].pool][card] > 0
            ]
            if places:
                put(self.random.choice(places), card)
        for pool, places in zip(left, self.open_slots, strict=True):
            rest = sorted(pool.elements())
            self.random.shuffle(rest)
            for place in places:
                if self.cards[place] == _EMPTY:
                    self.cards[place] = rest.pop()

    def repair(self) -> bool:
        """Swap cards until every shown card has a slot, and return whether that worked.

        After a refill, a card and its twin can lie in different pools. `deal` may then take the
        wrong one, and find no slot for a later card.
        """
        for _ in range(_REPAIR_STEPS):
            unexplained = [key for key in self.times_shown if self._missing(*key)]
            if not unexplained:
                return True
            player, card = self.random.choice(unexplained)
            swaps = [
                (here, there)
                for here in self._slots_before(player, self.times_shown[player, card][-1])
                if here not in self.remembered and self.cards[here] != card
                for there in self.open_slots[self.slots[here].pool]
                if self.cards[there] == card
            ]
            if not swaps:
                return False
            here, there = self.random.choice(swaps)
            before = self._missing_around(here, there)
            self._swap(here, there)
            if self._missing_around(here, there) > before and self.random.random() > _WORSENING:
                self._swap(here, there)
        return False

    def mix(self) -> None:
        """Try many random swaps, and keep those that leave the deal consistent.

        `deal` is twice too likely to give a player both twins, since either could be the one that
        was shown. These swaps are a Metropolis chain, whose stationary distribution is uniform.
        """
        places = list(itertools.chain(*self.open_slots))
        for here in self.random.choices(places, k=_SWAPS_PER_SLOT * len(places)):
            there = self.random.choice(self.open_slots[self.slots[here].pool])
            one, other = self.slots[here].player, self.slots[there].player
            self._swap(here, there)
            is_consistent = not (
                self._missing(one, self.cards[there]) or self._missing(other, self.cards[here])
            )
            if is_consistent and one != other and self.mover in (one, other):
                is_consistent = self.mover_can_finish()
            if not is_consistent:
                self._swap(here, there)

    def mover_can_finish(self) -> bool:
        """Whether a mover that has taken from the pile holds cards with which to end its turn.

        Earlier turns need no such check, since the cards that ended them were shown.
        """
        if not self.is_mover_bound:
            return True
        view = self.clues.view
        hand = Counter(self.cards[place] for place in self.slots_of[self.mover])
        hand.subtract(shown.card for shown in self.clues.shown if shown.player == self.mover)
        cards = [*view.known[view.to_move], *(DECK[card] for card in hand.elements())]
        self.game["held"][0, view.to_move], self.game["twins"][0, view.to_move] = boards_of(cards)
        kernels.complete_position(self.game)
        return bool(self.game["seen"]["legal"].any())

    def history(self) -> list[int]:
        """The chance outcomes and the moves, in the order of the game tree."""
        filled = list(zip(self.slots, self.cards, strict=True))
        hands = sorted((slot.player, card) for slot, card in filled if slot.time == DEALT)
        drawn = {slot.time: card for slot, card in filled}
        history = [self.clues.upcard, *(card for _, card in hands)]
        for time, action in enumerate(self.clues.actions):
            history.append(action)
            if action == DRAW:
                history.append(drawn[time])
        return history

    def _slots_before(self, player: int, time: int) -> list[int]:
        return [place for place in self.slots_of[player] if self.slots[place].time < time]

    def _missing(self, player: int, card: int) -> int:
        """How many times the player showed the card without having got it."""
        times_shown = self.times_shown.get((player, card))
        if not times_shown:
            return 0
        got = [self.slots[at].time for at in self.slots_of[player] if self.cards[at] == card]
        used = 0
        for time in times_shown:
            if used < len(got) and got[used] < time:
                used += 1
        return len(times_shown) - used

    def _missing_around(self, *places: int) -> int:
        """`_missing` for all that a swap of these slots can change."""
        players = {self.slots[place].player for place in places}
        return sum(self._missing(player, self.cards[at]) for player in players for at in places)

    def _swap(self, here: int, there: int) -> None:
        self.cards[here], self.cards[there] = self.cards[there], self.cards[here]
