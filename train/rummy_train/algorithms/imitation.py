"""Learning to play as a teacher does, and what the teacher's positions are worth."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rummy_env import Record
from rummy_env.compiled import Array
from rummy_env.sim import GameArray, Stepper
from rummy_train.algorithms.ppo import PPO
from rummy_train.config import PpoSettings
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.model import Model
from rummy_train.learn.rollout import Moves, seat_advantages


class Imitation(PPO):
    """A `Learner` that clones a teacher: an agent, or an endless series of recorded games."""

    def __init__(
        self, model: Model, games: SelfPlayGames, teacher: Any, settings: PpoSettings
    ) -> None:
        super().__init__(model, games, settings.model_copy(update={"final_entropy": 1.0}))
        self._teacher = teacher

    def _plays_on_device(self) -> bool:
        return False

    def _decide(self, moves: Moves) -> Moves:
        """The teacher makes the learner's moves."""
        values = self.model.outputs(moves["observations"])[1]
        actions = torch.as_tensor(self.games.consult(self._teacher), device=self.device)
        return {"actions": actions, "values": values[:, 0]}

    def losses(self, batch: Moves, outputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
        choices = LegalChoices(outputs[0], batch["masks"])
        policy_loss, entropy_loss = -choices.log_probability(batch["actions"]), -choices.entropy()
        value_loss = (outputs[1][:, 0] - batch["returns"]).square()
        loss = policy_loss + self.value_weight * value_loss + self._entropy_weight * entropy_loss
        return {
            "loss": loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
        }

    def collect(self) -> int:
        """From records, it takes a random choice of the moves in the next few."""
        if not isinstance(self._teacher, Iterator):
            return super().collect()
        size, parts = self.settings.rollout_steps * self.games.size, list[dict[str, Array]]()
        while sum(len(part["actions"]) for part in parts) < size:
            for _, records in itertools.groupby(self._next_records(size), lambda one: one.rules):
                parts.append(self._replay(list(records)))
        moves = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        rows = torch.randperm(len(moves["actions"]))[:size].numpy()
        self.rollout.moves = {
            n: torch.tensor(one[rows], device=self.device) for n, one in moves.items()
        }
        self.rollout.settled = torch.ones(size, dtype=torch.bool, device=self.device)
        return size

    def _next_records(self, size: int) -> Iterator[Record]:
        wanted = size * 3 // 2  # some of their moves are forced
        while wanted > 0:
            record = next(self._teacher)
            wanted -= len(record.moves)
            yield record

    def _replay(self, records: list[Record]) -> dict[str, Array]:
        """The decisions in games under the same rules, and what each deal then paid the mover."""
        task = self.games.task.changed(rules=records[0].rules, episode="match")
        stepper = Stepper(task, len(records))
        stepper.start_as(stepper.rows, GameArray.of([record.start() for record in records]))
        actions = np.concatenate([record.moves for record in records]).astype(np.int64)
        lengths = np.array([len(record.moves) for record in records])
        starts, seats = lengths.cumsum() - lengths, np.full((lengths.max(), len(records)), -1)
        decisions, outcomes = [], []
        for step in range(lengths.max()):
            rows = stepper.rows[lengths > step]
            views, played = stepper.games.views(rows)[0], actions[starts[rows] + step]
            observations, masks = self.games.encode(views)
            has_choice = masks.sum(axis=1) > 1
            seats[step, rows[has_choice]] = views.seat[has_choice]
            decisions.append((observations[has_choice], masks[has_choice], played[has_choice]))
            stepper.play(rows, played)
            dones = stepper.games.records["deal_ended"] | (lengths == step + 1)
            outcomes.append((stepper.take_rewards(), dones))
        rewards, dones = map(np.stack, zip(*outcomes, strict=True))
        returns, _ = seat_advantages(seats, 0 * seats, rewards, dones, self.settings.gamma, 1)
        columns = map(np.concatenate, zip(*decisions, strict=True))
        moves = dict(zip(("observations", "masks", "actions"), columns, strict=True))
        return moves | dict.fromkeys(("advantages", "returns"), returns[seats >= 0])
