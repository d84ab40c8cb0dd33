"""Training agents by self-play. Needs the `train` extra."""

import importlib
from typing import TYPE_CHECKING, Any

from rummy_train.config import TrainConfig
from rummy_train.experiments.comparison import Comparison, compare
from rummy_train.experiments.exploiting import Exploitability, exploit, exploitability
from rummy_train.learn.learner import Learner
from rummy_train.run.processes import is_follower
from rummy_train.run.result import RunResult
from rummy_train.run.train import train

if TYPE_CHECKING:
    from rummy_train.algorithms.ppo import PPO
    from rummy_train.games.self_play import DecisionPoints, SelfPlayGames
    from rummy_train.interop.convert import convert
    from rummy_train.interop.sb3 import SelfPlayPPO
    from rummy_train.interop.vec_env import RummyVecEnv
    from rummy_train.learn.rollout import seat_advantages
    from rummy_train.learn.updates import optimize
    from rummy_train.networks.export import export_agent

__all__ = [
    "PPO",
    "Comparison",
    "DecisionPoints",
    "Exploitability",
    "Learner",
    "RummyVecEnv",
    "RunResult",
    "SelfPlayGames",
    "SelfPlayPPO",
    "TrainConfig",
    "compare",
    "convert",
    "exploit",
    "exploitability",
    "export_agent",
    "is_follower",
    "optimize",
    "seat_advantages",
    "train",
]
_NEED_TORCH = {
    "PPO": "algorithms.ppo",
    "DecisionPoints": "games.self_play",
    "SelfPlayGames": "games.self_play",
    "SelfPlayPPO": "interop.sb3",
    "seat_advantages": "learn.rollout",
    "convert": "interop.convert",
    "RummyVecEnv": "interop.vec_env",
    "optimize": "learn.updates",
    "export_agent": "networks.export",
}


def __getattr__(name: str) -> Any:
    """Torch takes seconds to import, which a config's error should not have to wait for."""
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)
