"""Search on top of a network: where it is torn between two moves, try both for one round."""

import numpy as np

from rummy_agents.neural import Neural
from rummy_agents.race import match_values
from rummy_env import Views
from rummy_env.engine import kernels
from rummy_env.engine.actions import DISCARD, PASS, action_of
from rummy_env.engine.rewards import RUNNING
from rummy_env.engine.state import GAME, Array
from rummy_env.tables import Tables
from rummy_env.task import Task

# The champions' values are in the rewards that they were trained on, so play-outs must be too.
REWARD, WIN_WEIGHT = "dense", 2
_DOUBT = 0.15  # the probability from which a second move is worth trying
_CAUTION = 1.5  # the standard errors by which it must lead
_WORLDS_AT_ONCE = 1024


def look_ahead(network: Neural, views: Views, keys: Array, redeals: int) -> Array:
    """The network's moves, each replaced by its second choice where that proves better."""
    actions, (probabilities, _) = network._act(views, keys), network.assess(views)
    probabilities[np.arange(len(views)), actions] = 0
    pairs = np.column_stack([actions, probabilities.argmax(axis=1)])
    # Two ways to table cards are mostly the same moves in another order.
    both_table = ((pairs > PASS) & (pairs < action_of(DISCARD, 0))).all(axis=1)
    doubtful = np.flatnonzero((probabilities.max(axis=1) > _DOUBT) & ~both_table)
    at_once = max(_WORLDS_AT_ONCE // redeals, 1)
    for first in range(0, len(doubtful), at_once):
        rows = doubtful[first : first + at_once]
        tables = _twin_tables(views[rows], keys[rows], redeals)
        results = _play_a_round(network, tables, pairs[rows].repeat(redeals, axis=0).ravel())
        gains = (results[1::2] - results[::2]).reshape(len(rows), redeals)
        better = rows[gains.mean(axis=1) > _CAUTION * gains.std(axis=1) / redeals**0.5 + 1e-6]
        actions[better] = pairs[better, 1]
    return actions


def _twin_tables(views: Views, keys: Array, redeals: int) -> Tables:
    """For each view, re-deals of the unseen cards, each twice over."""
    worlds = np.zeros(len(views) * redeals, GAME)
    worlds["seed"] = (keys[:, None] + np.arange(redeals, dtype=np.uint64)).ravel()
    for world in range(len(worlds)):
        row = world // redeals
        kernels.sample_game(views.records[row : row + 1], worlds[world : world + 1])
    worlds["prepaid"] = worlds["seen"]["melded"]
    twins = worlds.repeat(2)
    tables = Tables(Task(views.rules, "deal", REWARD), len(twins), skip_forced=True)
    tables.start(np.arange(len(twins)), twins["seed"], tables.seating, like=twins)
    return tables


def _play_a_round(network: Neural, tables: Tables, moves: Array) -> Array:
    """What each move is worth, with the network in every seat until the mover's next turn."""
    seen, rules = tables.games["seen"], tables.task.rules
    games = playing = np.arange(len(moves))
    seats, turns = seen["to_move"].copy(), seen["turns"].copy()
    values = np.zeros(len(moves))
    while len(playing):
        tables.play(playing, moves)
        playing = playing[tables.statuses[playing] == RUNNING]
        if not len(playing):
            break
        probabilities, estimates = network.assess(tables.views(playing)[0])
        assert estimates is not None
        is_back = ((seen["to_move"] == seats) & (seen["turns"] > turns))[playing]
        values[playing[is_back]] = estimates[is_back]
        playing, moves = playing[~is_back], probabilities[~is_back].argmax(axis=1)
    return values + (tables.rewards + WIN_WEIGHT * match_values(seen, rules))[games, seats]
