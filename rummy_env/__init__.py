"""Rummy 500: the game and its environments."""

import gymnasium
import pettingzoo

from rummy_env.datasets.dataset import Dataset
from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.layout import ENCODING_VERSION, OBSERVATIONS
from rummy_env.engine.rewards import EPISODES, REWARDS
from rummy_env.engine.state import ENDINGS, MAX_PLAYERS
from rummy_env.envs.aec import RummyEnv
from rummy_env.envs.batch import Batch
from rummy_env.envs.gym import GymEnv
from rummy_env.envs.gym_vector import GymVectorEnv
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game.cards import Card, parse_cards
from rummy_env.game.game import Game
from rummy_env.game.history import Deal, Event
from rummy_env.game.melding import (
    Ways,
    lay_off_moves,
    lay_off_ways,
    meld_moves,
    meld_reached,
    meld_ways,
)
from rummy_env.game.notation import Move
from rummy_env.game.observations import observation_layout
from rummy_env.game.positions import POSITION_KEYS
from rummy_env.game.refusals import legal_move, refusal
from rummy_env.game.rules import OPTIONS, Rules, RulesLike
from rummy_env.game.suits import permute_suits
from rummy_env.game.true_state import state_layout
from rummy_env.game.view import View
from rummy_env.game.views import Views
from rummy_env.records.record import Record
from rummy_env.records.record_files import read_records, write_records
from rummy_env.sim.step import Step

__all__ = [
    "ENCODING_VERSION",
    "ENDINGS",
    "EPISODES",
    "MAX_PLAYERS",
    "NUM_ACTIONS",
    "OBSERVATIONS",
    "OPTIONS",
    "POSITION_KEYS",
    "REWARDS",
    "Batch",
    "Card",
    "Dataset",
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
    "RulesLike",
    "RummyEnv",
    "Step",
    "View",
    "Views",
    "Ways",
    "env",
    "lay_off_moves",
    "lay_off_ways",
    "legal_move",
    "meld_moves",
    "meld_reached",
    "meld_ways",
    "observation_layout",
    "parse_cards",
    "permute_suits",
    "read_records",
    "refusal",
    "state_layout",
    "write_records",
]


env = RummyEnv  # PettingZoo's usual name

gymnasium.register(
    "Rummy500-v1",
    # Only rummy_agents can turn names into opponents, and only a string may point that way.
    entry_point="rummy_agents.loading.gym_entry:NamedOpponentsEnv",
    vector_entry_point="rummy_agents.loading.gym_entry:NamedOpponentsVectorEnv",
    kwargs={"opponents": "greedy"},
    # The environment checks these itself, and a wrapper would hide action_masks().
    order_enforce=False,
    disable_env_checker=True,
)
if hasattr(pettingzoo, "register"):  # since PettingZoo 1.27
    pettingzoo.register("aec", "rummy500-v0", entry_point="rummy_env:env")
