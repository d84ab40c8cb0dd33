"""Marking a turn by playing it, and proving what the rest of the deal is worth."""

from collections.abc import Callable, Sequence

import numpy as np

from rummy_agents.endings.proofs import MOST_POSITIONS, prove
from rummy_env import Game, InputError, Views
from rummy_env.compiled import Array
from rummy_env.sim import GameArray, Stepper, Task

Ask = Callable[[Views, Array], Array]  # views and their keys, to actions that may be illegal


def side_by_side(games: Sequence[Game]) -> Stepper:
    stepper = Stepper(Task(games[0].rules, "deal"), len(games))
    stepper.start_as(stepper.rows, GameArray.of(games))
    stepper.games.records["seed"] = stepper.rows  # or a random bot's luck would be alike in all
    return stepper


def still_in_turn(stepper: Stepper, rows: Array, turns: Array) -> Array:
    """Those of the games whose count of `turns` has not moved on."""
    games = stepper.games
    return rows[~games.records["deal_ended"][rows] & (games.seen["turns"][rows] == turns[rows])]


def leads_after_a_turn(games: Sequence[Game], ask: Ask) -> Array:
    """For each mover, once an agent has played its turn. NaN where it made no legal move."""
    stepper, failed = side_by_side(games), np.zeros(len(games), bool)
    rows, seen = stepper.rows, stepper.games.seen.copy()
    while len(rows):
        views, keys = stepper.games.views(rows)
        masks, actions = views.action_masks(), np.asarray(ask(views, keys), np.int64)
        is_legal = (masks & (np.arange(masks.shape[1]) == actions[:, None])).any(axis=1)
        failed[rows[~is_legal]] = True
        stepper.play(rows[is_legal], actions[is_legal])
        rows = still_in_turn(stepper, rows[is_legal], seen["turns"])
    return np.where(failed, np.nan, leads_for(seen["to_move"], stepper.games))


def leads_for(seats: Array | int, games: GameArray) -> Array:
    """A seat's score in the deal less its rival's, if both play best from here."""
    proofs = prove(games.records, MOST_POSITIONS)
    if not proofs.proved.all():
        raise InputError("a position is too large to prove: use the puzzles as they were made")
    return np.where(seats, -proofs.leads, proofs.leads)
