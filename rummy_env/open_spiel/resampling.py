"""A random history among all those that one seat cannot tell from the true one.

Nothing here is given a card that the seat has not seen.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from rummy_env.engine import kernels
from rummy_env.engine.actions import DRAW
from rummy_env.engine.state import VIEW, records_from
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game.cards import DECK, boards_of
from rummy_env.game.rules import Rules, blank_games
from rummy_env.game.view import View
from rummy_env.open_spiel import chance
from rummy_env.open_spiel.clues import DEALT, Clues, Shown, possible_upcards
from rummy_env.open_spiel.nodes import Node, pack_of

_SWAPS_PER_SLOT = 20
_WANDERING = 0.1  # the chance that a crowded card takes any slot, to leave a dead end
_STEPS_PER_CARD = 30
# Only a view that no deal leads to should come near these.
_MAX_DEAD_ENDS = 200
_MAX_ATTEMPTS = 200_000


def sample_history(
    view: View, upcard: int | None, own_cards: Sequence[int], random: Random
) -> list[int]:
    """The chance outcomes and moves of a deal that leads to a view. Its opener is player 0.

    Args:
        upcard: The card that started the pile, if the seat remembers it.
        own_cards: The cards that it was dealt and then drew, as far as it remembers them.
    """
    upcards = possible_upcards(view) if upcard is None else [upcard]
    readings = [Clues(view, card) for card in upcards]
    fillings = [_Filling(clues, own_cards, random) for clues in readings if clues.fits]
    # They take turns, so that an upcard which no deal fits does not use up the time.
    for filling in itertools.islice(itertools.cycle(fillings), _MAX_ATTEMPTS):
        if filling.try_to_fill():
            history = filling.history()
            # A wrong upcard can fit the cards, and still change which pile calls were on offer.
            if len(fillings) == 1 or _is_legal(view.rules, history):
                return history
            filling.dead_ends += 1
        if filling.dead_ends == _MAX_DEAD_ENDS:
            break
    raise InputError("OpenSpiel needs the deal's history: play the deal from its start")


def _is_legal(rules: Rules, history: list[int]) -> bool:
    try:
        functools.reduce(Node.child, history, Node(rules))
    except IllegalMove:
        return False
    return True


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
        self.cards = list[int]()
        self.dead_ends = 0
        self.slots_of = defaultdict[int, list[int]](list)  # by player, oldest first
        for place, slot in enumerate(self.slots):
            self.slots_of[slot.player].append(place)
        self.remembered = dict(zip(self.slots_of[clues.viewer], own_cards, strict=False))
        self.open_slots: list[list[int]] = [[] for _ in clues.pools]  # by pool
        self.pools = [pool.copy() for pool in clues.pools]  # less the remembered cards
        for place, slot in enumerate(self.slots):
            if place in self.remembered:
                self.pools[slot.pool][self.remembered[place]] -= 1
            else:
                self.open_slots[slot.pool].append(place)

        self.times_shown: dict[tuple[int, int], list[int]] = {}  # by player and card
        self.to_place: list[Shown] = []
        own_placed = Counter(self.remembered.values())
        for shown in clues.shown:
            self.times_shown.setdefault((shown.player, shown.card), []).append(shown.time)
            if shown.player == clues.viewer and own_placed[shown.card]:
                own_placed[shown.card] -= 1
            else:
                self.to_place.append(shown)
        self.slots_for = {shown: self._slots_for(shown) for shown in self.to_place}

        view = clues.view
        self.mover = clues.player_at(view.to_move)
        has_duty = view.phase == "play" and bool(view.owed or view.barred)
        self.is_mover_bound = has_duty and view.to_move != view.seat
        self.game = blank_games(view.rules, 1)
        self.game["seen"] = records_from(view._data, VIEW)

    def try_to_fill(self) -> bool:
        """Fill the slots at random, and return whether the result fits the clues."""
        placed = self.place_shown_cards()
        if placed is None:
            self.dead_ends += 1
            return False
        self.fill_in({place: shown.card for place, shown in placed.items()})
        if not self.mover_can_finish():
            return False
        pack = pack_of(self.clues.view.rules)
        if len(set(pack)) < len(pack):
            self.mix()
        return True

    def place_shown_cards(self) -> dict[int, Shown] | None:
        """Put each shown card in a random earlier slot of its player; None if that gets stuck.

        Without twins or jokers this is uniform, since the number of slots that a card can choose
        from does not depend on the choices before it. With them, copies of a card can lie in
        different pools after a refill, and a wrong choice leaves a later card without a slot. That
        card then pushes another out, which looks for a slot in its turn.
        """
        placed: dict[int, Shown] = {}
        copies = defaultdict[tuple[int, int], list[int]](list)  # their slots, by pool and card

        def in_the_way(place: int, card: int) -> set[int]:
            pool = self.slots[place].pool
            taken = {place} if place in placed else set()
            if (
                len(copies[pool, card]) == self.pools[pool][card]
                and place not in copies[pool, card]
            ):
                taken.add(self.random.choice(copies[pool, card]))
            return taken

        waiting = self.to_place[::-1]
        for _ in range(_STEPS_PER_CARD * len(waiting)):
            shown = waiting.pop()
            places = self.slots_for[shown]
            if not places:
                break
            blocked = {place: in_the_way(place, shown.card) for place in places}
            fewest = min(map(len, blocked.values()))
            if not fewest or self.random.random() > _WANDERING:
                places = [place for place in places if len(blocked[place]) == fewest]
            if fewest:  # a pool with few slots must be tried as often as one with many
                pool = self.random.choice(sorted({self.slots[place].pool for place in places}))
                places = [place for place in places if self.slots[place].pool == pool]
            place = self.random.choice(places)
            for other in sorted(blocked[place]):
                pushed_out = placed.pop(other)
                copies[self.slots[other].pool, pushed_out.card].remove(other)
                waiting.append(pushed_out)
            placed[place] = shown
            copies[self.slots[place].pool, shown.card].append(place)
            if not waiting:
                return placed
        return None if self.to_place else placed

    def fill_in(self, placed: dict[int, int]) -> None:
        """Shuffle what is left of each pool into its other slots."""
        cards = self.remembered | placed
        for pool, places in zip(self.pools, self.open_slots, strict=True):
            rest = sorted((pool - Counter(placed[at] for at in places if at in placed)).elements())
            self.random.shuffle(rest)
            cards.update(zip([at for at in places if at not in placed], rest, strict=True))
        self.cards = [cards[place] for place in range(len(self.slots))]

    def mix(self) -> None:
        """Try many random swaps, and keep those that leave the deal consistent.

        So far a player is twice too likely to have both twins, since either could be the one that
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

    def _slots_for(self, shown: Shown) -> list[int]:
        """The open slots from which a shown card can have come."""
        return [
            place
            for pool in range(shown.first_pool, len(self.pools))
            if self.pools[pool][shown.card] > 0
            for place in self.open_slots[pool]
            if self.slots[place].player == shown.player and self.slots[place].time < shown.time
        ]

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

    def _swap(self, here: int, there: int) -> None:
        self.cards[here], self.cards[there] = self.cards[there], self.cards[here]
