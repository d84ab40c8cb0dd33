"""A bot from a Python file, which runs only within its workspace."""

import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle

from rummy_agents.loading.workspace import Workspace
from rummy_env.agent import Adapter


def _in_workspace(method: Callable[..., Any]) -> Any:
    """A method of `Adapter`, as the `FileBot`'s inner adapter runs it."""

    def run(self: "FileBot", *arguments: Any, **named: Any) -> Any:
        with self.workspace.entered():
            return method(self._within, *arguments, **named)

    return run


class FileBot(Adapter):
    """It enters its workspace once for each call, since a call's threads could not enter again."""

    def __init__(
        self, bot: Any, name: str, source: str, workspace: Workspace, load_again: Callable[[], Any]
    ) -> None:
        super().__init__(bot, name, source)
        self.workspace, self._load_again = workspace, load_again
        self._within = Adapter(self.bot, name, source)

    choose = _in_workspace(Adapter.choose)
    assess = _in_workspace(Adapter.assess)
    action_probabilities = _in_workspace(Adapter.action_probabilities)
    check_rules = _in_workspace(Adapter.check_rules)
    try_to_ask = _in_workspace(Adapter.try_to_ask)
    _act_with_keys = _in_workspace(Adapter._act_with_keys)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only its workspace has its classes, and another process must load them first."""
        with self.workspace.entered():
            return _copy_of, (self._load_again, cloudpickle.dumps(self.bot))


def _copy_of(load_again: Callable[[], FileBot], state: bytes) -> FileBot:
    agent = load_again()
    with agent.workspace.entered():
        agent.bot = agent._within.bot = pickle.loads(state)
    return agent
