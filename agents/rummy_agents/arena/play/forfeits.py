"""Forfeits, and the other ways in which an entrant can fail, as reports and as warnings."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rummy_agents.arena.play.blocks import Played
from rummy_env import Rules
from rummy_env.errors import printable

MAX_LISTED = 20  # every forfeit is counted, and a tournament stores them all


@dataclass(frozen=True)
class Forfeit:
    """A match that an agent lost by failing.

    Attributes:
        block: The number of the block of deals.
        rotation: Which of that block's matches it was.
        position: The position in which it failed, for `Game.from_position`. It is empty if the
            deals are secret.
    """

    agent: str
    reason: str
    block: int
    rotation: int
    position: dict[str, Any]


def forfeit_in(match: Played, names: Sequence[str], rules: Rules) -> Forfeit:
    position = match.record(names, rules).game().position()
    return Forfeit(names[match.forfeiter], str(match.reason), match.block, match.rotation, position)


@dataclass(frozen=True)
class LeftOut:
    """An entry that did not load, or an item of a contest's folder that is no entry."""

    name: str
    reason: str


@dataclass(frozen=True)
class Retirement:
    """A bot that forfeited so often that it was asked no more."""

    name: str
    forfeits: int
    reason: str  # of the first

    def __str__(self) -> str:
        return f"{self.name} was retired after {self.forfeits:,} forfeits, first: {self.reason}"


class ForfeitWarning(UserWarning):
    """An agent has failed or is left out, so the results do not show how well it plays."""


def warn_of(failures: Iterable[object], stacklevel: int = 3) -> None:
    """Warn the caller of the public function that calls this, who may never print the result."""
    for failure in failures:
        warnings.warn(printable(failure), ForfeitWarning, stacklevel=stacklevel)


def summaries(agents: Iterable[Any], listed: list[Forfeit]) -> Iterator[str]:
    """A line for each agent that has forfeited."""
    for agent in agents:
        if agent.forfeits:
            reasons = (f", first: {one.reason}" for one in listed if one.agent == agent.name)
            yield f"{agent.name} forfeited {agent.forfeits:,} matches{next(reasons, '')}"
