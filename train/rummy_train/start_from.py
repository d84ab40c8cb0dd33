"""`start_from`: an agent whose weights a run takes, or else a teacher that it imitates."""

import contextlib
from pathlib import Path
from typing import Any

import rummy_agents
from rummy_agents.networks import Neural, network_of
from rummy_env import Dataset, InputError
from rummy_env.errors import printable
from rummy_env.inputs import error_context
from rummy_train.config import NetworkSettings, TrainConfig
from rummy_train.config.section_settings import grows_into
from rummy_train.league.roster import load_agents
from rummy_train.own_code import is_torch_module, refuse_stand_in


def names_records(start: Any) -> bool:
    return isinstance(start, str) and Path(start).suffix.lower() in (".jsonl", ".json")


def starting_network(config: TrainConfig) -> Neural | None:
    """The network that `start_from` names, if it names one."""
    agent = config.start_from
    if not agent or names_records(agent) or is_torch_module(agent):
        return None
    with error_context("start_from"):
        refuse_stand_in(agent)
        return network_of(rummy_agents.load(agent), config.rules)


def shaped_like(start: Neural, config: TrainConfig) -> TrainConfig:
    """The config with the starting network's shape, if that is one of ours and suits the rules."""
    if start.card.network:
        with contextlib.suppress(InputError):
            network = NetworkSettings(**start.card.network)
            alike = config.changed(network=network, env={"observation": start.card.observation})
            card = alike.model_card
            if card.encoding == start.card.encoding or grows_into(start.card, card):
                return alike
    return config


def load_teacher(config: TrainConfig) -> Any:
    """An agent, or a `Dataset`."""
    path, card = config.start_from, config.model_card
    if not names_records(path):
        return load_agents("start_from", [path], config)[path]
    assert card.payoff
    returns: Any = {"episode": card.payoff.episode, "reward": card.payoff.reward}
    with error_context("start_from"):
        dataset = Dataset(
            path, observation=card.encoding, gamma=config.ppo.gamma, skip_forced=True, **returns
        )
        for rules in dataset.rules:
            is_readable = card.any_players or rules.players == card.encoding.players
            if not is_readable or rules.num_actions > card.encoding.actions:
                raise InputError(
                    f"{printable(path)} has a game of {rules}, which this network cannot play: "
                    "train under those rules"
                )
        if len(dataset) < 2:
            raise InputError(f"{printable(path)} holds no game to imitate")
    return dataset
