"""What a player knows, as strings and tensors, in the form of OpenSpiel's Python observers."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rummy_env.engine.actions import DRAW, PASS, kind_and_card
from rummy_env.engine.cards import JOKER, RANKS, SUITS
from rummy_env.engine.state import Array
from rummy_env.game.cards import DECK
from rummy_env.game.notation import MOVES
from rummy_env.game.observations import Encoding
from rummy_env.game.rules import Rules
from rummy_env.open_spiel.limits import most_moves
from rummy_env.open_spiel.nodes import Node, cards_to_deal

# The columns of a move. Its card comes first, and its row of the action table last.
_RANK, _SUIT = 0, len(RANKS)
_JOKER = _SUIT + len(SUITS)
_DEPTH, _PASS, _ROW = _JOKER + 1, _JOKER + 2, _JOKER + 3
_TAKE_ROW = 1

_VIEW_FIELDS = (
    *("to_move", "phase", "hand", "pile", "melds", "owed", "barred", "discarder", "stock_size"),
    *("hand_sizes", "known", "thrown", "passed", "melded", "turns", "idle_turns"),
)


class _Observer:
    """`tensor` is flat, and `dict` has its parts by name, which share its memory."""

    def __init__(self, shapes: dict[str, tuple[int, ...]]) -> None:
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        if state.node.game:
            self.dict["observation"][:] = state.node.game.view(player).observation()


class ViewObserver(_Observer):
    """The player's view, without the history. It is empty until all the hands are dealt."""

    def __init__(self, rules: Rules) -> None:
        super().__init__({"observation": (Encoding.of(rules, "standard").size,)})

    def string_from(self, state: Any, player: int) -> str:
        lines = [f"player: {player}"]
        if state.node.game:
            view = state.node.game.view(player)
            lines += [f"{name}: {_as_text(getattr(view, name))}" for name in _VIEW_FIELDS]
        return "\n".join(lines)


class RecallObserver(_Observer):
    """All that the player has seen in the deal, in order: its information state."""

    def __init__(self, rules: Rules) -> None:
        self._move_columns = _move_columns(rules.num_actions)
        shapes = {
            "observation": (Encoding.of(rules, "standard").size,),
            "player": (rules.players,),
            "dealing": (1,),
            "upcard": (len(DECK),),
            "dealt": (len(DECK),),
            "moves": (most_moves(rules), self._move_columns.shape[1]),
        }
        super().__init__(shapes)

    def set_from(self, state: Any, player: int) -> None:
        super().set_from(state, player)
        node: Node = state.node
        self.dict["player"][player] = 1
        self.dict["dealing"][0] = cards_to_deal(node.rules) - len(node.dealt)
        if node.dealt:
            self.dict["upcard"][node.dealt[0]] = 1
        for card in node.dealt_to(player):
            self.dict["dealt"][card] += 1
        moves = self.dict["moves"]
        for time, (_, action, drawn) in enumerate(node.moves_seen_by(player)):
            moves[time] = self._move_columns[action]
            if drawn is not None:
                _write_card(moves[time], drawn)

    def string_from(self, state: Any, player: int) -> str:
        node: Node = state.node
        parts = [
            f"player {player}",
            f"upcard {cards_as_text(node.dealt[:1])}",
            f"dealt {cards_as_text(node.dealt_to(player))}",
        ]
        if node.game is None:
            parts.append(f"{cards_to_deal(node.rules) - len(node.dealt)} to deal")
        for mover, action, drawn in node.moves_seen_by(player):
            card = "" if drawn is None else f" {DECK[drawn]}"
            parts.append(f"{mover}: {MOVES[action]}{card}")
        return ", ".join(parts)


def cards_as_text(cards: Iterable[int]) -> str:
    return " ".join(DECK[card] for card in cards) or "-"


def _as_text(value: Any) -> str:
    if not isinstance(value, tuple):
        return "-" if value is None else str(value)
    separator = " / " if value and isinstance(value[0], tuple) else " "
    return separator.join(map(_as_text, value)) or "-"


@functools.cache
def _move_columns(actions: int) -> Array:
    """For each action, its columns in the tensor. No two actions have the same."""
    last_row, _ = kind_and_card(actions - 1)
    table = np.zeros((actions, _ROW + last_row + 1), np.float32)
    for action, columns in enumerate(table):
        if action == DRAW:
            columns[_ROW] = 1
        elif action < PASS:
            columns[_ROW + _TAKE_ROW], columns[_DEPTH] = 1, action
        elif action == PASS:
            columns[_PASS] = 1
        else:
            row, card = kind_and_card(action)
            columns[_ROW + row] = 1
            _write_card(columns, card)
    return table


def _write_card(columns: Array, card: int) -> None:
    if card == JOKER:
        columns[_JOKER] = 1
    else:
        suit, rank = divmod(card, len(RANKS))
        columns[_RANK + rank] = columns[_SUIT + suit] = 1
