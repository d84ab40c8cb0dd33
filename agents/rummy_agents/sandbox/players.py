"""Agents as the arena asks them: one that fails gives a `Fault` in place of its move."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from rummy_agents.transcripts import Exchange, transcribed
from rummy_env import IllegalMove, Move, Rules, View, Views, legal_move
from rummy_env.agent import Adapter, Agent, Fault
from rummy_env.compiled import Array
from rummy_env.sim import MatchId

T = TypeVar("T")


class Player(Agent):
    def __init__(self) -> None:
        self.transcripts = defaultdict[MatchId, list[Exchange]](list)  # a text agent's calls

    def try_to_ask(self, views: Views, keys: Array) -> tuple[Array, dict[int, Fault]]:
        """The actions, which may be illegal, and the fault in each view that got none."""
        raise NotImplementedError

    def legal_move_or_fault(self, view: View, key: int = 0) -> Move | Fault:
        (action,), faults = self.try_to_ask(Views.of([view]), np.array([key], np.uint64))
        return faults.get(0) or fault_of(view, action) or Move(action)

    def apply(self, function: Callable[[Agent], T], seconds: float) -> T:
        """What a function makes of the agent, where it runs. Only a Python file has the limit."""
        return function(self)

    def clock(self) -> float:
        """In seconds. It stands still for waits that are not the agent's thinking."""
        return time.perf_counter()

    def close(self) -> None:
        """End its process, if it has one."""


def fault_of(view: View, action: int) -> Fault | None:
    try:
        legal_move(view, action)
    except IllegalMove as error:
        return Fault(f"illegal move: {error}")
    return None


class LocalPlayer(Player):
    """An agent that runs in this process, with no limits."""

    def __init__(self, agent: Adapter) -> None:
        super().__init__()
        self.agent, self.concurrency = agent, agent.concurrency

    def check_rules(self, rules: Rules) -> None:
        self.agent.check_rules(rules)

    def apply(self, function: Callable[[Agent], T], seconds: float) -> T:
        return function(self.agent)

    def try_to_ask(self, views: Views, keys: Array) -> tuple[Array, dict[int, Fault]]:
        with transcribed(self.agent.bot) as transcript:
            try:
                return self.agent.try_to_ask(views, keys)
            finally:
                for match, exchange in transcript:
                    self.transcripts[match].append(exchange)
