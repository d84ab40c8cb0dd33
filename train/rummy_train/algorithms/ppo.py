"""Self-play PPO: the whole algorithm, from the games to the gradient."""

import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import check_for_correct_spaces, explained_variance
from torch import Tensor, nn

from rummy_agents.search import plausible_moves
from rummy_env import InputError, Views
from rummy_env.compiled import Array
from rummy_env.errors import quoted
from rummy_train.config import PpoSettings
from rummy_train.learn import replicas
from rummy_train.learn.games import DecisionPoints, SelfPlayGames
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.learn.rollout import Moves, Rollout
from rummy_train.learn.saving import PolicyArguments
from rummy_train.learn.updates import optimize
from rummy_train.networks.critic import TrueStateCritic

_DEFAULTS = PpoSettings()
_MOST_TRIED, _LEAST_PROBABILITY = 3, 0.1  # of the moves that a look-ahead compares


def sb3_arguments(settings: PpoSettings) -> dict[str, Any]:
    """The settings that MaskablePPO has too, under its names."""
    return {
        "n_steps": settings.rollout_steps,
        "batch_size": settings.minibatch,
        "n_epochs": settings.epochs,
        "learning_rate": settings.learning_rate,
        "gamma": settings.gamma,
        "gae_lambda": settings.gae_lambda,
        "clip_range": settings.clip_range,
        "ent_coef": settings.entropy,
    }


class SelfPlayPPO(MaskablePPO):
    """MaskablePPO that learns from every seat that it holds in some `SelfPlayGames`.

    It is the default `Learner` of a run. On its own it is an SB3 algorithm, with `learn`, `predict`
    and `save`. Under `torch.distributed`, each process brings its own games, and they average their
    gradients.

    Args:
        network: A module from `int8` observations to a score for each action and a value.
        games: The games to learn in. A rollout is `n_steps` decisions for each of them.
        optimizer: `soap` or `adam`.
        precision: `auto`, `float32` or `bfloat16`, as in `TrainConfig`.
        look_ahead: As in `PpoSettings`.
        final_entropy: As in `PpoSettings`.
        kl: As in `PpoSettings`.
        critic: As in `PpoSettings`.
        **settings: MaskablePPO's own arguments, with the defaults of `PpoSettings`.

    Attributes:
        win_rates: In a run, the latest snapshot's win rate against each baseline.
    """

    policy: NetworkPolicy
    clip_range: Any
    env: Any
    final_entropy, kl = 1.0, 0.0  # for zips that were saved without them

    def __init__(
        self,
        network: nn.Module,
        games: SelfPlayGames,
        *,
        optimizer: str = _DEFAULTS.optimizer,
        precision: str = "auto",
        look_ahead: float = _DEFAULTS.look_ahead,
        final_entropy: float = _DEFAULTS.final_entropy,
        kl: float = _DEFAULTS.kl,
        critic: str = _DEFAULTS.critic,
        **settings: Any,
    ) -> None:
        if unused := {"clip_range_vf", "target_kl", "rollout_buffer_class"} & set(settings):
            raise TypeError(f"SelfPlayPPO has no {' or '.join(sorted(unused))}")
        settings["policy_kwargs"] = PolicyArguments(
            network=network, encoding=games.encoding, optimizer=optimizer, precision=precision
        )
        if _DEFAULTS.changed(critic=critic).critic == "true_state":
            settings["policy_kwargs"]["critic"] = TrueStateCritic(games.encoding)
        settings = sb3_arguments(_DEFAULTS) | settings
        super().__init__(NetworkPolicy, None, _init_setup_model=False, **settings)  # type: ignore[arg-type]
        self.observation_space, self.action_space = games.observation_space, games.action_space
        self.n_envs = games.size
        self._setup_model()
        self._learn_in(games)
        replicas.follow_leader(self.policy)
        if self.seed is not None:
            torch.manual_seed(self.seed + replicas.rank())
        self.look_ahead, self.final_entropy, self.kl = look_ahead, final_entropy, kl
        self.win_rates: dict[str, float] = {}

    def _learn_in(self, games: SelfPlayGames) -> None:
        self.games = self.env = games
        self.n_envs = games.size
        self.model_card = games.card.to_json()  # for `rummy convert`
        self._rollout = Rollout()
        self._last_obs = games.ask(games.size).observations  # or SB3 would reset the games

    @classmethod
    def load(
        cls, path: Any, env: Any = None, device: Any = "auto", *others: Any, **options: Any
    ) -> Self:
        """Open what `save` wrote. `MaskablePPO.load` opens it too, but only to `predict`.

        Args:
            path: The zip. Opening it unpickles it, so it must be one that you trust.
            env: Some `SelfPlayGames`, to go on learning in.
            device: The torch device to put the model on.
            *others: As for `MaskablePPO.load`.
            **options: As for `MaskablePPO.load`.
        """
        if not isinstance(env, SelfPlayGames | None):
            raise InputError(f"env must be some SelfPlayGames, not {quoted(env)}")
        # SB3 would call our constructor with the arguments of its own.
        saved = MaskablePPO.load(path, None, device, *others, **options)
        if not isinstance(saved.policy, NetworkPolicy):
            raise InputError("SelfPlayPPO did not save this model: open it with MaskablePPO.load")
        model = cls.__new__(cls)
        vars(model).update(vars(saved))
        if env:
            check_for_correct_spaces(env, model.observation_space, model.action_space)  # type: ignore[arg-type]
            model._learn_in(env)
        return model

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "games", "_rollout", "_moves", "_callback"]

    def _setup_learn(self, *arguments: Any, **keywords: Any) -> tuple[int, BaseCallback]:
        if self.env is None:
            raise InputError("it has no games to learn in: use load(path, SelfPlayGames(...))")
        return super()._setup_learn(*arguments, **keywords)

    @contextmanager
    def training(self, callback: Any = None, total_timesteps: int | None = None) -> Iterator[None]:
        """Do what `learn` does before and after its loop. Call `collect` and `update` within it.

        Args:
            callback: Any SB3 callback, or a list of them.
            total_timesteps: The count of decisions at which training will end, if that is known.
        """
        remaining = (total_timesteps or sys.maxsize) - self.num_timesteps
        total_timesteps, self._callback = self._setup_learn(remaining, callback, False)
        self._callback.on_training_start(locals(), globals())
        yield
        self._callback.on_training_end()

    def collect(self) -> int:
        """Play one rollout, and return its number of decisions: 0 if a callback stopped it."""
        for baseline, rate in self.win_rates.items():  # TensorBoard has them at their own step
            self.logger.record(f"win_rate/{baseline}", rate, exclude="tensorboard")
        is_whole = self.collect_rollouts(self.games, self._callback)
        return self.n_steps * self.games.size if is_whole else 0

    def update(self, progress: float) -> dict[str, float]:
        """Learn from the last rollout, and return the losses and other figures.

        Args:
            progress: From 0 to 1, for the schedules of the rate, the entropy and the clip range.
        """
        self._current_progress_remaining = 1 - progress
        self.train()
        recorded = self.logger.name_to_value
        keys = [key for key in recorded if key.startswith("train/")]
        figures = {key.removeprefix("train/"): recorded.pop(key) for key in keys}
        self.dump_logs()
        return figures

    def state_dict(self) -> dict[str, Any]:
        """The optimiser's state, and the weights of any critic."""
        state = self.policy.optimizer.state_dict()
        if self.policy.critic:
            state["critic"] = self.policy.critic.state_dict()
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore the optimiser's state, and the weights of any critic.

        Args:
            state: What `state_dict` gave.
        """
        self.policy.optimizer.load_state_dict(state)
        if self.policy.critic:
            self.policy.critic.load_state_dict(state["critic"])

    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:
        """Play until the learner has made enough decisions, or a callback stops it.

        Args:
            env: The learner's `SelfPlayGames`.
            callback: It is called after each step.
            *_: SB3's other arguments, which are not used.
            **__: Likewise.
        """
        self.policy.set_training_mode(False)
        callback.on_rollout_start()
        self._take_leader_s_opponents()
        self._rollout.forget(env.change_table())
        wanted, goes_on = self.n_steps * env.size, True
        while wanted and goes_on:
            points = env.ask(wanted)
            moves = self._decide(points)
            payouts, dones = env.play(moves["actions"])
            self._rollout.add(moves, payouts, dones)
            wanted -= len(points.games)
            self.num_timesteps += len(points.games) * replicas.count()

            # Callbacks read these by their names.
            actions, values, infos = moves["actions"], moves["values"], env.infos()
            rewards = payouts[points.games, points.seats]
            self._update_info_buffer(list(filter(None, infos)), dones[dones])
            callback.update_locals(locals())
            goes_on = callback.on_step()
        if not replicas.all_agree(goes_on):
            return False
        self._moves = self._rollout.settle(self.gamma, self.gae_lambda)
        callback.on_rollout_end()
        return True

    def _take_leader_s_opponents(self) -> None:
        """A callback may have set them, and callbacks run only in the leader."""
        opponents = replicas.from_leader(self.games.new_opponents)
        if opponents is not None and replicas.rank() > 0:
            self.games.set_opponents(opponents)
        self.games.new_opponents = None

    @torch.no_grad()
    def _decide(self, points: DecisionPoints) -> Moves:
        moves = points._asdict()
        if not len(points.games):
            return moves | {"actions": np.zeros(0, np.int64), "values": np.zeros(0, np.float32)}
        choices, values = self.policy.assess(points.observations, points.masks)
        if self.policy.critic:
            moves["hidden_cards"] = self.games.hidden_cards()
            values = self._true_values(moves, values)
        actions = choices.choose(deterministic=False)
        moves["actions"] = actions.cpu().numpy()
        moves["log_probabilities"] = choices.log_probability(actions).cpu().numpy()
        moves["values"] = values.flatten().cpu().numpy()
        if self.look_ahead:
            moves |= self._compare_moves(choices.probabilities().cpu().numpy())
        return moves

    def _true_values(self, moves: Mapping[str, Any], own_values: Tensor) -> Tensor:
        assert self.policy.critic
        observations = torch.as_tensor(moves["observations"], device=self.device)
        hidden_cards = torch.as_tensor(moves["hidden_cards"], device=self.device)
        return self.policy.critic(observations, hidden_cards, own_values)

    def _compare_moves(self, probabilities: Array) -> Moves:
        """The actions `tried` at each decision, and the `gains` by which each beat their mean."""
        rows, actions = plausible_moves(probabilities, _LEAST_PROBABILITY, _MOST_TRIED)
        values = self.games.try_moves(rows, actions, self._judge)
        weights = probabilities[rows, actions]
        means = np.bincount(rows, weights * values)[rows] / np.bincount(rows, weights)[rows]
        tried = np.zeros((len(probabilities), _MOST_TRIED), np.int64)
        gains = np.zeros(tried.shape, np.float32)  # spare places keep a gain of 0
        columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
        tried[rows, columns], gains[rows, columns] = actions, values - means
        return {"tried": tried, "gains": gains}

    def _judge(self, views: Views) -> tuple[Array, Array]:
        choices, values = self.policy.assess(*self.games.encode(views))
        return choices.choose(deterministic=True).cpu().numpy(), values.flatten().cpu().numpy()

    def train(self) -> None:
        """Learn from the moves of the last rollout."""
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        moves, size = self._moves, self.n_steps * self.games.size
        minibatches = math.ceil(size / (self.batch_size or size))
        figures = optimize(
            self.policy.optimizer,
            self._losses,
            moves,
            minibatches,
            self.n_epochs,
            self.max_grad_norm,
        )
        self._n_updates += self.n_epochs
        if figures:
            figures["explained_variance"] = explained_variance(moves["values"], moves["returns"])
        for name, figure in figures.items():
            self.logger.record(f"train/{name}", figure)

    def _losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The `loss` of one minibatch, and the figures that are logged beside it."""
        choices, values = self.policy.assess(batch["observations"], batch["masks"])
        advantages, scale = batch["advantages"], torch.tensor(1.0)
        if self.normalize_advantage:
            scale = advantages.std() + 1e-8
            advantages = (advantages - advantages.mean()) / scale

        log_ratio = choices.log_probability(batch["actions"]) - batch["log_probabilities"]
        ratio = log_ratio.exp()
        clip_range = self.clip_range(self._current_progress_remaining)
        clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
        policy_loss = -torch.minimum(advantages * ratio, advantages * clipped).mean()
        if self.look_ahead:
            chances = choices.probabilities().gather(1, batch["tried"])
            expected_gain = (chances * batch["gains"]).sum(dim=1).mean()
            policy_loss = policy_loss.lerp(-expected_gain / scale, self.look_ahead)
        value_loss = nn.functional.mse_loss(values.flatten(), batch["returns"])
        if self.policy.critic:
            true_values = self._true_values(batch, values)
            value_loss = value_loss + nn.functional.mse_loss(
                true_values.flatten(), batch["returns"]
            )
        entropy_loss = -choices.entropy().mean()

        entropy_weight = self.ent_coef * self.final_entropy ** (
            1 - self._current_progress_remaining
        )
        loss = policy_loss + self.vf_coef * value_loss + entropy_weight * entropy_loss
        if self.kl:  # estimated from the moves that were made
            loss = loss + self.kl * (ratio * log_ratio - (ratio - 1)).mean()

        change = log_ratio.detach().expm1()
        return {
            "loss": loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
            "approx_kl": (change - log_ratio.detach()).mean(),
            "clip_fraction": (change.abs() > clip_range).float().mean(),
        }
