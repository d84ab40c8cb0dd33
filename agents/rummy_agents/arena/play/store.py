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

from rummy_agents.arena.play.blocks import COUNTS, Played, replayed_endings
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.processes.limits import MEMORY, Limits
from rummy_env import InputError, Rules
from rummy_env.errors import printable
from rummy_env.formats import stored_options, stored_rules
from rummy_env.inputs import check_format, checked_seed, error_context

FILE = "results.sqlite"
FORMAT, VERSION = "rummy500-results", 4
_APPLICATION_ID = 0x52353030  # "R500"
_SINCE_VERSION_3 = (
    "CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS rounds (id INTEGER PRIMARY KEY, contest TEXT NOT NULL, json TEXT)",
)
# Another tournament may be creating the same store at this moment.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS lineups (
    id INTEGER PRIMARY KEY,
    key TEXT UNIQUE NOT NULL,  -- a hash of all that its results depend on
    names TEXT NOT NULL, rules TEXT NOT NULL, seed TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS matches (
    id INTEGER PRIMARY KEY,
    lineup INTEGER NOT NULL REFERENCES lineups,
    block INTEGER NOT NULL, rotation INTEGER NOT NULL, seed INTEGER NOT NULL,
    seating BLOB NOT NULL, winner INTEGER NOT NULL, deals INTEGER NOT NULL,
    counts BLOB NOT NULL, actions BLOB NOT NULL,
    forfeiter INTEGER NOT NULL, reason TEXT NOT NULL,
    endings BLOB,  -- NULL in matches that version 1 stored
    answers BLOB,  -- of the text agents
    UNIQUE (lineup, block, rotation)
);
{";".join(_SINCE_VERSION_3)};
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_MATCH = "block, rotation, seed, seating, winner, deals, counts, actions, forfeiter, reason"
_IN_BLOCKS = "FROM matches WHERE lineup = ? AND block >= ? AND block < ?"
_AT_ONCE = 1024


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._have_endings: set[int] = set()

    def lineup_id(self, lineup: Sequence[Entrant], rules: Rules, seed: int, limits: Limits) -> int:
        """The number under which these agents' matches are kept, under these rules and deals."""
        stored = _as_text(rules, seed)
        identity = [*stored, *(entrant.fingerprint for entrant in lineup)]
        if any(entrant.has_own_process for entrant in lineup):
            identity += _as_words(limits)
        key = _hash(identity)
        with self._db:
            self._db.execute(
                "INSERT INTO lineups (key, names, rules, seed) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (key) DO UPDATE SET names = excluded.names",
                (key, json.dumps([entrant.name for entrant in lineup]), *stored),
            )
        return self._db.execute("SELECT id FROM lineups WHERE key = ?", (key,)).fetchone()[0]

    def add(self, lineup: int, matches: Sequence[Played]) -> None:
        with self._db:
            self._db.executemany(
                f"INSERT OR IGNORE INTO matches (lineup, {_MATCH}, endings, answers) "
                f"VALUES ({','.join('?' * 13)})",
                ((lineup, *_to_row(match)) for match in matches),
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make any other tournament in this folder wait."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def outcomes(self, lineup: int, blocks: range) -> list[tuple[int, str]]:
        """For each stored match, who forfeited it and why."""
        query = f"SELECT forfeiter, reason {_IN_BLOCKS}"
        return self._db.execute(query, (lineup, blocks.start, blocks.stop)).fetchall()

    def matches(
        self, lineup: int, blocks: range, rules: Rules, only_forfeits: bool = False
    ) -> Iterator[Played]:
        query = f"SELECT {_MATCH}, endings, answers {_IN_BLOCKS}"
        query += " AND forfeiter >= 0" * only_forfeits + " ORDER BY block, rotation"
        if lineup not in self._have_endings:
            self._work_out_endings(lineup, rules)
            self._have_endings.add(lineup)
        for *row, endings, answers in self._db.execute(query, (lineup, blocks.start, blocks.stop)):
            yield _from_row(*row, endings=endings, answers=answers)

    def _work_out_endings(self, lineup: int, rules: Rules) -> None:
        """For matches from version 1, by their stored moves. No agent is asked anything."""
        query = "SELECT id, seed, actions FROM matches WHERE lineup = ? AND endings IS NULL"
        while rows := self._db.execute(f"{query} LIMIT {_AT_ONCE}", (lineup,)).fetchall():
            numbers, seeds, actions = zip(*rows, strict=True)
            found = replayed_endings(rules, seeds, [np.frombuffer(a, "<i2") for a in actions])
            changes = zip((row.tobytes() for row in found.astype("<i4")), numbers, strict=True)
            with self._db:
                self._db.executemany("UPDATE matches SET endings = ? WHERE id = ?", changes)

    def upgrade(self, last_written: float) -> None:
        with self.locked():
            if self._version() < 2:
                self._db.execute("ALTER TABLE matches ADD COLUMN endings BLOB")
            if self._version() < 3:
                for change in ("ALTER TABLE matches ADD COLUMN answers BLOB", *_SINCE_VERSION_3):
                    self._db.execute(change)
                self._db.execute("PRAGMA user_version = 3")
            if self._version() < 4:
                self.set_note("shared deals", self.shared_deals())
                self.set_note("last written by version 3", last_written)
            self._db.execute(f"PRAGMA user_version = {VERSION}")

    def shared_deals(self) -> list[list[str]]:
        """The rules and the seed of each tournament from before version 4, oldest first.

        All the tables of such a tournament play the same deals, and so must its latecomers.
        """
        if self._version() >= 4:
            return self.note("shared deals") or []
        query = "SELECT rules, seed FROM lineups GROUP BY rules, seed ORDER BY max(id)"
        return list(map(list, self._db.execute(query)))

    def shares_deals(self, rules: Rules, seed: int) -> bool:
        return list(_as_text(rules, seed)) in self.shared_deals()

    def names_at(self, rules: Rules, seed: int) -> list[str]:
        """Who has played on that seed."""
        query = "SELECT names FROM lineups WHERE rules = ? AND seed = ? ORDER BY id"
        rows = self._db.execute(query, _as_text(rules, seed))
        return list(dict.fromkeys(name for (names,) in rows for name in json.loads(names)))

    def _version(self) -> int:
        return self._db.execute("PRAGMA user_version").fetchone()[0]

    def note(self, name: str) -> Any:
        query = "SELECT json FROM notes WHERE name = ?"
        row = self._version() >= 3 and self._db.execute(query, (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_note(self, name: str, value: Any) -> None:
        """Within `locked`, which commits it."""
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def secret_seed(self) -> int:
        """Drawn when it is first asked for, and the same from then on."""
        with self.locked():
            if self.note("secret seed") is None:
                self.set_note("secret seed", checked_seed(None))
            return self.note("secret seed")

    def contest_key(self, rules: Rules, seed: int, limits: Limits) -> str:
        return _hash([stored_options(rules), seed, *_as_words(limits)])

    def rounds(self, contest: str) -> list[Any]:
        """The rounds that a budget has been spent on, oldest first."""
        query = "SELECT json FROM rounds WHERE contest = ? ORDER BY id"
        return [json.loads(text) for (text,) in self._db.execute(query, (contest,))]

    def add_round(self, contest: str, tables: Any) -> None:
        with self._db:
            query = "INSERT INTO rounds (contest, json) VALUES (?, ?)"
            self._db.execute(query, (contest, json.dumps(tables)))

    def game_count(self) -> int:
        """Matches are numbered from 1, and never deleted."""
        return self._db.execute("SELECT count(*) FROM matches").fetchone()[0]

    def games(
        self, first: int, last: int, only_forfeits: bool
    ) -> Iterator[tuple[int, Played, list[str], Rules]]:
        """The matches with numbers in that range, each with its line-up's names and rules."""
        query = (
            "SELECT matches.id, names, rules, "
            + _MATCH.replace("seed", "matches.seed")
            + " FROM matches JOIN lineups ON lineups.id = lineup WHERE matches.id BETWEEN ? AND ?"
            + " AND forfeiter >= 0" * only_forfeits
            + " ORDER BY matches.id LIMIT 64"  # a query left open would lock writers out
        )
        while rows := self._db.execute(query, (first, last)).fetchall():
            for number, names, rules, *row in rows:
                yield number, _from_row(*row), json.loads(names), stored_rules(json.loads(rules))
            first = rows[-1][0] + 1


def _as_text(rules: Rules, seed: int) -> tuple[str, str]:
    return json.dumps(stored_options(rules)), str(seed)


def _hash(identity: list[Any]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


def _as_words(limits: Limits) -> list[str]:
    """Later limits appear only when they are changed, so that earlier results keep their key."""
    words = [f"{limits.seconds_per_move} seconds a move"]
    words += [f"{limits.seconds_per_match} seconds a match"] * bool(limits.seconds_per_match)
    return words + [f"{limits.memory} MB"] * (limits.memory != MEMORY)


def _to_row(match: Played) -> tuple[Any, ...]:
    return (
        *(match.block, match.rotation, match.seed, bytes(match.seating), match.winner, match.deals),
        *(match.counts.astype("<f8").tobytes(), match.actions.astype("<i2").tobytes()),
        *(match.forfeiter, match.reason, match.endings.astype("<i4").tobytes()),
        None if match.answers is None else match.answers.astype("<i8").tobytes(),
    )


def _from_row(*row: Any, endings: bytes = b"", answers: bytes | None = None) -> Played:
    block, rotation, seed, seating, winner, deals, counts, actions, forfeiter, reason = row
    counts = np.frombuffer(counts, "<f8").reshape(-1, len(COUNTS))
    arrays = counts, np.frombuffer(actions, "<i2"), np.frombuffer(endings, "<i4")
    fault = forfeiter, reason, np.frombuffer(answers, "<i8").reshape(-1, 2) if answers else None
    return Played(block, rotation, seed, tuple(seating), winner, deals, *arrays, *fault)


def has_store(folder: Path) -> bool:
    return os.path.isfile(folder / FILE)  # noqa: PTH113 - pathlib raises for an overlong name


@contextmanager
def open_store(folder: Path | None, create: bool = True) -> Iterator[Store]:
    """The store in a tournament's folder; without one, a temporary store."""
    path = "" if folder is None else folder / FILE
    if isinstance(path, Path) and not path.is_file():
        if not create:
            raise InputError(f"{printable(folder)} has no {FILE}, so it is not a tournament")
        with error_context(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Looking again, since what we see may be the store of a tournament just started.
            if any(path.parent.iterdir()) and not path.is_file():
                raise InputError("this folder holds other files: choose a new or empty one")
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.executescript(_SCHEMA)
            (application,), (version,) = (
                connection.execute(f"PRAGMA {name}").fetchone()
                for name in ("application_id", "user_version")
            )
            with error_context(path):
                found = {"format": application == _APPLICATION_ID and FORMAT, "version": version}
                check_format(found, FORMAT, VERSION)
            store = Store(connection)
            if create and version < VERSION:
                store.upgrade(Path(path).stat().st_mtime)
            yield store
    except sqlite3.DatabaseError as error:
        place = printable(path) or "the temporary store (in TMPDIR)"
        raise InputError(f"{place}: {error}: {_remedy(error)}") from None


def _remedy(error: sqlite3.DatabaseError) -> str:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF  # only SQLite's own errors have a code
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return "free some space or check the disk, then run the same command again"
    if kind == sqlite3.SQLITE_BUSY:
        return "close the other program that is using it, then run the same command again"
    return "mend that, or use another folder"
