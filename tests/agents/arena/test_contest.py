"""A contest: a folder of entries, limits, retirement, latecomers and `rummy check`."""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from entries import ENTRIES, write_entries
from paths import DATA
from rummy_agents.arena import (
    check,
    extend_tournament,
    match,
    stored_records,
    tournament,
)
from rummy_agents.arena.field import entries_from
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.workers import LocalRunner
from rummy_agents.arena.reports.page import Axis
from rummy_agents.arena.scheduling import schedule
from rummy_agents.arena.statistics.results import Standing
from rummy_agents.sandbox import launcher
from rummy_env import Game, InputError
from standings import without_times

pytestmark = pytest.mark.filterwarnings("ignore:.* (forfeited|was retired|is left out)")
SHORT = "classic:hand_size=5,target=40,max_deals=2"
QUICK = ("--rules", SHORT, "--workers", 1)
THREE = ["expert", "greedy", "random"]


def published(folder):
    return [one["name"] for one in json.loads(Path(folder, "results.json").read_text())["agents"]]


def bot(body, name="bot.py"):
    Path(name).write_text(f"import os, time\nkept = []\ndef choose(view):\n    {body}\n")
    return name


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
        *(".hidden.py", "README.md", "_draft.py", "dee.rb", "eve.ipynb", "parts", "tools.py")
    ]
    assert [entry.name for entry in entries if not entry.problem] == [
        *("ada.py", "bob.py", "cat/main.py", "dee.exec", "./expert"),
        *("pair.py:A", "pair.py:B", "run"),
    ]


def test_named_agents_must_load_and_are_named_together(refused):
    write_entries("class", "syntax.py", "imports.py")
    line = refused("tournament", "class/syntax.py", "class/imports.py", "greedy", "random")
    assert "SyntaxError" in line and "no_such_library" in line
    assert "two agents that load; imports.py: could not" in refused("tournament", "class")
    Path("empty").mkdir()
    assert "no bots" in refused("tournament", "empty")


def test_retirement_does_not_depend_on_the_order_in_which_jobs_finish(rummy, monkeypatch):
    flaky = "return os._exit(1) if view.hand[0][1] == 'C' else view.legal_moves()[0]"
    agents = [bot(flaky, "a.py"), bot(flaky, "b.py"), "greedy", bot("return view.legal_moves()[0]")]
    settings = {"matches": 4, "rules": SHORT, "retire_after": 3, "seed": 0}
    in_order = tournament(agents, **settings)
    backwards = lambda _, jobs: ((job, job.run()) for job in list(jobs)[::-1])  # noqa: E731
    monkeypatch.setattr(LocalRunner, "__call__", backwards)
    assert without_times(tournament(agents, **settings)) == without_times(in_order)
    assert in_order.retired and min(one.forfeits for one in in_order.retired) >= 3
    others = [name for name in agents if name not in {one.name for one in in_order.retired}]
    assert tournament(others, **settings).tables == in_order.tables


def test_a_bot_that_breaks_down_less_often_plays_on(rummy):
    seldom = bot("return view.legal_moves()[0] if view.seat else os._exit(1)", "seldom.py")
    agents = [bot("os._exit(1)"), seldom, "greedy"]
    result = tournament(agents, matches=2, rules=SHORT, retire_after=3)
    assert [one.name for one in result.retired] == ["bot.py"] and result.matches == 2


def test_retirement_can_be_undone_and_may_leave_nobody_to_rate(rummy):
    arguments = ("tournament", bot("os._exit(1)"), "greedy", *QUICK, "--matches", 12)
    out = rummy(*arguments)[1]
    assert "retired after 5 forfeits" in out and "Nobody can be rated" in out
    assert len(list(stored_records("tournaments/latest"))) == 5
    assert "bot.py forfeited 12 matches" in rummy(*arguments, "--retire-after", 0)[1]


@pytest.mark.parametrize(
    ("body", "limits", "reason"),
    [
        (
            "time.sleep(0.1)",
            {"seconds_per_match": 0.25},
            "took more than 0.25 seconds in one match",
        ),
        ("while True: print('x' * 999)", {}, "printed more than 1 MB in one move"),
        pytest.param(
            "kept.append(bytes(300 << 20))",
            {"memory": 200},
            "raised MemoryError",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it"),
        ),
    ],
)
def test_limits(tmp_path, monkeypatch, capfd, body, limits, reason):
    monkeypatch.chdir(tmp_path)
    name = bot(f"{body}\n    return view.legal_moves()[0]")
    result = match([name, "random"], matches=2, **limits)
    assert [forfeit.reason[: len(reason)] for forfeit in result.forfeits] == [reason] * 2
    assert len(capfd.readouterr().err) < 40_000


def test_bots_also_run_where_processes_cannot_be_forked(rummy, monkeypatch):
    monkeypatch.setattr(launcher, "FORKS", False)
    write_entries(".", "stateful.py")
    result = check("stateful.py", rules=f"{SHORT},rummy_call=true")
    assert result.ok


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


def test_a_table_from_before_fields_were_stored_is_kept_too(tmp_path, played):
    folder = shutil.copytree(DATA / "tournament-v2", tmp_path / "old")
    old = tournament(["greedy", "random"], matches=2, rules="classic:take_back=true").to_dict()
    del old["rules"]["take_back"]
    (folder / "results.json").write_text(json.dumps(old))
    assert len(extend_tournament(folder, ["expert"]).agents) == 3 and len(played) == 1 + 2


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


FIELD = {f"{name} {copy}": name for name in THREE for copy in "ab"}


def test_a_budget_is_spent_on_close_rivals_and_resumes_alike(tmp_path, monkeypatch):
    settings = {"budget": 300, "rules": "classic:target=150"}
    whole = tournament(FIELD, **settings)
    assert whole.matches == 300 and [one.name[:-2] for one in whole.agents[-2:]] == ["random"] * 2
    kinds = [{one.name[:-2] for one in table.agents} for table in whole.tables]
    assert 2 * kinds.count({"expert", "random"}) < kinds.count({"expert", "greedy"})

    run, left = Job.run, iter(range(60))
    monkeypatch.setattr(Job, "run", lambda job: [next(left), run(job)][1])
    with pytest.raises(RuntimeError):
        tournament(FIELD, tmp_path, **settings)
    monkeypatch.undo()
    assert without_times(tournament(FIELD, tmp_path, **settings)) == without_times(whole)
    seeds = [record.seed for _, record in stored_records(tmp_path)]
    assert len(seeds) == 2 * len(set(seeds)) == 300

    grown = extend_tournament(tmp_path, ["expert:style=quick"])
    assert grown.matches == 350 and grown.tables[: len(whole.tables)] == whole.tables
    assert next(one for one in grown.agents if "quick" in one.name).matches >= 30


def test_a_budget_at_larger_tables_is_refunded_what_a_retired_bot_played(rummy):
    agents = {"crash": bot("os._exit(1)")} | FIELD
    result = tournament(agents, budget=90, players=3, rules=SHORT, retire_after=4)
    assert result.matches == 90 and [one.name for one in result.retired] == ["crash"]
    assert all(one.matches for one in result.agents)


def test_a_field_beyond_a_round_robin_gets_a_budget(monkeypatch):
    monkeypatch.setattr(schedule, "MAX_LINEUPS", 14)
    result = tournament(FIELD, matches=2, rules=SHORT)
    assert result.matches == result.budget == 28


def test_the_verdict_says_how_sure_it_is():
    assert (
        tournament(THREE[1:], matches=40).verdict
        == "greedy is the best, and that is over 99% sure."
    )
    assert "too few matches" in tournament(THREE[1:], matches=2).verdict
    assert "too close to call" in tournament({"a": "greedy", "b": "greedy"}, matches=20).verdict


def test_a_hopeless_agent_does_not_squash_the_chart():
    def axis(*ratings):
        spreads = [3000 if rating < -900 else 20 for rating in ratings]
        intervals = [(r - spread, r + 20) for r, spread in zip(ratings, spreads, strict=True)]
        return Axis.of(
            [Standing("", *one, 0, 0, 0, None) for one in zip(ratings, intervals, strict=True)]
        )

    assert axis(100, 50, 0, -1500) == axis(100, 50, 0, -1000, -1500) == (-20, 120)
    assert axis(900, 0, -900, -1500) == (-1540, 920)


def test_check_passes_a_sound_bot_in_every_kind_of_position(rummy):
    write_entries(".", "stateful.py")
    status, out, _ = rummy("check", "stateful.py", "--json")
    result = json.loads(out)
    tried = {one["situation"] for one in result["trials"] if one["passed"] == one["tried"] > 0}
    assert tried >= {"an owed card", "a barred card", "a call", "an empty pile", "ordinary play"}
    assert status == 0 and result["ok"] and 0 < result["ms_per_move"] <= result["slowest_ms"]


def test_check_shows_the_first_fault(rummy):
    name = bot("view.pile[-1]\n    return view.legal_moves()[0]")
    status, out, _ = rummy("check", name)
    assert status == 1 and re.search(r"an empty pile +0 of", out) and "pile   empty" in out
    assert 'bot.py", line 4, in choose\n    view.pile[-1]' in out and "agent.py" not in out
    position = json.loads(out.partition("For Game.from_position: ")[2].splitlines()[0])
    assert not Game.from_position(position).view(0).pile


def test_check_of_bots_that_hang_or_do_not_load(rummy):
    write_entries(".", "loop.py", "syntax.py")
    result = check("loop.py", seconds_per_move=0.2)
    assert result.fault.reason == "took more than 0.2 seconds" and len(result.trials) == 1
    assert rummy("check", "syntax.py")[:2] == (1, f"{check('syntax.py')}\n")
    with pytest.raises(InputError, match="No such file"):
        check("missing.py")
