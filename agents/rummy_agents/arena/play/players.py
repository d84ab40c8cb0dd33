"""What an agent answers in the arena, and the player that needs no process of its own."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rummy_agents.text.agent import Exchange, transcribed
from rummy_env import Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import MatchId


class Reply(NamedTuple):
    actions: list[int]
    faults: dict[int, str]  # by the view's place
    exchanges: Sequence[tuple[int, Exchange]] = ()  # a text agent's calls, each with that place


class Player:
    """Answers a batch of views: the actions, and the reason for each place at which it failed."""

    concurrency = 1

    def __init__(self) -> None:
        self.transcripts = defaultdict[MatchId, list[Exchange]](list)

    def __call__(self, views: Views, keys: Array) -> tuple[Array, dict[int, str]]:
        raise NotImplementedError

    def clock(self) -> float:
        """In seconds. It stands still for waits that are not the agent's thinking."""
        return time.perf_counter()


class InWorker(Player):
    def __init__(self, agent: Adapter) -> None:
        super().__init__()
        self._agent, self.concurrency = agent, agent.concurrency

    def __call__(self, views: Views, keys: Array) -> tuple[Array, dict[int, str]]:
        with transcribed(self._agent.bot) as transcript:
            try:
                return self._agent.try_to_ask(views, keys)
            finally:
                for match, exchange in transcript:
                    self.transcripts[match].append(exchange)
