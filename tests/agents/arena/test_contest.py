"""A contest: a folder of entries, its latecomers, and its published table."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from entries import ENTRIES, SHORT, bot, write_entries
from rummy_agents.arena import (
    extend_tournament,
    stored_records,
    tournament,
)
from rummy_agents.arena.field import entries_from

pytestmark = pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
QUICK = ("--rules", SHORT, "--workers", 1)
THREE = ["expert", "greedy", "random"]


def published(folder):
    return [one["name"] for one in json.loads(Path(folder, "results.json").read_text())["agents"]]


def test_ten_entries_give_a_full_report_and_leave_no_process(rummy, played):
    write_entries("class")
    if not shutil.which("node"):
        loop = "import json\nwhile True: print(json.loads(input())['legal_moves'][0])"
        Path("class/program.js").write_text(f"#!{sys.executable} -u\n{loop}")
    arguments = ("tournament", "class", *QUICK, "--matches", 2, "--retire-after", 2)
    status, out, _ = rummy(*arguments, "--seconds-per-move", 1)
    result = json.loads(Path("tournaments/class/results.json").read_text())
    assert status == 0 and [one["name"] for one in result["left_out"]] == [
        "imports.py",
        "syntax.py",
    ]
    assert {one["name"]: one["forfeits"] for one in result["retired"]} == {
        "crash.py": 2,
        "loop.py": 2,
    }
    assert len(result["agents"]) == 6 and not any(one["forfeits"] for one in result["agents"])
    assert 0 < result["illegal_answers"]["chatty.py"] < 0.3 and result["matches"] == 30
    page = Path("tournaments/class/report.html").read_text()
    assert all(name in page and name in out for name in ENTRIES)
    assert "loop.py was retired after 2 forfeits, first: took more than 1 seconds" in out
    assert "no_such_library" in page and "line 2" in page and "How deals went" in page
    here = [
        one for one in psutil.process_iter(["cwd"]) if str(Path.cwd()) in (one.info["cwd"] or "")
    ]
    assert here == [psutil.Process()]
    jobs = len(played)
    assert rummy(*arguments, "--seconds-per-move", 1)[1] == out and len(played) == jobs


def test_what_counts_as_an_entry(tmp_path):
    files = {
        "ada.py": "import tools, bob\nfrom parts import x\ndef play(view): pass",
        "tools.py": "def score(card): pass",
        "parts/x.py": "def choose(view): pass",
        "bob.py": "def choose(view): pass",
        "pair.py": "class A:\n  def choose(s, v): pass\nclass B:\n  def act(s, v): pass",
        "cat/main.py": "",
        "cat/notes.c": "",
        "dee.exec": "ruby dee.rb",
        "dee.rb": "#!/usr/bin/ruby",
        "eve.ipynb": "",
        "expert": "#!/bin/sh",
        "run/best.onnx": "",
        "run/trap.py": "def choose(view): pass",
        **dict.fromkeys(["README.md", ".hidden.py", "_draft.py", "__pycache__/a.py"], ""),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    entries = entries_from(tmp_path)
    assert [entry.name for entry in entries if entry.problem] == [
        *(".hidden.py", "README.md", "_draft.py", "eve.ipynb")
    ]
    assert [entry.name for entry in entries if not entry.problem] == [
        *("ada.py", "bob.py", "cat", "dee.exec", "dee.rb", "./expert"),
        *("pair.py", "parts", "run", "tools.py"),
    ]


def test_named_agents_must_load_and_are_named_together(refused):
    write_entries("class", "syntax.py", "imports.py")
    line = refused("tournament", "class/syntax.py", "class/imports.py", "greedy", "random")
    assert "SyntaxError" in line and "no_such_library" in line
    assert "two agents that load; imports.py: could not" in refused("tournament", "class")
    Path("empty").mkdir()
    assert "no bots" in refused("tournament", "empty")


def test_a_latecomer_joins_the_stored_field_under_its_settings(rummy, played, monkeypatch):
    write_entries("class", "function.py", "ada.py", "syntax.py")
    rummy("tournament", "class", "random", *QUICK, "--matches", 4, "--seed", 7, "--out", "out")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    del played[:]
    for _ in range(2):
        status, out, _ = rummy("tournament", "../out", "--add", "greedy", "--workers", 1)
        assert status == 0 and "24 matches" in out and "seed 7" in out and "syntax.py" in out
    assert len(played) == 3 and all("greedy" in table for table in played)
    monkeypatch.chdir("..")
    write_entries("class", "stateful.py")
    rummy("tournament", "class", "--add", "class/stateful.py", "--out", "out", "--workers", 1)
    assert len(published("out")) == 5 and len(played) == 7


def test_nothing_shrinks_a_published_table_unasked(rummy):
    rummy("tournament", *THREE, *QUICK, "--matches", 2, "--out", "out")
    before = Path("out/report.html").read_text()
    late = ("tournament", "expert:style=quick", "greedy", *QUICK, "--matches", 2, "--out", "out")
    status, out, error = rummy(*late)
    assert status == 0 and Path("out/report.html").read_text() == before
    assert "--add" in error and "expert, random" in error and "unpublished" in out
    assert len(published("out/unpublished")) == 2
    rummy(*late, "--replace")
    assert len(published("out")) == 2


def test_an_object_must_be_given_again(tmp_path):
    agents = {"mine": lambda view: view.legal_moves()[0], "greedy": "greedy"}
    tournament(agents, tmp_path, matches=2, rules=SHORT)
    with pytest.warns(UserWarning, match="stays as it is, since this one lacks mine"):
        assert "as an object" in extend_tournament(tmp_path, ["random"]).left_out[0].reason
    extend_tournament(tmp_path, agents | {"random": "random"})
    assert len(published(tmp_path)) == 3


def test_a_secret_seed_stays_in_the_store(rummy, played):
    arguments = ("tournament", bot("1 / 0"), "greedy", *QUICK, "--matches", 2, "--seed", "Secret")
    out = "".join(rummy(*arguments, "--out", folder)[1] for folder in ("a", "b", "a"))
    assert len(played) == 2 and "seed secret" in out
    assert next(stored_records("a"))[1].seed != next(stored_records("b"))[1].seed
    rummy("tournament", "a", "--add", "random", "--workers", 1)
    with closing(sqlite3.connect("a/results.sqlite")) as store:
        ((seed,),) = store.execute("SELECT json FROM notes WHERE name = 'secret seed'")
    reports = out + "".join(file.read_text() for file in Path("a").glob("*.[hjc]*"))
    assert len(seed) > 10 and seed not in reports and "hands" not in reports


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seed", "hidden"], "seed must be a whole number or secret"),
        (["--budget", "3"], "the budget for 3 agents must be a whole number from 12"),
        (["--budget", "99", "--against-field"], "drop against_field"),
        (["--seconds-per-match", "-1"], "seconds_per_match must be a number"),
        (["--memory", "-1"], "memory must be a whole number"),
        (["--add", "gredy"], "did you mean 'greedy'"),
    ],
)
def test_bad_arguments(refused, arguments, message):
    assert message in refused("tournament", *THREE, *arguments)
