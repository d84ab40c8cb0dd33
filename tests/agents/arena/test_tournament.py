"""Tournaments: the store, resuming, and the reports."""

import json
import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from entries import SHORT
from rummy_agents.arena import run_tournament, stored_records, tournament
from rummy_agents.arena.plans import plan_in
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.bots import champion
from rummy_env import InputError, read_records
from standings import without_times

AGENTS = ["random", "greedy", "expert"]
FIRST = "class Bot:\n    def choose(self, view): return view.legal_moves()[INDEX]\n"


def test_ratings_rank_the_baselines_with_greedy_at_zero():
    result = tournament(AGENTS, matches=40)
    assert [agent.name for agent in result.agents] == AGENTS[::-1] and result.matches == 120
    assert result.agents[1].rating == 0 and result.agents[0].rating_ci[0] > 0
    assert result.cross_table[0][1] + result.cross_table[1][0] == pytest.approx(1)
    assert result.agents[1].style.out_rate > result.agents[2].style.out_rate


def test_the_expert_s_styles_are_distinct():
    names = [f"expert:style={style}" for style in ("balanced", "quick", "hungry", "cautious")]
    styles = {agent.name: agent.style for agent in tournament(names, matches=200).agents}
    usual, quick, hungry, cautious = map(styles.get, names)
    assert hungry.take_rate > 1.3 * usual.take_rate
    assert cautious.caught_with < 0.8 * usual.caught_with
    assert quick.out_rate > hungry.out_rate


@pytest.mark.filterwarnings("ignore:the table in")
def test_only_what_is_new_is_played(tmp_path, played):
    tournament(AGENTS[:2], tmp_path, matches=10)
    tournament(AGENTS[1::-1], tmp_path, matches=10)
    assert played == [{"random", "greedy"}]
    grown = tournament(AGENTS, tmp_path, matches=10)
    assert played[1:] == [{"random", "expert"}, {"greedy", "expert"}]
    assert without_times(grown) == without_times(tournament(AGENTS, matches=10))
    for changes in ({"rules": "family"}, {"seed": 1}, {"matches": 14}):
        settings = {"matches": 10} | changes
        reused, fresh = (tournament(AGENTS, out, **settings) for out in (tmp_path, None))
        assert without_times(reused) == without_times(fresh) != without_times(grown)


def test_an_edited_bot_is_a_new_entrant(rummy, played):
    Path("bot.py").write_text(f"from setting import INDEX\n{FIRST}")
    for index in (0, 0, -1):
        Path("setting.py").write_text(f"INDEX = {index}")
        tournament(["bot.py:Bot", "greedy"], "out", matches=2, rules={"target": 30})
    assert len(played) == 2


@pytest.mark.parametrize("stem", champion.Champion.stems)
def test_the_champion_s_hash_follows_its_weights(tmp_path, monkeypatch, stem):
    monkeypatch.setattr(champion, "WEIGHTS", shutil.copytree(champion.WEIGHTS, tmp_path / "copy"))
    hashes = [Entrant.of("champion").fingerprint]
    for other_weights in (b"one", b"another"):
        (champion.WEIGHTS / f"{stem}.onnx").write_bytes(other_weights)
        hashes.append(Entrant.of("champion").fingerprint)
    assert len(set(hashes)) == 3


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
def test_bots_differ_by_folder_and_by_time_limit(rummy, played):
    for folder, index in (("a", "0"), ("b", "broken")):
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text(
            FIRST.replace("INDEX", "int(open(__file__ + '.txt').read())")
        )
        Path(folder, "bot.py.txt").write_text(index)
    agents, settings = (
        ["greedy", "a/bot.py:Bot", "b/bot.py:Bot"],
        {"matches": 2, "against_field": True},
    )
    result = tournament(agents, "out", **settings)
    assert {agent.name for agent in result.agents if agent.forfeits} == {"b/bot.py:Bot"}
    assert rummy("replay", "out", "--forfeits")[1].count("Game ") == 2
    reading = stored_records("out")
    next(reading)  # a reader must not lock the store
    tournament(agents, "out", seconds_per_move=20, **settings)
    assert len(played) == 4


def count_stored(folder):
    try:
        with closing(sqlite3.connect(f"file:{folder}/results.sqlite?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM matches").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_after_a_kill_the_same_command_ends_with_the_same_results(rummy):
    arguments = ["tournament", *AGENTS, "--matches", "700", "--out", "out", "--json"]
    with subprocess.Popen([sys.executable, "-m", "rummy_app", *arguments, "--workers", "2"]) as run:
        while run.poll() is None and not count_stored("out"):
            time.sleep(0.01)
        run.kill()
    assert not Path("out/report.html").exists()
    resumed = json.loads(rummy(*arguments, "--workers", 1)[1])
    assert without_times(resumed) == without_times(tournament(AGENTS, matches=700))


@pytest.mark.parametrize(
    ("players", "against_field", "tables"),
    [(3, False, 1), (4, False, 6), (3, True, 2), (2, True, 2)],
)
def test_schedules(players, against_field, tables):
    result = tournament(AGENTS, matches=24, players=players, against_field=against_field)
    assert len(result.tables) == tables and result.agents[-1].name == "random"


def test_any_game_can_be_had_as_a_record(rummy):
    result = tournament(["greedy", "expert"], "out", matches=6)
    winners = [record.agents[record.game().winner] for _, record in stored_records("out")]
    assert winners.count(result.agents[0].name) / 6 == result.agents[0].win_rate
    assert rummy("replay", "out", "--game", 4, "--save", "one.jsonl")[0] == 0
    assert list(read_records("one.jsonl")) == [next(stored_records("out", 4))[1]]


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        tournament(AGENTS, tmp_path)
    (tmp_path / "results.sqlite").write_text("not a database " * 100)
    with pytest.raises(InputError, match="not a database"):
        tournament(AGENTS, tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("matchs = 3", "unknown setting 'matchs': did you mean 'matches'"),
        ("matches = 0", "matches must be a whole number from 1"),
        ("players = 9", "players must be a whole number from 2 to 8"),
        ("memory = -1", "memory must be a whole number from 0"),
        ("seconds_per_move = 'long'", "seconds_per_move must be a number"),
        ("against_field = 1", "against_field must be true or false"),
        ("seed = 'hidden'", "seed must be a whole number or secret"),
        ("rules = 'famly'", "rules: unknown"),
        ("agents = 'greedy'", "agents must be a list"),
        ("Matches = 2", "agents must be a list"),
    ],
)
def test_a_bad_config_names_the_file_and_the_setting(refused, line, message):
    agents = "" if "agents must" in message else 'agents = ["greedy", "random"]'
    Path("bad.toml").write_text(f"{agents}\n{line}")
    assert f"bad.toml: {message}" in refused("tournament", "bad.toml")


def test_a_flag_overrides_a_config_and_a_config_the_folder(rummy):
    Path("a.toml").write_text('agents = ["greedy", "random"]\nmatches = 4\nseconds_per_match = 0')
    tournament(["greedy", "random"], "out", matches=2, seconds_per_match=9)
    assert run_tournament(["a.toml"], "out", matches=None).matches == 4
    assert run_tournament(["a.toml"], "out", matches=6).matches == 6
    assert plan_in(Path("out")).settings.limits.seconds_per_match is None


def test_an_agent_cannot_be_entered_twice(refused):
    assert "entered twice" in refused("tournament", "greedy", "greedy")


def test_the_error_for_a_cluster_says_where_to_run_the_command(refused, monkeypatch):
    ray = Mock(is_initialized=lambda: False, init=Mock(side_effect=ConnectionError("no raylet")))
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    message = refused("tournament", "greedy", "random", "--ray", "auto")
    assert "no raylet" in message and "on a node of the cluster" in message


def test_jobs_carry_their_bots_to_a_cluster_that_shares_no_disk(rummy, monkeypatch):
    """A stand-in for Ray, which only copies. tests/on_ray has the real thing."""

    def remote(function):
        def run_at_once(*arguments):
            shutil.rmtree("ada", ignore_errors=True)
            return Mock(result=function(*pickle.loads(pickle.dumps(arguments))))

        return Mock(remote=run_at_once)

    ray = Mock(put=lambda sent: sent, get=lambda done: done.result, cluster_resources=dict)
    ray.remote, ray.wait = lambda **options: remote, lambda running, timeout: (running, [])
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    Path("ada").mkdir()
    Path("ada/bot.py").write_text(FIRST.replace("INDEX", "int(open('w.json').read())"))
    Path("ada/w.json").write_text("0")
    agents, settings = ["ada/bot.py", "greedy"], {"matches": 2, "seed": 0, "rules": SHORT}
    here, there = (tournament(agents, ray=address, **settings) for address in (None, "auto"))
    assert without_times(there) == without_times(here) and not Path("ada").exists()
