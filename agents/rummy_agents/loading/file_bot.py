"""A bot from a Python file, which runs only within its home."""

import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle

from rummy_agents.loading.home import Home
from rummy_env import Move, Rules, View, Views
from rummy_env.agent import Adapter, Assessment
from rummy_env.compiled import Array


class FileBot(Adapter):
    """It enters its home once for each call, since the threads of a call could not enter again."""

    def __init__(
        self, bot: Any, name: str, source: str, home: Home, load_again: Callable[[], Any]
    ) -> None:
        super().__init__(bot, name, source)
        self.home, self._load_again = home, load_again
        self._within = Adapter(self.bot, name, source)

    def choose(self, view: View) -> Move:
        with self.home.entered():
            return self._within.choose(view)

    def assess(self, views: Views) -> Assessment:
        with self.home.entered():
            return self._within.assess(views)

    def check_rules(self, rules: Rules) -> None:
        with self.home.entered():
            self._within.check_rules(rules)

    def try_to_ask(self, views: Views, keys: Array) -> tuple[Array, dict[int, str]]:
        with self.home.entered():
            return self._within.try_to_ask(views, keys)

    def _act(self, views: Views) -> Array:
        with self.home.entered():
            return self._within._act(views)

    def _act_with_keys(self, views: Views, keys: Array) -> Array:
        with self.home.entered():
            return self._within._act_with_keys(views, keys)

    def __reduce__(self) -> tuple[Any, ...]:
        """Its classes can be found only at home, and in another process must be loaded first."""
        with self.home.entered():
            return _copy_of, (self._load_again, cloudpickle.dumps(self.bot))


def _copy_of(load_again: Callable[[], FileBot], state: bytes) -> FileBot:
    agent = load_again()
    with agent.home.entered():
        agent.bot = agent._within.bot = pickle.loads(state)
    return agent
