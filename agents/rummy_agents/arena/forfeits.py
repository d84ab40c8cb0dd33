"""Matches as records, and forfeits as reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rummy_agents.arena.blocks import Played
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
