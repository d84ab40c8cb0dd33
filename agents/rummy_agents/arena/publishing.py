"""A tournament's folder holds one published table. This writes it, and never loses it unasked."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from rummy_agents.arena.plans import Plan, stored_plan
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.store import Store
from rummy_agents.arena.reports.page import html_report
from rummy_agents.arena.reports.stored import note_report
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_agents.arena.statistics.scores import Style
from rummy_agents.loading.equilibria import KEPT_MEMBERS
from rummy_agents.loading.recipes import AgentFile
from rummy_agents.tables import Table
from rummy_env.errors import printable, shell_word
from rummy_env.formats import standings
from rummy_env.inputs import error_context, write_atomically

UNPUBLISHED = "unpublished"
_MEMBERS = "equilibrium"
_COLUMNS = (
    *("agent", "rating", "low", "high", "matches", "win_rate", "forfeits"),
    *(one.name for one in fields(Style)),
    *("status", "reason"),
)


@dataclass(frozen=True)
class Publisher:
    folder: Path
    store: Store
    plan: Plan
    playing: Mapping[str, Entrant]  # the entries that have loaded
    replaces: bool
    _warned_of: set[str] = field(default_factory=set)

    def announce(self) -> None:
        """Make the plan the folder's own before any match, so that a kill does not lose it."""
        with self.store.locked():
            old = stored_plan(self.folder, self.store)
            if not (objection := self._objection(old)):
                rated = [name for name in old.rated if name in self.playing] if old else []
                self.plan.save(self.store, rated)
        self._warn(objection)

    def publish(self, result: TournamentResult, tables: Iterable[Job]) -> Path:
        """Write the reports, and return the page. They replace the table only if they may."""
        with self.store.locked():  # so that all the reports are of one tournament
            objection = self._objection(stored_plan(self.folder, self.store))
            place = self.folder / UNPUBLISHED if objection else self.folder
            if not objection:
                self.plan.save(self.store, rated=[agent.name for agent in result.agents])
                self._keep_equilibrium(result.nash or {})
            _write_reports(place, result, self.folder)
            note_report(self.store, place.relative_to(self.folder), tables)
        self._warn(objection)  # if another tournament has been published meanwhile
        return place / "report.html"

    def _keep_equilibrium(self, weights: Mapping[str, float]) -> None:
        """Copy its networks, so that `nash:FOLDER` plays the very agents that were rated."""
        folder, copies, names = self.folder / _MEMBERS, dict[Path, bytes](), dict[str, str]()
        for name, weight in weights.items():
            entrant = self.playing[name]
            if weight and isinstance(recipe := entrant.recipe, AgentFile):
                file = f"{entrant.fingerprint}.onnx"
                options = ",".join(f"{key}={value}" for key, value in recipe.parameters.items())
                names[name] = f"{_MEMBERS}/{file}:{options}".rstrip(":")
                copies[folder / file] = recipe.content
        with error_context(folder):
            for path, content in copies.items():
                folder.mkdir(exist_ok=True)
                write_atomically(path, content)
            earlier = self.store.note(KEPT_MEMBERS) or {}
            stored = {self.folder / name.partition(":")[0] for name in earlier.values()}
            for path in stored - copies.keys():
                path.unlink(missing_ok=True)
        self.store.set_note(KEPT_MEMBERS, names)

    def _warn(self, objection: str) -> None:
        if objection and objection not in self._warned_of:
            self._warned_of.add(objection)
            warnings.warn(
                f"the table in {printable(self.folder)} stays as it is, since this one "
                f"{printable(objection)}. This one goes to {printable(self.folder / UNPUBLISHED)}, "
                "unless you add --replace or name another --out",
                stacklevel=4,
            )

    def _objection(self, old: Plan | None) -> str:
        if self.replaces or old is None or not old.rated:
            return ""
        if old.settings.rules != self.plan.settings.rules:
            return f"has other rules (leave --rules out to go on under {old.settings.rules})"
        if self.plan.settings.seed not in (None, old.seed):
            return "has another seed"
        if old.is_another_contest(self.plan.entries):
            return "is a contest of another folder"
        sources = {entry.source for entry in self.plan.entries if entry.name in self.playing}
        dropped = (entry.name for entry in self.plan.entries if entry.is_dropped)
        lost = set(old.rated) - {*self.playing, *dropped}
        missing = [
            one.name for one in old.entries if one.name in lost and one.source not in sources
        ]
        others = f" and {len(missing) - 3:,} more" if len(missing) > 3 else ""
        ways = "--add enters a latecomer, and --drop takes an entry out"
        return f"lacks {', '.join(missing[:3])}{others} ({ways})" if missing else ""


def _rating_rows(result: TournamentResult) -> Iterator[list[Any]]:
    """A row for every item of the field, rated or not."""
    rows: list[dict[str, Any]] = []
    for one in result.agents:
        low, high = one.rating_ci
        others = {"agent": one.name, "low": low, "high": high, "status": "rated"}
        rows.append(vars(one) | vars(one.style) | others)
    rows += [vars(one) | {"agent": one.name, "status": "retired"} for one in result.retired]
    rows += [vars(one) | {"agent": one.name, "status": "left out"} for one in result.left_out]
    return ([row.get(column) for column in _COLUMNS] for row in rows)


def _write_reports(folder: Path, result: TournamentResult, top: Path) -> None:
    shown = top.name if top.is_absolute() else str(top)  # the page may be handed round
    names = [agent.name for agent in result.agents]
    crossed = [(name, *shares) for name, shares in zip(names, result.cross_table, strict=True)]
    reports = {
        standings.FILE: json.dumps(result.to_dict(), indent=2) + "\n",
        "ratings.csv": Table(_COLUMNS, _rating_rows(result)).csv(),
        "cross-table.csv": Table(("agent", *names), crossed).csv(),
        "report.html": html_report(result, folder=shell_word(shown)),
    }
    for name, text in reports.items():
        with error_context(folder / name):
            folder.mkdir(exist_ok=True)
            write_atomically(folder / name, text.encode())
