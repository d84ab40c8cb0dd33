"""A training run's settings. configs/train/default.toml lists and explains every one."""

from rummy_train.config.section_settings import (
    EnvSettings,
    EvaluationSettings,
    LeagueSettings,
    NetworkSettings,
    PpoSettings,
)
from rummy_train.config.train_config import TrainConfig

__all__ = [
    "EnvSettings",
    "EvaluationSettings",
    "LeagueSettings",
    "NetworkSettings",
    "PpoSettings",
    "TrainConfig",
]
