"""The entry points of `Rummy500-v1`: the Gymnasium views, with opponents by name."""

from rummy_agents.loading.names import load
from rummy_env import GymEnv, GymVectorEnv


class NamedOpponentsEnv(GymEnv):
    _load = staticmethod(load)


class NamedOpponentsVectorEnv(GymVectorEnv):
    _load = staticmethod(load)
