"""Moves as text. Output has one spelling; input may have any reasonable one."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from rummy_env.engine import actions as table
from rummy_env.engine.actions import (
    MAX_ACTIONS,
    NUM_ACTIONS,
    action_of,
    kind_and_card,
    named_by,
    shape_of,
)
from rummy_env.engine.cards import bit
from rummy_env.engine.state import Array
from rummy_env.errors import IllegalMove, InputError, quoted
from rummy_env.game.cards import DECK, JOKER, JOKER_AS, Card, meld_cards, parse_card, words_of

_PLACES = {table.ON_SET: "set", table.ON_HIGH: "high", table.ON_LOW: "low"}
_FORMS = "draw, take 2, meld 7C 7D 7S, layoff 7H set (or high, or low), discard 9D, pass"


class Move(int):
    """A move is its own action number, and prints as its notation.

    Examples:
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
        return _CARDS[self]

    @property
    def place(self) -> str | None:
        """Where a lay-off goes: on a `set`, or at the `high` or `low` end of a run."""
        return _PLACES.get(shape_of(kind_and_card(int(self))[0]))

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


def _cards(action: int) -> tuple[Card, ...]:
    kind, card = kind_and_card(action)
    if kind < table.SET:
        return ()
    shape = shape_of(kind)
    named = named_by(kind, card) if kind != shape else 0
    faces = meld_cards(shape, card, 3) if shape <= table.RUN else (DECK[card],)
    return tuple(JOKER_AS[face] if named & bit(int(face)) else face for face in faces)


def _text(move: Move) -> str:
    cards = " ".join(move.cards)
    if not cards:
        return {table.DRAW: "draw", table.PASS: "pass"}.get(move, f"take {int(move)}")
    if move.place:
        return f"layoff {cards} {move.place}"
    return f"{'meld' if len(move.cards) == 3 else 'discard'} {cards}"


LegalMoves = Callable[[], Sequence[Move]]
MOVES = tuple(int.__new__(Move, action) for action in range(MAX_ACTIONS))
_CARDS = tuple(map(_cards, range(MAX_ACTIONS)))
_TEXTS = tuple(_text(move) for move in MOVES)
ACTIONS = {text: action for action, text in enumerate(_TEXTS)}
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

    With a way to get the `legal` moves, a place or a joker's card that is plain can be left out.
    """
    if isinstance(move, str):
        try:
            return ACTIONS[move] if move in ACTIONS else _parse_move(words_of(move), legal)
        except InputError as error:
            raise IllegalMove(str(error)) from None
    try:
        action = -1 if isinstance(move, bool) else operator.index(move)
    except TypeError:
        action = -1
    if not 0 <= action < MAX_ACTIONS:
        raise IllegalMove(
            f"{quoted(move)} is not a move: give its text, or a whole number from 0 to "
            f"{NUM_ACTIONS - 1} ({MAX_ACTIONS - 1} with jokers)"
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
            return _parse_meld([parse_card(card) for card in cards], legal)
        case ["LAYOFF", card, "SET" | "HIGH" | "LOW" as place]:
            return _parse_lay_off(parse_card(card), place.lower(), legal)
        case ["LAYOFF", card] if legal:
            return _parse_lay_off(parse_card(card), None, legal)
        case ["LAY-OFF", *rest] | ["LAY", "OFF", *rest]:
            return _parse_move(["LAYOFF", *rest], legal)
        case ["DISCARD", card]:
            return action_of(table.DISCARD, int(parse_card(card)))
    raise InputError(f"{quoted(' '.join(words).lower())} is not a move: write one like {_FORMS}")


def _parse_lay_off(card: Card, place: str | None, legal: LegalMoves | None) -> int:
    if place and card != JOKER:
        return ACTIONS[f"layoff {card} {place}"]
    if not legal:
        raise InputError(f"say which card the joker stands for, as in layoff JK=8H {place}")
    lay_offs = [move for move in legal() if move.place and place in (None, move.place)]
    fitting = [move for move in lay_offs if card in (move.cards[0], move.cards[0].as_held)]
    return _only(fitting, f"{card} cannot be laid off now", f"{card} fits in several places")


def _parse_meld(cards: list[Card], legal: LegalMoves | None) -> int:
    text = " ".join(cards)
    if len(cards) != 3:
        raise InputError("a new meld is exactly three cards: meld three, then lay off any others")
    if sum(card.is_joker for card in cards) > 1:
        raise InputError("a new meld holds one joker at most: lay off any others")
    if JOKER in cards and not legal:
        raise InputError("say which card the joker stands for, as in meld 7C 7D JK=7H")
    if JOKER in cards and legal:
        fitting = [m for m in legal() if Counter(c.as_held for c in m.cards) == Counter(cards)]
        return _only(fitting, f"{text} cannot be melded now", "the joker can name several cards")
    if frozenset(cards) not in _MELDS:
        raise InputError(
            f"{text} is neither a set (one rank, different suits) nor a run (one suit, in sequence)"
        )
    return _MELDS[frozenset(cards)]


def _only(moves: Sequence[Move], if_none: str, if_several: str) -> int:
    if not moves:
        raise InputError(if_none)
    if len(moves) > 1:
        raise InputError(f"{if_several}: write {' or '.join(map(str, moves))}")
    return int(moves[0])
