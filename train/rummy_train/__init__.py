"""Training agents with Stable-Baselines3. Needs the `train` extra."""

import importlib
from typing import TYPE_CHECKING, Any

from rummy_train.config import TrainConfig
from rummy_train.learn.advantages import seat_advantages
from rummy_train.learn.games import SelfPlayGames
from rummy_train.run.comparison import Comparison, compare
from rummy_train.run.exploitability import Exploitability, exploitability
from rummy_train.run.exploiter import exploit
from rummy_train.run.result import RunResult
from rummy_train.run.runs import train

if TYPE_CHECKING:
    from rummy_train.learn.ppo import SelfPlayPPO
    from rummy_train.learn.vec_env import RummyVecEnv
    from rummy_train.networks.export import export_agent

__all__ = [
    "Comparison",
    "Exploitability",
    "RummyVecEnv",
    "RunResult",
    "SelfPlayGames",
    "SelfPlayPPO",
    "TrainConfig",
    "compare",
    "exploit",
    "exploitability",
    "export_agent",
    "seat_advantages",
    "train",
]
_NEED_TORCH = {
    "SelfPlayPPO": "learn.ppo",
    "RummyVecEnv": "learn.vec_env",
    "export_agent": "networks.export",
}


def __getattr__(name: str) -> Any:
    """Torch takes seconds to import, which a config's error should not have to wait for."""
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)
