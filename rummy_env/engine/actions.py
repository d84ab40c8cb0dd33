"""The action table: eight rows of 52, so that the legal moves of a row are one bitboard.

The first two rows are draw, take 1 to 102, and pass. In the others, `action = 52 * kind + card`.
"""

from rummy_env.engine.cards import CARDS, above, bit, same_rank
from rummy_env.engine.jit import inline

DRAW = 0  # the actions between these two are "take N", numbered N
PASS = 103

SET = 2  # a new set, named by the one card of its rank that it lacks
RUN = 3  # a new run, named by its lowest card
ON_SET = 4
ON_HIGH = 5
ON_LOW = 6
DISCARD = 7

ROWS = 8
NUM_ACTIONS = ROWS * CARDS
NO_ACTION = -1


@inline
def action_of(kind: int, card: int) -> int:
    return kind * CARDS + card


@inline
def cards_of(kind: int, card: int) -> int:
    """The cards that a meld, lay-off or discard moves."""
    cards = bit(card)
    if kind == SET:
        return same_rank(cards) ^ cards
    if kind == RUN:
        return cards | above(cards | above(cards))
    return cards
