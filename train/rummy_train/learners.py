"""From a config to its games and its learners."""

import inspect
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.utils import set_random_seed
from torch import nn

from rummy_env import InputError
from rummy_env.errors import quoted
from rummy_env.inputs import error_context
from rummy_train.algorithms.imitation import Imitation
from rummy_train.algorithms.ppo import SelfPlayPPO, sb3_arguments
from rummy_train.config import PPO, TrainConfig
from rummy_train.learn import replicas
from rummy_train.learn.games import SelfPlayGames
from rummy_train.learn.learner import Learner
from rummy_train.learn.policy import NetworkPolicy
from rummy_train.learn.updates import annealed
from rummy_train.own_code import load_code
from rummy_train.run.start import load_teacher
from rummy_train.run.state import RunState

# Shares of PPO's learning rate. The full rate would undo a trained network's play.
FINE_TUNING, _AFTER_IMITATION = 0.15, 0.5


def learner_class(config: TrainConfig) -> type[Any]:
    """The class, if it is a `Learner` that takes the config's arguments."""
    if config.learner == PPO:
        return SelfPlayPPO
    with error_context("learner"):
        kind = load_code(config.learner.kind)
        if not (isinstance(kind, type) and issubclass(kind, Learner)):
            raise InputError(
                "it must be a class with the methods collect, update, state_dict and "
                f"load_state_dict, not {quoted(kind)}"
            )
        try:
            inspect.signature(kind).bind("network", "games", **config.learner.arguments)
        except TypeError as error:
            raise InputError(
                "it is built as Learner(network, games, **others), from the section's other keys, "
                f"but that fails: {error}"
            ) from None
    return kind


def checked_callbacks(given: Any, kind: type[Any]) -> list[BaseCallback]:
    if given is None:
        return []
    callbacks = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(one, BaseCallback) or callable(one) for one in callbacks):
        raise InputError(f"callback must be an SB3 callback or a list of them, not {quoted(given)}")
    if callbacks and not issubclass(kind, SelfPlayPPO):
        raise InputError("SB3's callbacks need SelfPlayPPO as the learner: leave out callback")
    return [one if isinstance(one, BaseCallback) else ConvertCallback(one) for one in callbacks]


def build_games(
    config: TrainConfig, opponents: dict[Any, float], partners: dict[Any, float], seed: int
) -> SelfPlayGames:
    env, (first, *others) = config.env, config.all_rules
    all_rules = [first, *np.random.default_rng(seed).permutation(np.array(others, object))]
    return SelfPlayGames(
        [env.task(rules) for rules in all_rules],
        env.games,
        opponents,
        partners=partners,
        seed=seed,
        any_players=config.model_card.any_players,
        win_weight=env.win_weight,
        shaping=load_code(env.shaping or None),
    )


def rate_share(state: RunState) -> float:
    """The share of PPO's learning rate that suits what the run began with."""
    if not state.config.start_from:
        return 1.0
    return _AFTER_IMITATION if state.imitates else FINE_TUNING


def build_learner(
    config: TrainConfig, network: nn.Module, games: SelfPlayGames, seed: int, rate_share: float
) -> Learner:
    kind = learner_class(config)
    if not issubclass(kind, SelfPlayPPO):
        set_random_seed(seed + replicas.rank())
        return kind(network, games, **config.learner.arguments)
    # A saved zip pickles the schedule, which must not bring the config and its network along.
    rate, final_rate = config.ppo.learning_rate * rate_share, config.ppo.final_rate
    settings = sb3_arguments(config.ppo) | {
        "learning_rate": lambda remaining: annealed(rate, 1 - remaining, final_rate),
        "optimizer": config.ppo.optimizer,
        "look_ahead": config.ppo.look_ahead,
        "final_entropy": config.ppo.final_entropy,
        "kl": config.ppo.kl,
        "critic": config.ppo.critic,
        "precision": config.precision,
        "seed": seed,
        "device": next(network.parameters()).device,
    }
    ppo = kind(network, games, **settings | config.learner.arguments)
    ppo.model_card = config.model_card.to_json()  # which also names the network
    return ppo


def build_imitation(
    config: TrainConfig, network: nn.Module, games: SelfPlayGames, successor: Learner
) -> Imitation:
    if isinstance(successor, SelfPlayPPO):
        policy = successor.policy  # so that PPO takes over what the optimiser has learnt
    else:
        policy = NetworkPolicy(
            games.observation_space,
            games.action_space,
            lambda _: config.ppo.learning_rate,
            network=network,
            encoding=games.encoding,
            optimizer=config.ppo.optimizer,
            precision=config.precision,
        )
    teacher = load_teacher(config, slice(replicas.rank(), None, replicas.count()))
    return Imitation(policy, games, teacher, config.ppo)
