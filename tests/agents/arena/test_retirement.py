"""A bot that keeps forfeiting is retired, and the others play as if it had never entered."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from entries import SHORT, bot
from rummy_agents.arena import extend_tournament, stored_records, tournament
from rummy_agents.arena.play.workers import LocalRunner
from standings import without_times

pytestmark = pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
QUICK = ("--rules", SHORT, "--workers", 1)


def first_move(view):
    return view.legal_moves()[0]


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


def test_a_retirement_does_not_depend_on_the_wording_of_its_forfeits(rummy, played):
    tournament([bot("os._exit(1)"), "greedy"], "out", matches=12, rules=SHORT)
    with closing(sqlite3.connect("out/results.sqlite")) as db, db:
        db.execute("UPDATE matches SET reason = 'vanished'")
    (retired,) = extend_tournament("out").retired
    assert (retired.forfeits, retired.reason) == (5, "vanished") and len(played) == 1


def test_latecomers_do_not_retire_a_bot_that_seldom_fails(rummy):
    seldom = "import os\ndef choose(view):\n    if view.hand[0] == 'AC' and not view.turns:\n"
    Path("seldom.py").write_text(f"{seldom}        os._exit(1)\n    return view.legal_moves()[0]")
    tournament(["seldom.py", "random"], "out", matches=40, rules=SHORT, seed=0)
    late = {f"late {number}": "greedy" for number in range(2)} | {"expert": "expert"}
    result = extend_tournament("out", late)
    assert not result.retired and max(one.forfeits for one in result.agents) > 5


def test_a_bad_job_after_good_ones_is_finished_and_counts(rummy):
    crash = (
        "if any(event.move.kind == 'draw' and event.seat != view.seat for event in view.history)"
    )
    Path("shy.py").write_text(
        f"import os\ndef choose(view):\n    {crash}:\n        os._exit(1)\n"
        "    return max(view.legal_moves(), key=lambda move: move.depth == 1)"
    )
    taker = lambda view: max(view.legal_moves(), key=lambda move: move.depth == 1)  # noqa: E731
    agents = {"shy": "shy.py", "a": taker, "b": taker, "drawer": first_move}
    rules = "classic:take_back=true,max_turns=6,max_deals=1"
    result = tournament(agents, matches=8, rules=rules, against_field=True)
    assert not result.retired and [table.matches for table in result.tables] == [8, 8, 8]
    assert sum(one.forfeits for one in result.agents) == 8
