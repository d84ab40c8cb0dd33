"""Self-play PPO: the whole algorithm, from the games to the gradient."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from rummy_train.algorithms.look_ahead import LookAhead
from rummy_train.config import PpoSettings
from rummy_train.device.graphs import Compiled, Replayed
from rummy_train.device.rows import rows_where
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.learn import replicas
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.model import Model
from rummy_train.learn.rollout import Moves, Rollout
from rummy_train.learn.updates import annealed, as_floats, backward, descend
from rummy_train.networks.critic import TrueStateCritic

DEFAULTS = PpoSettings()


class PPO:
    """The default `Learner`. It learns from every seat that it holds in some `SelfPlayGames`.

    To change what it minimises, subclass it and write `losses`.

    Args:
        network: A module from `int8` observations to a score for each action and a value, and then
            any outputs of your own. It learns on the device that it is on.
        precision: `auto`, `float32` or `bfloat16`, as in `TrainConfig`.
    """

    logged: tuple[str, ...] = (
        *("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction"),
        *("explained_variance", "learning_rate"),
    )
    value_weight, max_grad_norm, normalizes_advantages = 0.5, 0.5, True

    def __init__(
        self,
        network: nn.Module | Model,
        games: SelfPlayGames,
        settings: PpoSettings = DEFAULTS,
        precision: str = "auto",
    ) -> None:
        if not isinstance(network, Model):
            critic = TrueStateCritic(games.encoding) if settings.critic == "true_state" else None
            network = Model(network, critic, settings.optimizer, precision)
            replicas.follow_leader(network.modules)
        self.model, self.games, self.settings, self.device = (
            network,
            games,
            settings,
            network.device,
        )
        decisions = settings.rollout_steps * games.size
        self._minibatches = math.ceil(decisions / settings.minibatch)
        self.rollout = Rollout(games.size, games.players, decisions, self._minibatches, self.device)
        self._look_ahead = LookAhead(network, games) if settings.look_ahead else None
        # Tensors, since a CUDA graph would keep a number's first value.
        self._clip_range, self._entropy_weight = torch.zeros(2, device=self.device)
        self._assess = Compiled(self._scores_and_values, games.device)
        self._backward = Compiled(self._mean_losses, self.device, then=backward)
        self._replayed_rollout = Replayed(self.roll_out, games.device)
        self._replayed_gradient = Replayed(self._gradient, self.device)

    def collect(self) -> int:
        """Play one rollout, and return its number of decisions."""
        self.model.use_playing_mode()
        self.rollout.forget(torch.as_tensor(self.games.change_table()))
        if self._plays_on_device():
            decisions = self._replayed_rollout(key=self.games.line_up.version)
        else:
            decisions = self.roll_out()
        self.games.stepper.check_alarms()
        return int(decisions)

    def _plays_on_device(self) -> bool:
        return self.games.stays_on_device and not self._look_ahead

    @torch.no_grad()
    def roll_out(self) -> Tensor:
        """What `collect` does on the device."""
        rollout, decisions = self.rollout, torch.zeros((), dtype=torch.int64, device=self.device)
        rollout.begin()
        if self._look_ahead:
            self._look_ahead.forget_judgements()
        while rollout.room:
            moves = {
                name: one.to(self.device) for name, one in self.games.look(rollout.room).items()
            }
            nothing = dict.fromkeys(("actions", "values"), moves["games"])
            moves |= self._decide(moves) if len(moves["games"]) else nothing
            rollout.add(moves, *self._step(moves))
            decisions += moves["moved"].sum()
        rollout.estimate_advantages(self.settings.gamma, self.settings.gae_lambda)
        return decisions

    def _decide(self, moves: Moves) -> Moves:
        scores, values = self._assess(moves)
        actions = self.games.sample(moves["games"], scores, moves["masks"]).to(self.device)
        choices = LegalChoices(scores, moves["masks"])
        if self._look_ahead:
            self._look_ahead.search(moves, choices.probabilities())
        logs = choices.log_probability(actions)
        return {"actions": actions, "log_probabilities": logs, "values": values}

    def _scores_and_values(self, moves: Moves) -> tuple[Tensor, Tensor]:
        scores, values, *_ = self.model.outputs(moves["observations"])
        return scores, self.model.true_values(moves, values)[:, 0]

    def _step(self, moves: Moves) -> tuple[Tensor, Tensor]:
        return self.games.step(moves["games"], moves["actions"])

    def update(self, progress: float) -> dict[str, float]:
        """Learn from the last rollout, at this `progress` from 0 to 1, and return its figures."""
        settings = self.settings
        rate = annealed(settings.learning_rate, progress, settings.final_rate)
        entropy = settings.entropy * settings.final_entropy**progress
        figures = as_floats(self.learn(rate, entropy, settings.clip_range))
        return figures | {"learning_rate": rate} | self.games.episodes.take_means()

    def learn(self, rate: float, entropy_weight: float, clip_range: float) -> dict[str, Tensor]:
        """What `update` does on the device."""
        self.model.use_playing_mode()
        self.model.optimizer.param_groups[0]["lr"] = rate
        self._entropy_weight.fill_(entropy_weight)
        self._clip_range.fill_(clip_range)
        # A subclass's loss may read numbers that change, which a replay would not notice.
        is_fixed = type(self).losses is PPO.losses and not self._look_ahead
        moves, settled = self.rollout.moves, self.rollout.settled
        figures = descend(
            self.model.optimizer,
            self._replayed_gradient if is_fixed else self._gradient,
            rows_where(settled),
            self._minibatches,
            self.settings.epochs,
            self.max_grad_norm,
        )
        self.model.refresh_statistics(moves["observations"][-self.settings.minibatch :])
        weights = settled / settled.sum().clamp(min=1)
        unexplained = _variance(moves["advantages"], weights) / _variance(moves["returns"], weights)
        return figures | {"explained_variance": 1 - unexplained}

    def _gradient(self, rows: Tensor) -> dict[str, Tensor]:
        batch = {name: column.index_select(0, rows) for name, column in self.rollout.moves.items()}
        figures = self._backward(batch, self.rollout.settled[rows])
        if self._look_ahead and self._look_ahead.kept:
            loss = self._look_ahead.loss(self.settings.minibatch)
            (self.settings.look_ahead * loss).backward()
            figures |= {"look_ahead_loss": loss.detach()}
        return figures

    def _mean_losses(self, batch: Moves, settled: Tensor) -> dict[str, Tensor]:
        weights = settled / settled.sum().clamp(min=1)
        if self.normalizes_advantages:
            scale = _variance(batch["advantages"], weights).sqrt() + 1e-8
            centred = batch["advantages"] - (batch["advantages"] * weights).sum()
            batch = batch | {"advantages": centred / scale}
        losses = self.losses(batch, self.model.outputs(batch["observations"]))
        return {name: _mean(loss, weights) for name, loss in losses.items()}

    def losses(self, batch: Moves, outputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
        """Named terms, each with a value for every move. `loss` is minimised, and all are logged.

        Args:
            batch: The moves' `observations`, `masks`, `actions`, `log_probabilities`, `values`,
                `advantages`, `returns`, and `hidden_cards` as `SelfPlayGames` gives them.
            outputs: All that the network gives for those observations.
        """
        settings, (scores, values, *_) = self.settings, outputs
        choices, advantages = LegalChoices(scores, batch["masks"]), batch["advantages"]

        log_ratio = choices.log_probability(batch["actions"]) - batch["log_probabilities"]
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - self._clip_range, 1 + self._clip_range)
        policy_loss = -torch.minimum(advantages * ratio, advantages * clipped)
        value_loss = (values[:, 0] - batch["returns"]).square()
        if self.model.critic:
            true_values = self.model.true_values(batch, values)
            value_loss = value_loss + (true_values[:, 0] - batch["returns"]).square()
        entropy_loss = -choices.entropy()

        loss = policy_loss + self.value_weight * value_loss + self._entropy_weight * entropy_loss
        if settings.kl:  # estimated from the moves that were made
            loss = loss + settings.kl * (ratio * log_ratio - (ratio - 1))
        return {
            "loss": loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
            "approx_kl": log_ratio.expm1() - log_ratio,
            "clip_fraction": (ratio != clipped).float(),
        }

    def state_dict(self) -> dict[str, Any]:
        """The optimiser's state, and the weights of any critic."""
        return self.model.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from what `state_dict` gave, on this device or another."""
        self.model.load_state_dict(state)


def _mean(term: Tensor, weights: Tensor) -> Tensor:
    """Over the moves that count, and over any further axes."""
    return (term.reshape(len(weights), -1).mean(1) * weights).sum() if term.dim() else term


def _variance(column: Tensor, weights: Tensor) -> Tensor:
    return _mean((column - _mean(column, weights)).square(), weights)
