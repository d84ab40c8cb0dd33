"""A tournament's settings from a TOML file. configs/tournaments/baselines.toml shows them all."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.settings import checked_seed_or_secret
from rummy_agents.processes.limits import Limits
from rummy_env import MAX_PLAYERS, InputError, Rules
from rummy_env.errors import quoted
from rummy_env.inputs import (
    PathLike,
    boolean,
    error_context,
    find_config,
    integer,
    known_keys,
    read_toml,
)


def _agents(name: str, value: Any) -> Any:
    names = list(value.values()) if isinstance(value, Mapping) else value
    if not isinstance(names, list) or not all(isinstance(one, str) for one in names):
        raise InputError(f'{name} must be a list such as ["expert", "greedy"], not {quoted(value)}')
    return value


def _rules(name: str, value: Any) -> Any:
    with error_context(name):
        Rules.load(value)
    return value  # as written, since `players` may yet fill in what it leaves open


_CHECKS: dict[str, Any] = {
    "agents": _agents,
    "rules": _rules,
    "players": lambda name, value: integer(name, value, 2, MAX_PLAYERS),
    "matches": lambda name, value: integer(name, value, 1, MAX_MATCHES),
    "seed": checked_seed_or_secret,
    "budget": lambda name, value: integer(name, value, 1, MAX_MATCHES),
    "against_field": boolean,
    **{limit.name: limit.metadata["check"] for limit in dataclasses.fields(Limits)},
}


def read_config(name: PathLike) -> dict[str, Any]:
    """The arguments for `tournament` in a file or a shipped config."""
    path = find_config("tournaments", name)
    with error_context(path):
        settings = known_keys("setting", read_toml(path), _CHECKS)
        if "agents" not in settings:
            raise InputError('it needs agents, such as agents = ["expert", "greedy"]')
        return {key: _CHECKS[key](key, value) for key, value in settings.items()}
