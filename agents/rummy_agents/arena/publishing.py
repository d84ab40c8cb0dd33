"""A tournament's folder holds one published table. This writes it, and never shrinks it unasked."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from rummy_agents.arena.field import Entry
from rummy_agents.arena.play.store import Store, has_store, open_store
from rummy_agents.arena.reports.page import html_report
from rummy_agents.arena.reports.spreadsheet import csv_text
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_agents.arena.statistics.scores import Style
from rummy_env.errors import printable
from rummy_env.formats.rules import stored_rules
from rummy_env.inputs.files import error_context, write_atomically

ASIDE = "unpublished"


@dataclass(frozen=True)
class Published:
    """All that it takes to play the published tournament again."""

    entries: list[Entry]
    rated: list[str]
    settings: dict[str, Any]  # as `tournament` takes them


def is_published(folder: Path) -> bool:
    if not has_store(folder):
        return False
    with open_store(folder, create=False) as store:
        return published_in(folder, store) is not None


def published_in(folder: Path, store: Store) -> Published | None:
    if note := store.note("field"):
        entries = [Entry(**entry, may_fail=True) for entry in note["entries"]]
        return Published(entries, note["rated"], _with_stored_rules(note["settings"]))
    try:  # before version 3 of the store, only the report said who had played
        old = json.loads((folder / "results.json").read_bytes())
        names = [agent["name"] for agent in old["agents"]]
        settings = {"rules": old["rules"], "seed": old["seed"]}
        settings["matches"] = old["tables"][0]["matches"]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    entries = [Entry(name, name, str(Path.cwd()), may_fail=True) for name in names]
    return Published(entries, names, _with_stored_rules(settings))


def _with_stored_rules(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | {"rules": stored_rules(settings["rules"])}


def with_latecomers(stored: Sequence[Entry], latecomers: Sequence[Entry]) -> list[Entry]:
    """An agent that is there already keeps its place and its name."""
    objects = {entry.name: entry for entry in latecomers if not isinstance(entry.agent, str)}
    entries = [objects.get(entry.name, entry) if entry.agent is None else entry for entry in stored]
    sources = {entry.source for entry in entries}
    for entry in latecomers:
        if entry.source not in sources:
            sources.add(entry.source)
            entries.append(entry)
    return entries


def publish(
    folder: Path,
    store: Store,
    result: TournamentResult,
    entries: Sequence[Entry],
    settings: dict[str, Any],
    replace: bool,
) -> Path:
    """Write the reports, and return the page. If they would drop a rated agent, they go aside."""
    rated = [agent.name for agent in result.agents]
    with store.locked():  # so that all the reports are of one tournament
        missing = [] if replace else _missing(published_in(folder, store), entries, result)
        if not missing:
            field = {"entries": [entry.to_dict() for entry in entries], "rated": rated}
            store.set_note("field", field | {"settings": settings})
        _write_reports(place := folder / ASIDE if missing else folder, result)
    if missing:
        others = f" and {len(missing) - 3:,} more" * (len(missing) > 3)
        warnings.warn(
            f"the table in {printable(folder)} stays as it is, since this one lacks "
            f"{printable(', '.join(missing[:3]))}{others}; this one is in {printable(place)}. "
            "--add enters a latecomer, and --replace publishes a smaller table",
            stacklevel=3,
        )
    return place / "report.html"


def _missing(old: Published | None, entries: Sequence[Entry], new: TournamentResult) -> list[str]:
    names = {agent.name for agent in new.agents} | {agent.name for agent in new.retired}
    sources = {entry.source for entry in entries if entry.name in names}
    before = [entry for entry in old.entries if entry.name in old.rated] if old else []
    return [one.name for one in before if one.name not in names and one.source not in sources]


def _write_reports(folder: Path, result: TournamentResult) -> None:
    names = [agent.name for agent in result.agents]
    header = ("agent", "rating", "low", "high", "matches", "win_rate", "forfeits")
    rows = [
        (a.name, a.rating, *a.rating_ci, a.matches, a.win_rate, a.forfeits, *vars(a.style).values())
        for a in result.agents
    ]
    crossed = [(name, *shares) for name, shares in zip(names, result.cross_table, strict=True)]
    for name, text in {
        "results.json": json.dumps(result.to_dict(), indent=2) + "\n",
        "ratings.csv": csv_text((*header, *(field.name for field in fields(Style))), rows),
        "cross-table.csv": csv_text(("agent", *names), crossed),
        "report.html": html_report(result),
    }.items():
        with error_context(folder / name):
            folder.mkdir(exist_ok=True)
            write_atomically(folder / name, text.encode())
