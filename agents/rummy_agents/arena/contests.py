"""Tournaments as the command line runs them: from a config, a run, a contest or a past one."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rummy_agents.arena import field
from rummy_agents.arena.plans import Plan, plan_in
from rummy_agents.arena.play.store import has_store
from rummy_agents.arena.settings import read_config
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_agents.arena.tournaments import extend_tournament, tournament
from rummy_agents.loading.folders import is_run
from rummy_agents.loading.names import as_path, load
from rummy_agents.sandbox.limits import SECONDS_PER_MOVE
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import PathLike

FOLDERS = Path("tournaments")
# People's bots are far slower than ours, and nobody is there to watch them.
CONTEST_MATCHES = 20
CONTEST_MOVES = 60  # so many moves at the time limit fill a match's clock


def run_tournament(
    sources: Sequence[str],
    out: PathLike | None = None,
    *,
    add: Sequence[str] = (),
    drop: Sequence[str] = (),
    **settings: Any,
) -> TournamentResult:
    """Do what `rummy tournament` does. Unlike `tournament`, it always writes to a folder.

    A folder of bots makes it a contest. That has 20 matches at each table and a clock for each
    match by default, and keeps its latecomers when it is run again.

    Args:
        sources: Agents and folders of bots. Or just one of these: a TOML file, the name of a
            shipped config, a run's folder, whose kept snapshots play under the run's rules, or the
            folder of an earlier tournament, which is then resumed.
        out: The tournament's folder. The default is `tournaments/latest`; for a contest,
            `tournaments/` and the name of its folder, with its parent's if another contest has that
            name; and for a run, `tournament` within it.
        add: Latecomers, which join the field that is stored in the folder.
        drop: The names of entries to take out of the field.
        **settings: Any other argument of `tournament`. It overrides a config's, unless it is None.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    first, *others = sources
    if not others and has_store(first):
        if out and Path(out).resolve() != Path(first).resolve():
            raise InputError(f"{printable(first)} is a tournament's own folder: drop --out")
        return extend_tournament(first, add, drop=drop, **settings)
    if not others and is_run(as_path(first)):
        return _play_population(as_path(first), out, add, drop, settings)
    if not others and not field.is_folder_of_entries(first):
        settings = read_config(first) | settings
        sources = settings.pop("agents")

    entries = field.entries_from(sources)
    latecomers = field.entries_from(add, are_latecomers=True)
    contest = next((Path(one).expanduser() for one in sources if _is_contest(one)), None)
    folder = Path(out or (_folder_for(contest) if contest else FOLDERS / "latest"))
    if contest:
        plan = plan_in(folder)
        settings = _contest_defaults(settings, plan) | settings
        if plan and not plan.is_another_contest(entries):
            entries = _rescanned(plan, entries)
            if not settings.get("replace"):
                entries = field.with_latecomers(entries, _outsiders(plan, entries, contest))
    elif (add or drop) and plan_in(folder):
        return extend_tournament(folder, [*entries, *latecomers], drop=drop, **settings)
    entries = field.with_latecomers(field.with_dropped(entries, drop), latecomers)
    # Unrelated tournaments take turns in `latest`, so none may inherit the settings of another.
    return tournament(entries, folder, keep_settings=bool(out or contest), **settings)


def _play_population(
    run: Path,
    out: PathLike | None,
    add: Sequence[str],
    drop: Sequence[str],
    settings: dict[str, Any],
) -> TournamentResult:
    checkpoints, folder = run / "checkpoints", Path(out or run / "tournament")
    snapshots = field.entries_from([checkpoints])
    entries = [dataclasses.replace(one, name=Path(one.name).stem) for one in snapshots]
    if plan := plan_in(folder):
        entries = field.with_latecomers(entries, _outsiders(plan, entries, checkpoints))
        if out is None and not settings.keys() & {"rules", "players", "seed"}:
            settings["replace"] = True  # as a run goes on, snapshots leave its population
    elif "rules" not in settings:
        network: Any = load(snapshots[0].agent)
        rules = network.card.rules[0]
        settings["rules"] = rules.changed(players=settings.pop("players", rules.players))
    latecomers = field.entries_from(add, are_latecomers=True)
    entries = field.with_latecomers(field.with_dropped(entries, drop), latecomers)
    return tournament(entries, folder, **settings)


def _is_contest(source: str) -> bool:
    return field.is_folder_of_entries(source) and not field.is_checkpoints(source)


def _folder_for(contest: Path) -> Path:
    """Named after the contest's folder, and after its parents too if another contest has that."""
    _, *parts = contest.resolve().parts
    for first in reversed(range(len(parts))):
        folder = FOLDERS / "-".join(parts[first:])
        plan = plan_in(folder)
        if not (plan and plan.contests) or str(contest.resolve()) in plan.contests:
            return folder
    raise InputError(f"{printable(contest)}: name a folder for its results with --out")


def _contest_defaults(settings: dict[str, Any], plan: Plan | None) -> dict[str, Any]:
    clock = CONTEST_MOVES * settings.get("seconds_per_move", SECONDS_PER_MOVE)
    defaults = {"matches": CONTEST_MATCHES, "seconds_per_match": clock}
    stored = plan.settings.model_fields_set if plan else set()
    return {name: value for name, value in defaults.items() if name not in stored}


def _rescanned(plan: Plan, entries: Sequence[field.Entry]) -> list[field.Entry]:
    """A contest's folder as it is now, in which the entries that were dropped stay so."""
    dropped = {one.source for one in plan.entries if one.is_dropped}
    return field.with_dropped(entries, [one.name for one in entries if one.source in dropped])


def _outsiders(plan: Plan, entries: Sequence[field.Entry], contest: Path) -> list[field.Entry]:
    """Those that came from elsewhere than a contest's folder, and are not among `entries`."""
    inside = os.path.abspath(contest)  # noqa: PTH100 - without following links, as sources are
    names = {entry.name for entry in entries if not entry.problem}
    others = (entry for entry in plan.entries if entry.name not in names)
    return [entry for entry in others if not Path(entry.source).is_relative_to(inside)]
