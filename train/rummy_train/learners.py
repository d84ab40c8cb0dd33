"""From the settings in force to games and learners. Only this file tells our learners apart."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.utils import set_random_seed
from torch import nn

from rummy_env import Dataset, InputError
from rummy_env.errors import quoted
from rummy_env.inputs import error_context
from rummy_train.algorithms.imitation import Imitation, ImitationOfRecords
from rummy_train.algorithms.ppo import PPO
from rummy_train.config import TrainConfig
from rummy_train.config.train_config import BUILT_IN_LEARNER, SELF
from rummy_train.device.graphs import is_cuda
from rummy_train.failures import first_line
from rummy_train.games.checking import check_games
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.interop.sb3 import SelfPlayPPO, logger_into, sb3_arguments
from rummy_train.learn.learner import Learner
from rummy_train.learn.model import Model
from rummy_train.learn.updates import annealed
from rummy_train.own_code import OwnCode, load_code

# Shares of PPO's learning rate. The full rate would undo a trained network's play.
FINE_TUNING, AFTER_IMITATION = 0.15, 0.5


class Audience(NamedTuple):
    """What SB3's callbacks are to know of a run, and where their records go."""

    callbacks: list[BaseCallback]
    steps: int
    win_rates: dict[str, float]
    write: Any  # takes figures by name and their step; or None


def learner_class(learner: OwnCode, has_callbacks: bool) -> type[Any]:
    """The class, if it is a `Learner` that takes the section's arguments and any callbacks."""
    if learner == BUILT_IN_LEARNER:
        return SelfPlayPPO if has_callbacks else PPO
    with error_context("learner"):
        kind = load_code(learner.kind)
        if not (isinstance(kind, type) and issubclass(kind, Learner)):
            raise InputError(
                "it must be a class with the methods collect, update, state_dict and "
                f"load_state_dict, not {quoted(kind)}"
            )
        try:
            inspect.signature(kind).bind("network", "games", **learner.arguments)
        except TypeError as error:
            raise InputError(
                "it is built as Learner(network, games, **others), from the section's other keys, "
                f"but that fails: {error}"
            ) from None
    if has_callbacks and not issubclass(kind, SelfPlayPPO):
        raise InputError("SB3's callbacks need SelfPlayPPO as the learner: leave out callback")
    return kind


def checked_callbacks(given: Any) -> list[BaseCallback]:
    callbacks = given if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(isinstance(one, BaseCallback) or callable(one) for one in callbacks):
        raise InputError(f"callback must be an SB3 callback or a list of them, not {quoted(given)}")
    return [one if isinstance(one, BaseCallback) else ConvertCallback(one) for one in callbacks]


def logged_by(kind: type[Any], imitates: bool) -> Sequence[str]:
    """The learner's figures that progress.csv has."""
    own = PPO.logged if issubclass(kind, PPO | SelfPlayPPO) else ("loss",)
    return own + Imitation.logged if imitates else own


class Builder:
    """Builds games and learners under its `config`, which is that of the stage in force."""

    def __init__(self, config: TrainConfig, has_callbacks: bool) -> None:
        self.config, self._kind = config, learner_class(config.learner, has_callbacks)
        self._games_device = torch.device("cpu")

    def try_games_on(self, device: torch.device, bots: Sequence[Any]) -> None:
        """Play the games there from now on, if they go as on the CPU against these bots."""
        if not is_cuda(device):
            return
        try:
            opponents = dict.fromkeys([SELF, *bots], 1.0)
            check_games(partial(self._games, opponents=opponents, seed=0), device)
            self._games_device = device
        except Exception as error:  # the compiler and the driver have many of their own
            warnings.warn(f"the games stay on the CPU: {first_line(error, 300)}", stacklevel=2)

    def games(self, opponents: Mapping[Any, float], partners: Any, seed: int) -> SelfPlayGames:
        env = self.config.env
        others = {
            "opponents": opponents,
            "partners": partners,
            "shaping": load_code(env.shaping or None),
        }
        return self._games(env.games, self._games_device, seed, **others)

    def _games(self, size: int, device: torch.device, seed: int, **others: Any) -> SelfPlayGames:
        env, (first, *more) = self.config.env, self.config.all_rules
        all_rules = [first, *np.random.default_rng(seed).permutation(np.array(more, object))]
        return SelfPlayGames(
            [env.task(rules) for rules in all_rules],
            size,
            seed=seed,
            any_players=self.config.model_card.any_players,
            win_weight=env.win_weight,
            device=device,
            **others,
        )

    def learner(
        self, network: nn.Module, games: SelfPlayGames, seed: int, rate_share: float
    ) -> Learner:
        config, ppo, kind = self.config, self.config.ppo, self._kind
        rate, final_rate = ppo.learning_rate * rate_share, ppo.final_rate
        ours: dict[str, Any] = {}
        if issubclass(kind, PPO):
            settings = ppo.model_copy(update={"learning_rate": rate})
            ours = {"settings": settings, "precision": config.precision}
        elif issubclass(kind, SelfPlayPPO):
            names = "optimizer", "look_ahead", "final_entropy", "kl", "critic"
            ours = sb3_arguments(ppo) | {name: getattr(ppo, name) for name in names}
            # A saved zip pickles the schedule, which must not bring the config along.
            ours["learning_rate"] = lambda remaining: annealed(rate, 1 - remaining, final_rate)
            ours |= {"precision": config.precision, "device": next(network.parameters()).device}
        set_random_seed(seed % 2**31)
        learner = kind(network, games, **ours | config.learner.arguments)
        if isinstance(learner, SelfPlayPPO):
            learner.model_card = config.model_card.to_json()  # which also names the network
        return learner

    def imitation(
        self, network: nn.Module, games: SelfPlayGames, teacher: Any, successor: Learner
    ) -> Imitation:
        config, owner = self.config, getattr(successor, "policy", successor)
        model = getattr(owner, "model", None)
        if not isinstance(model, Model):
            model = Model(network, None, config.ppo.optimizer, config.precision)
        kind = ImitationOfRecords if isinstance(teacher, Dataset) else Imitation
        return kind(model, games, teacher, config.ppo)

    def watched(self, learner: Learner, audience: Audience) -> AbstractContextManager[None]:
        """Around its training: an SB3 algorithm must be told of the run."""
        if not isinstance(learner, SelfPlayPPO):
            return nullcontext()
        learner.num_timesteps, learner.win_rates = audience.steps, audience.win_rates
        learner.set_logger(logger_into(audience.write))
        return learner.training(audience.callbacks, self.config.steps)


def check_fit(weights: dict[str, Any], network: nn.Module, config: TrainConfig) -> None:
    """Refuse a checkpoint's weights that were saved under other settings."""
    try:
        network.load_state_dict(weights["network"])
    except RuntimeError:
        raise InputError("the network in config.toml has been changed: undo that") from None
    if config.learner == BUILT_IN_LEARNER:
        saved, ppo = weights["learner"], config.ppo
        if ("amsgrad" in saved["param_groups"][0]) != (ppo.optimizer == "adam"):
            raise InputError("the optimizer in config.toml has been changed: undo that")
        if ("critic" in saved) != (ppo.critic == "true_state"):
            raise InputError("the critic in config.toml has been changed: undo that")
