"""Many games at once: the one loop under the environments, search, training and the arena."""

from rummy_env.game.game_array import GameArray
from rummy_env.game.match_ids import MatchId
from rummy_env.game.observations import Encoding
from rummy_env.sim.seeds import first_seeds, sample_seeds
from rummy_env.sim.stepper import CALLER, MAX_GAMES, Step, Stepper, checked_size
from rummy_env.sim.versus import Versus
from rummy_env.task import Task, TaskLike, TaskSettings

__all__ = [
    "CALLER",
    "MAX_GAMES",
    "Encoding",
    "GameArray",
    "MatchId",
    "Step",
    "Stepper",
    "Task",
    "TaskLike",
    "TaskSettings",
    "Versus",
    "checked_size",
    "first_seeds",
    "sample_seeds",
]
