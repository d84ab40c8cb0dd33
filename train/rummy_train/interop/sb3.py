"""Our PPO as a Stable-Baselines3 algorithm, with its callbacks and its zips."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter, Logger
from stable_baselines3.common.utils import check_for_correct_spaces
from torch import Tensor, nn

from rummy_env import InputError
from rummy_env.errors import quoted
from rummy_train.algorithms.ppo import DEFAULTS, PPO
from rummy_train.config import PpoSettings
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.learn import replicas
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.learn.rollout import Moves
from rummy_train.learn.saving import PolicyArguments
from rummy_train.learn.updates import as_floats
from rummy_train.networks.critic import TrueStateCritic

_SB3_NAMES = {
    "rollout_steps": "n_steps",
    "minibatch": "batch_size",
    "epochs": "n_epochs",
    "learning_rate": "learning_rate",
    "gamma": "gamma",
    "gae_lambda": "gae_lambda",
    "clip_range": "clip_range",
    "entropy": "ent_coef",
}


def sb3_arguments(settings: PpoSettings) -> dict[str, Any]:
    """The settings that MaskablePPO has too, under its names."""
    plain = settings.model_dump() | {"minibatch": int(settings.minibatch)}
    return {theirs: plain[ours] for ours, theirs in _SB3_NAMES.items()}


class SelfPlayPPO(MaskablePPO):
    """`PPO` as an SB3 algorithm, with `learn`, `predict` and `save`. It is a `Learner` too.

    Each step crosses to the host, for the callbacks. Under `torch.distributed`, each process brings
    its own games, and they average their gradients.

    Args:
        network: A module from `int8` observations to a score for each action and a value.
        games: The games to learn in. A rollout is `n_steps` decisions for each of them.
        precision: `auto`, `float32` or `bfloat16`, as in `TrainConfig`.
        **settings: MaskablePPO's own arguments, with the defaults of `PpoSettings`. The other
            keywords are as in `PpoSettings`.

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
        optimizer: str = DEFAULTS.optimizer,
        precision: str = "auto",
        look_ahead: float = DEFAULTS.look_ahead,
        final_entropy: float = DEFAULTS.final_entropy,
        kl: float = DEFAULTS.kl,
        critic: str = DEFAULTS.critic,
        **settings: Any,
    ) -> None:
        if unused := {"clip_range_vf", "target_kl", "rollout_buffer_class"} & set(settings):
            raise TypeError(f"SelfPlayPPO has no {' or '.join(sorted(unused))}")
        settings["policy_kwargs"] = PolicyArguments(
            network=network, encoding=games.encoding, optimizer=optimizer, precision=precision
        )
        if DEFAULTS.changed(critic=critic).critic == "true_state":
            settings["policy_kwargs"]["critic"] = TrueStateCritic(games.encoding)
        settings = sb3_arguments(DEFAULTS) | settings
        super().__init__(NetworkPolicy, None, _init_setup_model=False, **settings)  # type: ignore[arg-type]
        self.observation_space, self.action_space = games.observation_space, games.action_space
        self.look_ahead, self.final_entropy, self.kl = look_ahead, final_entropy, kl
        self.win_rates: dict[str, float] = {}
        self.n_envs = games.size
        self._setup_model()
        replicas.follow_leader(self.policy)
        self._learn_in(games)

    def _learn_in(self, games: SelfPlayGames) -> None:
        self.games = self.env = games
        self.n_envs = games.size
        self.model_card = games.card.to_json()  # for `rummy convert`
        self.policy.model.to(next(self.policy.parameters()).device)
        self._ppo = _Watched(self)
        self._last_obs = games.ask(1).observations  # or SB3 would reset the games

    @classmethod
    def load(
        cls, path: Any, env: Any = None, device: Any = "auto", *others: Any, **options: Any
    ) -> Self:
        """Open what `save` wrote. `MaskablePPO.load` opens it too, but only to `predict`.

        Opening unpickles it, so you must trust it. To learn on, give some `SelfPlayGames` as `env`.
        """
        if not isinstance(env, SelfPlayGames | None):
            raise InputError(f"env must be some SelfPlayGames, not {quoted(env)}")
        # SB3 would call our constructor with the arguments of its own.
        model: Any = MaskablePPO.load(path, None, device, *others, **options)
        if not isinstance(model.policy, NetworkPolicy):
            raise InputError("SelfPlayPPO did not save this model: open it with MaskablePPO.load")
        model.__class__ = cls
        if env:
            check_for_correct_spaces(env, model.observation_space, model.action_space)  # type: ignore[arg-type]
            model._learn_in(env)
        return model

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "games", "_ppo", "_callback"]

    def _setup_learn(self, *arguments: Any, **keywords: Any) -> tuple[int, BaseCallback]:
        if self.env is None:
            raise InputError("it has no games to learn in: use load(path, SelfPlayGames(...))")
        return super()._setup_learn(*arguments, **keywords)

    def collect_rollouts(self, env: Any, callback: BaseCallback, *_: Any, **__: Any) -> bool:
        """Play until the learner has made enough decisions, or a callback stops it."""
        callback.on_rollout_start()
        # A callback may have changed these, and callbacks run only in the leader.
        opponents, env.new_opponents = replicas.from_leader(env.new_opponents), None
        if opponents is not None and replicas.rank() > 0:
            env.set_opponents(opponents)
        if self._ppo.settings != _settings_of(self):
            self._ppo = _Watched(self)
        self._decisions = self._ppo.collect_for(callback)
        if goes_on := replicas.all_agree(self._decisions):
            callback.on_rollout_end()
        return goes_on

    def train(self) -> None:
        """Learn from the moves of the last rollout."""
        ppo, remaining = self._ppo, self._current_progress_remaining
        ppo.value_weight, ppo.max_grad_norm = self.vf_coef, self.max_grad_norm
        ppo.normalizes_advantages = self.normalize_advantage
        rate = self.lr_schedule(remaining)
        entropy = self.ent_coef * self.final_entropy ** (1 - remaining)
        figures = as_floats(ppo.learn(rate, entropy, self.clip_range(remaining)))
        self._n_updates += self.n_epochs
        for name, figure in (figures | {"learning_rate": rate}).items():
            self.logger.record(f"train/{name}", figure)

    def losses(self, batch: Moves, outputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
        """As `PPO.losses`, for a subclass to change."""
        return PPO.losses(self._ppo, batch, outputs)

    @contextmanager
    def training(self, callback: Any = None, total_timesteps: int | None = None) -> Iterator[None]:
        """Do what `learn` does before and after its loop. Call `collect` and `update` within it."""
        remaining = (total_timesteps or sys.maxsize) - self.num_timesteps
        total_timesteps, self._callback = self._setup_learn(remaining, callback, False)
        self._callback.on_training_start(locals(), globals())
        yield
        self._callback.on_training_end()

    def collect(self) -> int:
        """Play one rollout, and return its number of decisions: 0 if a callback stopped it."""
        for baseline, rate in self.win_rates.items():  # TensorBoard has them at their own step
            self.logger.record(f"win_rate/{baseline}", rate, exclude="tensorboard")
        return self._decisions if self.collect_rollouts(self.games, self._callback) else 0

    def update(self, progress: float) -> dict[str, float]:
        """Learn from the last rollout, at this `progress` from 0 to 1, and return its figures."""
        self._current_progress_remaining = 1 - progress
        self.train()
        recorded = self.logger.name_to_value
        keys = [key for key in recorded if key.startswith("train/")]
        figures = {key.removeprefix("train/"): recorded.pop(key) for key in keys}
        self.dump_logs()
        return figures

    def state_dict(self) -> dict[str, Any]:
        """The optimiser's state, and the weights of any critic."""
        return self.policy.model.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from what `state_dict` gave."""
        self.policy.model.load_state_dict(state)


def _settings_of(sb3: SelfPlayPPO) -> PpoSettings:
    """All but those that have schedules."""
    names = ("rollout_steps", "epochs", "gamma", "gae_lambda", "look_ahead", "kl")
    settings = {name: getattr(sb3, _SB3_NAMES.get(name, name)) for name in names}
    minibatch = sb3.batch_size or sb3.n_steps * sb3.n_envs
    return DEFAULTS.model_copy(update=settings | {"minibatch": minibatch})


class _Stopped(Exception):
    pass


class _Watched(PPO):
    """Tells SB3 of each step."""

    def __init__(self, sb3: SelfPlayPPO) -> None:
        super().__init__(sb3.policy.model, sb3.games, _settings_of(sb3))
        self._sb3 = sb3

    def collect_for(self, callback: BaseCallback) -> int:
        self._callback = callback
        try:
            return self.collect()
        except _Stopped:
            return 0

    def _plays_on_device(self) -> bool:
        return False

    def _step(self, moves: Moves) -> tuple[Tensor, Tensor]:
        paid, ended = super()._step(moves)
        moved, infos = moves["moved"], self.games.infos()
        games, seats, actions, values = (
            moves[name][moved].numpy(force=True) for name in ("games", "seats", "actions", "values")
        )
        rewards, dones = paid.numpy(force=True)[games, seats], ended.numpy(force=True)
        self._sb3.num_timesteps += len(games) * replicas.count()
        self._sb3._update_info_buffer(list(filter(None, infos)), dones[dones])
        step = {"actions": actions, "values": values, "rewards": rewards, "dones": dones}
        self._callback.update_locals(step | {"infos": infos, "self": self._sb3, "env": self.games})
        if not self._callback.on_step():
            raise _Stopped
        return paid, ended

    def losses(self, batch: Moves, outputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
        return self._sb3.losses(batch, outputs)


def logger_into(write: Callable[[dict[str, Any], int], None] | None) -> Logger:
    """A logger that passes on what SB3 and its callbacks record for TensorBoard."""

    class Passing(KVWriter):
        def write(self, figures: dict[str, Any], excluded: dict[str, Any], step: int = 0) -> None:
            wanted = [key for key in figures if "tensorboard" not in (excluded.get(key) or ())]
            assert write
            write({key: figures[key] for key in wanted}, step)

    return Logger(None, [Passing()] if write else [])
