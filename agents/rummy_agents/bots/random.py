"""`random`: each legal move with equal chance."""

from rummy_agents.agent import CompiledBot
from rummy_env import Views
from rummy_env.compiled import Array, Key, ViewRecord, count_legal, inline, nth_legal, pick, split


class Random(CompiledBot):
    name = "random"

    def action_probabilities(self, views: Views) -> Array:
        masks = views.action_masks()
        return masks / masks.sum(axis=1, keepdims=True)

    @staticmethod
    @inline
    def move(view: ViewRecord, key: Key, weights: tuple[float, ...]) -> int:
        return nth_legal(view, pick(split(key, 0), count_legal(view)))
