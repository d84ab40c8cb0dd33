"""Learning to play as a teacher does, and what its positions are worth, before PPO begins."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor

from rummy_env import Record
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import GameArray, Stepper, Task
from rummy_train.learn import replicas
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.ppo import SelfPlayPPO
from rummy_train.learn.rollout import Decisions, Rollout, no_trials


class AgentImitation(SelfPlayPPO):
    """The teacher makes the learner's moves. The loss is how unlikely the network finds them."""

    teacher: Adapter

    def _choose(self, choices: LegalChoices) -> Tensor:
        return torch.as_tensor(self.games.consult(self.teacher), device=self.device)

    def _policy_loss(self, log_ratio: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
        return -log_ratio.mean()  # the cross-entropy, less what it was when the move was made

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "teacher", "records"]


class RecordImitation(AgentImitation):
    """The moves come from recorded games, and the values learn each seat's result in the deal."""

    records: Iterator[Record]

    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:
        callback.on_rollout_start()
        wanted, parts = self.n_steps * self.games.size, list[tuple[Decisions, Array]]()
        while sum(len(returns) for _, returns in parts) < wanted:
            parts += map(self._replayed, _by_rules(self._enough_records(wanted)))
        made = Decisions(*map(np.concatenate, zip(*(made for made, _ in parts), strict=True)))
        rows = torch.randperm(len(made.games))[:wanted].numpy()
        self._decisions = made.take(rows)
        self._advantages = np.concatenate([returns for _, returns in parts])[rows]
        self.num_timesteps += wanted * replicas.count()
        callback.update_locals({"dones": np.zeros(0, bool), "infos": []})
        goes_on = replicas.all_agree(callback.on_step())
        callback.on_rollout_end()
        return goes_on

    def _enough_records(self, moves: int) -> Iterator[Record]:
        moves += moves // 2  # some are forced
        while moves > 0:
            yield (record := next(self.records))
            moves -= len(record.moves)

    def _replayed(self, records: list[Record]) -> tuple[Decisions, Array]:
        """The decisions in games under the same rules, and what each deal then paid the mover."""
        rules = records[0].rules
        stepper = Stepper(Task(rules, reward=self.games.reward), len(records))
        stepper.start_as(stepper.rows, GameArray.joined([one.start()._array for one in records]))
        rollout, lengths = Rollout(len(records)), np.array([len(one.moves) for one in records])
        moves = np.concatenate([one.moves for one in records]).astype(np.int64)
        for played in range(lengths.max()):
            rows = stepper.rows[lengths > played]
            views, actions = (
                stepper.games.views(rows)[0],
                moves[(lengths.cumsum() - lengths)[rows] + played],
            )
            observations, masks = self.games.encode(views)
            stepper.play(rows, actions)
            blank = np.zeros(len(rows), np.float32)
            made = Decisions(
                rows, views.seat, observations, masks, actions, blank, blank, *no_trials(len(rows))
            )
            dones = stepper.games.records["deal_ended"] | (lengths == played + 1)
            rollout.add(made.take(masks.sum(axis=1) > 1), stepper.take_rewards(), dones)
        return rollout.settle(self.gamma, gae_lambda=1)


def _by_rules(records: Iterator[Record]) -> Iterator[list[Record]]:
    return (list(same) for _, same in itertools.groupby(records, lambda record: record.rules))
