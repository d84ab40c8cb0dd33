"""The training loop: PPO learns, and between its updates the run is judged and saved.

Every process of a run does all of this in step. Only the leader has a `Scribe`, and writes.
"""

import dataclasses
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import nn

from rummy_agents.arena import Scores, block_seed
from rummy_agents.networks import Neural
from rummy_train.config import POOL, TrainConfig
from rummy_train.league.ladder import Ladder, judge
from rummy_train.league.league import League
from rummy_train.learn import replicas
from rummy_train.learn.games import SelfPlayGames
from rummy_train.learn.imitation import AgentImitation, RecordImitation
from rummy_train.learn.ppo import SelfPlayPPO
from rummy_train.networks.export import Exporter
from rummy_train.own_code import load_code
from rummy_train.run.folder import CHECKPOINT_SECONDS
from rummy_train.run.scribe import Scribe
from rummy_train.run.start import load_teacher

_REFRESH_UPDATES = 3  # between changes of the snapshot that the learner plays against
_MOVES_TO_COMPILE = 3  # played before the clock starts, so that every opponent has been asked
_FINAL_STREAM = -1000  # neither training nor choosing the best agent uses these deals
_SELF_PLAY_MATCHES = 200  # enough to show the pace
_WARM_UP = 0.01  # of the run
# Shares of the learning rate. The full rate would undo a trained network's play.
_FINE_TUNING, _AFTER_IMITATION, _FINAL_RATE = 0.15, 0.5, 0.02


@dataclass(frozen=True)
class Plan:
    """What the leader works out, and tells the others."""

    config: TrainConfig
    folder: Path
    traced: Any  # the network's ONNX model
    imitates: bool
    state: dict[str, Any]  # of the last checkpoint, if there is one
    models: dict[str, bytes]  # its snapshots


class Trainer(BaseCallback):
    """One sitting of a run, from its last checkpoint if it has one."""

    model: SelfPlayPPO

    def __init__(
        self,
        plan: Plan,
        network: nn.Module,
        league: League,
        device: torch.device,
        scribe: Scribe | None,
    ) -> None:
        super().__init__()
        config, state = plan.config, plan.state
        self.config, self.models, self.stop_requested = config, plan.models, False
        self.steps: int = state.get("steps", 0)
        self.seconds: float = state.get("seconds", 0.0)
        self.ladder = Ladder(**state.get("ladder", {}))
        self._imitates, self._league, self._scribe = plan.imitates, league, scribe
        self._network, self._device = network, device
        self._exporter = Exporter(network, config.model_card, plan.traced)
        self._clock: float | None = None  # when the last update ended
        self._env_seconds: float = state.get("env_seconds", 0.0)

        # A resumed run meets new deals, and each process its own.
        seed = block_seed(block_seed(config.seed, self.steps), replicas.rank())
        self._generator = np.random.default_rng(seed)
        env, rules = config.env, config.all_rules
        self.games = SelfPlayGames(
            [rules[0], *self._generator.permutation(np.array(rules[1:], object))],
            env.games,
            league.shares,
            seed=seed,
            episode=env.episode,
            reward=env.reward,
            observation=env.observation,
            any_players=config.model_card.any_players,
            win_weight=env.win_weight,
            shaping=load_code(env.shaping) if env.shaping else None,
        )
        self.ppo = self._learner(SelfPlayPPO)
        self.ppo.model_card = config.model_card.to_json()  # which also names the network
        if state:
            network.load_state_dict(state["network"])
            self.ppo.policy.optimizer.load_state_dict(state["optimizer"])

    def _learner(self, kind: type[Any]) -> Any:
        ppo = self.config.ppo
        learner = kind(
            self._network,
            self.games,
            optimizer=ppo.optimizer,
            precision=self.config.precision,
            look_ahead=ppo.look_ahead if kind is SelfPlayPPO else 0,
            learning_rate=ppo.learning_rate,
            n_steps=ppo.rollout_steps,
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip_range,
            ent_coef=ppo.entropy,
            seed=block_seed(self.config.seed, self.steps) % 2**31,
            device=self._device,
        )
        learner.set_logger(Logger(None, [self._scribe.logs] if self._scribe else []))
        return learner

    @property
    def progress(self) -> float:
        config = self.config
        return self.steps / config.steps if config.steps else self.seconds / (60 * config.minutes)

    @property
    def is_imitating(self) -> bool:
        return self._imitates and self.progress < self.config.imitation

    def _learning_rate(self) -> float:
        """It falls in a straight line. A short rise comes first, to spare a trained network."""
        share, done = _FINE_TUNING if self.config.start_from else 1, self.progress
        if self.is_imitating:
            share, done = 1, done / self.config.imitation
        elif self._imitates:
            share, done = (
                _AFTER_IMITATION,
                (done - self.config.imitation) / (1.001 - self.config.imitation),
            )
        return (
            share
            * self.config.ppo.learning_rate
            * min(max(1 - done, _FINAL_RATE), 0.1 + done / _WARM_UP)
        )

    def run(self, callbacks: list[BaseCallback]) -> None:
        """Learn until the budget is spent or a stop is requested; save either way."""
        # A starting network is the best until it is beaten, unless it has unjudged rules to learn.
        is_trained = self.config.start_from and not self._imitates
        if is_trained and not self.ladder.best and len(self.config.all_rules) == 1:
            self._snapshot()
        self._saved, self._stage = self.seconds, self._current_stage()
        self._updates = itertools.count(1)
        self._refresh_pool()
        for _ in range(_MOVES_TO_COMPILE):
            self.games.play(self.games.ask(self.games.size).masks.argmax(axis=1))
        if self.is_imitating:
            self._learn(self._imitator(), [])
        if self.progress < 1 and not self.is_imitating:
            self._learn(self.ppo, callbacks)
        unjudged = self.steps and self.steps not in self.ladder.steps.values()
        if unjudged and (self.progress >= 1 or not self.ladder.best):
            self._snapshot()
        self._save()
        if self._scribe:
            self._scribe.finish(self.ladder)

    def _imitator(self) -> SelfPlayPPO:
        teacher = load_teacher(self.config, slice(replicas.rank(), None, replicas.count()))
        if isinstance(teacher, Iterator):
            imitator = self._learner(RecordImitation)
            imitator.records = teacher
        else:
            imitator = self._learner(AgentImitation)
            imitator.teacher = teacher
        imitator.policy = self.ppo.policy  # with its optimiser, which checkpoints keep
        return imitator

    def _learn(self, learner: SelfPlayPPO, callbacks: list[BaseCallback]) -> None:
        learner.num_timesteps, self._clock = self.steps, None
        learner.learn(2**62, [self, *callbacks], log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]

    def _on_step(self) -> bool:
        is_due = self.is_imitating == (self.model is not self.ppo)
        return self.progress < 1 and is_due and not self.stop_requested

    def _on_rollout_start(self) -> None:
        """SB3 calls this after each update, and once before the first."""
        now = time.perf_counter()
        if self._clock is not None:
            self.steps = self.model.num_timesteps
            self.seconds = replicas.from_leader(self.seconds + now - self._clock)
            self._after_update()
        self._clock = now
        self._show_win_rates()
        rate = self._learning_rate()
        self.model.lr_schedule = lambda _: rate

    def _show_win_rates(self) -> None:
        """To callbacks. TensorBoard has had them, at the snapshot's own step."""
        self.model.win_rates = self.ladder.latest_win_rates()
        for baseline, rate in self.model.win_rates.items():
            self.logger.record(f"win_rate/{baseline}", rate, exclude="tensorboard")

    def _after_update(self) -> None:
        self._env_seconds, self.model.env_seconds = self._env_seconds + self.model.env_seconds, 0.0
        if self._scribe:
            figures = self.model.logger.name_to_value
            self._scribe.logs.update(self.steps, self.seconds, self._env_seconds, figures)
            self._scribe.display.update(self)
        self.model.dump_logs()
        if self.progress < 1 and self._current_stage() > self._stage:
            self._stage = self._current_stage()
            self._snapshot()
            self._save()
        elif self.seconds - self._saved > CHECKPOINT_SECONDS:
            self._save()
        if next(self._updates) % _REFRESH_UPDATES == 0:
            self._refresh_pool()

    def _current_stage(self) -> int:
        return int(self.progress * self.config.evaluation.snapshots)

    def _refresh_pool(self) -> None:
        if self._league.pool in self.games.shares:
            pool = list(self.models.values()) or [self._exporter.export()]
            snapshot = Neural(pool[self._generator.integers(len(pool))], POOL, temperature=1.0)
            self.games.replace_opponent(self._league.pool, snapshot)

    def _snapshot(self) -> None:
        name = f"step-{self.steps:010}"
        models = self.models | {name: replicas.from_leader(self._exporter.export())}
        baselines, is_last = self._league.baselines, self.progress >= 1
        self.ladder.admit(name, self.steps, models, baselines, self.config, is_last)
        self.models = {kept: models[kept] for kept in self.ladder.pool}
        if self._scribe:
            self._scribe.snapshot(self, name)

    def _save(self) -> None:
        self._saved = self.seconds
        replicas.follow_leader(self.ppo.policy)
        if self._scribe:
            state = {
                "steps": self.steps,
                "seconds": self.seconds,
                "env_seconds": self._env_seconds,
                "imitates": self._imitates,
                "ladder": dataclasses.asdict(self.ladder),
                "network": self._network.state_dict(),
                "optimizer": self.ppo.policy.optimizer.state_dict(),
            }
            self._scribe.save(state, self.models, self.ladder.best)

    def judge_best(self) -> tuple[dict[str, Scores], Scores]:
        """The best snapshot against each baseline, and against itself, on fresh deals."""
        config, best = self.config, self.ladder.best
        agent, seed = Neural(self.models[best]), block_seed(config.seed, _FINAL_STREAM)
        matches = config.evaluation.final_matches
        against = {
            name: judge(agent, baseline, config.rules, seed, matches)
            for name, baseline in self._league.baselines.items()
        }
        return against, judge(agent, agent, config.rules, seed, min(matches, _SELF_PLAY_MATCHES))
