"""Renaming the suits, which the rules treat alike."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_env.engine.actions import (
    JOKER_RUN,
    JOKER_SET,
    PASS,
    action_of,
    kind_and_card,
    named_by,
)
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import CARDS, JOKER, SUITS, bit
from rummy_env.engine.layout import IN_TOKEN
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, quoted
from rummy_env.game.observations import Encoding
from rummy_env.inputs.tensors import is_tensor

_RANKS = CARDS // len(SUITS)
_JOKER_SETS = range(JOKER_SET, JOKER_RUN)
_TOKEN_MOVES, _MOVE_LESS_KIND = 19, 2  # as `write_tokens` numbers the moves with a joker


def permute_suits(
    suits: Sequence[int], encoding: Encoding, observations: Any, masks: Any, actions: Any
) -> tuple[Any, Any, Any]:
    """The same decisions in a game whose suits have other names, as new arrays or tensors.

    Where two ways to table a hand score the same, `meld_aware` still describes the one that it did.

    Args:
        suits: The new number of each suit, in the order C, D, H, S. In a short deck, leave the
            suits that it lacks where they are.
        encoding: The `encoding` of a `Task`, or of some training games.

    Examples:
        >>> from rummy_env import Batch, Move
        >>> from rummy_env.sim import Task
        >>> step, task = Batch(size=1, seed=0).reset(), Task()
        >>> moves = np.array([Move("discard 9C")])
        >>> print(Move(permute_suits([3, 1, 2, 0], task.encoding, *step[:2], moves)[2][0]))
        discard 9S
    """
    order = tuple(map(int, suits))
    if sorted(order) != list(range(len(SUITS))):
        raise InputError(f"suits must be 0, 1, 2 and 3 in some order, not {quoted(suits)}")
    if (observations.shape[-1], masks.shape[-1]) != (encoding.size, encoding.actions):
        raise InputError(
            f"this encoding has observations of {encoding.size} and masks of {encoding.actions} "
            f"entries, not {observations.shape[-1]} and {masks.shape[-1]}"
        )
    cards, new_actions, sources, token_moves = _tables(order, encoding)
    renamed = observations[..., sources]
    if "history" in encoding.layout:
        moves, named = (
            renamed[..., encoding.layout["history"].start + at :: IN_TOKEN.size]
            for at in (IN_TOKEN.move, IN_TOKEN.card)
        )
        moves[...] = _looked_up(token_moves, moves, named)
        named[...] = _looked_up(np.r_[0, cards + 1], named)
    return renamed, masks[..., new_actions.argsort()], _looked_up(new_actions, actions)


def _looked_up(table: Array, *places: Any) -> Any:
    if is_tensor(places[0]):
        return places[0].new_tensor(table)[tuple(one.long() for one in places)]
    return table[places]


@functools.lru_cache(maxsize=256)
def _tables(suits: tuple[int, ...], encoding: Encoding) -> tuple[Array, ...]:
    """Each card's and each action's new number, each entry's source, and each token's new move."""
    cards = np.r_[(_RANKS * np.array(suits)[:, None] + np.arange(_RANKS)).ravel(), JOKER]
    actions = np.arange(encoding.actions)
    for action in range(PASS + 1, encoding.actions):
        kind, card = kind_and_card(action)
        actions[action] = action_of(_new_kind(kind, card, cards), cards[card])
    sources = np.arange(encoding.size)
    for place in encoding.layout.values():
        if place.stop - place.start == CARDS:
            sources[place] = place.start + cards[:CARDS].argsort()
    token_moves = np.arange(_TOKEN_MOVES)[:, None].repeat(len(cards) + 1, axis=1)
    for kind in _JOKER_SETS:
        new_kinds = np.array([_new_kind(kind, card, cards) for card in range(CARDS)])
        token_moves[kind + _MOVE_LESS_KIND, 1 : CARDS + 1] = new_kinds + _MOVE_LESS_KIND
    return cards, actions, sources, token_moves


def _new_kind(kind: int, card: int, cards: Array) -> int:
    """Only a joker's place in a set is told by a distance between suits."""
    if kind not in _JOKER_SETS:
        return kind
    named = bit(int(cards[lowest(named_by(kind, card))]))
    return next(one for one in _JOKER_SETS if named_by(one, int(cards[card])) == named)
