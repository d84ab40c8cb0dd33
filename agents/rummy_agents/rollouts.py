"""What moves are worth, by playing them out in re-deals of the unseen cards."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.loading.names import load
from rummy_agents.search.belief import Belief
from rummy_agents.search.match_value import match_values
from rummy_agents.search.rounds import play_rounds
from rummy_agents.tables import Printable, Table
from rummy_agents.valuation import (
    expected_leads,
    leads_of,
    match_bonuses,
    may_end_the_match,
    valuer_of,
)
from rummy_env import InputError, Move, View, Views, refusal, to_action
from rummy_env.agent import Adapter, check_to_move
from rummy_env.compiled import NOBODY, Array
from rummy_env.errors import quoted
from rummy_env.inputs import checked_seed, integer
from rummy_env.sim import GameArray, Stepper, Task, sample_seeds

MAX_SAMPLES = 10_000
MAX_ROUNDS = 10_000


class MoveValue(NamedTuple):
    """A move, and how the deal ends after it."""

    move: Move
    value: float  # the side's score in this deal less the others' mean, in points
    error: float  # the standard error of that


class Outcomes(NamedTuple):
    """How some moves turn out for the mover's side. Each is `[moves, samples]`."""

    points: Array  # the lead in this deal
    worth: Array  # the same, plus what a network makes of winning or losing the match
    chances: Array  # of winning the match, by the totals; they count only deals that have ended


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
    """The legal moves, best first, when `agent` plays every seat for the rest of the deal.

    `agent` is a name or an object. Every move, or each of `moves`, is tried in the same 2 to 10,000
    `samples` of the `Belief`. With `rounds`, a network from `rummy train` stops after that many and
    judges the position, which is far quicker and less noisy. Other agents still play to the end, as
    all do in a deal that may end the match.

    >>> from rummy_env import Game
    >>> game = Game.from_position({"hands": ["KC KD", 9], "pile": "KH KS"})
    >>> move_values(game.view(0), "greedy")[0].move
    Move('take 2')
    """
    samples, seed = integer("samples", samples, 2, MAX_SAMPLES), checked_seed(seed)
    rounds = None if rounds is None else integer("rounds", rounds, 1, MAX_ROUNDS)
    check_to_move(views := Views.of([view]))
    tried = view.legal_moves() if moves is None else _legal(moves, view)
    rounds = None if may_end_the_match(view) else rounds
    (outcomes,) = roll_out(views, [tried], as_agent(agent, seed), samples, [seed], rounds)
    found = map(MoveValue, tried, *(part.tolist() for part in mean_and_error(outcomes.points)))
    return MoveValues(sorted(found, key=lambda one: -one.value))


def _legal(moves: Any, view: View) -> list[Move]:
    if isinstance(moves, str) or not np.iterable(moves) or not (moves := list(moves)):
        raise InputError(f"moves must be a list of at least one move, not {quoted(moves)}")
    chosen = [Move(to_action(move, view.legal_moves)) for move in moves]
    for move in chosen:
        if move not in view.legal_moves():
            raise refusal(view, move)
    return chosen


def as_agent(agent: Any, seed: int) -> Adapter:
    return Adapter.of(load(agent, seed) if isinstance(agent, str | os.PathLike) else agent)


def mean_and_error(samples: Array) -> tuple[Array, Array]:
    """The mean along the last axis, and its standard error."""
    return samples.mean(axis=-1), samples.std(axis=-1, ddof=1) / np.sqrt(samples.shape[-1])


def roll_out(
    views: Views,
    moves: Sequence[Sequence[Move]],
    agent: Adapter,
    samples: int,
    seeds: list[int],
    rounds: int | None = None,
) -> list[Outcomes]:
    """For each view, how each of its moves turns out in each re-deal.

    A view's moves meet the same re-deals, which its seed decides.
    """
    rules, counts = views.rules, [len(own) for own in moves]
    agent.check_rules(rules)
    worlds = Belief.shipped().worlds(views, sample_seeds(seeds, len(views), samples))
    games = worlds.take(np.arange(len(worlds)).reshape(-1, samples).repeat(counts, axis=0).ravel())
    stepper = Stepper(Task(rules, "deal"), len(games), skips_forced=True)
    stepper.start_as(stepper.rows, games)
    seats, first = (
        games.seen["to_move"].copy(),
        np.concatenate(moves, dtype=np.int64).repeat(samples),
    )
    if rounds and (valuer := valuer_of(agent, rules)):
        network, win_weight = valuer
        values = play_rounds(stepper, first, network.judge, rounds)
        points, worth = _judged_leads(games, seats, values, win_weight)
    else:
        stepper.play(stepper.rows, first)
        stepper.finish_deals(agent, np.flatnonzero(~games.records["deal_ended"]))
        points = worth = leads_of(games.records["deal_scores"], seats, rules)
    chances = match_values(games.seen, rules)[stepper.rows, seats] / 2
    table = np.stack([points, worth, chances]).reshape(3, -1, samples)
    return [Outcomes(*part) for part in np.split(table, np.cumsum(counts)[:-1], axis=1)]


def _judged_leads(
    games: GameArray, seats: Array, values: Array, win_weight: float
) -> tuple[Array, Array]:
    """Each seat's lead in its deal: the real one if that has ended, or else by the value.

    Then the same with the worth of any match that has been decided.
    """
    seen, ended, rules = games.seen, games.records["deal_ended"], games.rules
    leads = leads_of(games.records["deal_scores"], seats, rules)
    leads[~ended] = expected_leads(seen[~ended], values[~ended], rules, win_weight)
    won, worth = seen["winner"] != NOBODY, leads.copy()
    worth[won] += match_bonuses(seen[won], seats[won], rules, win_weight)
    return leads, worth
