"""Training agents with Stable-Baselines3. Needs the `train` extra."""

from rummy_train.config import TrainConfig
from rummy_train.run.exploiter import exploit
from rummy_train.run.runs import RunResult, train

__all__ = ["RunResult", "TrainConfig", "exploit", "train"]
