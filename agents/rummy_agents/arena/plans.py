"""A folder's own tournament: all that it takes to resume it, or to enter a latecomer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents.arena.field import Entry
from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.play.store import Store, has_store, open_store
from rummy_agents.arena.settings import TournamentSettings
from rummy_agents.arena.statistics.results import SECRET
from rummy_agents.loading.names import resolve
from rummy_env import InputError, Rules
from rummy_env.formats import stored_options


@dataclass(frozen=True)
class Plan:
    entries: list[Entry]
    settings: TournamentSettings
    rated: list[str] = field(default_factory=list)  # the names in the published table
    began_with_code: bool | None = None  # see `Dealer`; None until its first field has loaded

    @classmethod
    def of(
        cls, entries: list[Entry], given: dict[str, Any], players: int | None, stored: "Plan | None"
    ) -> "Plan":
        """Each setting is as it was `given`, or else as it is `stored`, or else its default."""
        if stored is None or "rules" in given:
            rules = Rules.load(given.get("rules", "classic"), players)
        elif players:
            rules = stored.settings.rules.changed(players=players)
        else:
            rules = stored.settings.rules
        settings = stored.settings if stored else TournamentSettings()
        settings = settings.changed(**given | {"rules": rules})
        if stored is None or rules != stored.settings.rules:  # a new one, with deals of its own
            return cls(entries, settings.changed(seed=given.get("seed")))
        if settings.budget and "budget" not in given:  # a latecomer brings a share with it
            budget = settings.budget * _count(entries) // _count(stored.entries)
            settings = settings.changed(budget=min(max(budget, settings.budget), MAX_MATCHES))
        return cls(entries, settings, began_with_code=stored.began_with_code)

    @property
    def seed(self) -> int | str:
        """As it was asked for, or else as it came out by default."""
        if self.settings.seed is not None:
            return self.settings.seed
        return SECRET if self.began_with_code else 0

    @property
    def contests(self) -> set[str]:
        return {entry.contest for entry in self.entries if entry.contest}

    def is_another_contest(self, entries: Sequence[Entry]) -> bool:
        theirs = {entry.contest for entry in entries if entry.contest}
        return bool(theirs and self.contests and not theirs & self.contests)

    def save(self, store: Store, rated: list[str]) -> None:
        """Within `store.locked()`."""
        entries = [entry.to_dict() for entry in self.entries]
        settings = dict(self.settings) | {"rules": stored_options(self.settings.rules)}
        note = {"entries": entries, "settings": settings, "rated": rated}
        store.set_note("field", vars(self) | note)


def _count(entries: Sequence[Entry]) -> int:
    return sum(not entry.problem for entry in entries)


def plan_in(folder: Path) -> Plan | None:
    if not has_store(folder):
        return None
    with open_store(folder, to_play=False) as store:
        return stored_plan(folder, store)


def stored_plan(folder: Path, store: Store) -> Plan | None:
    if not (plan := store.plan(folder, _can_be_found)):
        return None
    entries = [Entry(**entry, may_fail=True) for entry in plan["entries"]]
    settings = TournamentSettings(**plan["settings"])
    return Plan(entries, settings, plan["rated"], plan["began_with_code"])


def _can_be_found(name: str) -> bool:
    try:
        resolve(name)
    except InputError:
        return False
    return True
