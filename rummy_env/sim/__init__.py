"""Many games at once: the one loop under the environments, search, training and the arena."""

from rummy_env.engine.kernels import sample_actions, win_chances
from rummy_env.engine.step import CALLER, WAIT
from rummy_env.game.game_array import GameArray
from rummy_env.game.match_ids import MatchId
from rummy_env.game.observations import Encoding
from rummy_env.inputs.tensors import checked_device
from rummy_env.sim.devices import on_device
from rummy_env.sim.seeds import first_seeds, sample_seeds
from rummy_env.sim.step import FixedStep, Step
from rummy_env.sim.stepper import MAX_GAMES, Stepper, checked_size
from rummy_env.sim.versus import Versus
from rummy_env.task import Task, TaskLike, TaskSettings

__all__ = [
    "CALLER",
    "MAX_GAMES",
    "WAIT",
    "Encoding",
    "FixedStep",
    "GameArray",
    "MatchId",
    "Step",
    "Stepper",
    "Task",
    "TaskLike",
    "TaskSettings",
    "Versus",
    "checked_device",
    "checked_size",
    "first_seeds",
    "on_device",
    "sample_actions",
    "sample_seeds",
    "win_chances",
]
