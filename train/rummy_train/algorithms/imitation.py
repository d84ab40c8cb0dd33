"""Learning to play as a teacher does, and what the teacher's positions are worth."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rummy_env import Dataset
from rummy_env.compiled import Array
from rummy_train.algorithms.ppo import PPO
from rummy_train.config import PpoSettings
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.model import Model
from rummy_train.learn.rollout import Moves

_HELD_OUT, _HELD_OUT_MOVES = 0.05, 2048


class Imitation(PPO):
    """A `Learner` that clones an agent, which plays new games for it."""

    logged = ("imitation_loss", "held_out_accuracy")

    def __init__(
        self, model: Model, games: SelfPlayGames, teacher: Any, settings: PpoSettings
    ) -> None:
        super().__init__(
            model, games, settings.model_copy(update={"final_entropy": 1.0, "look_ahead": 0.0})
        )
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
        imitation_loss = -choices.log_probability(batch["actions"])
        entropy_loss = -choices.entropy()
        value_loss = (outputs[1][:, 0] - batch["returns"]).square()
        loss = imitation_loss + self.value_weight * value_loss + self._entropy_weight * entropy_loss
        return {
            "loss": loss,
            "imitation_loss": imitation_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
        }

    def update(self, progress: float) -> dict[str, float]:
        held_out = self._held_out()
        accuracy = {"held_out_accuracy": self._accuracy(held_out)} if held_out else {}
        return super().update(progress) | accuracy

    def _held_out(self) -> Moves:
        """Moves that it has not learnt from."""
        moves = self.rollout.moves
        newest = self.rollout.settled.nonzero()[-_HELD_OUT_MOVES:, 0]
        return {name: moves[name][newest] for name in moves} if len(newest) else {}

    @torch.no_grad()
    def _accuracy(self, moves: Moves) -> float:
        self.model.use_playing_mode()
        scores = self.model.outputs(moves["observations"])[0]
        favourites = scores.masked_fill(moves["masks"] == 0, -torch.inf).argmax(dim=1)
        return (favourites == moves["actions"]).float().mean().item()


class ImitationOfRecords(Imitation):
    """Its teacher is a `Dataset`."""

    def __init__(
        self, model: Model, games: SelfPlayGames, teacher: Dataset, settings: PpoSettings
    ) -> None:
        super().__init__(model, games, teacher, settings)
        self._size = settings.rollout_steps * games.size
        taught, held_out = teacher.split(_HELD_OUT)
        self._batches, sample = self._endless(taught), next(held_out.batches(_HELD_OUT_MOVES), None)
        self._held_out_moves = self._as_moves([sample]) if sample else {}

    def _endless(self, dataset: Dataset) -> Iterator[dict[str, Array]]:
        while True:  # torch's seed differs between processes, and on resuming
            yield from dataset.batches(self._size, seed=int(torch.randint(1 << 62, ())))

    def _as_moves(self, batches: list[dict[str, Array]]) -> Moves:
        columns = {"observations": "observation", "masks": "action_mask", "actions": "action"}
        columns |= dict.fromkeys(("advantages", "returns"), "return")
        joined = {
            name: np.concatenate([one[key] for one in batches]) for name, key in columns.items()
        }
        return {name: torch.as_tensor(one, device=self.device) for name, one in joined.items()}

    def collect(self) -> int:
        batches = [next(self._batches)]
        while sum(len(batch["action"]) for batch in batches) < self._size:
            batches.append(next(self._batches))
        self.rollout.moves = {
            name: one[: self._size] for name, one in self._as_moves(batches).items()
        }
        self.rollout.settled = torch.ones(self._size, dtype=torch.bool, device=self.device)
        return self._size

    def _held_out(self) -> Moves:
        return self._held_out_moves
