"""`rummy match`: duplicate blocks, workers, and bots that misbehave."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from paths import DATA
from rummy_agents import load
from rummy_agents.arena import benchmark, match, tournament
from rummy_agents.arena.play.workers import LocalRunner
from rummy_env import Game, InputError, Rules, read_records

SHORT = {"hand_size": 5, "target": 50}
BOTS = """
import os, random, time
from helper import first

class Noisy:
    def choose(self, view):
        print("thinking")
        return random.choice(view.legal_moves())

class Faulty:
    def __init__(self, fault):
        self.fault = fault

    def choose(self, view):
        if view.seat == 1:
            return first(view)
        if self.fault == "hang":
            time.sleep(600)
        if self.fault == "exit":
            os._exit(1)
        return "pass" if self.fault == "illegal" else 1 / 0

class Batched:
    def act(self, views):
        return [first(view) if view.seat else 1 / 0 for view in views]

class Picky(Noisy):
    def check_rules(self, rules):
        import warnings, rummy_env
        if rules.players == 3:
            raise rummy_env.InputError("it plays only duels")
        if rules.players == 4:
            raise KeyError(4)
        warnings.warn(f"untuned for {rules.target}")
"""


class Broken:
    def choose(self, view):
        raise RuntimeError("a bug")


class Location:
    """An `os.PathLike` that is no `Path`."""

    def __init__(self, path):
        self.path = path

    def __fspath__(self):
        return str(self.path)


@pytest.fixture
def bots(rummy):
    Path("bots.py").write_text(BOTS)
    Path("helper.py").write_text("def first(view): return view.legal_moves()[0]")
    Path("short.toml").write_text("hand_size = 5\ntarget = 50\nmax_deals = 2\nmax_turns = 12")


def test_json_follows_the_contract_and_the_records(rummy):
    names = ["greedy", "random", "greedy"]
    status, out, _ = rummy("match", *names, "--matches", 10, "--json", "--record", "games.jsonl")
    result, records = json.loads(out), list(read_records("games.jsonl"))
    assert status == 0 and result["matches"] == len(records) == 12
    assert [agent["name"] for agent in result["agents"]] == names
    games = [(record.game(), record.agents.index("random")) for record in records]
    leads = [(3 * game.totals[seat] - sum(game.totals)) / 2 for game, seat in games]
    deals, second = sum(len(game.deal_scores) for game, _ in games), result["agents"][1]
    assert second["points_per_deal"] == pytest.approx(sum(leads) / deals)
    assert second["win_rate"] == sum(game.winner == seat for game, seat in games) / 12
    assert second["win_rate_ci"][0] <= second["win_rate"] < second["win_rate_ci"][1]


def test_a_block_is_one_seed_in_every_rotation(tmp_path):
    match(
        dict.fromkeys("abcd", "random"), matches=24, rules={"max_deals": 1}, record=tmp_path / "r"
    )
    records = list(read_records(tmp_path / "r"))
    assert len({record.agents for record in records}) == 24
    assert Counter(Counter(record.seed for record in records).values()) == {4: 6}
    assert len({(record.seed, record.agents.index("a")) for record in records}) == 24


def test_mirror_matches_split_evenly_with_an_interval_of_some_width():
    first = match(["greedy", "greedy"], matches=100).agents[0]
    assert first.win_rate_ci[0] < first.win_rate == 0.5 < first.win_rate_ci[1]


def test_a_game_that_a_block_repeats_is_recorded_once(rummy):
    _, out, error = rummy("match", "expert", "expert", "--matches", 6, "--json", "--record", "r")
    assert len({record.seed for record in read_records("r")}) == len(list(read_records("r"))) == 3
    assert json.loads(out)["matches"] == 6 and error.count("r gets 3 of the 6 matches") == 1
    error = rummy("match", "random", "random", "--matches", 6, "--record", "chance")[2]
    assert len(list(read_records("chance"))) == 6 and "warning" not in error


def test_a_match_that_is_recorded_again_adds_only_its_new_games(rummy):
    rummy("match", "random", "greedy", "--matches", 4, "--record", "r")
    error = rummy("match", "random", "greedy", "--matches", 6, "--record", "r")[2]
    assert len(list(read_records("r"))) == 6 and "gets 2 of the 6 matches: it holds" in error


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
def test_each_agent_s_forfeit_is_recorded_though_the_moves_are_the_same(tmp_path):
    match({"a": Broken(), "b": Broken()}, matches=2, record=tmp_path / "r")
    assert [record.agents[0] for record in read_records(tmp_path / "r")] == ["a", "b"]


def test_truncated_matches_are_nobody_s_win(rummy):
    Path("cut.toml").write_text("max_deals = 1")
    out = rummy("match", "greedy", "random", "--matches", 6, "--rules", "cut.toml")[1]
    assert "6 matches were truncated" in out and "100.0%" not in out


def test_workers_change_nothing_and_a_bot_s_prints_stay_out_of_json(rummy, bots):
    arguments = ("bots.py:Noisy", "random", "--matches", 34, "--rules", "short.toml", "--json")
    one, two = (rummy("match", *arguments, "--workers", workers)[1] for workers in (1, 2))
    assert one == two and json.loads(one)["agents"][0]["forfeits"] == 0


@pytest.mark.parametrize(
    ("bot", "reason"),
    [
        ("Faulty:fault=raise", "raised ZeroDivisionError: division by zero (line 21)"),
        ("Faulty:fault=illegal", "illegal move: a turn starts with a draw"),
        ("Faulty:fault=hang", "took more than 1 seconds"),
        ("Faulty:fault=exit", "ended its process"),
        ("Batched", "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_bot_forfeits_only_the_matches_that_it_fails_in(bots, bot, reason):
    with pytest.warns(UserWarning, match="forfeited 1 matches"):
        result = match([f"bots.py:{bot}", "greedy"], matches=2, rules=SHORT, seconds_per_move=1)
    (forfeit,) = result.forfeits
    assert forfeit.reason.startswith(reason) and result.matches == 2
    assert [agent.forfeits for agent in result.agents] == [1, 0] and result.agents[1].wins >= 1
    assert Game.from_position(forfeit.position, SHORT).to_move == 0


@pytest.mark.parametrize(
    "play",
    [
        lambda bot: match([bot, "random"], matches=4),
        lambda bot: tournament([bot, "random"], matches=4),
        lambda bot: benchmark(bot, budget=4),
    ],
)
def test_python_callers_are_warned_of_forfeits_once(play):
    with pytest.warns(UserWarning) as caught:
        play(Broken())
    (warning,) = caught
    assert str(warning.message) == "Broken forfeited 4 matches, first: raised RuntimeError: a bug"
    assert warning.filename == __file__


@pytest.mark.parametrize("command", ["match", "tournament", "benchmark"])
def test_commands_tell_of_forfeits_once(rummy, bots, monkeypatch, tmp_path, command):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    others = ["--budget", 2] if command == "benchmark" else ["greedy", "--matches", 2]
    status, out, error = rummy(command, "bots.py:Batched", *others, "--workers", 1)
    assert status == 0 and "forfeit" in out and "forfeit" not in error


def test_a_bot_file_checks_the_rules(bots, refused):
    duel = ["bots.py:Picky", "greedy"]
    assert refused("match", *duel, "greedy").endswith("bots.py:Picky: it plays only duels")
    message = refused("tournament", *duel, "--players", 4)
    assert message.endswith("bots.py:Picky: check_rules raised KeyError: 4 (line 33)")
    with pytest.warns(UserWarning, match="untuned for 50") as caught:
        assert not match(duel, matches=2, rules=SHORT).forfeits
    assert len(caught) == 1


@pytest.mark.filterwarnings("ignore::rummy_agents.networks.UnfamiliarRulesWarning")
def test_any_path_like_names_an_agent(bots):
    run = DATA / "run-v1"
    rules = load(Location(run)).card.rules[0].changed(max_deals=1)
    result = match([Location(run / "best.onnx"), Location("bots.py:Noisy")], matches=2, rules=rules)
    assert [agent.name for agent in result.agents] == [str(run / "best.onnx"), "bots.py:Noisy"]
    assert len(tournament([Location(run / "checkpoints")], matches=2, rules=rules).agents) == 2
    with pytest.raises(InputError, match="unknown agent"):
        load(Location("greedy"))  # a path never means a built-in agent


def test_a_bot_s_parameter_can_be_a_path(rummy):
    Path("data").mkdir()
    np.save("data/w.npy", -1)
    Path("my_bot.py").write_text(
        "import numpy as np\nclass MyBot:\n"
        "    def __init__(self, weights): self.index = int(np.load(weights))\n"
        "    def choose(self, view): return view.legal_moves()[self.index]"
    )
    name, view = "my_bot.py:MyBot:weights=data/w.npy", Game(seed=0).view(0)
    assert load(name).choose(view) == view.legal_moves()[-1]
    assert match([name, "greedy"], matches=2, rules=SHORT).forfeits == []


def test_agents_as_objects_leave_global_generators_alone():
    class Last:
        def choose(self, view):
            return view.legal_moves()[-1]

    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert match([Last(), "greedy"], matches=4, rules=SHORT).agents[0].name == "Last"
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
    with pytest.raises(InputError, match=r"write Last\(\)"):
        match([Last, "greedy"])


def test_a_bot_s_module_starts_afresh_for_each_job(rummy):
    Path("own.py").write_text(
        "import random\nRNG = random.Random(0)\n"
        "class Bot:\n    def choose(self, view): return RNG.choice(view.legal_moves())"
    )
    first, again = (match(["own.py:Bot", "random"], matches=4, rules=SHORT) for _ in range(2))
    assert first == again


def test_a_forfeit_at_a_larger_table_counts_only_against_its_offender():
    def moody(view):
        return "pass" if view.seat == 0 else view.legal_moves()[0]

    with pytest.warns(UserWarning, match="forfeited"):
        offender, greedy, _ = match([moody, "greedy", "random"], matches=30).agents
    assert offender.forfeits == 10 and greedy.wins > 15 and greedy.win_rate == greedy.wins / 20


def test_until_decided_stops_early_whatever_the_workers():
    one, two = (match(["greedy", "expert"], until_decided=True, workers=n) for n in (1, 2))
    assert one == two and one.verdict == "second" and one.matches < 200
    assert match(["greedy", "greedy"], until_decided=True).verdict == "level"
    assert match(["greedy", "expert"], until_decided=True, matches=2).verdict == "undecided"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["greedy"], "needs 2 to 8 agents"),
        (["greedy", "random", "--matches", "0"], "matches must be a whole number from 1"),
        (["greedy", "random", "--matches", "many"], "--matches"),
        (["greedy", "random", "--seed", "-1"], "seed must be"),
        (["greedy", "random", "--workers", "0"], "workers must be"),
        (["greedy", "random", "--rules", "famly"], "did you mean 'family'"),
        (["greedy", "random", "--rules", "none.toml"], "none.toml: no such file"),
        (["greedy"] * 3 + ["--until-decided"], "compares two agents"),
    ],
)
def test_bad_arguments(refused, arguments, message):
    assert message in refused("match", *arguments)


def test_auto_is_a_worker_for_each_core(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 3)
    assert LocalRunner("auto").workers == 3


def test_rules_for_another_number_of_players_are_refused():
    with pytest.raises(InputError, match="players to 3, but 2 are to play"):
        match(["greedy", "random"], rules=Rules(players=3))


def test_points_lead_and_decide_where_most_matches_have_no_winner():
    result = match(["greedy", "expert"], rules="classic:max_deals=1", until_decided=True)
    lines = str(result).splitlines()
    assert result.verdict == "second" and "Decided by points: expert is stronger" in str(result)
    assert "no winner, so go by the points" in lines[1] and lines[3].split()[1] == "points"
    by_wins = match(["greedy", "expert"], until_decided=True)
    by_points = match(["greedy", "expert"], until_decided=True, decide_by="points")
    assert by_wins.points_margin is None and by_points.points_margin > 0
