"""Forfeits, and the other ways in which an entrant can fail, as reports and as warnings."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
        agent: Its name.
        reason: What went wrong, in one line.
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

    @classmethod
    def of(cls, match: Played, names: Sequence[str], rules: Rules) -> "Forfeit":
        position = match.record(names, rules).game().position()
        agent, reason = names[match.forfeiter], str(match.reason)
        return cls(agent, reason, match.block, match.rotation, position)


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


def mishaps(
    truncated: int, agents: Iterable[Any], listed: list[Forfeit], illegal: Mapping[str, float]
) -> Iterator[str]:
    """A line for the matches that were cut off, for each agent that forfeited, and for each text
    agent."""
    if truncated:
        yield f"{truncated:,} matches were truncated at max_deals, and are nobody's win."
    yield from (_summary(one.name, one.forfeits, listed) for one in agents if one.forfeits)
    for name, rate in illegal.items():
        yield f"{name} named no legal move in {rate:.1%} of its answers."


class ForfeitWarning(UserWarning):
    """An agent has lost matches by failing, so its figures do not show how well it plays."""


def warn_of_forfeits(name: str, count: int, listed: list[Forfeit]) -> None:
    """Warn the caller of the public function that calls this, who may never print the result."""
    if count:
        warnings.warn(printable(_summary(name, count, listed)), ForfeitWarning, stacklevel=3)


def warn_of_absences(left_out: Iterable[LeftOut], retired: Iterable[Retirement]) -> None:
    lines = [f"{one.name} is left out: {one.reason}" for one in left_out]
    for line in [*lines, *retired]:
        warnings.warn(printable(line), ForfeitWarning, stacklevel=3)


def _summary(name: str, count: int, listed: list[Forfeit]) -> str:
    first = next((f", first: {one.reason}" for one in listed if one.agent == name), "")
    return f"{name} forfeited {count:,} matches{first}"
