"""A tournament's settings: each as it was given, or else as its folder has it, or its default."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rummy_agents.arena.field import Entry
from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.plans import Plan
from rummy_agents.arena.scheduling.schedule import MAX_LINEUPS, is_beyond_a_round_robin, lineups
from rummy_agents.arena.statistics.results import SECRET
from rummy_agents.processes.limits import Limits
from rummy_env import InputError, Rules
from rummy_env.errors import quoted
from rummy_env.inputs import MAX_SEED, integer

_LIMITS = vars(Limits(retire_after=5))
DEFAULTS = {
    "matches": 200,
    "rules": "classic",
    "seed": None,  # see `Dealer`
    "budget": None,
    "against_field": False,
    **_LIMITS,
}


def plan_for(
    entries: list[Entry], given: dict[str, Any], players: int | None, stored: Plan | None
) -> Plan:
    """With its settings checked. A setting that is None was not given."""
    given = {name: value for name, value in given.items() if value is not None}
    if stored and players and "rules" not in given:
        given["rules"] = stored.settings["rules"].changed(players=players)
    settings: dict[str, Any] = DEFAULTS | (stored.settings if stored else {}) | given
    rules = Rules.load(settings["rules"], players)
    seed, budget = settings["seed"], settings["budget"]
    if stored and rules != stored.settings["rules"]:  # a new tournament, with deals of its own
        seed, stored = given.get("seed"), None
    if stored and budget and "budget" not in given:  # a latecomer brings a share with it
        share = budget * _count(entries) // _count(stored.entries)
        budget = min(max(share, budget), MAX_MATCHES)
    checked = {
        "matches": integer("matches", settings["matches"], 1, MAX_MATCHES),
        "rules": rules,
        "seed": None if seed is None else checked_seed_or_secret("seed", seed),
        "budget": None if budget is None else integer("budget", budget, 1, MAX_MATCHES),
        "against_field": bool(settings["against_field"]),
        **vars(limits_in(settings)),
    }
    return Plan(entries, checked, began_with_code=stored.began_with_code if stored else None)


def limits_in(settings: dict[str, Any]) -> Limits:
    return Limits(**{name: settings[name] for name in _LIMITS})


def _count(entries: Sequence[Entry]) -> int:
    return sum(not entry.problem for entry in entries)


def checked_seed_or_secret(name: str, seed: Any) -> int | str:
    if not isinstance(seed, str):
        return integer(name, seed, 0, MAX_SEED)
    if seed.strip().lower() != SECRET:
        raise InputError(f"{name} must be a whole number or {SECRET}, not {quoted(seed)}")
    return SECRET


class Size(NamedTuple):
    budget: int | None
    blocks: int  # at each table, or in the whole budget
    matches: int  # in all


def size_of(settings: dict[str, Any], entrants: int) -> Size:
    sides, against_field = settings["rules"].sides, settings["against_field"]
    matches = settings["matches"]
    budget = _budget(settings["budget"], entrants, sides, matches, against_field)
    tables = 1 if budget else len(lineups(list(range(entrants)), sides, against_field))
    blocks = -(-integer("matches", budget or matches, 1, MAX_MATCHES // tables) // sides)
    return Size(budget, blocks, tables * blocks * sides)


def _budget(
    budget: int | None, entrants: int, sides: int, matches: int, against_field: bool
) -> int | None:
    """The budget given; or for a field beyond a round robin, what the largest would cost."""
    least = 2 * entrants * sides
    if budget is None:
        is_large = not against_field and is_beyond_a_round_robin(entrants, sides)
        return min(max(matches * MAX_LINEUPS, least), MAX_MATCHES) if is_large else None
    if against_field:
        raise InputError("a budget chooses its own tables: drop it, or drop against_field")
    if entrants < sides:
        raise InputError(f"a budget needs an agent for each of the {sides} places at a table")
    return integer(f"the budget for {entrants:,} agents", budget, least, MAX_MATCHES)
