"""Cards and melds as text. Output has one spelling; input may have any reasonable one."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from rummy_env.engine.actions import SET, faces_of
from rummy_env.engine.bits import count
from rummy_env.engine.cards import CARDS, JOKERS, RANKS, SUITS, bit, plus
from rummy_env.engine.cards import DECK as NATURAL_CARDS
from rummy_env.engine.melds import spot_of
from rummy_env.errors import InputError, quoted
from rummy_env.inputs.validate import MAX_TEXT

_SYMBOLS = str.maketrans(
    "\u2663\u2666\u2665\u2660\u2667\u2662\u2661\u2664,", "CDHSCDHS ", "\ufe0e\ufe0f\ufeff"
)


class Card(str):
    """A card is its own text, such as `7H`. `int(card)` is its place in an observation's plane.

    A joker is `JK`, and on the table `JK=7H`, which has the rank and suit of the card that it
    names. Either is number 52.
    """

    __slots__ = ()

    def __new__(cls, text: str) -> "Card":
        cards = parse_cards(text)
        if len(cards) != 1:
            raise InputError(f"{quoted(text)} is not one card: write one like 7H")
        return cards[0]

    @property
    def rank(self) -> str:
        """One of `A23456789TJQK`; empty for a joker that names no card."""
        return "" if self == JOKER else self[-2]

    @property
    def suit(self) -> str:
        """One of `CDHS`; empty for a joker that names no card."""
        return "" if self == JOKER else self[-1]

    @property
    def is_joker(self) -> bool:
        """Whether it is a joker, named or not."""
        return self.startswith(JOKER)

    @property
    def face(self) -> "Card":
        """The card that it stands for in a meld."""
        return _BY_TEXT[self[-2:]]

    @property
    def as_held(self) -> "Card":
        """The card as it is in a hand, where a joker names nothing."""
        return _BY_TEXT[self[:2]]

    def __int__(self) -> int:
        return _NUMBERS[self[:2]]


JOKER = str.__new__(Card, "JK")
DECK = (*(str.__new__(Card, rank + suit) for suit in SUITS for rank in RANKS), JOKER)  # by number
JOKER_AS = {card: str.__new__(Card, f"{JOKER}={card}") for card in DECK[:CARDS]}
_NUMBERS: dict[str, int] = {card: number for number, card in enumerate(DECK)}
_BY_TEXT: dict[str, Card] = {card: card for card in (*DECK, *JOKER_AS.values())}

Meld = tuple[Card, ...]


@functools.lru_cache(maxsize=4096)
def cards_in(held: int, twins: int = 0) -> tuple[Card, ...]:
    """The cards of a bitboard and its twins, by suit and then rank, with jokers last."""
    natural, twins, cards = int(held) & NATURAL_CARDS, int(twins), []
    while natural:
        low = natural & -natural
        cards += [DECK[low.bit_length() - 1]] * (2 if twins & low else 1)
        natural ^= low
    return (*cards, *[JOKER] * count(held & JOKERS))


def boards_of(cards: Iterable[Card]) -> tuple[int, int]:
    held = twins = 0
    for card in cards:
        held, twins = plus(held, twins, bit(int(card)))
    return held, twins


@functools.cache
def meld_cards(kind: int, card: int, size: int) -> Meld:
    """The faces of a meld as the engine stores it: a set in suit order, a run from low to high."""
    if kind == SET:
        fourth = bit(card) if size == 4 else 0
        return cards_in(faces_of(kind, card) | fourth)
    return tuple(DECK[card - card % 13 + (card + step) % 13] for step in range(size))


def spots_in(number: int, meld: Meld) -> list[int]:
    """The engine's spot for each card of the meld with that number on the table."""
    high_ace = len(meld) - 1 if meld[-2].rank == "K" != meld[-1].rank else None
    return [spot_of(number, int(card.face), at == high_ace) for at, card in enumerate(meld)]


def with_jokers(number: int, faces: Meld, joker_spots: list[int]) -> Meld:
    if not any(joker_spots):
        return faces
    spots = zip(faces, spots_in(number, faces), strict=True)
    return tuple(JOKER_AS[face] if spot in joker_spots else face for face, spot in spots)


def parse_cards(text: Any) -> list[Card]:
    """Read a text such as `7h, 10♠`, or a list of such texts, in any reasonable spelling."""
    if isinstance(text, list | tuple) and all(isinstance(part, str) for part in text):
        text = " ".join(text)
    if not isinstance(text, str):
        raise InputError(f"cards must be text such as '7H TS', not {quoted(text)}")
    return [parse_card(word) for word in words_of(text)]


def words_of(text: str) -> list[str]:
    if len(text) > MAX_TEXT:
        raise InputError(f"the text is over the limit of {MAX_TEXT} characters")
    plain = unicodedata.normalize("NFKC", text).translate(_SYMBOLS).upper()
    return re.sub(" ?= ?", "=", " ".join(plain.split())).split()


def parse_card(word: str) -> Card:
    name = word.replace("10", "T").replace("JOKER", JOKER)
    if name not in _BY_TEXT:
        raise InputError(
            f"{quoted(word)} is not a card: write a rank ({RANKS}), then a suit ({SUITS}); or JK "
            "for a joker, which in a meld is like JK=7H"
        )
    return _BY_TEXT[name]
