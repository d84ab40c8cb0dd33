"""Cards and moves as text. Output has one spelling; input may have any reasonable one."""

import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from rummy_env.engine import actions as table
from rummy_env.engine.actions import NUM_ACTIONS, action_of, cards_of
from rummy_env.engine.cards import CARDS, RANKS, SUITS
from rummy_env.engine.state import Array
from rummy_env.errors import IllegalMove, InputError, quoted

MAX_TEXT = 2000
_SYMBOLS = str.maketrans(
    "\u2663\u2666\u2665\u2660\u2667\u2662\u2661\u2664,", "CDHSCDHS ", "\ufe0e\ufe0f\ufeff"
)
_PLACES = {table.ON_SET: "set", table.ON_HIGH: "high", table.ON_LOW: "low"}
_FORMS = "draw, take 2, meld 7C 7D 7S, layoff 7H set (or high, or low), discard 9D, pass"


class Card(str):
    """A card is its own text, such as `7H`. `int(card)` is its place in an observation's plane."""

    __slots__ = ()

    def __new__(cls, text: str) -> "Card":
        cards = parse_cards(text)
        if len(cards) != 1:
            raise InputError(f"{quoted(text)} is not one card: write one like 7H")
        return cards[0]

    @property
    def rank(self) -> str:
        """One of `A23456789TJQK`."""
        return self[0]

    @property
    def suit(self) -> str:
        """One of `CDHS`."""
        return self[1]

    def __int__(self) -> int:
        return _NUMBERS[self]


DECK = tuple(str.__new__(Card, rank + suit) for suit in SUITS for rank in RANKS)
_NUMBERS: dict[str, int] = {card: number for number, card in enumerate(DECK)}


def cards_in(held: int, twins: int = 0) -> tuple[Card, ...]:
    """The cards of a bitboard and its twins, by suit and then rank."""
    held, twins, cards = int(held), int(twins), []
    while held:
        low = held & -held
        cards += [DECK[low.bit_length() - 1]] * (2 if twins & low else 1)
        held ^= low
    return tuple(cards)


def meld_cards(kind: int, card: int, size: int) -> tuple[Card, ...]:
    """The cards of a meld as the engine stores it: a set in suit order, a run from low to high."""
    if kind == table.SET:
        return cards_in(cards_of(kind, card) | (size == 4) << card)
    return tuple(DECK[card - card % 13 + (card + step) % 13] for step in range(size))


def parse_cards(text: Any) -> list[Card]:
    """Cards from a text such as `7h, 10♠`, or from a list of such texts."""
    if isinstance(text, list | tuple) and all(isinstance(part, str) for part in text):
        text = " ".join(text)
    if not isinstance(text, str):
        raise InputError(f"cards must be text such as '7H TS', not {quoted(text)}")
    return [_parse_card(word) for word in _words(text)]


def _words(text: str) -> list[str]:
    if len(text) > MAX_TEXT:
        raise InputError(f"the text is over the limit of {MAX_TEXT} characters")
    return unicodedata.normalize("NFKC", text).translate(_SYMBOLS).upper().split()


def _parse_card(word: str) -> Card:
    name = word.replace("10", "T")
    if name not in _NUMBERS:
        raise InputError(
            f"{quoted(word)} is not a card: write a rank ({RANKS}), then a suit ({SUITS})"
        )
    return DECK[_NUMBERS[name]]


class Move(int):
    """A move is its own action number, and prints as its notation.

    >>> move = Move("Meld 7s 7c 7d")
    >>> str(move), int(move), move.kind, move.cards
    ('meld 7C 7D 7S', 136, 'meld', ('7C', '7D', '7S'))
    """

    __slots__ = ()

    def __new__(cls, move: Any) -> "Move":
        return MOVES[to_action(move)]

    @property
    def kind(self) -> str:
        """`draw`, `take`, `meld`, `layoff`, `discard` or `pass`."""
        return _TEXTS[self].partition(" ")[0]

    @property
    def cards(self) -> tuple[Card, ...]:
        """The cards of a meld, lay-off or discard."""
        kind, card = divmod(int(self), CARDS)
        if kind < table.SET:
            return ()
        return meld_cards(kind, card, 3) if kind <= table.RUN else (DECK[card],)

    @property
    def place(self) -> str | None:
        """Where a lay-off goes: on a `set`, or at the `high` or `low` end of a run."""
        return _PLACES.get(self // CARDS)

    @property
    def depth(self) -> int:
        """How many cards it takes from the pile."""
        return int(self) if self < table.PASS else 0

    def __bool__(self) -> bool:
        return True  # also for `draw`, which is action 0

    def __str__(self) -> str:
        return _TEXTS[self]

    def __repr__(self) -> str:
        return f"Move({_TEXTS[self]!r})"

    def __format__(self, spec: str) -> str:
        return format(int(self) if spec.endswith("d") else _TEXTS[self], spec)


def _text(move: Move) -> str:
    kind, cards = move // CARDS, " ".join(move.cards)
    if kind < table.SET:
        return {table.DRAW: "draw", table.PASS: "pass"}.get(move, f"take {int(move)}")
    if kind in _PLACES:
        return f"layoff {cards} {_PLACES[kind]}"
    return f"{'discard' if kind == table.DISCARD else 'meld'} {cards}"


LegalMoves = Callable[[], Sequence[Move]]
MOVES = tuple(int.__new__(Move, action) for action in range(NUM_ACTIONS))
_TEXTS = tuple(_text(move) for move in MOVES)
_ACTIONS = {text: action for action, text in enumerate(_TEXTS)}
_MELDS = {frozenset(move.cards): int(move) for move in MOVES if move.kind == "meld"}


class Moves(list[Move]):
    """A list of moves, in which a move's text can be looked for too."""

    def __contains__(self, move: object) -> bool:
        try:
            return super().__contains__(to_action(move, lambda: self))
        except IllegalMove:
            return False


def to_action(move: Any, legal: LegalMoves | None = None) -> int:
    """The action number of a move, its text or its number; else IllegalMove.

    With a way to get the `legal` moves, a lay-off need not name its place if it has only one.
    """
    if isinstance(move, str):
        try:
            return _ACTIONS[move] if move in _ACTIONS else _parse_move(_words(move), legal)
        except InputError as error:
            raise IllegalMove(str(error)) from None
    try:
        action = -1 if isinstance(move, bool) else operator.index(move)
    except TypeError:
        action = -1
    if not 0 <= action < NUM_ACTIONS:
        raise IllegalMove(
            f"{quoted(move)} is not a move: give its text, or a whole number from 0 to "
            f"{NUM_ACTIONS - 1}"
        )
    return action


def to_actions(moves: Any, size: int, legal_in: Callable[[int], Sequence[Move]]) -> Array:
    """One action for each of `size` games, from an integer array or any sequence of moves."""
    if not (isinstance(moves, np.ndarray) and moves.dtype.kind in "iu"):
        if isinstance(moves, str) or not np.iterable(moves):
            raise IllegalMove(f"expected {size} actions, one for each game, not {quoted(moves)}")
        moves = list(moves)
        if len(moves) != size:
            raise IllegalMove(f"expected {size} actions, one for each game, not {len(moves)}")
        moves = np.array([to_action(m, partial(legal_in, row)) for row, m in enumerate(moves)])
    if moves.shape != (size,):
        raise IllegalMove(f"expected {size} actions, one for each game, not shape {moves.shape}")
    return np.ascontiguousarray(moves, np.int64)


def _parse_move(words: list[str], legal: LegalMoves | None) -> int:
    match words:
        case ["DRAW"]:
            return table.DRAW
        case ["PASS"]:
            return table.PASS
        case ["TAKE", number] if re.fullmatch("[0-9]{1,9}", number):
            if not 0 < int(number) < table.PASS:
                raise InputError(f"cannot take {number}: take from 1 card up to the whole pile")
            return int(number)
        case ["MELD", *cards]:
            return _parse_meld([_parse_card(card) for card in cards])
        case ["LAYOFF", card, "SET" | "HIGH" | "LOW" as place]:
            return _ACTIONS[f"layoff {_parse_card(card)} {place.lower()}"]
        case ["LAYOFF", card] if legal:
            return _only_lay_off(_parse_card(card), legal())
        case ["LAY-OFF", *rest] | ["LAY", "OFF", *rest]:
            return _parse_move(["LAYOFF", *rest], legal)
        case ["DISCARD", card]:
            return action_of(table.DISCARD, int(_parse_card(card)))
    raise InputError(f"{quoted(' '.join(words).lower())} is not a move: write one like {_FORMS}")


def _only_lay_off(card: Card, legal: Sequence[Move]) -> int:
    fitting = [move for move in legal if move.place and move.cards == (card,)]
    if not fitting:
        raise InputError(f"{card} cannot be laid off now")
    if len(fitting) > 1:
        raise InputError(f"{card} fits in several places: write {' or '.join(map(str, fitting))}")
    return int(fitting[0])


def _parse_meld(cards: list[Card]) -> int:
    if len(cards) != 3:
        raise InputError("a new meld is exactly three cards: meld three, then lay off any others")
    if frozenset(cards) not in _MELDS:
        raise InputError(
            f"{' '.join(cards)} is neither a set (one rank, different suits) nor a run (one suit, "
            "in sequence)"
        )
    return _MELDS[frozenset(cards)]
