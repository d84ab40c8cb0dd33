"""Rummy 500: the game and its environments."""

import gymnasium
import pettingzoo
from numpy.typing import DTypeLike

from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.layout import ENCODING_VERSION, OBSERVATIONS
from rummy_env.engine.rewards import EPISODES, REWARDS
from rummy_env.engine.state import ENDINGS, MAX_PLAYERS
from rummy_env.envs.aec import RummyEnv
from rummy_env.envs.batch import Batch
from rummy_env.envs.gym import GymEnv
from rummy_env.envs.gym_vector import GymVectorEnv
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game.cards import Card
from rummy_env.game.game import Game
from rummy_env.game.history import Deal, Event
from rummy_env.game.melding import lay_off_moves, meld_moves
from rummy_env.game.notation import Move
from rummy_env.game.observations import observation_layout
from rummy_env.game.rules import Rules, RulesLike
from rummy_env.game.view import View
from rummy_env.game.views import Views
from rummy_env.inputs.files import PathLike
from rummy_env.records.record import Record
from rummy_env.records.record_files import read_records, write_records
from rummy_env.stepper.stepper import Step

__all__ = [
    "ENCODING_VERSION",
    "ENDINGS",
    "EPISODES",
    "MAX_PLAYERS",
    "NUM_ACTIONS",
    "OBSERVATIONS",
    "REWARDS",
    "Batch",
    "Card",
    "Deal",
    "Event",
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
    "lay_off_moves",
    "meld_moves",
    "observation_layout",
    "read_records",
    "write_records",
]


def env(
    rules: RulesLike = "classic",
    *,
    episode: str = "match",
    reward: str = "win",
    observation: str = "standard",
    dtype: DTypeLike = "int8",
    max_cycles: int | None = None,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    record: PathLike | None = None,
) -> RummyEnv:
    """The PettingZoo AEC environment."""
    return RummyEnv(**locals())


for _version in ("v0", "v1"):
    gymnasium.register(
        f"Rummy500-{_version}",
        # Only rummy_agents can turn names into opponents, and only a string may point that way.
        entry_point=f"rummy_agents.loading.gym_entry:make_{_version}",
        vector_entry_point=f"rummy_agents.loading.gym_entry:make_vector_{_version}",
        # The environment checks these itself, and a wrapper would hide action_masks().
        order_enforce=False,
        disable_env_checker=True,
    )
if hasattr(pettingzoo, "register"):  # since PettingZoo 1.27
    pettingzoo.register("aec", "rummy500-v0", entry_point="rummy_env:env")
