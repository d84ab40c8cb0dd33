"""A folder's own tournament: all that it takes to resume it, or to enter a latecomer."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rummy_agents.arena.field import Entry
from rummy_agents.arena.play.store import Store, has_store, open_store
from rummy_agents.arena.statistics.results import SECRET
from rummy_agents.loading.names import resolve
from rummy_env import InputError
from rummy_env.errors import unknown
from rummy_env.formats import stored_options, stored_rules

DROPPED = "the organiser has taken it out"


@dataclass(frozen=True)
class Plan:
    entries: list[Entry]
    settings: dict[str, Any]  # as `tournament` takes them
    rated: list[str] = field(default_factory=list)  # the names in the published table
    began_with_code: bool | None = False  # see `Dealer`; None until its first field has loaded

    @property
    def seed(self) -> int | str:
        """As it was asked for, or else as it came out by default."""
        if self.settings["seed"] is not None:
            return self.settings["seed"]
        return SECRET if self.began_with_code else 0

    def save(self, store: Store) -> None:
        """Within `store.locked()`."""
        entries = [entry.to_dict() for entry in self.entries]
        settings = self.settings | {"rules": stored_options(self.settings["rules"])}
        store.set_note("field", vars(self) | {"entries": entries, "settings": settings})


def plan_in(folder: Path) -> Plan | None:
    if not has_store(folder):
        return None
    with open_store(folder, create=False) as store:
        return stored_plan(folder, store)


def stored_plan(folder: Path, store: Store) -> Plan | None:
    if not (note := store.note("field")):
        return _from_report(folder) or _from_tables(store)
    entries = [Entry(**entry, may_fail=True) for entry in note["entries"]]
    settings = note["settings"] | {"rules": stored_rules(note["settings"]["rules"])}
    return Plan(entries, settings, note["rated"], note.get("began_with_code", False))


def _from_report(folder: Path) -> Plan | None:
    """Before version 3 of the store, only the report said who had played."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        old = json.loads((folder / "results.json").read_bytes())
        names = [agent["name"] for agent in old["agents"]]
        settings = {"rules": stored_rules(old["rules"]), "seed": old["seed"]}
        return Plan(_named(names), settings | {"matches": old["tables"][0]["matches"]}, names)
    return None


def _from_tables(store: Store) -> Plan | None:
    """Before version 4, a tournament that was stopped left only its matches."""
    if not (tournaments := store.shared_deals()):
        return None
    options, digits = tournaments[-1]
    rules, seed = stored_rules(json.loads(options)), int(digits)
    settings = {"rules": rules, "seed": SECRET if seed == store.note("secret seed") else seed}
    names = store.names_at(rules, seed)
    try:
        for name in names:
            resolve(name)
    except InputError:  # they began at a folder that the store does not name
        names = []
    return Plan(_named(names), settings)


def _named(names: Sequence[str]) -> list[Entry]:
    return [Entry(name, name, str(Path.cwd()), may_fail=True) for name in names]


def with_dropped(entries: Sequence[Entry], items: Sequence[str]) -> list[Entry]:
    """Those that the items name stay in the list, so that reports can say why they do not play."""
    if isinstance(items, str):
        raise InputError("drop must be a list of names, such as ['ada.py']")
    for item in items:
        if not any(entry.belongs_to(item) for entry in entries):
            raise unknown("entry", item, [entry.name for entry in entries])
    return [
        replace(entry, problem=DROPPED, may_fail=True)
        if any(map(entry.belongs_to, items))
        else entry
        for entry in entries
    ]


def rescanned(plan: Plan, entries: Sequence[Entry]) -> list[Entry]:
    """A contest's folder as it is now. Entries that play, or were dropped, stay as they were."""
    kept = {(one.name, one.source): one for one in plan.entries if one.problem in ("", DROPPED)}
    return [one if one.problem else kept.get((one.name, one.source), one) for one in entries]


def outsiders(plan: Plan, entries: Sequence[Entry], contest: Path) -> list[Entry]:
    """Those that came from elsewhere than a contest's folder, and are not among `entries`."""
    names = {entry.name for entry in entries if not entry.problem}
    others = (entry for entry in plan.entries if entry.name not in names)
    return [entry for entry in others if not Path(entry.source).is_relative_to(contest)]


def with_latecomers(stored: Sequence[Entry], latecomers: Sequence[Entry]) -> list[Entry]:
    """An entry that plays already stays as it is. One that does not gives way to its namesake."""
    entries = list(stored)
    for late in latecomers:
        same = next((one for one in entries if one.source == late.source), None)
        if same is None:
            entries = [one for one in entries if not (one.problem and one.name == late.name)]
            entries.append(late)
        elif same.agent is None:  # an object, which must be given again
            entries[entries.index(same)] = late
        elif same.problem:
            entries[entries.index(same)] = replace(same, problem=late.problem)
    return entries
