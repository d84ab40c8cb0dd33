"""The base of the built-in agents."""

import numpy as np

from rummy_env import Views
from rummy_env.agent import Agent, check_to_move
from rummy_env.compiled import Array
from rummy_env.inputs import checked_seed


class SeededAgent(Agent):
    """An agent whose random choices come from one key for each decision.

    Environments and the arena supply keys that belong to the game, so that a game goes the same
    way in any batch. `act` draws them from the agent's own generator.
    """

    name = ""

    @property
    def runs_own_code(self) -> bool:
        """Whether any code but ours sees its views, as that of a user's subclass does."""
        return not type(self).__module__.startswith("rummy_agents.")

    def __init__(self, seed: int | None = 0) -> None:
        self._generator = np.random.default_rng(checked_seed(seed))
        self._salt = self._draw_keys(1)

    def _draw_keys(self, count: int) -> Array:
        return self._generator.integers(2**64, size=count, dtype=np.uint64)

    def act(self, views: Views) -> Array:
        if not len(views):
            return np.zeros(0, np.int64)
        views = Views.of(views)
        check_to_move(views)
        return self._act(views, self._draw_keys(len(views)))

    def _act_with_keys(self, views: Views, keys: Array) -> Array:
        """As `act`, but a pure function of the agent's seed, the views and a key for each."""
        if type(self).act is not SeededAgent.act:  # a subclass has its own way
            return self.act(views)
        return self._act(views, keys ^ self._salt)

    def _act(self, views: Views, keys: Array) -> Array:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<agent {self.name}>"
