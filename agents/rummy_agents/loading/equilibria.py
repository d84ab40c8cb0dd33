"""`nash:FOLDER`: the equilibrium of a tournament, as an agent's name."""

import sqlite3
import warnings
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.formats import results
from rummy_env.formats.standings import published_equilibrium

NASH = "nash:"
KEPT_MEMBERS = "equilibrium"  # the store's note of the copies of its networks


class Member(NamedTuple):
    agent: str
    folder: str  # at which the paths in its name begin
    weight: float


def names_an_equilibrium(name: str) -> bool:
    return name.lower().startswith(NASH)


def members_of(tournament: Path) -> list[Member]:
    store = tournament / results.FILE
    if not store.is_file():
        raise InputError(f"there is no {results.FILE} in that folder, so it is not a tournament")
    if not (weights := published_equilibrium(tournament)):
        raise InputError(
            "its table has no equilibrium. If it has two sides, write one with: rummy tournament "
            f"{printable(tournament)}"
        )
    try:
        with closing(sqlite3.connect(store)) as connection:
            stored = results.ResultsFile(connection)
            plan, kept = stored.plan(tournament, lambda _: True), stored.note(KEPT_MEMBERS)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{results.FILE} cannot be read: {error}") from None
    entries = {one["name"]: one for one in plan["entries"] if one["agent"]} if plan else {}
    if missing := weights.keys() - entries.keys():
        raise InputError(
            f"{printable(min(missing))} cannot be loaded by name: build a Mixture in Python"
        )
    if kept is None:
        warnings.warn(
            f"{printable(tournament)} has no copies of its agents, which may have changed since "
            f"they were rated. To make sure, run: rummy tournament {printable(tournament)}",
            stacklevel=2,
        )
    for name, copy in (kept or {}).items():
        entries[name] = {"agent": copy, "folder": str(tournament)}
    return [
        Member(entries[name]["agent"], entries[name]["folder"], weight)
        for name, weight in weights.items()
    ]
