"""`random`: each legal move with equal chance."""

import numpy as np

from rummy_agents.agent import SeededAgent
from rummy_env import Views
from rummy_env.engine.chance import pick, split
from rummy_env.engine.jit import kernel
from rummy_env.engine.legal import count_legal, nth_legal
from rummy_env.engine.state import Array


class Random(SeededAgent):
    name = "random"

    def _act(self, views: Views, keys: Array) -> Array:
        actions = np.empty(len(views), np.int64)
        _choose_all(views.records, keys, actions)
        return actions


@kernel
def _choose_all(views: Array, keys: Array, actions: Array) -> None:
    for row in range(len(views)):
        actions[row] = nth_legal(views[row], pick(split(keys[row], 0), count_legal(views[row])))
