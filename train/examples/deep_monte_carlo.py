"""Deep Monte Carlo, as in DouZero: a move's score learns the return that followed that move.

rummy train train/examples/deep_monte_carlo.toml
"""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_train import SelfPlayGames, optimize


class DeepMonteCarlo:
    """A `rummy_train.Learner`. The run does the judging, saving, resuming and exporting."""

    def __init__(
        self,
        network: nn.Module,
        games: SelfPlayGames,
        epsilon: float = 0.05,
        learning_rate: float = 1e-3,
        minibatches: int = 16,
    ) -> None:
        self.network, self.games = network, games
        self.epsilon, self.learning_rate, self.minibatches = epsilon, learning_rate, minibatches
        self.optimizer = torch.optim.Adam(network.parameters(), learning_rate)
        self.paid = np.zeros((games.size, 8), np.float32)  # to each seat, in its game's episode
        self.episodes = defaultdict[int, list[Any]](list)  # the moves so far, by game

    def collect(self) -> int:
        for game in self.games.change_table():  # under many rules, some games are swapped out
            self.episodes[game].clear()
        self.finished: list[Any] = []  # (observation, action, return)
        decisions = 0
        while len(self.finished) < 16 * self.games.size:
            points = self.games.ask(self.games.size)
            actions = self.choose(points.observations, points.masks)
            for game, seat, observation, _, action in zip(*points, actions, strict=True):
                self.episodes[game].append((seat, observation, action, self.paid[game, seat]))
            rewards, dones = self.games.play(actions)
            self.paid += rewards
            for game in np.flatnonzero(dones).tolist():
                for seat, observation, action, paid_before in self.episodes.pop(game, []):
                    self.finished.append((observation, action, self.paid[game, seat] - paid_before))
            self.paid[dones] = 0
            decisions += len(actions)
        return decisions

    @torch.no_grad()
    def choose(self, observations: Any, masks: Any) -> Any:
        """The legal action with the highest score, or with chance `epsilon` any legal action."""
        if not len(masks):
            return np.zeros(0, np.int64)
        device = next(self.network.parameters()).device
        scores = self.network.eval()(torch.as_tensor(observations, device=device))[0].cpu()
        explores = torch.rand(len(scores)) < self.epsilon
        scores[explores] = torch.rand_like(scores[explores])
        return np.where(masks, scores.numpy(), -np.inf).argmax(axis=1)

    def update(self, progress: float) -> dict[str, float]:
        self.network.train()
        self.optimizer.param_groups[0]["lr"] = self.learning_rate * (1 - progress)
        observations, actions, returns = map(np.array, zip(*self.finished, strict=True))
        samples = {"observations": observations, "actions": actions, "returns": returns}
        return optimize(self.optimizer, self.losses, samples, self.minibatches)

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        scores, values = self.network(batch["observations"])
        chosen = scores.gather(1, batch["actions"][:, None])
        errors = torch.cat([chosen, values], dim=1) - batch["returns"][:, None]
        return {"loss": errors.square().mean()}  # search and reviews use the value

    def state_dict(self) -> dict[str, Any]:
        return self.optimizer.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.optimizer.load_state_dict(state)
