"""What each legal move is worth, by playing it out in re-deals of the unseen cards."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.loading.names import load
from rummy_agents.tables import Printable, Table
from rummy_env import Batch, Move, View, Views
from rummy_env.agent import check_to_move
from rummy_env.inputs.validate import checked_seed, integer

MAX_SAMPLES = 10_000


class MoveValue(NamedTuple):
    """A move, and how the deal ends after it."""

    move: Move
    value: float  # the side's score in this deal less the others' mean, in points
    error: float  # the standard error of that


class MoveValues(Printable, list[MoveValue]):
    def _parts(self) -> Iterator[Table]:
        rows = ((str(one.move), f"{one.value:+.1f}", f"{one.error:.1f}") for one in self)
        yield Table(("move", "points", "standard error"), rows)


def move_values(view: View, agent: Any, samples: int = 64, seed: int | None = 0) -> list[MoveValue]:
    """The legal moves, best first, when `agent` plays every seat for the rest of the deal.

    `agent` is a name or an object. Every move is tried in the same 2 to 10,000 `samples`.

    >>> from rummy_env import Game
    >>> game = Game.from_position({"hands": ["KC KD", 9], "pile": "KH KS"})
    >>> move_values(game.view(0), "greedy")[0].move
    Move('take 2')
    """
    samples, seed = integer("samples", samples, 2, MAX_SAMPLES), checked_seed(seed)
    check_to_move(Views.of([view]))
    moves = view.legal_moves()
    agent = load(agent, seed) if isinstance(agent, str | os.PathLike) else agent
    batch = Batch.from_views([view] * len(moves), samples, [seed] * len(moves))
    points = batch.play_out(agent, first=np.repeat(moves, samples))
    sides = view.rules.sides
    leads = (sides * points[:, view.seat] - points[:, :sides].sum(axis=1)) / (sides - 1)
    leads = leads.reshape(len(moves), samples)
    errors = leads.std(axis=1, ddof=1) / np.sqrt(samples)
    found = map(MoveValue, moves, leads.mean(axis=1).tolist(), errors.tolist())
    return MoveValues(sorted(found, key=lambda one: -one.value))
