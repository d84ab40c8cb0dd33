"""Learning to play as a teacher does, and what the teacher's positions are worth."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import update_learning_rate
from torch import Tensor, nn

from rummy_env import Record
from rummy_env.sim import GameArray, Stepper
from rummy_train.config import PpoSettings
from rummy_train.learn.games import SelfPlayGames
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.learn.rollout import Moves, Rollout, joined, take
from rummy_train.learn.updates import annealed, optimize

_VALUE_WEIGHT = 0.5


class Imitation:
    """A `Learner` that clones a teacher: an agent, or an endless series of recorded games."""

    def __init__(
        self, policy: NetworkPolicy, games: SelfPlayGames, teacher: Any, settings: PpoSettings
    ) -> None:
        self._policy, self._games, self._teacher, self._settings = policy, games, teacher, settings
        self._size = settings.rollout_steps * games.size
        self._rollout = Rollout()

    def collect(self) -> int:
        self._moves = self._read() if isinstance(self._teacher, Iterator) else self._watch()
        return self._size

    def update(self, progress: float) -> dict[str, float]:
        settings, optimizer = self._settings, self._policy.optimizer
        self._policy.set_training_mode(True)
        rate = annealed(settings.learning_rate, progress, settings.final_rate)
        update_learning_rate(optimizer, rate)
        minibatches = math.ceil(self._size / settings.minibatch)
        figures = optimize(optimizer, self._losses, self._moves, minibatches, settings.epochs)
        return figures | {"learning_rate": rate}

    def state_dict(self) -> dict[str, Any]:
        return self._policy.optimizer.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._policy.optimizer.load_state_dict(state)

    def _losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        choices, values = self._policy.assess(batch["observations"], batch["masks"])
        policy_loss = -choices.log_probability(batch["actions"]).mean()
        value_loss = nn.functional.mse_loss(values.flatten(), batch["returns"])
        entropy_loss = -choices.entropy().mean()
        return {
            "loss": policy_loss
            + _VALUE_WEIGHT * value_loss
            + self._settings.entropy * entropy_loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
        }

    @torch.no_grad()
    def _watch(self) -> Moves:
        """Let the teacher make the learner's moves in the games."""
        games, wanted = self._games, self._size
        self._policy.set_training_mode(False)
        self._rollout.forget(games.change_table())
        while wanted:
            points = games.ask(wanted)
            moves = points._asdict() | {"actions": games.consult(self._teacher)}
            if len(points.games):
                _, values = self._policy.assess(points.observations, points.masks)
                moves["values"] = values.flatten().cpu().numpy()
            self._rollout.add(moves, *games.play(moves["actions"]))
            wanted -= len(points.games)
        return self._rollout.settle(self._settings.gamma, self._settings.gae_lambda)

    def _read(self) -> Moves:
        """A random choice of the moves in the next few records."""
        parts: list[Moves] = []
        while sum(len(part["actions"]) for part in parts) < self._size:
            for _, records in itertools.groupby(self._next_records(), lambda one: one.rules):
                parts.append(self._replay(list(records)))
        moves = joined(parts)
        return take(moves, torch.randperm(len(moves["actions"]))[: self._size].numpy())

    def _next_records(self) -> Iterator[Record]:
        wanted = self._size * 3 // 2  # some of their moves are forced
        while wanted > 0:
            record = next(self._teacher)
            wanted -= len(record.moves)
            yield record

    def _replay(self, records: list[Record]) -> Moves:
        """The decisions in games under the same rules, and what each deal then paid the mover."""
        task = self._games.task.changed(rules=records[0].rules, episode="match")
        stepper = Stepper(task, len(records))
        stepper.start_as(stepper.rows, GameArray.of([record.start() for record in records]))
        actions = np.concatenate([record.moves for record in records]).astype(np.int64)
        lengths = np.array([len(record.moves) for record in records])
        starts, rollout = lengths.cumsum() - lengths, Rollout()
        for step in range(lengths.max()):
            rows = stepper.rows[lengths > step]
            views, _ = stepper.games.views(rows)
            moves = {"games": rows, "seats": views.seat, "actions": actions[starts[rows] + step]}
            moves["observations"], moves["masks"] = self._games.encode(views)
            moves["values"] = np.zeros(len(rows), np.float32)
            stepper.play(rows, moves["actions"])
            dones = stepper.games.records["deal_ended"] | (lengths == step + 1)
            has_choice = moves["masks"].sum(axis=1) > 1
            rollout.add(take(moves, has_choice), stepper.take_rewards(), dones)
        return rollout.settle(self._settings.gamma, gae_lambda=1)
