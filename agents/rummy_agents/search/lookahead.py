"""Search on top of a network: where it is torn between two moves, try both for one round."""

import numpy as np

from rummy_agents.networks.neural import Neural
from rummy_agents.search.match_value import match_values
from rummy_env import Views
from rummy_env.compiled import Array
from rummy_env.game.game_array import GameArray
from rummy_env.game.notation import MOVES
from rummy_env.game.task import Task
from rummy_env.stepper.stepper import CALLER, Stepper

# The champions' values are in the rewards that they were trained on, so play-outs must be too.
REWARD, WIN_WEIGHT = "dense", 2
_DOUBT = 0.15  # the probability from which a second move is worth trying
_CAUTION = 1.5  # the standard errors by which it must lead
_WORLDS_AT_ONCE = 1024
_TABLES = np.array([move.kind in ("meld", "layoff") for move in MOVES])


def look_ahead(network: Neural, views: Views, keys: Array, redeals: int) -> Array:
    """The network's moves, each replaced by its second choice where that proves better."""
    actions, (probabilities, _) = network._act(views, keys), network.assess(views)
    probabilities[np.arange(len(views)), actions] = 0
    pairs = np.column_stack([actions, probabilities.argmax(axis=1)])
    # Two ways to table cards are mostly the same moves in another order.
    both_table = _TABLES[pairs].all(axis=1)
    doubtful = np.flatnonzero((probabilities.max(axis=1) > _DOUBT) & ~both_table)
    at_once = max(_WORLDS_AT_ONCE // redeals, 1)
    for first in range(0, len(doubtful), at_once):
        rows = doubtful[first : first + at_once]
        stepper = _twin_games(views[rows], keys[rows], redeals)
        results = _play_a_round(network, stepper, pairs[rows].repeat(redeals, axis=0).ravel())
        gains = (results[1::2] - results[::2]).reshape(len(rows), redeals)
        better = rows[gains.mean(axis=1) > _CAUTION * gains.std(axis=1) / redeals**0.5 + 1e-6]
        actions[better] = pairs[better, 1]
    return actions


def _twin_games(views: Views, keys: Array, redeals: int) -> Stepper:
    """For each view, re-deals of the unseen cards, each twice over."""
    seeds = (keys[:, None] + np.arange(redeals, dtype=np.uint64)).repeat(2, axis=1)
    stepper = Stepper(Task(views.rules, "deal", REWARD), seeds.size, skips_forced=True)
    stepper.start_as(stepper.rows, GameArray.sampled(views, seeds))
    records = stepper.games.records
    records["prepaid"] = records["seen"]["melded"]  # as in training, where they were paid at once
    return stepper


def _play_a_round(network: Neural, stepper: Stepper, moves: Array) -> Array:
    """What each move is worth, with the network in every seat until the mover's next turn."""
    seen, playing = stepper.games.seen, stepper.rows
    seats, turns = seen["to_move"].copy(), seen["turns"].copy()
    values = np.zeros(len(moves))
    while len(playing):
        stepper.play(playing, moves)
        playing = playing[stepper.waiting[playing] == CALLER]
        if not len(playing):
            break
        probabilities, estimates = network.assess(stepper.games.views(playing)[0])
        assert estimates is not None
        is_back = ((seen["to_move"] == seats) & (seen["turns"] > turns))[playing]
        values[playing[is_back]] = estimates[is_back]
        playing, moves = playing[~is_back], probabilities[~is_back].argmax(axis=1)
    paid = stepper.rewards + WIN_WEIGHT * match_values(seen, stepper.task.rules)
    return values + paid[stepper.rows, seats]
