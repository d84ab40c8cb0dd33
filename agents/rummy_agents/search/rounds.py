"""What a move is worth, by playing one round on from it and asking a network about the result."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rummy_agents.networks.payoff import Payoff
from rummy_agents.search.match_value import match_values
from rummy_env import Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import CALLER, GameArray, Stepper, Task

# From views to the action that a network likes best in each, and its value.
Judge = Callable[[Views], tuple[Array, Array]]


class Rivals(NamedTuple):
    """Agents that play some seats in place of the judge."""

    agents: Sequence[Adapter]
    seating: Array  # [games, players]: a place among the agents, or CALLER for the judge

    @classmethod
    def all_others(cls, agent: Adapter, games: GameArray) -> "Rivals":
        """One agent on every side but the mover's."""
        sides = np.array(list(map(games.rules.side_of, range(games.rules.players))))
        return cls([agent], np.where(sides != sides[games.seen["to_move"], None], 0, CALLER))


def play_rounds(
    stepper: Stepper, moves: Array, judge: Judge, rounds: int = 1, rivals: Sequence[Adapter] = ()
) -> Array:
    """Play `moves`, and then the judge, until the mover's turn `rounds` later.

    Returns the judge's value of where each game then stands, or 0 if its episode has ended. Any
    `rivals` play the seats that the stepper gives them.
    """
    seen, rules, playing = stepper.games.seen, stepper.task.rules, stepper.rows
    seats, deals = seen["to_move"].copy(), seen["deals"].copy()
    turns, values = seen["turns"] + (rounds - 1) * rules.players, np.zeros(len(playing))
    while True:
        stepper.play(playing, moves)
        for number, theirs in stepper.turns():
            stepper.play_agent(rivals[number], theirs)
        playing = playing[stepper.waiting[playing] == CALLER]
        if not len(playing):
            return values
        moves, estimates = judge(stepper.games.views(playing)[0])
        is_later = (seen["turns"] > turns) | (seen["deals"] > deals)
        is_back = (is_later & (seen["to_move"] == seats))[playing]
        values[playing[is_back]] = estimates[is_back]
        playing, moves = playing[~is_back], moves[~is_back]


def value_after_a_round(
    games: GameArray, moves: Array, judge: Judge, payoff: Payoff, rivals: Rivals | None = None
) -> Array:
    """The mover's rewards after `play_rounds`, plus an amount that is the same for any move."""
    task = Task(games.rules, payoff.episode, payoff.reward)
    stepper, seats = Stepper(task, len(games), skips_forced=True), games.seen["to_move"].copy()
    if rivals:
        stepper.seating[:] = rivals.seating
    stepper.start_as(stepper.rows, games)
    if payoff.reward == "dense":
        games.records["prepaid"] = games.seen["melded"]  # as in training, which paid them at once
    values = play_rounds(stepper, moves, judge, rivals=rivals.agents if rivals else ())
    paid = stepper.rewards + payoff.win_weight * match_values(games.seen, games.rules)
    return values + paid[stepper.rows, seats]


def plausible_moves(probabilities: Array, least: float, most: int) -> tuple[Array, Array]:
    """Rows and actions: each row's `most` likeliest that reach `least`, if it has two or more."""
    likeliest = np.argpartition(-probabilities, most)[:, :most]
    is_plausible = np.take_along_axis(probabilities, likeliest, 1) >= least
    rows, places = np.nonzero(is_plausible & (is_plausible.sum(axis=1, keepdims=True) > 1))
    return rows, likeliest[rows, places]
