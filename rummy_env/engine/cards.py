"""Cards and sets of cards.

A `card` is the number `13 * suit + rank`, or JOKER. A name in the plural is a bitboard, with bit
`card` set for each card in it. Where two decks can give a card twice, a second bitboard holds the
`twins`. Jokers have no twins: several fill the bits from JOKER upwards.
"""

from rummy_env.engine.bits import count
from rummy_env.engine.jit import inline

RANKS = "A23456789TJQK"
SUITS = "CDHS"
CARDS = JOKER = 52
MAX_JOKERS = 4

DECK = (1 << CARDS) - 1
JOKERS = ((1 << MAX_JOKERS) - 1) << JOKER
ONE_OF_EACH = DECK | (1 << JOKER)
ONE_SUIT = (1 << 13) - 1
ACES = 1 | (1 << 13) | (1 << 26) | (1 << 39)
QUEENS = ACES << 11
KINGS = ACES << 12


@inline
def bit(card: int) -> int:
    return 1 << card


@inline
def rank_of(card: int) -> int:
    return (card & 63) % 13  # quicker if it cannot be negative


@inline
def above(cards: int) -> int:
    """Each card one rank up, the ace above the king. Like the next three, it drops jokers."""
    return ((cards & (DECK ^ KINGS)) << 1) | ((cards & KINGS) >> 12)


@inline
def below(cards: int) -> int:
    """Each card one rank down, the king below the ace."""
    return ((cards & (DECK ^ ACES)) >> 1) | ((cards & ACES) << 12)


@inline
def other_suits(cards: int) -> tuple[int, int, int]:
    """The same ranks, moved round by one, two and three suits."""
    cards &= DECK
    return (
        ((cards & (DECK >> 13)) << 13) | (cards >> 39),
        ((cards & (DECK >> 26)) << 26) | (cards >> 26),
        ((cards & (DECK >> 39)) << 39) | (cards >> 13),
    )


@inline
def same_rank(cards: int) -> int:
    """All four suits of every rank among `cards`."""
    return ((cards | (cards >> 13) | (cards >> 26) | (cards >> 39)) & ONE_SUIT) * ACES


@inline
def deck_of(ranks: int, suits: int) -> int:
    """The cards of a deck that has only the lowest ranks of the first suits."""
    return (ACES & (bit(13 * suits) - 1)) * (bit(ranks) - 1)


@inline
def jokers(number: int) -> int:
    """The bitboard of that many jokers."""
    return bit(JOKER + number) - bit(JOKER)


@inline
def plus(held: int, twins: int, cards: int) -> tuple[int, int]:
    """Add one copy of each of `cards`, which have one joker at most."""
    twice = held & cards
    if twice > DECK:
        return held | cards | ((held & JOKERS) << 1), twins | (twice & DECK)
    return held | cards, twins | twice


@inline
def minus(held: int, twins: int, cards: int) -> tuple[int, int]:
    """Remove one copy of each of `cards`, where there is one."""
    if cards > DECK:
        jokers_left = (held >> count(cards & JOKERS)) & JOKERS
        held, cards = (held & DECK) | jokers_left, cards & DECK
    return (held & ~cards) | (twins & cards), twins & ~cards
