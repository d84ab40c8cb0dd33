"""Who played a game and how it ended: enough to list it, and known without replaying it."""

import functools
import json
from dataclasses import dataclass
from typing import Any

from rummy_env.errors import InputError, quoted
from rummy_env.formats.rules import stored_rules
from rummy_env.game.positions import MAX_COUNT, MAX_TOTAL
from rummy_env.game.rules import Rules
from rummy_env.inputs.validate import integer
from rummy_env.records.record import checked_agents


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a stored game stood at its end."""

    agents: tuple[str, ...]
    """The name of the player in each seat."""
    totals: tuple[int, ...]
    winners: tuple[int, ...]
    """The seats that won. There are none if the game was cut off or left unfinished."""
    forfeiter: str | None = None
    """The agent that forfeited it, which only a tournament's store knows."""
    fault: str = ""
    """What that agent did."""
    rules: Rules | None = None
    is_over: bool = True
    """False if it was left unfinished."""


def outcome_of(stored: dict[str, Any]) -> Outcome:
    """What a record's keys claim. Its moves are checked only when it is read as a record."""
    rules, totals = rules_of(stored), stored["totals"]
    agents = checked_agents(stored.get("agents"), rules)
    if not isinstance(totals, list) or len(totals) != rules.players:
        raise InputError(f"totals must be a list of {rules.players} numbers: {quoted(totals)}")
    totals = tuple(integer("totals", total, -2 * MAX_TOTAL, 2 * MAX_TOTAL) for total in totals)
    if stored["winner"] is None:
        deals = stored["deals"] if isinstance(stored["deals"], list) else []
        scored = sum(isinstance(deal, dict) and "scores" in deal for deal in deals)
        earlier = integer("deals", (stored.get("position") or {}).get("deals") or 0, 0, MAX_COUNT)
        return Outcome(agents, totals, (), rules=rules, is_over=earlier + scored >= rules.max_deals)
    winner = integer("winner", stored["winner"], 0, rules.players - 1)
    return Outcome(agents, totals, rules.seats_of(rules.side_of(winner)), rules=rules)


def rules_of(stored: dict[str, Any]) -> Rules:
    return _rules(json.dumps(stored["rules"]))


@functools.lru_cache(maxsize=64)
def _rules(options: str) -> Rules:
    return stored_rules(json.loads(options))
