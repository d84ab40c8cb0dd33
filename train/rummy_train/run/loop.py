"""The training loop: collect, update, judge, save. All the processes of a run take each step."""

import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import nn

from rummy_agents import exact
from rummy_agents.arena import block_seed
from rummy_agents.networks import Neural
from rummy_env.inputs import integer
from rummy_train.algorithms.ppo import SelfPlayPPO
from rummy_train.config import POOL
from rummy_train.league.league import League
from rummy_train.learn import replicas
from rummy_train.learn.averaging import WeightAverage
from rummy_train.learn.games import SelfPlayGames
from rummy_train.learn.learner import Learner
from rummy_train.networks.export import Exporter
from rummy_train.own_code import load_code
from rummy_train.run.display import Display
from rummy_train.run.folder import CHECKPOINT_SECONDS, RunFolder
from rummy_train.run.learners import build_imitation, build_learner
from rummy_train.run.logs import Logs
from rummy_train.run.state import RunState

_POOL_UPDATES = 3  # between changes of the snapshot that the learner plays against
_MOVES_TO_COMPILE = 3  # played before the clock starts, so that every opponent has been asked


class Output(NamedTuple):
    """What only the leader has."""

    folder: RunFolder
    exporter: Exporter
    logs: Logs
    display: Display


class Trainer:
    """Takes a run on from its `state`, which it keeps up to date."""

    def __init__(
        self, state: RunState, network: nn.Module, league: League, output: Output | None
    ) -> None:
        self.state, self.config, self.league, self._output = state, state.config, league, output
        self.stop_requested = False
        self._win_rates = state.ladder.latest("win_rate")

        # A resumed run meets new deals, and each process its own.
        seed = block_seed(self.config.seed, state.steps)
        self._games = games = self._new_games(block_seed(seed, replicas.rank()))
        replicas.follow_leader(network)
        self._learner = build_learner(state, network, games, seed % 2**31)
        # What a checkpoint keeps, under its name there.
        self._parts: dict[str, Any] = {"network": network, "optimizer": self._learner}
        if state.is_imitating:
            self._parts["imitation"] = build_imitation(self.config, network, games, self._learner)
        for name, part in self._parts.items():
            if name in state.weights:
                part.load_state_dict(state.weights[name])
        self._average = None
        if horizon := self.config.weight_averaging:
            self._average = self._parts["average"] = WeightAverage(network, horizon)
            if "average" in state.weights:
                self._average.load_state_dict(state.weights["average"])

    def _new_games(self, seed: int) -> SelfPlayGames:
        self._generator = np.random.default_rng(seed)
        env, (first, *others) = self.config.env, self.config.all_rules
        all_rules = [first, *self._generator.permutation(np.array(others, object))]
        return SelfPlayGames(
            [env.task(rules) for rules in all_rules],
            env.games,
            self.league.shares,
            seed=seed,
            any_players=self.config.model_card.any_players,
            win_weight=env.win_weight,
            shaping=load_code(env.shaping or None),
        )

    def run(self, callbacks: list[BaseCallback]) -> None:
        """Learn until the budget is spent or a stop is requested; save either way."""
        state, config, ladder = self.state, self.config, self.state.ladder
        # A starting network is the best until it is beaten, unless it has unjudged rules to learn.
        is_trained = config.start_from and not state.imitates
        if is_trained and not ladder.best and len(config.all_rules) == 1:
            self._judge()
        if self._output:  # like compiling, building a small game's tree is off the clock
            exact.is_solvable(config.rules)
        self._seat_a_snapshot()
        for _ in range(_MOVES_TO_COMPILE):
            self._games.play(self._games.ask(self._games.size).masks.argmax(axis=1))

        if state.is_imitating:
            self._train(self._parts["imitation"], 0, config.imitation)
        if state.progress < 1 and not state.is_imitating:
            with self._with_callbacks(callbacks):
                self._train(self._learner, config.imitation if state.imitates else 0, 1)

        is_unjudged = state.steps and state.steps not in ladder.steps.values()
        if is_unjudged and (state.progress >= 1 or not ladder.best):
            self._judge()
        self._save()

    def _train(self, learner: Learner, begins: float, ends: float) -> None:
        """One stage of the run, between these two shares of its budget."""
        state, snapshots = self.state, self.config.evaluation.snapshots
        clock, saved_at, updates = time.perf_counter(), state.seconds, 0
        while state.progress < ends and replicas.all_agree(not self.stop_requested):
            before, self._games.seconds = state.progress, 0.0
            collected = integer("what the learner's collect() returns", learner.collect(), 0, 10**9)
            decisions = replicas.gather(collected)
            if not all(decisions):
                return
            figures = learner.update((before - begins) / (ends - begins))

            now = time.perf_counter()
            state.steps += sum(decisions)
            if self._average:
                self._average.add(sum(decisions), state.steps)
            state.seconds += replicas.from_leader(now - clock)
            state.env_seconds += self._games.seconds
            clock, updates = now, updates + 1
            if self._output:
                self._output.logs.update(figures)
                self._output.display.update()

            is_snapshot_due = int(before * snapshots) < int(state.progress * snapshots) < snapshots
            if is_snapshot_due:
                self._judge()
            if is_snapshot_due or state.seconds - saved_at > CHECKPOINT_SECONDS:
                self._save()
                saved_at = state.seconds
            if updates % _POOL_UPDATES == 0:
                self._seat_a_snapshot()

    def _with_callbacks(self, callbacks: list[BaseCallback]) -> AbstractContextManager[None]:
        """An SB3 algorithm must be told of the run, for its callbacks to read."""
        ppo = self._learner
        if not isinstance(ppo, SelfPlayPPO):
            return nullcontext()
        ppo.num_timesteps, ppo.win_rates = self.state.steps, self._win_rates
        ppo.set_logger(Logger(None, [self._output.logs] if self._output else []))
        return ppo.training(callbacks, self.config.steps)

    def _export(self) -> bytes:
        with self._average.applied() if self._average else nullcontext():
            return replicas.from_leader(self._output.exporter.export() if self._output else b"")

    def _seat_a_snapshot(self) -> None:
        if POOL not in self.config.opponents:
            return
        models = list(self.state.ladder.pool.values()) or [self._export()]
        if self.league.pool in self._games.shares:  # a callback may have set other opponents
            model = models[self._generator.integers(len(models))]
            self._games.replace_opponent(self.league.pool, Neural(model, POOL, temperature=1.0))

    def _judge(self) -> None:
        state, baselines = self.state, self.league.baselines
        moment, is_last = (state.steps, state.seconds), state.progress >= 1
        state.ladder.admit(*moment, self._export(), baselines, self.config, is_last)
        self._win_rates.update(state.ladder.latest("win_rate"))
        if self._output:
            self._output.logs.snapshot()
            self._output.display.snapshot()

    def _save(self) -> None:
        replicas.follow_leader(*self._parts.values())
        if self._output:
            self.state.weights = {name: part.state_dict() for name, part in self._parts.items()}
            self._output.folder.save(self.state)
