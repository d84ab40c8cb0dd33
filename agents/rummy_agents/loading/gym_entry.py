"""The entry points of `Rummy500-v0` and `-v1`: the Gymnasium views, with opponents by name."""

import os
from typing import Any

from gymnasium.vector import AutoresetMode

from rummy_agents.loading.names import load
from rummy_env import GymEnv, GymVectorEnv


class _TakesNames:
    def _agent(self, given: Any) -> Any:
        return load(given) if isinstance(given, str | os.PathLike) else given


class NamingEnv(_TakesNames, GymEnv):
    pass


class NamingVectorEnv(_TakesNames, GymVectorEnv):
    pass


def make_v0(opponents: Any = "greedy", **settings: Any) -> GymEnv:
    return NamingEnv(opponents, **settings)


def make_vector_v0(num_envs: int, opponents: Any = "greedy", **settings: Any) -> GymVectorEnv:
    return NamingVectorEnv(num_envs, opponents, **settings)


def make_v1(**settings: Any) -> GymEnv:
    return make_v0(**{"dtype": "float32", "final_mask": "pass"} | settings)


def make_vector_v1(**settings: Any) -> GymVectorEnv:
    defaults: dict[str, Any] = {"dtype": "float32", "autoreset_mode": AutoresetMode.NEXT_STEP}
    return make_vector_v0(**defaults | settings)


make_v0.metadata = make_v1.metadata = GymEnv.metadata  # type: ignore[attr-defined]  # for `make`
