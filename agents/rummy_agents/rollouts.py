"""What moves are worth, by playing them out in re-deals of the unseen cards."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.loading.names import load
from rummy_agents.tables import Printable, Table
from rummy_agents.valuation import expected_leads, leads_of, match_bonuses, win_weight_of
from rummy_env import InputError, Move, View, Views
from rummy_env.agent import Adapter, check_to_move
from rummy_env.compiled import NOBODY, Array
from rummy_env.errors import quoted
from rummy_env.game.game_array import GameArray
from rummy_env.game.notation import to_action
from rummy_env.game.refusals import refusal
from rummy_env.game.task import Task, sample_seeds
from rummy_env.inputs.validate import checked_seed, integer
from rummy_env.stepper.stepper import Stepper

MAX_SAMPLES = 10_000
MAX_ROUNDS = 10_000
_VIEWS_AT_ONCE = 128  # a network's layers then stay in a processor's cache


class MoveValue(NamedTuple):
    """A move, and how the deal ends after it."""

    move: Move
    value: float  # the side's score in this deal less the others' mean, in points
    error: float  # the standard error of that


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
    `samples`. With `rounds`, `champion` stops after that many and judges the position, which is far
    quicker and less noisy; other agents still play to the end.

    >>> from rummy_env import Game
    >>> game = Game.from_position({"hands": ["KC KD", 9], "pile": "KH KS"})
    >>> move_values(game.view(0), "greedy")[0].move
    Move('take 2')
    """
    samples, seed = integer("samples", samples, 2, MAX_SAMPLES), checked_seed(seed)
    rounds = None if rounds is None else integer("rounds", rounds, 1, MAX_ROUNDS)
    check_to_move(views := Views.of([view]))
    tried = view.legal_moves() if moves is None else _legal(moves, view)
    (leads,) = roll_out(views, [tried], as_agent(agent, seed), samples, [seed], rounds)
    found = map(MoveValue, tried, *(part.tolist() for part in mean_and_error(leads)))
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
) -> list[Array]:
    """For each view, the lead after each of its moves in each re-deal, as `[moves, samples]`.

    A view's moves meet the same re-deals, which its seed decides.
    """
    rules, counts = views.rules, [len(own) for own in moves]
    agent.check_rules(rules)
    worlds = GameArray.sampled(views, sample_seeds(seeds, len(views), samples))
    games = worlds.take(np.arange(len(worlds)).reshape(-1, samples).repeat(counts, axis=0).ravel())
    stepper = Stepper(Task(rules, "deal"), len(games), skips_forced=True)
    stepper.start_as(stepper.rows, games)
    seats, turns = games.seen["to_move"].copy(), games.seen["turns"].copy()
    stepper.play(stepper.rows, np.concatenate(moves, dtype=np.int64).repeat(samples))
    if rounds and (win_weight := win_weight_of(agent)) is not None:
        leads = _play_until(turns + (rounds - 1) * rules.players, seats, stepper, agent, win_weight)
    else:
        stepper.finish_deals(agent, np.flatnonzero(~games.records["deal_ended"]))
        leads = leads_of(games.records["deal_scores"], seats, rules)
    return np.split(leads.reshape(-1, samples), np.cumsum(counts)[:-1])


def _play_until(
    turns: Array, seats: Array, stepper: Stepper, network: Adapter, win_weight: float
) -> Array:
    """Play on until each game's seat is to move after that many turns, and judge its lead then."""
    games, rules = stepper.games, stepper.task.rules
    seen, ended, values = games.seen, games.records["deal_ended"], np.zeros(len(games))
    rows = stepper.rows
    while len(rows := rows[~ended[rows]]):
        actions, values[rows] = _choices_and_values(network, games.views(rows)[0])
        goes_on = (seen["to_move"][rows] != seats[rows]) | (seen["turns"][rows] <= turns[rows])
        stepper.play(rows := rows[goes_on], actions[goes_on])
    leads = leads_of(games.records["deal_scores"], seats, rules)
    leads[~ended] = expected_leads(seen[~ended], values[~ended], rules, win_weight)
    won = seen["winner"] != NOBODY
    leads[won] += match_bonuses(seen[won], seats[won], rules, win_weight)
    return leads


def _choices_and_values(network: Adapter, views: Views) -> tuple[Array, Array]:
    """Re-deals often look alike to the mover, and each distinct view is assessed only once."""
    as_bytes = views.records.view(f"V{views.records.itemsize}")
    _, firsts, places = np.unique(as_bytes, return_index=True, return_inverse=True)
    actions, values = np.empty(len(firsts), np.int64), np.empty(len(firsts))
    for start in range(0, len(firsts), _VIEWS_AT_ONCE):
        part = slice(start, start + _VIEWS_AT_ONCE)
        probabilities, values[part] = network.assess(views[firsts[part]])
        actions[part] = probabilities.argmax(axis=1)
    return actions[places], values[places]
