"""A tournament's matches in SQLite, committed job by job, so that a kill loses almost nothing."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS, Played
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.sandbox.limits import Limits
from rummy_env import InputError, Record, Rules
from rummy_env.errors import printable
from rummy_env.formats import stored_options, stored_rules
from rummy_env.formats.results import FILE, ResultsFile, deals_key, limits_key, stored_winner
from rummy_env.inputs import PathLike, checked_seed, error_context, integer

_IN_BLOCKS = "FROM matches WHERE lineup = ? AND block >= ? AND block < ?"
_IS_FORFEIT = "forfeiter >= 0"
_LAST_NUMBER = 2**62


class Store(ResultsFile):
    def lineup_id(self, lineup: Sequence[Entrant], rules: Rules, seed: int, limits: Limits) -> int:
        """The number under which these agents' matches are kept, under these rules and deals."""
        deals = deals_key(rules, seed)
        identity = [*deals, *(entrant.fingerprint for entrant in lineup)]
        if any(entrant.has_own_process for entrant in lineup):
            identity += _as_words(limits)
        key, names = _hash(identity), json.dumps([entrant.name for entrant in lineup])
        with self._db:
            self._db.execute(
                "INSERT INTO lineups (key, names, rules, seed) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (key) DO UPDATE SET names = excluded.names",
                (key, names, *deals),
            )
        number = self._value("SELECT id FROM lineups WHERE key = ?", key)
        self._fill_in_endings(number, rules)
        return number

    def add(self, lineup: int, matches: Sequence[Played]) -> None:
        """A match that is there already stays, as when two tournaments have both played it."""
        with self._db:
            for match in matches:
                row = {"lineup": lineup} | _to_row(match)
                columns, marks = ", ".join(row), ", ".join("?" * len(row))
                query = f"INSERT OR IGNORE INTO matches ({columns}) VALUES ({marks})"
                self._db.execute(query, list(row.values()))

    def count(self, lineup: int, blocks: range) -> int:
        return self._value(f"SELECT count(*) {_IN_BLOCKS}", lineup, blocks.start, blocks.stop)

    def matches(self, lineup: int, blocks: range, only_forfeits: bool = False) -> Iterator[Played]:
        condition = _IS_FORFEIT if only_forfeits else "TRUE"
        query = f"SELECT * {_IN_BLOCKS} AND {condition} ORDER BY block, rotation"
        return map(_from_row, self._db.execute(query, (lineup, blocks.start, blocks.stop)))

    def records(self, first: int, last: int, only_forfeits: bool) -> Iterator[tuple[int, Record]]:
        """The matches with numbers in that range."""
        condition = _IS_FORFEIT if only_forfeits else "TRUE"
        query = (
            "SELECT matches.*, names, rules FROM matches JOIN lineups ON lineups.id = lineup "
            f"WHERE matches.id BETWEEN ? AND ? AND {condition} "
            "ORDER BY matches.id LIMIT 64"  # a query left open would lock writers out
        )
        while rows := self._db.execute(query, (first, last)).fetchall():
            for row in rows:
                names, rules = json.loads(row["names"]), stored_rules(json.loads(row["rules"]))
                yield row["id"], _from_row(row).record(names, rules)
            first = rows[-1]["id"] + 1

    def total(self) -> int:
        """Matches are numbered from 1, and never deleted."""
        return self._value("SELECT count(*) FROM matches")

    def secret_seed(self) -> int:
        """Drawn when it is first asked for, and the same from then on."""
        with self.locked():
            if self.note("secret seed") is None:
                self.set_note("secret seed", checked_seed(None))
            return self.note("secret seed")

    def rounds(self, contest: str) -> list[Any]:
        """The rounds that a budget has been spent on, oldest first."""
        query = "SELECT json FROM rounds WHERE contest = ? ORDER BY id"
        return [json.loads(text) for (text,) in self._db.execute(query, (contest,))]

    def add_round(self, contest: str, tables: Any) -> None:
        with self._db:
            query = "INSERT INTO rounds (contest, json) VALUES (?, ?)"
            self._db.execute(query, (contest, json.dumps(tables)))


def contest_key(rules: Rules, seed: int, limits: Limits) -> str:
    """What a budget's rounds are kept under."""
    return _hash([stored_options(rules), seed, *_as_words(limits)])


def _hash(identity: list[Any]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


def _as_words(limits: Limits) -> list[str]:
    return limits_key(limits.seconds_per_move, limits.seconds_per_match, limits.memory)


def _to_row(match: Played) -> dict[str, Any]:
    plain = ("block", "rotation", "seed", "winner", "deals", "forfeiter", "reason")
    return {name: getattr(match, name) for name in plain} | {
        "seating": bytes(match.seating),
        "counts": match.counts.astype("<f8").tobytes(),
        "actions": match.actions.astype("<i2").tobytes(),
        "endings": match.endings.astype("<i4").tobytes(),
        "answers": None if match.answers is None else match.answers.astype("<i8").tobytes(),
    }


def _from_row(stored: sqlite3.Row) -> Played:
    row = {"endings": None, "answers": None} | dict(stored)  # which older versions lack
    counts = np.frombuffer(row["counts"], "<f8").reshape(-1, len(COUNTS))
    return Played(
        **{name: row[name] for name in ("block", "rotation", "seed", "deals", "forfeiter")},
        seating=tuple(row["seating"]),
        winner=stored_winner(row["winner"], row["forfeiter"], sides=len(counts)),
        counts=counts,
        actions=np.frombuffer(row["actions"], "<i2"),
        endings=np.frombuffer(row["endings"] or b"", "<i4"),
        reason=row["reason"],
        answers=np.frombuffer(row["answers"], "<i8").reshape(-1, 2) if row["answers"] else None,
    )


def has_store(folder: PathLike) -> bool:
    return os.path.isfile(Path(folder, FILE))  # noqa: PTH113 - pathlib raises for an overlong name


@contextmanager
def open_store(folder: Path | None, to_play: bool = True) -> Iterator[Store]:
    """The store in a folder, made or upgraded if it is `to_play` in; or else a temporary one."""
    path = None if folder is None else folder / FILE
    if folder and not has_store(folder):
        if not to_play:
            raise InputError(f"{printable(folder)} has no {FILE}, so it is not a tournament")
        with error_context(folder):
            folder.mkdir(parents=True, exist_ok=True)
            # Looking again, since what we see may be the store of a tournament just started.
            if any(folder.iterdir()) and not has_store(folder):
                raise InputError("this folder holds other files: choose a new or empty one")
    place = path or "the temporary store (in TMPDIR)"
    try:
        with closing(sqlite3.connect(path or "", timeout=60)) as connection:
            connection.row_factory = sqlite3.Row
            with error_context(place):
                store = Store(connection)
            if path and to_play:
                store.upgrade(path)
            yield store
    except sqlite3.DatabaseError as error:
        raise InputError(f"{printable(place)}: {error}: {_remedy(error)}") from None


def _remedy(error: sqlite3.DatabaseError) -> str:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF  # only SQLite's own errors have a code
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return "free some space or check the disk, then run the same command again"
    if kind == sqlite3.SQLITE_BUSY:
        return "close the other program that is using it, then run the same command again"
    return "mend that, or use another folder"


def stored_records(
    folder: PathLike, number: int | None = None, *, only_forfeits: bool = False
) -> Iterator[tuple[int, Record]]:
    """Read the matches of a tournament, each as its number and its record.

    Args:
        folder: The tournament's folder.
        number: Give only the match of this number. Matches are numbered from 1.
        only_forfeits: Give only forfeited matches. Their records end just before the fault.
    """
    first, last = 1, _LAST_NUMBER
    if number is not None:
        first = last = integer("number", number, 1, _LAST_NUMBER)
    with open_store(Path(folder), to_play=False) as store:
        yield from store.records(first, last, only_forfeits)


def count_stored_matches(folder: PathLike) -> int | None:
    """How many matches a tournament has stored, or None if this is not a tournament's folder.

    Args:
        folder: Any path.
    """
    if not has_store(folder):
        return None
    with open_store(Path(folder), to_play=False) as store:
        return store.total()
