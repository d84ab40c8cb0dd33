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
from rummy_train.config import POOL, TrainConfig
from rummy_train.league.judging import Admission
from rummy_train.league.league import League
from rummy_train.league.matchmaking import chances_to_meet
from rummy_train.learn import replicas
from rummy_train.learn.averaging import WeightAverage
from rummy_train.learn.learner import Learner
from rummy_train.networks.export import Exporter
from rummy_train.run.display import Display
from rummy_train.run.folder import CHECKPOINT_SECONDS, RunFolder
from rummy_train.run.league_exploiter import on_loan, train_exploiter
from rummy_train.run.learners import build_games, build_imitation, build_learner, rate_share
from rummy_train.run.logs import Logs
from rummy_train.run.state import RunState

_POOL_UPDATES = 3  # between changes of the member of the population that the learner plays against
_EXPLOITER_STREAM = -1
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
        self.state, self.league, self._network, self._output = state, league, network, output
        self.stop_requested = False
        self._win_rates = state.ladder.latest("win_rate")
        replicas.follow_leader(network)
        self._set_up(state.weights)

    @property
    def config(self) -> TrainConfig:
        return self.state.config

    def _set_up(self, weights: dict[str, Any]) -> None:
        """Build the games and the learner under the settings in force, and give them `weights`."""
        state, config, network = self.state, self.config, self._network
        # A resumed run or a new stage meets new deals, and each process its own.
        seed = block_seed(config.seed, state.steps)
        own_seed = block_seed(seed, replicas.rank())
        self._generator = np.random.default_rng(own_seed)
        opponents, partners = map(self.league.seated, (config.opponents, config.partners))
        self._games = games = build_games(config, opponents, partners, own_seed)
        self._learner = build_learner(config, network, games, seed % 2**31, rate_share(state))
        self._average = None
        # What a checkpoint keeps, under its name there.
        self._parts: dict[str, Any] = {"network": network, "optimizer": self._learner}
        if state.is_imitating:
            self._parts["imitation"] = build_imitation(config, network, games, self._learner)
        if config.weight_averaging:
            self._average = self._parts["average"] = WeightAverage(network, config.weight_averaging)
        for name, part in self._parts.items():
            if name in weights:
                part.load_state_dict(weights[name])
        self._seat_a_member()

    def run(self, callbacks: list[BaseCallback]) -> None:
        """Learn until the budget is spent or a stop is requested; save either way."""
        state, config, ladder = self.state, self.config, self.state.ladder
        # A starting network is the best until it is beaten, unless it has unjudged rules to learn.
        is_trained = config.start_from and not state.imitates
        if is_trained and not ladder.best and len(config.all_rules) == 1:
            self._judge()
        if self._output:  # like compiling, building a small game's tree is off the clock
            exact.is_solvable(config.rules)
        for _ in range(_MOVES_TO_COMPILE):
            self._games.play(self._games.ask(self._games.size).masks.argmax(axis=1))

        self._clock = time.perf_counter()
        goes_on = True
        while goes_on and state.progress < 1:
            goes_on = self._train_a_stage(callbacks)

        is_unjudged = state.steps and state.steps not in ladder.steps.values()
        if is_unjudged and (state.progress >= 1 or not ladder.best):
            self._judge()
        self._save()

    def _train_a_stage(self, callbacks: list[BaseCallback]) -> bool:
        """Return False if it was stopped."""
        state = self.state
        if state.is_imitating and state.due_schedule >= 1:
            state.end_imitation()
        if state.due_stage != state.stage:
            state.enter_stage()
            self._set_up(self._weights())
        if self._output:
            self._output.logs.changes()
            self._output.display.changes()
        if state.is_imitating:
            return self._train(self._parts["imitation"])
        with self._with_callbacks(callbacks):
            return self._train(self._learner)

    def _train(self, learner: Learner) -> bool:
        """Until the budget, the stage or the imitation ends. Return False if it was stopped."""
        state = self.state
        saved_at, updates = state.seconds, 0
        while state.progress < 1 and state.due_schedule < 1 and state.due_stage == state.stage:
            if not replicas.all_agree(not self.stop_requested):
                return False
            before, self._games.seconds = state.progress, 0.0
            collected = integer("what the learner's collect() returns", learner.collect(), 0, 10**9)
            decisions = replicas.gather(collected)
            if not all(decisions):
                return False
            figures = learner.update(state.advance_schedule())

            state.steps += sum(decisions)
            state.env_seconds += self._games.seconds
            if self._average:
                self._average.add(sum(decisions), state.steps)
            self._tick()
            updates += 1
            if self._output:
                self._output.logs.update(figures)
                self._output.display.update()

            if state.is_snapshot_due(before):
                self._judge()
                self._save()
                saved_at = state.seconds
                if state.is_exploiter_due:
                    self._exploit()
            elif state.seconds - saved_at > CHECKPOINT_SECONDS:
                self._save()
                saved_at = state.seconds
            if updates % _POOL_UPDATES == 0:
                self._seat_a_member()
        return True

    def _tick(self) -> None:
        """Charge the time since the last call to the budget."""
        now = time.perf_counter()
        self.state.seconds += replicas.from_leader(now - self._clock)
        self._clock = now

    def _with_callbacks(self, callbacks: list[BaseCallback]) -> AbstractContextManager[None]:
        """An SB3 algorithm must be told of the run, for its callbacks to read."""
        ppo = self._learner
        if not isinstance(ppo, SelfPlayPPO):
            return nullcontext()
        ppo.num_timesteps, ppo.win_rates = self.state.steps, self._win_rates
        ppo.set_logger(Logger(None, [self._output.logs] if self._output else []))
        return ppo.training(callbacks, self.config.steps)

    def _export(self) -> bytes:
        return replicas.from_leader(self._output.exporter.export() if self._output else b"")

    def _snapshot(self) -> bytes:
        with self._average.applied() if self._average else nullcontext():
            return self._export()

    def _seat_a_member(self) -> None:
        if POOL not in self.config.opponents | self.config.partners:
            return
        ladder, games = self.state.ladder, self._games
        if ladder.pool:
            chances = chances_to_meet(ladder, self.config.league.matchmaking)
            model = list(ladder.pool.values())[self._generator.choice(len(chances), p=chances)]
        else:
            model = self._snapshot()
        if self.league.pool in games.shares | games.partner_shares:  # a callback may seat others
            games.replace_opponent(self.league.pool, Neural(model, POOL, temperature=1.0))

    def _judge(self) -> None:
        state, baselines = self.state, self.league.baselines(self.config)
        admission = Admission(state.ladder, self.config, state.steps, state.seconds)
        admission.of_snapshot(self._snapshot(), baselines, is_last=state.progress >= 1)
        self._win_rates.update(state.ladder.latest("win_rate"))
        if self._output:
            self._output.logs.snapshot()
            self._output.display.snapshot()

    def _exploit(self) -> None:
        """One that is cut short is dropped, and the next snapshot is followed by another."""
        state, ladder = self.state, self.state.ladder

        def goes_on() -> bool:
            self._tick()
            if self._output:
                self._output.display.update(is_exploiting=True)
            return state.progress < 1 and replicas.all_agree(not self.stop_requested)

        target = Neural(ladder.pool[ladder.best], ladder.best)
        seed = block_seed(block_seed(self.config.seed, state.steps), _EXPLOITER_STREAM)
        with on_loan(self._network):
            own_seed = block_seed(seed, replicas.rank())
            if not train_exploiter(self._network, target, self.config, own_seed, goes_on):
                return
            model = self._export()
        Admission(ladder, self.config, state.steps, state.seconds).of_exploiter(model)
        if self._output:
            self._output.logs.exploiter()
            self._output.display.exploiter()

    def _weights(self) -> dict[str, Any]:
        replicas.follow_leader(*self._parts.values())
        return {name: part.state_dict() for name, part in self._parts.items()}

    def _save(self) -> None:
        weights = self._weights()
        if self._output:
            self.state.weights = weights
            self._output.folder.save(self.state)
