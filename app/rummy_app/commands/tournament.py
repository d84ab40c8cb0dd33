"""`rummy tournament`."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from rummy_agents.arena import (
    Plan,
    entries_from,
    extend_tournament,
    has_store,
    is_checkpoints,
    is_folder_of_entries,
    no_forfeit_warnings,
    outsiders,
    plan_in,
    read_config,
    rescanned,
    tournament,
    with_dropped,
    with_latecomers,
)
from rummy_agents.sandbox import SECONDS_PER_MOVE
from rummy_app.arguments.contests import CONTEST_MATCHES, CONTEST_MOVES
from rummy_app.commands.common import arena_settings, given, print_result
from rummy_env import InputError
from rummy_env.errors import printable

FOLDERS = Path("tournaments")
_FLAGS = (
    *("matches", "rules", "players", "seed", "against_field", "budget", "ray"),
    *("seconds_per_match", "memory", "retire_after", "replace", "drop"),
)


def run(arguments: Namespace) -> None:
    first, *others = arguments.agents
    is_stored = not others and has_store(Path(first))
    if is_stored and arguments.out and Path(arguments.out).resolve() != Path(first).resolve():
        raise InputError(f"{printable(first)} is a tournament's own folder: drop --out")
    settings: dict[str, Any] = {"agents": [] if is_stored else arguments.agents}
    if not (others or is_folder_of_entries(first)):
        settings = read_config(first)
    settings |= given(arguments, *_FLAGS) | arena_settings(arguments)
    agents = settings.pop("agents")
    contest = None if is_stored else _contest_among(agents)
    named = first if is_stored else arguments.out
    out = Path(named or FOLDERS / (contest.resolve().name if contest else "latest"))
    changes_field = bool(arguments.add or arguments.drop)
    # Unrelated tournaments take turns in `latest`, so none may inherit the settings of another.
    keeps_settings = bool(named or contest or changes_field)
    plan = plan_in(out) if keeps_settings else None
    entries = entries_from(agents)
    if contest:
        settings = _contest_defaults(settings, plan) | settings
    if contest and plan:
        entries = rescanned(plan, entries)
        if not arguments.replace:
            place = Path(os.path.abspath(contest))  # noqa: PTH100 - as entries' sources are
            entries = with_latecomers(entries, outsiders(plan, entries, place))
    latecomers = entries_from(arguments.add, are_latecomers=True)
    with no_forfeit_warnings():  # the result shows them
        if is_stored or (plan and changes_field and not contest):
            result = extend_tournament(out, with_latecomers(entries, latecomers), **settings)
        else:
            entries = with_latecomers(with_dropped(entries, settings.pop("drop", ())), latecomers)
            result = tournament(entries, out, keep_settings=keeps_settings, **settings)
    print_result(result, arguments.json)
    if not arguments.json:
        print(f"Report: {printable(result.report)}")


def _contest_among(agents: Any) -> Path | None:
    """The first folder of bots."""
    folders = (one for one in agents if is_folder_of_entries(one) and not is_checkpoints(one))
    return next((Path(folder).expanduser() for folder in folders), None)


def _contest_defaults(settings: dict[str, Any], plan: Plan | None) -> dict[str, Any]:
    """People's bots are far slower than ours, and nobody is there to watch them."""
    clock = CONTEST_MOVES * settings.get("seconds_per_move", SECONDS_PER_MOVE)
    defaults = {"matches": CONTEST_MATCHES, "seconds_per_match": clock}
    stored = plan.settings if plan else {}
    return {name: value for name, value in defaults.items() if name not in stored}
