"""The best moves in one position."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_agents.review.adviser import Adviser
from rummy_agents.review.positions import Position, check_melded, view_of
from rummy_agents.search.evaluator import MAX_SAMPLES, mean_and_error
from rummy_agents.tables import Printable, Table
from rummy_env import Move, View, Views
from rummy_env.agent import check_to_move
from rummy_env.compiled import Array
from rummy_env.inputs import integer

MAX_MOVES = 100
_MOVES = 5
_RULED_OUT = 0.01  # by a network that gives a move less chance
_CLEAR_GAIN = 0.02  # in the chance of winning the match


@dataclass(frozen=True)
class Option:
    """One move in a piece of advice.

    Attributes:
        move: The move.
        value: The lead to expect in this deal: the side's score less the others' mean.
        error: The standard error of the value.
        cost: How far the value is behind that of the first move. It is negative for a move that
            scores more, but wins less often or is not clearly better.
        cost_error: The standard error of the cost. It is usually smaller than `error`, since all
            moves meet the same re-deals.
        then: The rest of the turn. It is empty after a draw, since the card is not known.
        win_chance: The chance of winning the match, by which moves are ranked. It is counted where
            this deal ends the match, and is otherwise estimated from the totals.
        win_chance_error: The standard error of that chance.
    """

    move: Move
    value: float
    error: float
    cost: float
    cost_error: float
    then: tuple[Move, ...]
    win_chance: float
    win_chance_error: float

    def to_dict(self) -> dict[str, Any]:
        """The option as plain JSON."""
        return vars(self) | {"move": str(self.move), "then": list(map(str, self.then))}


@dataclass(frozen=True)
class Advice(Printable):
    """The best moves in a position. It prints as a table.

    Attributes:
        view: The position.
        moves: The options, best first.
        adviser: The name of the agent that judged them.
        samples: The number of re-deals in which each was tried.
    """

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
                f"{option.win_chance:.1%} ± {100 * option.win_chance_error:.1f}",
                f"{option.value:+.1f} ± {option.error:.1f}",
                f"{option.cost:.1f} ± {option.cost_error:.1f}" if place else "",
            )
            for place, option in enumerate(self.moves)
        )
        yield Table(
            ("move, and the rest of the turn", "wins the match", "points", "behind the first"), rows
        )
        yield (
            f"Points are the lead to expect in this deal, by {self.adviser} in {self.samples:,} "
            "re-deals; ± is a standard error."
        )
        if any(option.win_chance > self.moves[0].win_chance for option in self.moves):
            yield "A move that seems to win more than the first is unusual, and not clearly better."


def advise(
    position: View | Position,
    adviser: Any = "champion",
    *,
    moves: int = _MOVES,
    samples: int = 256,
    seed: int | None = 0,
) -> Advice:
    """The moves that are likeliest to win the match from a position.

    Args:
        position: The view of the seat to move, or anything that `view_of` takes.
        adviser: The agent that judges the moves, or its name.
        moves: The most moves to list, up to 100.
        samples: The number of re-deals, from 2 to 10,000. Every move is tried in the same ones.
        seed: Decides the re-deals.

    Examples:
        >>> best = advise({"hands": ["KC KD 4H", 9], "pile": "2S KH"}, samples=16).moves[0]
        >>> best.move, best.then
        (Move('take 1'), (Move('meld KC KD KH'), Move('discard 4H')))
    """
    view = position if isinstance(position, View) else view_of(position)
    most = integer("moves", moves, 1, MAX_MOVES)
    samples = integer("samples", samples, 2, MAX_SAMPLES)
    check_to_move(views := Views.of([view]))
    check_melded(view)
    judge = Adviser(adviser, seed, view.rules)
    (look,) = judge.first_look(views, _RULED_OUT)
    # Even the one best move needs others to be compared with.
    tried = look.ranked[: max(most, _MOVES)] if look.is_network else look.ranked
    # To the deal's end, since a value estimate in its place has an error that no sampling shows.
    outcomes = judge.try_moves(views, [tried], samples, None, [()])
    points = outcomes.points
    values, errors = mean_and_error(points)
    win_chances, chance_errors = mean_and_error(outcomes.win_chances)
    order = np.lexsort((-values, -win_chances)).tolist()
    if look.is_network:
        is_doubtful = _are_doubtful(outcomes.win_chances, len(look.likely))
        first = next(at for at in order if not is_doubtful[at])
        order.sort(key=lambda at: at != first)
    costs, cost_errors = mean_and_error(points[order[0]] - points)
    options = (
        Option(
            move=tried[at],
            value=float(values[at]),
            error=float(errors[at]),
            cost=float(costs[at]),
            cost_error=float(cost_errors[at]),
            then=judge.rest_of_turn(view, tried[at]),
            win_chance=float(win_chances[at]),
            win_chance_error=float(chance_errors[at]),
        )
        for at in order[:most]
    )
    return Advice(view, tuple(options), judge.agent.name, samples)


def _are_doubtful(results: Array, likely: int) -> Array:
    """The moves that the network rules out, and that do not clearly beat the first `likely` ones.

    Of several such moves one often leads by luck, or because the network, as the rival, answers an
    unfamiliar position badly. So none of them may head the list.
    """
    gains, errors = mean_and_error(results - results[results[:likely].mean(axis=1).argmax()])
    return (np.arange(len(results)) >= likely) & (gains - 2 * errors < _CLEAR_GAIN)
