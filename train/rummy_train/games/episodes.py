"""How the training episodes go, for one of the learner's seats: over all, rewards cancel out."""

import time
from typing import Any

import torch
from torch import Tensor

from rummy_env.compiled import NOBODY
from rummy_env.sim import Step


class Episodes:
    def __init__(self, size: int, device: torch.device, are_of_matches: bool) -> None:
        self.own_seats = torch.zeros(size, dtype=torch.int64, device=device)
        self.running = torch.zeros(size, 2, device=device)  # the reward and the decisions so far
        self._totals = torch.zeros(5, device=device)  # of each column of `_last`
        self._are_of_matches, self._began = are_of_matches, time.time()
        self._last = torch.zeros(size, 5)

    def begin(self, games: Any, own_seats: Any) -> None:
        self.own_seats[games] = torch.as_tensor(own_seats).to(self.own_seats.device)
        self.running[games] = 0

    def add(self, deciders: Tensor, rewards: Tensor, step: Step, winners: Tensor) -> None:
        """`deciders` are the seats that the learner moved in. `winners` count at an ending."""
        paid = rewards.gather(1, self.own_seats[:, None])[:, 0]
        self.running += torch.stack([paid, deciders == self.own_seats], 1)
        ended = torch.as_tensor(step.terminated | step.truncated)
        is_over = ((winners != NOBODY) | torch.as_tensor(step.truncated)) & self._are_of_matches
        won = is_over & (winners == self.own_seats)
        self._last = torch.column_stack([self.running, ended, is_over, won]) * ended[:, None]
        self._totals += self._last.sum(0)
        self.running *= ~ended[:, None]

    def infos(self) -> list[dict[str, Any]]:
        """For each game after the last step, in the words of SB3's `Monitor`."""
        last, seconds = self._last.numpy(force=True), time.time() - self._began
        infos: list[dict[str, Any]] = [{} for _ in last]
        for game in last[:, 2].nonzero()[0]:
            paid, length, _, is_over, won = last[game].tolist()
            infos[game] = {"episode": {"r": paid, "l": int(length), "t": seconds}}
            if is_over:
                infos[game]["is_success"] = bool(won)
        return infos

    def take_means(self) -> dict[str, float]:
        """Of the episodes since the last call, under SB3's names."""
        paid, length, episodes, matches, won = self._totals.tolist()
        self._totals.zero_()
        means = {"rollout/success_rate": won / matches} if matches else {}
        if episodes:
            means |= {
                "rollout/ep_rew_mean": paid / episodes,
                "rollout/ep_len_mean": length / episodes,
            }
        return means
