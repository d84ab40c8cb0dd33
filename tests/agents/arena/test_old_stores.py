"""Tournaments that earlier versions began."""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from entries import FIRST, SHORT, bot
from paths import DATA
from rummy_agents.arena import (
    extend_tournament,
    tournament,
)
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.store import open_store
from rummy_env.formats.results import ResultsFile

pytestmark = pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")


@pytest.fixture
def old_contest(rummy, played):
    """A contest that version 0.1.0 was killed in, after its only table. Bots' hashes hold their
    paths, so no sample can be kept: the hashes are worked out here as that version did."""
    Path("class/bob").mkdir(parents=True)
    Path("class/ada.py").write_text(FIRST)
    Path("class/bob/bot.py").write_text(FIRST)
    Path("class/bob/w.json").write_text("0")
    folder = shutil.copytree(DATA / "tournament-v3", Path("tournaments/class"))
    with closing(sqlite3.connect(folder / "results.sqlite")) as store, store:
        ((rules,),) = store.execute("SELECT rules FROM lineups")
        hashes = sorted(Entrant.of(f"class/{n}").fingerprint for n in ("ada.py", "bob/bot.py"))
        identity = [rules, "0", *hashes, "10.0 seconds a move", "600.0 seconds a match"]
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        names = json.dumps(["ada.py", "bob/bot.py"])
        store.execute("UPDATE lineups SET key = ?, names = ?", (key, names))
        store.execute("DELETE FROM notes")
    return lambda: rummy("tournament", "class", "--matches", 2, "--workers", 1)


def test_an_old_contest_resumes_and_then_notices_resubmissions(old_contest, played, refused):
    assert "run the command that starts it" in refused("tournament", "tournaments/class")
    assert "take_back=true; seed 0" in old_contest()[1] and not played
    Path("class/bob/w.json").write_text("1")
    assert old_contest()[0] == 0 and len(played) == 1


def test_an_old_contest_notices_what_has_changed_since_it_was_played(old_contest, played):
    os.utime("class/bob/w.json", (time.time() + 9, time.time() + 9))
    assert old_contest()[0] == 0 and len(played) == 1


def test_a_table_from_before_fields_were_stored_is_kept_too(tmp_path, played):
    folder = shutil.copytree(DATA / "tournament-v2", tmp_path / "old")
    old = tournament(["greedy", "random"], matches=2, rules="classic:take_back=true").to_dict()
    del old["rules"]["take_back"]
    (folder / "results.json").write_text(json.dumps(old))
    assert len(extend_tournament(folder, ["expert"]).agents) == 3 and len(played) == 1 + 2


@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        ("champion:redeals=8", "champion:search=8"),
        ("Champion:version=1, redeals = 8,search=true", "Champion:version=1,search=8"),
        ("champion:search=4,redeals=0", "champion:search=4"),
        ("champion:redeals=0", "champion"),
        ("bot.py:redeals=8", "bot.py:redeals=8"),
    ],
)
def test_an_entry_with_redeals_keeps_its_name_and_its_meaning(tmp_path, stored, meant):
    folder = shutil.copytree(DATA / "tournament-v4", tmp_path / "old")
    with closing(sqlite3.connect(folder / "results.sqlite")) as db, db:
        plan = (store := ResultsFile(db)).note("field")
        plan["entries"][0] |= {"name": stored, "agent": stored}
        store.set_note("field", plan)
        entry = store.plan(folder, bool)["entries"][0]
    assert (entry["name"], entry["agent"]) == (stored, meant)


def test_a_forfeit_among_three_that_was_given_to_the_leader_is_nobody_s_win(tmp_path, played):
    agents = ["greedy", "random", "expert"]
    tournament(agents, tmp_path, matches=3, players=3, rules=SHORT)
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as db, db:
        db.execute("UPDATE matches SET forfeiter = 0, winner = 1, reason = 'raised KeyError'")
    (table,) = extend_tournament(tmp_path).tables
    assert len(played) == 1 and [agent.wins for agent in table.agents] == [0, 0, 0]


def as_version_4(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db, db:
        plan = (store := ResultsFile(db)).note("field")
        for entry in plan["entries"]:
            del entry["is_dropped"]
        store.set_note("field", plan)
        db.execute("ALTER TABLE matches DROP COLUMN is_breakdown")
        db.execute("PRAGMA user_version = 4")


def test_a_bot_that_version_4_retired_or_dropped_stays_so(rummy, played):
    Path("class").mkdir()
    bot("os._exit(1)", "class/crash.py")
    bot("return 'draw'", "class/dropped.py")
    arguments = ("tournament", "class", "greedy", "--rules", SHORT, "--workers", 1)
    before = rummy(*arguments, "--drop", "dropped.py")[1]
    assert "crash.py was retired after 5 forfeits" in before
    as_version_4(Path("tournaments/class"))
    assert rummy(*arguments)[1] == before and len(played) == 1


@pytest.mark.parametrize(
    ("reason", "is_breakdown"),
    [
        ("took more than 10 seconds", True),
        ("ended its process", True),
        ("printed more than 1 MB in one move", True),
        ("raised MemoryError: ", True),
        ("answered 'hello', which is no move", True),
        ("did not load again: bot.py: could not be loaded", True),
        ("raised KeyError: 'answered'", False),
        ("illegal move: a turn starts with a draw", False),
    ],
)
def test_the_breakdowns_of_version_4_are_known_by_their_words(tmp_path, reason, is_breakdown):
    folder = shutil.copytree(DATA / "tournament-v4", tmp_path / "old")
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        with db:
            db.execute("UPDATE matches SET forfeiter = 0, reason = ? WHERE id = 1", (reason,))
        with open_store(folder):
            marked = db.execute("SELECT id FROM matches WHERE is_breakdown").fetchall()
    assert marked == ([(1,)] if is_breakdown else [])
