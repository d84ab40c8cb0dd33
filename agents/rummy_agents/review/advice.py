"""The best moves in one position."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_agents.review.adviser import Adviser
from rummy_agents.review.positions import Position, view_of
from rummy_agents.review.results import CLEAR_GAIN
from rummy_agents.rollouts import MAX_SAMPLES, mean_and_error
from rummy_agents.tables import Printable, Table
from rummy_env import Move, View, Views
from rummy_env.agent import check_to_move
from rummy_env.compiled import Array
from rummy_env.inputs.validate import integer

MAX_MOVES = 100
_MOVES, _ROUNDS = 5, 2
_RULED_OUT = 0.01  # by a network that gives a move less chance


@dataclass(frozen=True)
class Option:
    """A move, its `value` with the standard `error` of that, and `then` the rest of the turn.

    `cost` is how far the value is behind the best one. Since all moves meet the same re-deals,
    `cost_error` is usually smaller than `error`.
    """

    move: Move
    value: float  # the side's score in this deal less the others' mean
    error: float
    cost: float
    cost_error: float
    then: tuple[Move, ...]  # none after a draw, since the card is not known

    def to_dict(self) -> dict[str, Any]:
        """The option as plain JSON."""
        return vars(self) | {"move": str(self.move), "then": list(map(str, self.then))}


@dataclass(frozen=True)
class Advice(Printable):
    """The `moves` for a `view`, best first, and the `adviser` and `samples` that priced them."""

    view: View
    moves: tuple[Option, ...]
    adviser: str
    samples: int

    def to_dict(self) -> dict[str, Any]:
        """What `rummy advise --json` prints."""
        moves = [option.to_dict() for option in self.moves]
        return {"moves": moves, "adviser": self.adviser, "samples": self.samples}

    def _parts(self) -> Iterator[str | Table]:
        rows = (
            (
                ", ".join(map(str, (option.move, *option.then))),
                f"{option.value:+.1f} ± {option.error:.1f}",
                f"{option.cost:.1f} ± {option.cost_error:.1f}" if place else "",
            )
            for place, option in enumerate(self.moves)
        )
        yield Table(("move, and the rest of the turn", "points", "behind the best"), rows)
        yield (
            f"Points are the lead to expect in this deal, by {self.adviser} in {self.samples:,} "
            "re-deals; ± is a standard error."
        )


def advise(
    position: View | Position,
    adviser: Any = "champion",
    *,
    moves: int = _MOVES,
    samples: int = 256,
    seed: int | None = 0,
) -> Advice:
    """The best `moves`, up to 100, for a view or for a position that `view_of` takes.

    `adviser` is an agent or its name. Each move is tried in the same 2 to 10,000 `samples`.

    >>> best = advise({"hands": ["KC KD 4H", 9], "pile": "2S KH"}, samples=16).moves[0]
    >>> best.move, best.then
    (Move('take 1'), (Move('meld KC KD KH'), Move('discard 4H')))
    """
    view = position if isinstance(position, View) else view_of(position)
    most = integer("moves", moves, 1, MAX_MOVES)
    samples = integer("samples", samples, 2, MAX_SAMPLES)
    check_to_move(views := Views.of([view]))
    judge = Adviser(adviser, seed)
    judge.agent.check_rules(view.rules)
    (impression,) = judge.first_look(views, _RULED_OUT)
    # Even the one best move needs others to be compared with.
    tried = impression.ranked[: max(most, _MOVES) if impression.is_network else None]
    (leads,) = judge.try_moves(views, [tried], samples, _ROUNDS, [()])
    order = (-leads.mean(axis=1)).argsort(kind="stable")
    if impression.is_network:
        order = order[~_are_doubtful(leads, len(impression.likely))[order]]
    order = order[:most]
    figures = *mean_and_error(leads[order]), *mean_and_error(leads[order[0]] - leads[order])
    options = (
        Option(tried[at], value, error, cost, cost_error, judge.rest_of_turn(view, tried[at]))
        for at, value, error, cost, cost_error in zip(
            order, *(column.tolist() for column in figures), strict=True
        )
    )
    return Advice(view, tuple(options), judge.name, samples)


def _are_doubtful(leads: Array, likely: int) -> Array:
    """The moves that only just beat the first `likely` ones, although the network rules them out.

    Such a lead is more often a flaw in its values than a find, and must not head the list.
    """
    gains, errors = mean_and_error(leads - leads[leads[:likely].mean(axis=1).argmax()])
    return (np.arange(len(leads)) >= likely) & (gains > 0) & (gains - 2 * errors < CLEAR_GAIN)
