"""`nash:FOLDER`: the equilibrium of a tournament, as an agent's name."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.formats import results
from rummy_env.formats.standings import published_equilibrium

NASH = "nash:"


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
            plan = results.ResultsFile(connection).plan(tournament, lambda _: True)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{results.FILE} cannot be read: {error}") from None
    entries = {one["name"]: one for one in plan["entries"] if one["agent"]} if plan else {}
    if missing := weights.keys() - entries.keys():
        raise InputError(
            f"{printable(min(missing))} cannot be loaded by name: build a Mixture in Python"
        )
    return [
        Member(entries[name]["agent"], entries[name]["folder"], weight)
        for name, weight in weights.items()
    ]
