"""`move_values`: the legal moves of one position, ranked by the points that they are worth."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.loading.names import load
from rummy_agents.networks.neural import points_payoff
from rummy_agents.search import Worlds, after_rounds, evaluate_moves
from rummy_agents.search.evaluator import MAX_SAMPLES, mean_and_error
from rummy_agents.search.points import may_end_the_match
from rummy_agents.tables import Printable, Table
from rummy_env import InputError, Move, View, Views, legal_move
from rummy_env.errors import quoted
from rummy_env.inputs import checked_seed, integer


class MoveValue(NamedTuple):
    """A move, and how the deal ends after it.

    Attributes:
        value: The side's score in this deal less the mean of the other sides' scores, in points.
        error: The standard error of the value.
    """

    move: Move
    value: float
    error: float


class MoveValues(Printable, list[MoveValue]):
    def _parts(self) -> Iterator[Table]:
        rows = ((str(one.move), f"{one.value:+.1f}", f"{one.error:.1f}") for one in self)
        yield Table(("move", "points", "standard error"), rows)


def move_values(
    view: View,
    agent: Any,
    samples: int = 64,
    seed: int | None = 0,
    *,
    moves: Sequence[Move | str] | None = None,
    rounds: int | None = None,
) -> list[MoveValue]:
    """The legal moves, best first, when one agent plays every seat for the rest of the deal.

    Args:
        samples: The number of re-deals from the `Belief`, from 2 to 10,000. Every move is tried in
            the same ones.
        seed: Decides the re-deals, and any random moves of a named agent.
        moves: The moves to try. The default is all that are legal.
        rounds: A network from `rummy train` stops after this many rounds and estimates the rest,
            which is far quicker and less noisy. Other agents still play to the end, as all do in
            a deal that may end the match.

    Examples:
        >>> from rummy_env import Game
        >>> game = Game.from_position({"hands": ["KC KD", 9], "pile": "KH KS"})
        >>> move_values(game.view(0), "greedy")[0].move
        Move('take 2')
    """
    samples, seed = integer("samples", samples, 2, MAX_SAMPLES), checked_seed(seed)
    horizon = None if rounds is None else after_rounds(rounds)
    worlds = Worlds.sample(Views.of([view]), samples, [seed])
    tried = view.legal_moves() if moves is None else _legal(moves, view)
    policy = load(agent, seed)
    if may_end_the_match(view) or not points_payoff(policy, view.rules):
        horizon = None
    outcomes = evaluate_moves(worlds, [0] * len(tried), tried, policy, horizon)
    values, errors = mean_and_error(outcomes.points)
    found = map(MoveValue, tried, values.tolist(), errors.tolist())
    return MoveValues(sorted(found, key=lambda one: -one.value))


def _legal(moves: Any, view: View) -> list[Move]:
    if isinstance(moves, str) or not np.iterable(moves) or not (moves := list(moves)):
        raise InputError(f"moves must be a list of at least one move, not {quoted(moves)}")
    return [legal_move(view, move) for move in moves]
