"""Rummy 500: the game and its environments."""

from typing import Any

import gymnasium
import pettingzoo

from rummy_env.aec import RummyEnv
from rummy_env.batch import Batch, Step
from rummy_env.encoding import observation_layout
from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.layout import ENCODING_VERSION
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game import Game
from rummy_env.gym_env import GymEnv, GymVectorEnv
from rummy_env.notation import Card, Move
from rummy_env.records import Record, read_records, write_records
from rummy_env.rules import Rules, RulesLike
from rummy_env.view import View, Views

__all__ = [
    "ENCODING_VERSION",
    "NUM_ACTIONS",
    "Batch",
    "Card",
    "Game",
    "GymEnv",
    "GymVectorEnv",
    "IllegalMove",
    "InputError",
    "Move",
    "Record",
    "Rules",
    "RummyEnv",
    "Step",
    "View",
    "Views",
    "env",
    "observation_layout",
    "read_records",
    "write_records",
]


def env(rules: RulesLike = "classic", **settings: Any) -> RummyEnv:
    """The PettingZoo AEC environment. The settings are those of `RummyEnv`."""
    return RummyEnv(rules, **settings)


gymnasium.register(
    "Rummy500-v0",
    # Only rummy_agents can turn names into opponents, and only a string may point that way.
    entry_point="rummy_agents.registered:make_env",
    vector_entry_point="rummy_agents.registered:make_vector_env",
    # The environment checks these itself, and a wrapper would hide action_masks().
    order_enforce=False,
    disable_env_checker=True,
)
if hasattr(pettingzoo, "register"):  # since PettingZoo 1.27
    pettingzoo.register("aec", "rummy500-v0", entry_point="rummy_env:env")
