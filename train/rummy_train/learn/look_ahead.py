"""Advantages with less luck in them: the plausible moves, side by side in copies of one game."""

import numpy as np

from rummy_agents.search import plausible_moves
from rummy_env import Views
from rummy_env.compiled import Array
from rummy_train.learn.games import SelfPlayGames
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.learn.rollout import no_trials

MOST_TRIALS = 3  # for each decision
_PLAUSIBLE = 0.1


def compare_moves(
    games: SelfPlayGames, policy: NetworkPolicy, probabilities: Array
) -> tuple[Array, Array]:
    """For each of the last questions, the actions tried, and how far each beat their mean."""

    def judge(views: Views) -> tuple[Array, Array]:
        choices, values = policy.assess(*games.encode(views))
        return choices.choose(deterministic=True).cpu().numpy(), values.flatten().cpu().numpy()

    rows, actions = plausible_moves(probabilities, _PLAUSIBLE, MOST_TRIALS)
    values, weights = games.try_moves(rows, actions, judge), probabilities[rows, actions]
    means = np.bincount(rows, weights * values)[rows] / np.bincount(rows, weights)[rows]
    tried, gains = no_trials(len(probabilities), MOST_TRIALS)
    places = rows, np.arange(len(rows)) - np.searchsorted(rows, rows)
    tried[places], gains[places] = actions, values - means
    return tried, gains
