"""Whom the learner plays: baselines, its current self, and its past snapshots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import rummy_agents
from rummy_agents.neural import Neural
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
            agent.check_rules(config.rules)
    return agents


class League(Versus):
    """Games in which each opponent's seat is drawn by the shares in the config.

    One snapshot at a time plays all the `pool` seats, and is swapped often. Each network at the
    table costs forward passes on ever smaller batches, so seating them all would be far slower.
    """

    def __init__(self, config: TrainConfig, fixed: Mapping[str, Any], seed: int) -> None:
        env, stand_in = config.env, rummy_agents.load("random")
        task = Task(config.rules, env.episode, env.reward, env.observation)
        super().__init__(task, env.games, stand_in, "rotate", "raise", skip_forced=True)
        self._names = list(config.opponents)
        self.opponents = [fixed.get(name, stand_in) for name in self._names]
        self._shares = np.array(list(config.opponents.values())) / sum(config.opponents.values())
        self._generator = np.random.default_rng(seed)

    @property
    def has_self_play(self) -> bool:
        return SELF in self._names or POOL in self._names

    def lineups(self, count: int) -> Array:
        seats = (count, self.task.rules.players - 1)
        return self._generator.choice(len(self._shares), seats, p=self._shares)

    def refresh(self, current: bytes, pool: Sequence[bytes]) -> None:
        """Seat the current network, and a snapshot drawn from the pool."""
        past = pool[int(self._generator.integers(len(pool)))] if pool else current
        for name, model in ((SELF, current), (POOL, past)):
            if name in self._names:
                self.opponents[self._names.index(name)] = Neural(model, name, temperature=1.0)
