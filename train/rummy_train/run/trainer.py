"""The training loop: MaskablePPO learns, and between its updates the run is judged and saved."""

import dataclasses
import itertools
import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from rummy_agents.arena.play.blocks import block_seed
from rummy_env import InputError
from rummy_train.config import POOL, TrainConfig
from rummy_train.league.ladder import Ladder
from rummy_train.league.league import League
from rummy_train.learn.match_play import MatchPlayEnv
from rummy_train.learn.mixed_env import MixedEnv
from rummy_train.learn.ppo import NetworkPolicy, build_model
from rummy_train.learn.vec_env import RummyVecEnv
from rummy_train.networks.export import Exporter
from rummy_train.run.folder import RunFolder
from rummy_train.run.logs import Logs

CHECKPOINT_SECONDS = 10
CHART_SECONDS = 60
_REFRESH_UPDATES = 3  # between changes of the snapshot that the learner plays against
_WARM_UP = 0.01  # of the run
_FINE_TUNING = 0.15  # of the learning rate: the full rate would undo a trained network's play
_FINAL_RATE = 0.02  # of the learning rate


class Trainer(BaseCallback):
    """One sitting of a run, from its last checkpoint if it has one."""

    def __init__(
        self,
        config: TrainConfig,
        folder: RunFolder,
        opponents: Mapping[str, Any],
        baselines: Mapping[str, Any],
        device: torch.device,
    ) -> None:
        super().__init__()
        self.config, self.folder, self.baselines = config, folder, baselines
        self.stop_requested = False
        state, self.models = folder.load() or ({}, {})
        self.steps: int = state.get("steps", 0)
        self.seconds: float = state.get("seconds", 0.0)
        self.ladder = Ladder(**state.get("ladder", {}))
        self._logs = Logs(folder.path, self.steps, state.get("unwritten_progress", ()))

        seed = block_seed(config.seed, self.steps)  # a resumed run meets new deals
        self.league = League(config, opponents, seed)
        weight = config.env.win_weight
        parts = [MatchPlayEnv(g, weight) if weight else RummyVecEnv(g) for g in self.league.games]
        self.env = MixedEnv(parts, config.model_card.encoding) if config.more_rules else parts[0]
        self.env.seconds = state.get("env_seconds", 0.0)
        self.ppo = build_model(config, self.env, self._learning_rate, device)
        self.ppo.set_logger(Logger(None, []))
        self.env.seed(seed)
        assert isinstance(self.ppo.policy, NetworkPolicy)
        self.network = self.ppo.policy.network
        if state:
            self._restore(state)
        self._exporter = Exporter(self.network, config)

    def _restore(self, state: Mapping[str, Any]) -> None:
        try:
            self.network.load_state_dict(state["network"])
        except RuntimeError:
            raise InputError("the network in config.toml has been changed: undo that") from None
        was_adam = "amsgrad" in state["optimizer"]["param_groups"][0]
        if was_adam != (self.config.ppo.optimizer == "adam"):
            raise InputError("the optimizer in config.toml has been changed: undo that")
        self.ppo.policy.optimizer.load_state_dict(state["optimizer"])

    @property
    def progress(self) -> float:
        config = self.config
        return self.steps / config.steps if config.steps else self.seconds / (60 * config.minutes)

    def _learning_rate(self, _: float) -> float:
        """It falls in a straight line. A short rise comes first, to spare a trained network."""
        falling = max(1 - self.progress, _FINAL_RATE)
        rate = self.config.ppo.learning_rate * (_FINE_TUNING if self.config.start_from else 1)
        return rate * min(falling, 0.1 + self.progress / _WARM_UP)

    def run(self, on_update: Callable[[], None], on_snapshot: Callable[[str], None]) -> None:
        """Learn until the budget is spent or a stop is requested; save either way."""
        self._on_update, self._on_snapshot = on_update, on_snapshot
        # A starting network is the best until it is beaten, unless it has unjudged rules to learn.
        if self.config.start_from and not (self.ladder.best or self.config.more_rules):
            self._snapshot()
        self._seconds_before, self._steps_before = self.seconds, self.steps
        self._saved = self._charted = self.seconds
        self._began: float | None = None
        self._stage = self._current_stage()
        self._updates = itertools.count(1)
        self._refresh_league()
        if self.progress < 1:
            self.ppo.learn(2**62, callback=self, log_interval=None)  # type: ignore[arg-type]
        unjudged = self.steps and self.steps not in self.ladder.steps.values()
        if unjudged and (self.progress >= 1 or not self.ladder.best):
            self._snapshot()
        self._save()
        if self.ladder.best:
            self._logs.standings(self.ladder, self.config.rules.sides)
        self._logs.finish()

    def _on_step(self) -> bool:
        return self.progress < 1 and not self.stop_requested

    def _on_rollout_start(self) -> None:
        """SB3 calls this after each update, and once before the first."""
        if self._began is None:
            self._began = time.perf_counter()
            return
        self.steps = self._steps_before + self.ppo.num_timesteps
        self.seconds = self._seconds_before + time.perf_counter() - self._began
        self._logs.update(self.steps, self.seconds, self.env.seconds, self.ppo.logger.name_to_value)
        self._on_update()
        if self.progress < 1 and self._current_stage() > self._stage:
            self._stage = self._current_stage()
            self._snapshot()
            self._save()
            if self.seconds - self._charted > CHART_SECONDS:
                self._charted = self.seconds
                self._logs.standings(self.ladder, self.config.rules.sides)
        elif self.seconds - self._saved > CHECKPOINT_SECONDS:
            self._save()
        if next(self._updates) % _REFRESH_UPDATES == 0:
            self._refresh_league()

    def _current_stage(self) -> int:
        return int(self.progress * self.config.evaluation.snapshots)

    def _refresh_league(self) -> None:
        if POOL in self.config.opponents:
            self.league.seat_snapshot(list(self.models.values()) or [self._exporter.export()])

    def _snapshot(self) -> None:
        name = f"step-{self.steps:010}"
        models = self.models | {name: self._exporter.export()}
        self.ladder.admit(name, self.steps, models, self.baselines, self.config, self.progress >= 1)
        self.models = {kept: models[kept] for kept in self.ladder.pool}
        self._logs.evaluation(self.ladder, name)
        self._on_snapshot(name)

    def _save(self) -> None:
        self._saved = self.seconds
        state = {
            "steps": self.steps,
            "seconds": self.seconds,
            "env_seconds": self.env.seconds,
            "ladder": dataclasses.asdict(self.ladder),
            "network": self.network.state_dict(),
            "optimizer": self.ppo.policy.optimizer.state_dict(),
            "unwritten_progress": self._logs.progress.unwritten,
        }
        self.folder.save(state, self.models, self.ladder.best)
