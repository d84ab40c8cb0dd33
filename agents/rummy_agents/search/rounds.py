"""What a move is worth, by playing one round on from it and asking a network about the result."""

from collections.abc import Callable

import numpy as np

from rummy_agents.networks.payoff import Payoff
from rummy_agents.search.match_value import match_values
from rummy_env import Views
from rummy_env.compiled import Array
from rummy_env.game.game_array import GameArray
from rummy_env.game.task import Task
from rummy_env.stepper.stepper import CALLER, Stepper

# From views to the action that a network likes best in each, and its value.
Judge = Callable[[Views], tuple[Array, Array]]


def value_after_a_round(games: GameArray, moves: Array, judge: Judge, payoff: Payoff) -> Array:
    """Play `moves`, and then the judge in every seat until the mover's next turn.

    The result is in the mover's rewards, plus an amount that depends on the first position alone.
    """
    task = Task(games.rules, payoff.episode, payoff.reward)
    stepper = Stepper(task, len(games), skips_forced=True)
    stepper.start_as(stepper.rows, games)
    seen, playing = games.seen, stepper.rows
    if payoff.reward == "dense":
        games.records["prepaid"] = seen["melded"]  # as in training, where they were paid at once
    seats, turns, deals = (seen[name].copy() for name in ("to_move", "turns", "deals"))
    values = np.zeros(len(games))
    while True:
        stepper.play(playing, moves)
        playing = playing[stepper.waiting[playing] == CALLER]
        if not len(playing):
            break
        moves, estimates = judge(stepper.views(playing)[0])
        is_later = (seen["turns"] > turns) | (seen["deals"] > deals)
        is_back = (is_later & (seen["to_move"] == seats))[playing]
        values[playing[is_back]] = estimates[is_back]
        playing, moves = playing[~is_back], moves[~is_back]
    paid = stepper.rewards + payoff.win_weight * match_values(seen, games.rules)
    return values + paid[stepper.rows, seats]


def plausible_moves(probabilities: Array, least: float, most: int) -> tuple[Array, Array]:
    """Rows and actions: each row's `most` likeliest that reach `least`, if it has two or more."""
    likeliest = np.argpartition(-probabilities, most)[:, :most]
    is_plausible = np.take_along_axis(probabilities, likeliest, 1) >= least
    rows, places = np.nonzero(is_plausible & (is_plausible.sum(axis=1, keepdims=True) > 1))
    return rows, likeliest[rows, places]
