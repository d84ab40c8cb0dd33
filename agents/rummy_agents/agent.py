"""The base of the built-in agents."""

from collections.abc import Callable

import numpy as np

from rummy_env import Rules, Views
from rummy_env.agent import Agent, CompiledMove, check_to_move, chooser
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
        self.salt = int(self._salt.view(np.int64)[0])  # what its seed mixes into the games' keys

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


class CompiledBot(SeededAgent):
    """A bot that is one compiled function, so that it can move inside the step, on a GPU too.

    Write `move(view, key, weights)` as a static `helper`. It gives the action for a `ViewRecord`,
    from a random `Key` and the tuple of floats in `weights`.
    """

    move: Callable[..., int]
    weights: tuple[float, ...] = ()

    def weights_for(self, rules: Rules) -> tuple[float, ...]:
        """The `weights` that it plays with under these rules."""
        return tuple(map(float, self.weights))

    def compiled_for(self, rules: Rules) -> CompiledMove | None:
        """How it moves inside the step; None if a subclass has another way to act."""
        kind = type(self)
        if kind.act is not SeededAgent.act or kind._act is not CompiledBot._act:
            return None
        name = self.name or kind.__name__
        return CompiledMove(name, self.move, self.salt, self.weights_for(rules))

    def _act_with_keys(self, views: Views, keys: Array) -> Array:
        """A key gives the game's seed away, so in the arena a user's bot draws its own."""
        return self.act(views) if self.runs_own_code else self._act(views, keys ^ self._salt)

    def _act(self, views: Views, keys: Array) -> Array:
        actions, weights = np.empty(len(views), np.int64), self.weights_for(views.rules)
        chooser(self.move)(views.records, keys, weights, actions)
        return actions


def runs_own_code(bot: object) -> bool:
    """Whether anybody's code but ours chooses its moves, and so could remember a deal."""
    return not isinstance(bot, SeededAgent) or bot.runs_own_code
