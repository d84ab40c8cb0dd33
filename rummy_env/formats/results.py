"""`results.sqlite`, a tournament's store: its tables, and what its earlier versions mean.

Version 2 added how each deal ended. Version 3 added the notes, among them the tournament's plan,
and the rounds of a budget. Since version 4 each table has deals of its own, and a bot's hash covers
its whole folder. Version 5 added which forfeits were breakdowns, and which entries were dropped.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rummy_env.engine.state import ENDINGS, NOBODY
from rummy_env.formats.rules import stored_options, stored_rules
from rummy_env.formats.standings import published_tournament
from rummy_env.game.game import Game
from rummy_env.game.rules import Rules
from rummy_env.inputs.files import check_format

FILE = "results.sqlite"
FORMAT, VERSION = "rummy500-results", 5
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
    is_breakdown INTEGER NOT NULL DEFAULT 0,  -- the forfeit cost the bot its process
    UNIQUE (lineup, block, rotation)
);
{";".join(_SINCE_VERSION_3)};
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_MEMORY_WHEN_UNNAMED = 4096
# Before version 5, only these words told that an entry was dropped, or that a bot broke down.
_DROPPED = "the organiser has taken it out"
_BREAKDOWNS = (
    "took more than",
    "ended its process",
    "printed more than",
    "raised MemoryError",
    "answered",
    "did not load again",
)
_REDEALS = re.compile(r"(?<=[:,])\s*redeals\s*=\s*(\d+)\s*", re.IGNORECASE)


def stored_winner(winner: int, forfeiter: int, sides: int) -> int:
    """Early versions gave a match that was forfeited among three sides to the leader."""
    return NOBODY if forfeiter != NOBODY and sides > 2 else winner


def deals_key(rules: Rules, seed: int) -> list[str]:
    """The `rules` and the `seed` of a line-up, as they are stored and hashed."""
    return [json.dumps(stored_options(rules)), str(seed)]


def limits_key(seconds_per_move: float, seconds_per_match: float | None, memory: int) -> list[str]:
    """Limits as they are hashed. Later ones appear only when changed, so that old keys hold."""
    words = [f"{seconds_per_move} seconds a move"]
    if seconds_per_match:
        words.append(f"{seconds_per_match} seconds a match")
    if memory != _MEMORY_WHEN_UNNAMED:
        words.append(f"{memory} MB")
    return words


class ResultsFile:
    """A store of any version. An empty database becomes a new one."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.executescript(_SCHEMA)
        is_ours = self._value("PRAGMA application_id") == _APPLICATION_ID
        found = {"format": FORMAT if is_ours else None, "version": self._version}
        check_format(found, FORMAT, VERSION)

    def _value(self, query: str, *parameters: Any) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return row[0] if row else None

    @property
    def _version(self) -> int:
        return self._value("PRAGMA user_version")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make any other tournament in this folder wait, and commit at the end."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def note(self, name: str) -> Any:
        """The plain data that is kept under a name, or None."""
        if self._version < 3:
            return None
        return json.loads(self._value("SELECT json FROM notes WHERE name = ?", name) or "null")

    def set_note(self, name: str, value: Any) -> None:
        """Keep plain data under a name. Call it within `locked`."""
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def upgrade(self, path: Path) -> None:
        """Bring it to today's version, before anything is played in it."""
        if self._version == VERSION:
            return
        last_written = path.stat().st_mtime
        with self.locked():
            if self._version < 2:
                self._db.execute("ALTER TABLE matches ADD COLUMN endings BLOB")
            if self._version < 3:
                for change in ("ALTER TABLE matches ADD COLUMN answers BLOB", *_SINCE_VERSION_3):
                    self._db.execute(change)
            if self._version < 4:
                self.set_note("shared deals", self.shared_deals())
                self.set_note("last written by version 3", last_written)
            if self._version < 5:
                self._mark_breakdowns()
            self._db.execute(f"PRAGMA user_version = {VERSION}")

    def _mark_breakdowns(self) -> None:
        self._db.execute("ALTER TABLE matches ADD COLUMN is_breakdown INTEGER NOT NULL DEFAULT 0")
        query = "UPDATE matches SET is_breakdown = 1 WHERE instr(reason, ?) = 1"
        self._db.executemany(query, [(words,) for words in _BREAKDOWNS])

    def shared_deals(self) -> list[list[str]]:
        """The `deals_key` of each tournament from before version 4, oldest first.

        All the tables of such a tournament play the same deals, and so must its latecomers.
        """
        if self._version >= 4:
            return self.note("shared deals") or []
        query = "SELECT rules, seed FROM lineups GROUP BY rules, seed ORDER BY max(id)"
        return list(map(list, self._db.execute(query)))

    def filed_under(self, fingerprint: str, revision: str, files: Iterable[Path]) -> str:
        """The hash that a bot's results go by. Call it within `locked`.

        Results from before version 4 stand if none of the bot's files was newer than the store.

        Args:
            fingerprint: The hash of its code alone, which those versions went by.
            revision: The hash of all its files.
        """
        note = f"first revision of {fingerprint}"
        if (upgraded := self.note("last written by version 3")) and self.note(note) is None:
            is_unchanged = all(file.stat().st_mtime <= upgraded for file in files)
            self.set_note(note, revision if is_unchanged else "")
        return fingerprint if self.note(note) == revision else revision

    def _fill_in_endings(self, lineup: int, rules: Rules) -> None:
        """For matches from version 1, by replaying their moves. No agent is asked anything."""
        query = "SELECT id, seed, actions FROM matches WHERE lineup = ? AND endings IS NULL"
        while rows := self._db.execute(f"{query} LIMIT 1024", (lineup,)).fetchall():
            changes = [(_endings(rules, seed, actions), number) for number, seed, actions in rows]
            with self._db:
                self._db.executemany("UPDATE matches SET endings = ? WHERE id = ?", changes)

    def plan(self, folder: Path, can_be_found: Callable[[str], bool]) -> dict[str, Any] | None:
        """The tournament's `entries`, `settings`, `rated` names and `began_with_code`, if known.

        Args:
            can_be_found: Whether an agent's name leads to an agent from the working folder.
        """
        if plan := self.note("field"):
            for entry in plan["entries"]:
                entry["agent"] = entry["agent"] and _without_redeals(entry["agent"])
                entry.setdefault("contest", _contest_of(entry))
                entry.setdefault("is_dropped", entry.get("problem") == _DROPPED)
                entry.pop("is_loose", None)
            plan["settings"]["rules"] = stored_rules(plan["settings"]["rules"])
            return {"began_with_code": False} | plan
        if published := published_tournament(folder):  # before version 3, only this said who played
            names, settings = published
            return _plan_of(names, settings) | {"rated": names}
        if not (tournaments := self.shared_deals()):
            return None
        # Before version 4, a tournament that was stopped left only its matches.
        options, digits = tournaments[-1]
        query = "SELECT names FROM lineups WHERE rules = ? AND seed = ? ORDER BY id"
        lineups = [json.loads(text) for (text,) in self._db.execute(query, (options, digits))]
        names = list(dict.fromkeys(name for lineup in lineups for name in lineup))
        if not all(can_be_found(_without_redeals(name)) for name in names):
            names = []  # they began at a folder that the store does not name
        seed = "secret" if int(digits) == self.note("secret seed") else int(digits)
        return _plan_of(names, {"rules": stored_rules(json.loads(options)), "seed": seed})


def _endings(rules: Rules, seed: int, actions: bytes) -> bytes:
    game = Game(rules, seed)
    for action in np.frombuffer(actions, "<i2").tolist():
        game.play(action)
    endings = [deal.ending for deal in game.played_deals]
    return np.array([endings.count(ending) for ending in ENDINGS], "<i4").tobytes()


def _plan_of(names: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    here = str(Path.cwd())
    entries = [{"name": name, "agent": _without_redeals(name), "folder": here} for name in names]
    return {"entries": entries, "settings": settings, "rated": [], "began_with_code": False}


def _contest_of(entry: dict[str, Any]) -> str:
    """For an entry that does not say. The only folder of a contest was where its names began."""
    if entry.get("own_folder"):
        return str(Path(entry["own_folder"]).parent.resolve())
    return str(Path(entry["folder"]).resolve()) if entry.get("is_loose") else ""


def _without_redeals(agent: str) -> str:
    """`champion:redeals=N` was another name for `champion:search=N`, and 0 meant nothing."""
    name, _, parameters = agent.partition(":")
    if name.strip().lower() != "champion" or not (found := _REDEALS.search(agent)):
        return agent
    pairs = [pair for pair in parameters.split(",") if pair != found[0]]
    if samples := int(found[1]):
        pairs = [pair for pair in pairs if "search" not in pair.lower()] + [f"search={samples}"]
    return f"{name}:{','.join(pairs)}".removesuffix(":")
