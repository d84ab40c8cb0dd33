"""Matches as records, and forfeits as reports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rummy_agents.arena.play.blocks import Played
from rummy_env import Record, Rules

MAX_LISTED = 20  # every forfeit is counted, and a tournament stores them all


def record_of(match: Played, names: Sequence[str], rules: Rules) -> Record:
    seated = [names[agent] for agent in match.seating]
    return Record.of_moves(rules, match.seed, match.actions.tolist(), agents=seated)


@dataclass(frozen=True)
class Forfeit:
    agent: str
    reason: str
    block: int
    rotation: int
    position: dict[str, Any]  # in which the agent failed; `Game.from_position` takes it

    @classmethod
    def of(cls, match: Played, names: Sequence[str], rules: Rules) -> "Forfeit":
        position = record_of(match, names, rules).game().position()
        return cls(names[match.forfeiter], match.reason, match.block, match.rotation, position)


def mishaps(truncated: int, agents: Iterable[Any], listed: list[Forfeit]) -> Iterator[str]:
    """A line for the matches that were cut off, and one for each agent that forfeited any."""
    if truncated:
        yield f"{truncated:,} matches were truncated at max_deals, and are nobody's win."
    for agent in agents:
        if agent.forfeits:
            first = next((f", first: {f.reason}" for f in listed if f.agent == agent.name), "")
            yield f"{agent.name} forfeited {agent.forfeits:,} matches{first}"
