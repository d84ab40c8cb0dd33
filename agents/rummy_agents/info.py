"""What an agent is, and how it was made."""

import dataclasses
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rummy_agents.loading.hashes import agent_hash
from rummy_agents.loading.names import resolve
from rummy_agents.loading.recipes import UserCode
from rummy_agents.networks import network_of
from rummy_agents.tables import Printable, Table
from rummy_env import Rules
from rummy_env.inputs import PathLike


@dataclass(frozen=True)
class AgentInfo(Printable):
    """What `agent_info` found. It prints as lines.

    Attributes:
        kind: As `kind_of` gives it.
        sha256: As `agent_hash` gives it.
        rules: Those that its network was trained under, if it has one.
        training: How `rummy train` made it, or None if that was not recorded. docs/agent-files.md
            lists the keys.
    """

    agent: str
    kind: str
    sha256: str
    rules: tuple[str, ...] = ()
    observation: str | None = None
    training: dict[str, Any] | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `rummy info --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        yield f"agent: {self.agent} ({self.kind})"
        yield f"sha256: {self.sha256}"
        if self.rules:
            first, *others = self.rules
            yield f"rules: {first}" + (f", and {len(others)} more" if others else "")
            yield f"observation: {self.observation}"
        yield from _outline({"training": self.training or "not recorded"})


def _outline(table: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict) and any(isinstance(one, dict) for one in value.values()):
            yield f"{indent}{key}:"
            yield from _outline(value, indent + "  ")
        elif isinstance(value, dict) and value:
            yield f"{indent}{key}: " + ", ".join(f"{k}={_shown(one)}" for k, one in value.items())
        elif value not in (None, "", [], {}):
            yield f"{indent}{key}: {_shown(value)}"


def _shown(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value)


def agent_info(name: PathLike) -> AgentInfo:
    """Say what an agent is and how it was made. Nobody's code is run.

    >>> agent_info("level1").observation
    'meld_aware'
    """
    recipe = resolve(name)
    info = AgentInfo(recipe.name, recipe.kind, agent_hash(name))
    if isinstance(recipe, UserCode) or not (network := network_of(recipe.build(), Rules())):
        return info
    card = network.card
    rules = tuple(map(str, card.rules))
    return dataclasses.replace(
        info, rules=rules, observation=card.observation, training=card.training
    )
