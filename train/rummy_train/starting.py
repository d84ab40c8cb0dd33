"""`start_from`: an agent whose weights a run takes, or else a teacher that it imitates."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rummy_agents
from rummy_agents.networks import Neural, network_of
from rummy_env import InputError, Record, read_records
from rummy_env.errors import printable
from rummy_env.inputs import error_context
from rummy_train.config import NetworkSettings, TrainConfig
from rummy_train.config.sections import grows_into
from rummy_train.league.roster import load_agents
from rummy_train.own_code import is_torch_module, refuse_stand_in

MAX_KEPT_MOVES = 20_000_000  # a longer file is read again each time round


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


def load_teacher(config: TrainConfig, part: slice = slice(None)) -> Any:
    """An agent, or a `part` of a file's games, over and over."""
    if not names_records(config.start_from):
        return load_agents("start_from", [config.start_from], config)[config.start_from]
    with error_context("start_from"):
        records = _endless_records(config)
        first = next(records)
    return itertools.islice(itertools.chain([first], records), part.start, None, part.step)


def _endless_records(config: TrainConfig) -> Iterator[Record]:
    path, card = config.start_from, config.model_card
    while True:
        kept, moves = [], 0
        for record in read_records(path):
            rules = record.rules
            is_readable = card.any_players or rules.players == card.encoding.players
            if not is_readable or rules.num_actions > card.encoding.actions:
                raise InputError(
                    f"{printable(path)} has a game of {rules}, which this network cannot play: "
                    "train under those rules"
                )
            if len(record.moves) > 1:
                moves += len(record.moves)
                if moves <= MAX_KEPT_MOVES:
                    kept.append(record)
                yield record
        if not moves:
            raise InputError(f"{printable(path)} holds no game to imitate")
        if moves <= MAX_KEPT_MOVES:
            yield from itertools.cycle(kept)
