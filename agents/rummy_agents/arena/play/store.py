"""A tournament's matches in SQLite, committed job by job, so that a kill loses almost nothing."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS, Played
from rummy_agents.arena.play.jobs import Job
from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.sandboxed import Breakdown
from rummy_env import InputError, Record, Rules
from rummy_env.compiled import NOBODY
from rummy_env.errors import printable
from rummy_env.formats import stored_options, stored_rules
from rummy_env.formats.results import FILE, ResultsFile, deals_key, limits_key, stored_winner
from rummy_env.inputs import PathLike, error_context, integer
from rummy_env.records import Outcome

_PLAIN = ("block", "rotation", "seed", "winner", "deals", "forfeiter", "reason")
_COLUMNS = ("lineup", *_PLAIN, "seating", "counts", "actions", "endings", "answers", "is_breakdown")
_IS_FORFEIT = "forfeiter >= 0"
_LAST_NUMBER = 2**62
Span = tuple[int, int, int]  # a line-up, its first block, and the one past its last


class Store(ResultsFile):
    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._lineups: dict[object, int] = {}

    def _lineup(self, job: Job) -> int:
        """The number under which its agents' matches are kept, under its rules and deals."""
        table = job.lineup, job.rules, job.seed
        if table not in self._lineups:
            deals = deals_key(job.rules, job.seed)
            identity = [*deals, *(entrant.fingerprint for entrant in job.lineup)]
            if any(entrant.has_own_process for entrant in job.lineup):
                identity += _as_words(job.limits)
            key = _hash(identity)
            with self._db:
                self._db.execute(
                    "INSERT INTO lineups (key, names, rules, seed) VALUES (?, ?, ?, ?) "
                    "ON CONFLICT (key) DO UPDATE SET names = excluded.names",
                    (key, json.dumps(job.names), *deals),
                )
            self._lineups[table] = self._value("SELECT id FROM lineups WHERE key = ?", key)
            self._fill_in_endings(self._lineups[table], job.rules)
        return self._lineups[table]

    def add(self, job: Job, matches: Sequence[Played]) -> None:
        """A match that is there already stays, as when two tournaments have both played it."""
        rows = [{"lineup": self._lineup(job)} | _to_row(match) for match in matches]
        values = ", ".join(f":{column}" for column in _COLUMNS)
        query = f"INSERT OR IGNORE INTO matches ({', '.join(_COLUMNS)}) VALUES ({values})"
        with self._db:
            self._db.executemany(query, rows)

    def _select(self, what: str, job: Job, condition: str = "TRUE") -> sqlite3.Cursor:
        query = (
            f"SELECT {what} FROM matches WHERE lineup = ? AND block >= ? AND block < ? "
            f"AND {condition} ORDER BY block, rotation"
        )
        return self._db.execute(query, (self._lineup(job), job.blocks.start, job.blocks.stop))

    def unplayed(self, job: Job) -> int:
        ((stored,),) = self._select("count(*)", job)
        return job.matches - stored

    def matches(self, job: Job) -> Iterator[Played]:
        return map(_from_row, self._select("*", job))

    def forfeits(self, job: Job) -> Iterator[Played]:
        return map(_from_row, self._select("*", job, _IS_FORFEIT))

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

    def outcomes(self) -> Iterator[tuple[int, Outcome]]:
        """Every match, by its number."""
        lineups = {
            number: (json.loads(names), stored_rules(json.loads(rules)))
            for number, names, rules in self._db.execute("SELECT id, names, rules FROM lineups")
        }
        query = (
            "SELECT id, lineup, seating, counts, winner, forfeiter, reason FROM matches ORDER BY id"
        )
        for row in self._db.execute(query).fetchall():
            if row["lineup"] in lineups:  # unless a running tournament has only just added it
                yield row["id"], _outcome(row, *lineups[row["lineup"]])

    def span_of(self, table: Job) -> Span:
        return self._lineup(table), table.blocks.start, table.blocks.stop

    def numbers_in(self, spans: Iterable[Span]) -> set[int]:
        query = "SELECT id FROM matches WHERE lineup = ? AND block >= ? AND block < ?"
        return {number for span in spans for (number,) in self._db.execute(query, span)}

    def total(self) -> int:
        """Matches are numbered from 1, and never deleted."""
        return self._value("SELECT count(*) FROM matches")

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
    return vars(match) | {
        "seating": bytes(match.seating),
        "counts": match.counts.astype("<f8").tobytes(),
        "actions": match.actions.astype("<i2").tobytes(),
        "endings": match.endings.astype("<i4").tobytes(),
        "answers": None if match.answers is None else match.answers.astype("<i8").tobytes(),
        "is_breakdown": isinstance(match.reason, Breakdown),
    }


def _from_row(stored: sqlite3.Row) -> Played:
    row = dict(stored)  # older versions lack some columns
    counts = np.frombuffer(row["counts"], "<f8").reshape(-1, len(COUNTS))
    row["winner"] = stored_winner(row["winner"], row["forfeiter"], sides=len(counts))
    if row.get("is_breakdown"):
        row["reason"] = Breakdown(row["reason"])
    answers = row.get("answers")
    return Played(
        **{name: row[name] for name in _PLAIN},
        seating=tuple(row["seating"]),
        counts=counts,
        actions=np.frombuffer(row["actions"], "<i2"),
        endings=np.frombuffer(row.get("endings") or b"", "<i4"),
        answers=np.frombuffer(answers, "<i8").reshape(-1, 2) if answers else None,
    )


def _outcome(row: sqlite3.Row, names: Sequence[str], rules: Rules) -> Outcome:
    seating, forfeiter = row["seating"], row["forfeiter"]
    totals = np.frombuffer(row["counts"], "<f8")[COUNTS.index("total") :: len(COUNTS)].tolist()
    winner = stored_winner(row["winner"], forfeiter, sides=len(totals))
    return Outcome(
        agents=tuple(names[agent] for agent in seating),
        totals=tuple(int(totals[agent]) for agent in seating),
        winners=() if winner == NOBODY else rules.seats_of(rules.side_of(seating.index(winner))),
        forfeiter=None if forfeiter == NOBODY else names[forfeiter],
        fault=row["reason"],
        rules=rules,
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
        number: Give only the match of this number. Matches are numbered from 1.
        only_forfeits: Give only forfeited matches. Their records end just before the fault.
    """
    first, last = 1, _LAST_NUMBER
    if number is not None:
        first = last = integer("number", number, 1, _LAST_NUMBER)
    with open_store(Path(folder), to_play=False) as store:
        yield from store.records(first, last, only_forfeits)


def stored_outcomes(folder: PathLike) -> Iterator[tuple[int, Outcome]]:
    """Read how each match of a tournament ended, with its number. None is replayed."""
    with open_store(Path(folder), to_play=False) as store:
        yield from store.outcomes()


def count_stored_matches(folder: PathLike) -> int | None:
    """How many matches a tournament has stored, or None if this is not a tournament's folder."""
    if not has_store(folder):
        return None
    with open_store(Path(folder), to_play=False) as store:
        return store.total()
