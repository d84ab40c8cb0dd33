"""How far a run has come."""

from dataclasses import dataclass, field
from typing import Any

from rummy_train.config import TrainConfig
from rummy_train.league.ladder import Ladder


@dataclass
class RunState:
    """A run's config, and all that its checkpoint holds. Every process has the same."""

    config: TrainConfig
    imitates: bool = False  # whether the run begins by imitating `start_from`
    steps: int = 0
    seconds: float = 0.0
    env_seconds: float = 0.0
    ladder: Ladder = field(default_factory=Ladder)
    unwritten_progress: list[list[str]] = field(default_factory=list)  # rows of progress.csv
    weights: dict[str, Any] = field(
        default_factory=dict
    )  # the last saved `state_dict` of each part

    @property
    def progress(self) -> float:
        """The share of the budget that has been spent."""
        if self.config.steps:
            return self.steps / self.config.steps
        return self.seconds / (60 * self.config.minutes)

    @property
    def is_imitating(self) -> bool:
        return self.imitates and self.progress < self.config.imitation
