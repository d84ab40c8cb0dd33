"""A bot from a Python file, which runs only within its home."""

import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle

from rummy_agents.loading.home import Home
from rummy_env.agent import Adapter


def _at_home(method: Callable[..., Any]) -> Any:
    """A method of `Adapter`, as the `FileBot`'s own adapter runs it within the bot's home."""

    def run(self: "FileBot", *arguments: Any, **named: Any) -> Any:
        with self.home.entered():
            return method(self._within, *arguments, **named)

    return run


class FileBot(Adapter):
    """It enters its home once for each call, since the threads of a call could not enter again."""

    def __init__(
        self, bot: Any, name: str, source: str, home: Home, load_again: Callable[[], Any]
    ) -> None:
        super().__init__(bot, name, source)
        self.home, self._load_again = home, load_again
        self._within = Adapter(self.bot, name, source)

    choose = _at_home(Adapter.choose)
    assess = _at_home(Adapter.assess)
    action_probabilities = _at_home(Adapter.action_probabilities)
    check_rules = _at_home(Adapter.check_rules)
    try_to_ask = _at_home(Adapter.try_to_ask)
    _act = _at_home(Adapter._act)
    _act_with_keys = _at_home(Adapter._act_with_keys)

    def __reduce__(self) -> tuple[Any, ...]:
        """Its classes can be found only at home, and in another process must be loaded first."""
        with self.home.entered():
            return _copy_of, (self._load_again, cloudpickle.dumps(self.bot))


def _copy_of(load_again: Callable[[], FileBot], state: bytes) -> FileBot:
    agent = load_again()
    with agent.home.entered():
        agent.bot = agent._within.bot = pickle.loads(state)
    return agent
