"""How far a run has come."""

import itertools
import json
from dataclasses import dataclass, field
from typing import Any

from rummy_train.config import TrainConfig
from rummy_train.config.per_device import for_device
from rummy_train.config.stages import differences, has_begun
from rummy_train.league.population import Population, Row

EASING = 0.05  # the most by which what is left of the schedules may grow in one update
_LEAST_LEFT = 0.02
_FIRST_SNAPSHOT = 1 / 16  # of the usual gap, which then doubles until it is reached
_MOST_JUDGING = 0.08  # of a league's time, so that it stays under a tenth as the population grows


@dataclass
class RunState:
    """A run's config, and all that its checkpoint holds. Every process has the same."""

    recipe: TrainConfig  # with its stages; `config` has the settings that are in force
    imitates: bool = False  # whether the run begins by imitating `start_from`
    started_from: str = ""  # the hash of `start_from`, as it was when the run began
    imitated: tuple[int, float] | None = None  # the steps and the seconds at which that ended
    steps: int = 0
    seconds: float = 0.0
    env_seconds: float = 0.0
    judging_seconds: float = 0.0
    last_judging: float = 0.0  # the seconds that it took
    is_on_gpu: bool = False
    schedule: float = 0.0  # the progress that the learner was last told
    population: Population = field(default_factory=Population)
    settings: dict[str, Any] = field(default_factory=dict)  # as they were last in force
    changes: list[Row] = field(default_factory=list)  # to the settings, oldest first
    unwritten_progress: list[list[str]] = field(default_factory=list)  # rows of progress.csv
    weights: dict[str, Any] = field(default_factory=dict)  # each part's last saved `state_dict`

    def __post_init__(self) -> None:
        self.enter_stage()

    @property
    def due_stage(self) -> int:
        """How many of the recipe's stages have begun."""
        begun = (has_begun(stage, self.steps, self.seconds) for stage in self.recipe.stages)
        return sum(itertools.takewhile(bool, begun))

    def enter_stage(self) -> None:
        """Put the settings that are due in force, and note those that have changed."""
        self.stage = self.due_stage
        self.config = for_device(self.recipe.by_stage[self.stage], self.is_on_gpu)
        before, self.settings = self.settings, self.config.dotted()
        for key in differences(before, self.settings):
            if key in before and self.steps:
                old, new = (as_text(settings.get(key)) for settings in (before, self.settings))
                moment = {"steps": self.steps, "seconds": self.seconds}
                self.changes.append(moment | {"setting": key, "old": old, "new": new})

    @property
    def progress(self) -> float:
        """The share of the budget that has been spent."""
        return self._spent(self.steps, self.seconds)

    def _spent(self, steps: int, seconds: float) -> float:
        if self.config.steps:
            return steps / self.config.steps
        return seconds / (60 * self.config.minutes)

    def _position(self, steps: int, seconds: float) -> float:
        """From 0 to 1, by the budget or else by the decisions alone."""
        if halfway := self.config.halfway_steps:
            return steps / (steps + halfway)
        return self._spent(steps, seconds)

    @property
    def is_imitating(self) -> bool:
        return self.imitates and self.imitated is None

    def end_imitation(self) -> None:
        self.imitated, self.schedule = (self.steps, self.seconds), 0.0

    @property
    def due_schedule(self) -> float:
        """The share of the present learner's part of the run that is over."""
        now = self._position(self.steps, self.seconds)
        if self.is_imitating:
            return now / self.config.imitation
        begins = self._position(*self.imitated) if self.imitated else 0
        return (now - begins) / (1 - begins) if now < 1 else 1

    def advance_schedule(self) -> float:
        """A larger budget puts the schedules back. They go gradually, to spare the network."""
        most_left = max(1 - self.schedule, _LEAST_LEFT) * (1 + EASING)
        self.schedule = max(self.due_schedule, 1 - most_left)
        return self.schedule

    def note_judging(self, seconds: float) -> None:
        self.judging_seconds, self.last_judging = self.judging_seconds + seconds, seconds

    def is_snapshot_due(self, progress_before: float) -> bool:
        """After an update that began at that progress. The last snapshot is not counted here."""
        if self.progress >= 1:
            return False
        if gap := self.config.league.snapshot_every:
            last = self.population.steps.get(self.population.newest, 0)
            is_time = self.steps - last >= min(max(last, gap * _FIRST_SNAPSHOT), gap)
            is_affordable = self.judging_seconds + self.last_judging <= _MOST_JUDGING * self.seconds
            return is_time and (is_affordable or self.config.steps > 0)  # which must repeat exactly
        snapshots = self.config.evaluation.snapshots
        return int(progress_before * snapshots) < int(self.progress * snapshots)

    @property
    def is_exploiter_due(self) -> bool:
        last = max((row["steps"] for row in self.population.exploiters.values()), default=0)
        return 0 < self.config.league.exploit_every <= self.steps - last


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
