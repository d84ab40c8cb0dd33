"""The entry points of `Rummy500-v0`: the Gymnasium views, with opponents given by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rummy_agents.loading.names import load
from rummy_env import GymEnv, GymVectorEnv, Rules
from rummy_env.agent import Adapter
from rummy_env.game.rules import RulesLike


def make_env(opponents: Any = "greedy", rules: RulesLike = "classic", **settings: Any) -> GymEnv:
    return GymEnv(*_agents_and_rules(opponents, rules), **settings)


def make_vector_env(
    num_envs: int, opponents: Any = "greedy", rules: RulesLike = "classic", **settings: Any
) -> GymVectorEnv:
    return GymVectorEnv(num_envs, *_agents_and_rules(opponents, rules), **settings)


make_env.metadata = GymEnv.metadata  # type: ignore[attr-defined]  # gymnasium.make reads it here


def _agents_and_rules(opponents: Any, source: RulesLike) -> tuple[list[Any], Rules]:
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        opponents = [opponents]
    rules = Rules.load(source)
    agents = [Adapter.of(load(one) if isinstance(one, str | Path) else one) for one in opponents]
    for agent in agents:
        agent.check_rules(rules)
    return agents, rules
