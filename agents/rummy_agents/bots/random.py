"""`random`: each legal move with equal chance."""

import numpy as np

from rummy_agents.agent import SeededAgent
from rummy_env import Views
from rummy_env.compiled import Array, count_legal, kernel, nth_legal, pick, split


class Random(SeededAgent):
    name = "random"

    def action_probabilities(self, views: Views) -> Array:
        masks = views.action_masks()
        return masks / masks.sum(axis=1, keepdims=True)

    def _act(self, views: Views, keys: Array) -> Array:
        actions = np.empty(len(views), np.int64)
        _choose_all(views.records, keys, actions)
        return actions


@kernel
def _choose_all(views: Array, keys: Array, actions: Array) -> None:
    for row in range(len(views)):
        place = pick(split(keys[row], 0), count_legal(views[row]))
        actions[row] = nth_legal(views[row], place)
