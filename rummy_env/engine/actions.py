"""The action table: rows of 52, so that the legal moves of a row are one bitboard.

The first two rows are draw, take 1 to 102, and pass. In the others, `action = 52 * kind + card`.
Jokers add a 53rd discard, and after it the rows of melds and lay-offs with a joker.
"""

from rummy_env.engine.cards import CARDS, JOKER, above, bit, other_suits, same_rank
from rummy_env.engine.jit import cold, inline

DRAW = 0  # the actions between these two are "take N", numbered N
PASS = 103

SET = 2  # a new set, named by the one card of its rank that it lacks
RUN = 3  # a new run, named by its lowest card
ON_SET = 4
ON_HIGH = 5
ON_LOW = 6
DISCARD = 7
ROWS = 8

JOKER_SET = 8  # three rows: the joker stands one, two or three suits on from the lacking card
JOKER_RUN = 11  # three rows: the joker is the lowest, the middle or the top card
JOKER_LAY_OFF = 14  # three rows, as from ON_SET, by the card that the joker names
ALL_ROWS = 17

NUM_ACTIONS = ROWS * CARDS
MAX_ACTIONS = ALL_ROWS * CARDS + 1
NO_ACTION = -1


@inline
def action_of(kind: int, card: int) -> int:
    return kind * CARDS + card + (kind > DISCARD)


@inline
def kind_and_card(action: int) -> tuple[int, int]:
    kind = ((action - (action >= NUM_ACTIONS)) & 1023) // CARDS  # quicker if it cannot be negative
    return kind, action - action_of(kind, 0)


@inline
def shape_of(kind: int) -> int:
    """The kind that a move would be if its joker were the card that it names."""
    if kind < JOKER_SET:
        return kind
    if kind < JOKER_LAY_OFF:
        return SET if kind < JOKER_RUN else RUN
    return ON_SET + kind - JOKER_LAY_OFF


@inline
def faces_of(shape: int, card: int) -> int:
    """The cards that a meld, lay-off or discard shows."""
    cards = bit(card)
    if shape == SET:
        return same_rank(cards) ^ cards
    if shape == RUN:
        return cards | above(cards | above(cards))
    return cards


@cold
def named_by(kind: int, card: int) -> int:
    """The card that the joker of a move names, as a bitboard."""
    named = bit(card)
    if kind < JOKER_RUN:
        return other_suits(named)[kind - JOKER_SET]
    for _ in range(kind - JOKER_RUN if kind < JOKER_LAY_OFF else 0):
        named = above(named)
    return named


@inline
def cards_of(kind: int, card: int) -> int:
    """The cards that a meld, lay-off or discard takes from the hand."""
    faces = faces_of(shape_of(kind), card)
    return faces if kind < JOKER_SET else (faces ^ named_by(kind, card)) | bit(JOKER)
