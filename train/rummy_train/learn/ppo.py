"""Self-play PPO: the whole algorithm, from the games to the gradient."""

import time
from collections import defaultdict
from typing import Any, Self

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import explained_variance
from torch import Tensor, nn

from rummy_env import InputError
from rummy_env.errors import quoted
from rummy_train.learn import replicas
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.games import Questions, SelfPlayGames
from rummy_train.learn.look_ahead import MOST_TRIALS, compare_moves
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.learn.rollout import Decisions, Rollout, no_trials
from rummy_train.learn.saving import PolicyArguments
from rummy_train.learn.training_env import TrainingEnv

DEFAULTS: dict[str, Any] = {
    **{"learning_rate": 3e-3, "n_steps": 16, "batch_size": 1024, "n_epochs": 1},
    **{"gamma": 1.0, "gae_lambda": 0.85, "ent_coef": 0.05},
}


class SelfPlayPPO(MaskablePPO):
    """MaskablePPO that learns from every seat that it holds in some `SelfPlayGames`.

    `network` takes `int8` observations, and gives a score for each action and a value. `optimizer`,
    `precision` and `look_ahead` are as in a config; the rest are MaskablePPO's. A rollout is
    `n_steps` decisions for each game. Under `torch.distributed`, each process brings its own games,
    and they average their gradients. What `save` writes opens with `load` or `MaskablePPO.load`.
    """

    policy: NetworkPolicy
    clip_range: Any

    def __init__(
        self,
        network: nn.Module,
        games: SelfPlayGames,
        *,
        optimizer: str = "soap",
        precision: str = "auto",
        look_ahead: float = 0.0,
        **settings: Any,
    ) -> None:
        if unused := {"clip_range_vf", "target_kl", "rollout_buffer_class"} & set(settings):
            raise TypeError(f"SelfPlayPPO has no {' or '.join(sorted(unused))}")
        env = TrainingEnv(games)
        policy = PolicyArguments(
            network=network, encoding=games.encoding, optimizer=optimizer, precision=precision
        )
        super().__init__(NetworkPolicy, env, policy_kwargs=policy, **DEFAULTS | settings)
        replicas.follow_leader(self.policy)
        if self.seed is not None:
            torch.manual_seed(self.seed + replicas.rank())
        self._train_in(games)
        self.look_ahead = look_ahead
        self.env_seconds = 0.0  # spent in the games, opponents included
        self.win_rates: dict[str, float] = {}  # in a run: the last snapshot's, by baseline

    def _train_in(self, games: SelfPlayGames) -> None:
        self.games, self._rollout = games, Rollout(games.size)
        self.model_card = games.card.to_json()  # for `rummy convert`

    @classmethod
    def load(
        cls, path: Any, env: Any = None, device: Any = "auto", *others: Any, **options: Any
    ) -> Self:
        """Open what `save` wrote. To `learn` on, give some `SelfPlayGames` as `env`."""
        if not isinstance(env, SelfPlayGames | None):
            raise InputError(f"env must be some SelfPlayGames, not {quoted(env)}")
        training_env = TrainingEnv(env) if env else None
        # SB3 would call our constructor with the arguments of its own.
        saved = MaskablePPO.load(path, training_env, device, *others, **options)
        if not isinstance(saved.policy, NetworkPolicy):
            raise InputError("SelfPlayPPO did not save this model: open it with MaskablePPO.load")
        model = cls.__new__(cls)
        vars(model).update(vars(saved))
        if env:
            model._train_in(env)
        return model

    def _setup_learn(self, *arguments: Any, **keywords: Any) -> tuple[int, BaseCallback]:
        if self.env is None:
            raise InputError("it has no games to learn in: use load(path, SelfPlayGames(...))")
        return super()._setup_learn(*arguments, **keywords)

    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:
        """Play until the learner has made enough decisions, or a callback stops it."""
        self.policy.set_training_mode(False)
        callback.on_rollout_start()
        env.follow_leader()
        self._rollout.forget(self.games.change_table())
        wanted, goes_on = self.n_steps * self.games.size, True
        while wanted and goes_on:
            questions = self.games.ask(wanted)
            made = self._decide(questions)
            actions, values = made.actions, made.values
            began = time.perf_counter()
            payouts, dones = self.games.play(actions)
            self.env_seconds += time.perf_counter() - began
            self._rollout.add(made, payouts, dones)

            wanted -= len(actions)
            self.num_timesteps += len(actions) * replicas.count()
            rewards = payouts[questions.games, questions.seats]
            infos = self.games.infos()
            self._update_info_buffer(list(filter(None, infos)), dones[dones])
            callback.update_locals(locals())
            goes_on = callback.on_step()
        if not replicas.all_agree(goes_on):
            return False
        self._decisions, self._advantages = self._rollout.settle(self.gamma, self.gae_lambda)
        callback.on_rollout_end()
        return True

    @torch.no_grad()
    def _decide(self, questions: Questions) -> Decisions:
        trials = no_trials(len(questions.games), MOST_TRIALS if self.look_ahead else 0)
        if not len(questions.games):
            blank = np.zeros(0, np.float32)
            return Decisions(*questions, questions.games, blank, blank, *trials)
        choices, values = self.policy.assess(questions.observations, questions.masks)
        actions = self._choose(choices)
        if self.look_ahead:
            trials = compare_moves(self.games, self.policy, choices.probabilities().cpu().numpy())
        answers = actions, choices.log_probability(actions), values.flatten()
        return Decisions._make([*questions, *(one.cpu().numpy() for one in answers), *trials])

    def _choose(self, choices: LegalChoices) -> Tensor:
        return choices.choose(deterministic=False)

    def train(self) -> None:
        """Learn from the decisions that the last rollout settled."""
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        decisions, advantages = self._decisions, self._advantages
        # Every process must take the same number of steps, however many decisions it has.
        minibatches = -(-self.n_steps * self.games.size // (self.batch_size or 2**62))
        figures = defaultdict[str, list[float]](list)
        for _ in range(self.n_epochs):
            for rows in torch.randperm(len(advantages)).tensor_split(minibatches):
                self.policy.optimizer.zero_grad()
                if len(rows) > 1:
                    losses = self._losses(decisions.take(rows.numpy()), advantages[rows.numpy()])
                    losses["loss"].backward()
                    for name, figure in losses.items():
                        figures[name].append(figure.item())
                replicas.average_gradients(self.policy)
                nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
                self.policy.optimizer.step()
            self._n_updates += 1
        for name, found in figures.items():
            self.logger.record(f"train/{name}", np.mean(found))
        if figures:
            returns = decisions.values + advantages
            self.logger.record(
                "train/explained_variance", explained_variance(decisions.values, returns)
            )

    def _losses(self, made: Decisions, advantages: Any) -> dict[str, Tensor]:
        """The `loss` of one minibatch, and the figures that are logged beside it."""
        actions, before, old_values, advantages = (
            torch.as_tensor(one, device=self.device)
            for one in (made.actions, made.log_probabilities, made.values, advantages)
        )
        choices, values = self.policy.assess(made.observations, made.masks)
        log_ratio = choices.log_probability(actions) - before
        clip_range = self.clip_range(self._current_progress_remaining)
        policy_loss = self._policy_loss(log_ratio, advantages, clip_range)
        if self.look_ahead:
            trial_loss = self._trial_loss(made, choices, advantages)
            policy_loss = policy_loss.lerp(trial_loss, self.look_ahead)
        value_loss = nn.functional.mse_loss(values.flatten(), old_values + advantages)
        entropy_loss = -choices.entropy().mean()
        change = log_ratio.detach().expm1()
        return {
            "loss": policy_loss + self.vf_coef * value_loss + self.ent_coef * entropy_loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
            "approx_kl": (change - log_ratio.detach()).mean(),
            "clip_fraction": (change.abs() > clip_range).float().mean(),
        }

    def _policy_loss(self, log_ratio: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
        if self.normalize_advantage:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
        return -torch.minimum(advantages * ratio, advantages * clipped).mean()

    def _trial_loss(self, made: Decisions, choices: LegalChoices, advantages: Tensor) -> Tensor:
        """Less the gain to be expected of the moves tried, on the scale of the policy's loss."""
        tried, gains = (
            torch.as_tensor(one, device=self.device) for one in (made.tried, made.gains)
        )
        expected = (choices.probabilities().gather(1, tried) * gains).sum(dim=1).mean()
        return -expected / (advantages.std() + 1e-8 if self.normalize_advantage else 1)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "games", "_rollout", "_decisions", "_advantages"]
