"""A tournament's matches in SQLite, committed job by job, so that a kill loses almost nothing."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS, Played, replayed_endings
from rummy_agents.arena.play.entrants import Entrant
from rummy_env import InputError, Rules
from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_env.game.rules import stored_options
from rummy_env.inputs.files import check_format, error_context

FILE = "results.sqlite"
FORMAT, VERSION = "rummy500-results", 2
_APPLICATION_ID = 0x52353030  # "R500"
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
    UNIQUE (lineup, block, rotation)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_MATCH = "block, rotation, seed, seating, winner, deals, counts, actions, forfeiter, reason"
_AT_ONCE = 1024


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def lineup_id(self, lineup: Sequence[Entrant], rules: Rules, seed: int, limit: float) -> int:
        """The number under which these agents' matches are kept, under these rules and deals."""
        stored = (json.dumps(stored_options(rules)), str(seed))
        identity = [*stored, *(entrant.fingerprint for entrant in lineup)]
        if any(entrant.kind == "python" for entrant in lineup):
            identity.append(f"{limit} seconds a move")
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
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
                f"INSERT OR IGNORE INTO matches (lineup, {_MATCH}, endings) "
                f"VALUES ({','.join('?' * 12)})",
                ((lineup, *_to_row(match)) for match in matches),
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make any other tournament in this folder wait."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def blocks_played(self, lineup: int, blocks: int) -> Array:
        """A flag for each of the first `blocks` blocks."""
        played = np.zeros(blocks, bool)
        query = "SELECT block FROM matches WHERE lineup = ? AND block < ? AND rotation = 0"
        for (block,) in self._db.execute(query, (lineup, blocks)):
            played[block] = True
        return played

    def matches(self, lineup: int, blocks: int, rules: Rules) -> Iterator[Played]:
        self._work_out_endings(lineup, rules)
        query = f"SELECT {_MATCH}, endings FROM matches WHERE lineup = ? AND block < ?"
        query += " ORDER BY block, rotation"
        for *row, endings in self._db.execute(query, (lineup, blocks)):
            yield _from_row(*row, endings=endings)

    def _work_out_endings(self, lineup: int, rules: Rules) -> None:
        """For matches from version 1, by their stored moves. No agent is asked anything."""
        query = "SELECT id, seed, actions FROM matches WHERE lineup = ? AND endings IS NULL"
        while rows := self._db.execute(f"{query} LIMIT {_AT_ONCE}", (lineup,)).fetchall():
            numbers, seeds, actions = zip(*rows, strict=True)
            found = replayed_endings(rules, seeds, [np.frombuffer(a, "<i2") for a in actions])
            changes = zip((row.tobytes() for row in found.astype("<i4")), numbers, strict=True)
            with self._db:
                self._db.executemany("UPDATE matches SET endings = ? WHERE id = ?", changes)

    def upgrade(self) -> None:
        with self.locked():
            if self._db.execute("PRAGMA user_version").fetchone() == (1,):
                self._db.execute("ALTER TABLE matches ADD COLUMN endings BLOB")
                self._db.execute(f"PRAGMA user_version = {VERSION}")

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
                yield number, _from_row(*row), json.loads(names), Rules.load(json.loads(rules))
            first = rows[-1][0] + 1


def _to_row(match: Played) -> tuple[Any, ...]:
    return (
        *(match.block, match.rotation, match.seed, bytes(match.seating), match.winner, match.deals),
        *(match.counts.astype("<f8").tobytes(), match.actions.astype("<i2").tobytes()),
        *(match.forfeiter, match.reason, match.endings.astype("<i4").tobytes()),
    )


def _from_row(*row: Any, endings: bytes = b"") -> Played:
    block, rotation, seed, seating, winner, deals, counts, actions, forfeiter, reason = row
    counts = np.frombuffer(counts, "<f8").reshape(-1, len(COUNTS))
    arrays = counts, np.frombuffer(actions, "<i2"), np.frombuffer(endings, "<i4")
    return Played(block, rotation, seed, tuple(seating), winner, deals, *arrays, forfeiter, reason)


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
                store.upgrade()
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
