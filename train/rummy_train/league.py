"""Whom the learner plays: baselines, its current self, and its past snapshots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import rummy_agents
from rummy_agents.agent import Adapted
from rummy_agents.names import describe_failure
from rummy_agents.neural import Neural
from rummy_env import InputError, Views
from rummy_env.engine.state import Array
from rummy_env.files import blaming
from rummy_env.task import Task
from rummy_env.versus import Versus
from rummy_train.config import POOL, SELF, TrainConfig


def load_agents(key: str, names: Sequence[str], config: TrainConfig) -> dict[str, Any]:
    """The agents that a setting names, checked against the rules."""
    with blaming(key):
        agents = {name: rummy_agents.load(name, seed) for seed, name in enumerate(names)}
        for agent in agents.values():
            for rules in config.all_rules:
                agent.check_rules(rules)
    return {name: _Blamed(one) if isinstance(one, Adapted) else one for name, one in agents.items()}


class _Blamed:
    """A user's bot, whose exceptions end the run with one line that names it."""

    def __init__(self, bot: Adapted) -> None:
        self.name, self._bot = bot.name, bot

    def act(self, views: Views) -> Array:
        try:
            return self._bot.act(views)
        except Exception as error:
            reason = describe_failure(error, self._bot.path)
            raise InputError(
                f"opponent {self.name} raised {reason}: mend it, then --resume"
            ) from None


class League:
    """The opponents, and the games against them under each of the config's rules.

    One snapshot at a time plays all the `pool` seats, and is swapped often. Each network at the
    table costs forward passes on ever smaller batches, so seating them all would be far slower.
    """

    def __init__(self, config: TrainConfig, fixed: Mapping[str, Any], seed: int) -> None:
        self._names = list(config.opponents)
        self._shares = np.array(list(config.opponents.values())) / sum(config.opponents.values())
        self._generator = np.random.default_rng(seed)
        self.opponents = [fixed.get(name) for name in self._names]  # `refresh` fills in the rest
        self.has_self_play = SELF in self._names or POOL in self._names
        env = config.env
        sizes = map(len, np.array_split(range(env.games), len(config.all_rules)))
        self.games = [
            _LeagueGames(self, Task(rules, env.episode, env.reward, env.observation), size)
            for rules, size in zip(config.all_rules, sizes, strict=True)
        ]

    def draw(self, shape: tuple[int, int]) -> Array:
        """An opponent for each seat, by the shares in the config."""
        return self._generator.choice(len(self._shares), shape, p=self._shares)

    def refresh(self, current: bytes, pool: Sequence[bytes]) -> None:
        """Seat the current network, and a snapshot drawn from the pool."""
        past = pool[int(self._generator.integers(len(pool)))] if pool else current
        for name, model in ((SELF, current), (POOL, past)):
            if name in self._names:
                self.opponents[self._names.index(name)] = Neural(model, name, temperature=1.0)


class _LeagueGames(Versus):
    def __init__(self, league: League, task: Task, size: int) -> None:
        super().__init__(task, size, rummy_agents.Agent(), "rotate", "raise", skip_forced=True)
        self._league, self.opponents = league, league.opponents

    def lineups(self, count: int) -> Array:
        return self._league.draw((count, self.task.rules.players - 1))
