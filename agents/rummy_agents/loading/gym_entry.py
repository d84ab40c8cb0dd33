"""The entry points of `Rummy500-v1`: the Gymnasium views, with opponents by name."""

import os
from typing import Any

from rummy_agents.loading.names import load
from rummy_env import GymEnv, GymVectorEnv


def _load(given: Any) -> Any:
    return load(given) if isinstance(given, str | os.PathLike) else given


class NamingEnv(GymEnv):
    _load = staticmethod(_load)


class NamingVectorEnv(GymVectorEnv):
    _load = staticmethod(_load)
