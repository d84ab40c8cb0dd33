"""Agents as the arena calls them: a failure is pinned on one game, and the others go on."""

from typing import Any

import numpy as np

from rummy_agents.agent import Adapted
from rummy_agents.arena.blocks import Player
from rummy_agents.names import describe_failure
from rummy_env import Views
from rummy_env.engine.actions import NO_ACTION
from rummy_env.engine.state import Array
from rummy_env.tables import acts_on_batches, ask


def in_process(agent: Any, source: str = "") -> Player:
    """A player that survives its agent's exceptions. `source` is the agent's file, for messages."""
    at_once = agent.acts_on_batches if isinstance(agent, Adapted) else acts_on_batches(agent)

    def play(views: Views, luck: Array) -> tuple[Array, dict[int, str]]:
        if at_once and len(views) > 1:
            try:
                return ask(agent, views, luck), {}
            except (Exception, SystemExit):
                pass  # find the games that it fails in, one by one
        actions, faults = np.full(len(views), NO_ACTION), {}
        for place in range(len(views)):
            try:
                actions[place] = ask(agent, views[place : place + 1], luck[place : place + 1])[0]
            except (Exception, SystemExit) as error:
                faults[place] = f"raised {describe_failure(error, source)}"
        return actions, faults

    return play
