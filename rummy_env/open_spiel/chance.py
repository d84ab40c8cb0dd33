"""The probabilities of the cards. A card is its number, so twins are one outcome."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

Outcomes = list[tuple[int, float]]


def any_card(cards: Iterable[int]) -> Outcomes:
    """The chances of one card that is picked from these."""
    return _normalised(Counter(cards))


def next_card(pool: Counter[int], hand: Sequence[int], size: int) -> Outcomes:
    """The chances of the next card of a hand that is dealt in rising order.

    That order gives each hand one path through the tree, in place of one for each permutation.
    """
    lowest = hand[-1] if hand else 0
    cards = [card for card in pool if card >= lowest]
    return _normalised({card: count_hands(pool, [*hand, card], size) for card in cards})


def count_hands(pool: Counter[int], lowest: Sequence[int], size: int) -> int:
    """How many hands of `size` cards from the pool begin with these, when they are sorted."""
    last = lowest[-1]
    if max(lowest) > last:
        return 0
    below = Counter(card for card in lowest if card < last)
    ways_below = math.prod(math.comb(pool[card], copies) for card, copies in below.items())
    room = size - below.total()
    higher = sum(copies for card, copies in pool.items() if card > last)
    ways_on = 0
    for copies in range(lowest.count(last), min(pool[last], room) + 1):
        ways_on += math.comb(pool[last], copies) * math.comb(higher, room - copies)
    return ways_below * ways_on


def _normalised(weights: dict[int, int]) -> Outcomes:
    total = sum(weights.values())
    return [(card, weight / total) for card, weight in sorted(weights.items()) if weight]
