"""A run's course: train, judge, save. All its processes take each step."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from rummy_agents import exact
from rummy_agents.arena import block_seed
from rummy_agents.networks import Neural
from rummy_train.league.exploiter import train_exploiter
from rummy_train.league.judging import Admission
from rummy_train.league.pool import Pool, chances_to_meet
from rummy_train.league.roster import Roster
from rummy_train.learn import replicas
from rummy_train.learn.averaging import WeightAverage
from rummy_train.learn.learner import Learner, updates
from rummy_train.learners import AFTER_IMITATION, FINE_TUNING, Audience, Builder
from rummy_train.networks.endgame import EndgameNetwork
from rummy_train.networks.export import Exporter
from rummy_train.run.display import Display
from rummy_train.run.folder import CHECKPOINT_SECONDS, RunFolder
from rummy_train.run.logs import Logs
from rummy_train.run.provenance import Provenance
from rummy_train.run.state import RunState
from rummy_train.start_from import load_teacher

_POOL_UPDATES = 3  # between changes of the member of the population that the learner plays against
_EXPLOITER_STREAM = -1


class Output(NamedTuple):
    """What only the leader has."""

    folder: RunFolder
    exporter: Exporter
    provenance: Provenance
    logs: Logs
    display: Display


class Trainer:
    """Takes a run on from its `state`, which it keeps up to date."""

    def __init__(
        self,
        state: RunState,
        network: nn.Module,
        roster: Roster,
        output: Output | None = None,
        callbacks: Sequence[Any] = (),
        teacher: Any = None,
    ) -> None:
        """`teacher` is what `load_teacher` gave, if it has been called already."""
        self.state, self._roster, self._network, self._output = state, roster, network, output
        self.stop_requested, self._callbacks = False, list(callbacks)
        self._win_rates = state.population.latest("win_rate")
        replicas.follow_leader(network)
        self._pool = Pool(network, state.config.model_card)
        self._builder = Builder(state.config, replicas.from_leader(bool(callbacks)))
        device = next(network.parameters()).device
        self._builder.try_games_on(device, roster.compiled_bots(state.config.rules))
        self._set_up(state.weights, teacher)

    def _set_up(self, weights: dict[str, Any], teacher: Any = None) -> None:
        """Build the games and the learner under the settings in force, and give them `weights`."""
        state, network, builder = self.state, self._network, self._builder
        builder.config = config = state.config
        # A resumed run or a new stage meets new deals, and each process its own.
        seed = block_seed(block_seed(config.seed, state.steps), replicas.rank())
        self._generator = np.random.default_rng(seed)
        opponents = self._roster.seated(config.opponents, self._pool)
        partners = self._roster.seated(config.partners, self._pool)
        self._games = games = builder.games(opponents, partners, seed)
        is_trained = bool(config.start_from) and not state.imitates
        if isinstance(network, EndgameNetwork):
            network.freeze_early(is_trained and config.ppo.look_ahead > 0)
        rate_share = AFTER_IMITATION if state.imitates else FINE_TUNING if is_trained else 1
        self._learner = builder.learner(network, games, seed, rate_share)
        self._average = None
        # What a checkpoint keeps, under its name there.
        self._parts: dict[str, Any] = {"network": network, "learner": self._learner}
        if state.is_imitating:
            teacher = load_teacher(config) if teacher is None else teacher
            self._parts["imitation"] = builder.imitation(network, games, teacher, self._learner)
        if config.weight_averaging:
            self._average = self._parts["average"] = WeightAverage(network, config.weight_averaging)
        for name, part in self._parts.items():
            if name in weights:
                part.load_state_dict(weights[name])
        self._seat_a_member()

    def run(self) -> None:
        """Learn until the budget is spent or a stop is requested; save either way."""
        state, config, population = self.state, self.state.config, self.state.population
        # A starting network is the best until it is beaten, unless it has unjudged rules to learn.
        is_trained = config.start_from and not state.imitates
        if is_trained and not population.best and len(config.all_rules) == 1:
            self._judge()
        # Building a small game's tree and compiling the step are off the clock.
        if self._output:
            exact.is_solvable(config.rules)
        moves = self._games.look(self._games.size)
        games, masks = moves["games"], moves["masks"]
        self._games.step(games, self._games.sample(games, masks, masks))

        self._clock = time.perf_counter()
        goes_on = True
        while goes_on and state.progress < 1:
            goes_on = self._train_a_stage()

        is_unjudged = state.steps and state.steps not in population.steps.values()
        if is_unjudged and (state.progress >= 1 or not population.best):
            self._judge()
        self._save()

    def _train_a_stage(self) -> bool:
        """Return False if it was stopped."""
        state, output = self.state, self._output
        if state.is_imitating and state.due_schedule >= 1:
            state.end_imitation()
        if state.due_stage != state.stage:
            state.enter_stage()
            self._set_up(self._weights())
        if output:
            output.logs.changes()
            output.display.changes()
        learner = self._parts["imitation"] if state.is_imitating else self._learner
        write = output.logs.write if output else None
        audience = Audience(self._callbacks, state.steps, self._win_rates, write)
        with self._builder.watched(learner, audience):
            return self._train(learner)

    def _train(self, learner: Learner) -> bool:
        """Until the budget, the stage or the imitation ends. Return False if it was stopped."""
        state, games = self.state, self._games
        saved_at, games.seconds = state.seconds, 0.0
        made = updates(learner, state.advance_schedule, lambda: not self.stop_requested)
        for count, (decisions, figures) in enumerate(made, start=1):
            before = state.progress
            state.steps += decisions
            state.env_seconds, games.seconds = state.env_seconds + games.seconds, 0.0
            if self._average:
                self._average.add(decisions, state.steps)
            self._tick()
            if self._output:
                self._output.logs.update(figures)
                self._output.display.update()

            if is_due := state.is_snapshot_due(before):
                self._judge()
            if is_due or state.seconds - saved_at > CHECKPOINT_SECONDS:
                self._save()
                saved_at = state.seconds
            if is_due and state.is_exploiter_due:
                self._exploit()
            if count % _POOL_UPDATES == 0:
                self._seat_a_member()
            if state.progress >= 1 or state.due_schedule >= 1 or state.due_stage != state.stage:
                return True
        return False

    def _tick(self) -> None:
        """Charge the time since the last call to the budget."""
        now = time.perf_counter()
        self.state.seconds += replicas.from_leader(now - self._clock)
        self._clock = now

    def _export(self, network: nn.Module) -> bytes:
        model = b""
        if output := self._output:
            is_learner = network is self._network  # and no exploiter
            training = output.provenance.at(self.state) if is_learner else None
            model = output.exporter.export(network, training)
        return replicas.from_leader(model)

    def _snapshot(self) -> bytes:
        with self._average.applied() if self._average else nullcontext():
            return self._export(self._network)

    def _seat_a_member(self) -> None:
        population, games = self.state.population, self._games
        if self._pool not in games.shares | games.partner_shares:  # a callback may seat others
            return
        if population.pool:
            chances = chances_to_meet(population, self.state.config.league.matchmaking)
            model = list(population.pool.values())[self._generator.choice(len(chances), p=chances)]
        else:
            model = self._snapshot()
        games.replace_opponent(self._pool, self._pool.playing_as(model))

    @contextmanager
    def _admission(self) -> Iterator[Admission]:
        state, began = self.state, time.perf_counter()
        yield Admission(state.population, state.config.judging, state.steps, state.seconds)
        state.note_judging(replicas.from_leader(time.perf_counter() - began))

    def _judge(self) -> None:
        state = self.state
        baselines = self._roster.baselines(state.config.evaluation.baselines)
        with self._admission() as admission:
            admission.of_snapshot(self._snapshot(), baselines, is_last=state.progress >= 1)
        self._win_rates.update(state.population.latest("win_rate"))
        if self._output:
            self._output.logs.snapshot()
            self._output.display.snapshot()

    def _exploit(self) -> None:
        """One that is cut short is dropped, and the next snapshot is followed by another."""
        state = self.state

        def goes_on() -> bool:
            self._tick()
            if self._output:
                self._output.display.update(is_exploiting=True)
            return state.progress < 1 and not self.stop_requested

        target, budget = Neural(state.population.best_model), state.config.league.exploiter_steps
        seed = block_seed(block_seed(state.config.seed, state.steps), _EXPLOITER_STREAM)
        seed = block_seed(seed, replicas.rank())
        if network := train_exploiter(self._builder, self._network, target, budget, seed, goes_on):
            with self._admission() as admission:
                admission.of_exploiter(self._export(network))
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
