"""`rummy advise` and `rummy review`."""

import json
import shlex
from pathlib import Path

import pytest

from paths import DATA
from playing import played
from rummy_agents.review import reviewing
from rummy_env import Record, Rules, write_records

QUICK = ("--samples", 4, "--json")
POSITION = {
    "hands": ["7C 7D KS", 5, 6],
    "pile": "2S 9H",
    "melds": ["4S 5S 6S", "QC QD QH"],
    "known": ["", "AH", ""],
    "melded": [15, 30, 0],
    "totals": [-20, 100, 40],
    "phase": "play",
    "barred": "KS",
}
FLAGS = (
    "--hand 7c 7d K♠ --others 5 6 --pile '2S, 9H' --meld 4S 5S 6S --meld QC QD QH --known AH "
    "--melded 15 30 0 --totals -20 100 40 --barred KS"
)


def test_files_flags_and_json_give_the_same_advice(rummy):
    Path("p.json").write_text(json.dumps(POSITION, indent=1), "utf-16", newline="\r\n")
    Path("p.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in POSITION.items()))
    Path("old.json").write_text(json.dumps(POSITION | {"hands": ["2C KS", 5, 6], "pile": ""}))
    status, out, _ = rummy("advise", "p.json", *QUICK)
    moves = json.loads(out)["moves"]
    assert status == 0 and {one["move"] for one in moves} == {"discard 7C", "discard 7D"}
    assert moves[0]["value"] >= moves[1]["value"] and moves[0]["error"] > 0
    changed = shlex.split("old.json --hand 7C 7D KS --pile 2S 9H")
    for same in (["p.toml"], [json.dumps(POSITION)], shlex.split(FLAGS), changed):
        assert rummy("advise", *same, *QUICK)[1] == out


def test_advice_shows_the_table_and_the_turn(rummy):
    flags = "--hand KC KD 4H --others 9 --pile 2S KH --rules pagat --adviser expert --samples 8"
    out = rummy("advise", *flags.split())[1]
    assert "2S KH (top)" in out and "take 1, meld KC KD KH, discard 4H" in out


@pytest.fixture
def games(rummy):
    names = ["\x1b[31m[bold]", "south"]
    records = [Record.of(played(Rules(), seed, 30, "random"), names) for seed in range(4)]
    write_records("games.jsonl", records)
    return ("review", "games.jsonl", "--adviser", "greedy")


def test_a_review_as_json_and_as_text(rummy, games):
    (game,) = json.loads(rummy(*games, "--game", 2, "--seat", 1, "--json")[1])["games"]
    (seat,), worst = game["seats"], game["mistakes"][0]
    assert (game["game"], seat["seat"], worst["seat"]) == (2, 1, 1)
    assert seat["loss_per_decision"] > 0
    assert {"deal", "number", "played", "best", "cost", "error"} < set(worst)
    advice = rummy("advise", json.dumps(worst["position"]), "--adviser", "greedy", "--json")[1]
    assert json.loads(advice)["moves"][0]["move"] != worst["played"]
    status, out, _ = rummy(*games, "--worst", 2)
    assert status == 0 and out.count("Better: ") == 2 and "in 4 games" in out
    assert "\x1b" not in out and "[bold]" in out


def test_some_games_of_a_tournament(rummy):
    flags = ("--adviser", "greedy", "--games", 2, "--json")
    found = json.loads(rummy("review", DATA / "tournament-v2", *flags)[1])
    first, second = (game["game"] for game in found["games"])
    assert first == 1 and second > 1 and len(found["agents"]) >= 2


def test_an_interrupted_review_shows_the_finished_games(rummy, games, monkeypatch):
    records, choices = [], reviewing._choices

    def interrupted(record, seats):
        records.append(record)
        if len(records) == 3:
            raise KeyboardInterrupt
        return choices(record, seats)

    monkeypatch.setattr(reviewing, "_choices", interrupted)
    status, out, _ = rummy(*games)
    assert status == 130 and "in 2 games" in out


@pytest.mark.parametrize("command", ["review games.jsonl", "advise --hand 7C 2D --others 9"])
@pytest.mark.parametrize(("answer", "reason"), [("1 / 0", "(line 3)"), ("'pass'", "illegally")])
def test_a_faulty_adviser_is_named(refused, games, command, answer, reason):
    Path("bot.py").write_text(f"class Bot:\n    def choose(self, view):\n        return {answer}\n")
    error = refused(*command.split(), "--adviser", "bot.py:Bot")
    assert "bot.py:Bot" in error and reason in error


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("advise", "--hand and --others"),
        ("advise --hand 7C", "--hand and --others"),
        ("advise missing.json", "missing.json: No such file"),
        ("advise games.jsonl", "games.jsonl: not valid JSON"),
        ("advise --hand 7X --others 9", "'7X' is not a card"),
        ("advise --hand 7C --others 9 --pile 7C", "7C is named 2 times"),
        ("advise --hand 7C --others 9 --samples 1", "samples must be"),
        ("""advise '{"hands": [9, "7C"], "to_move": 1}' --hand 2C""", "are for seat 0"),
        ("advise --hand 7C --others 9 --meld 4S 5S 6S", "whose are the melds?"),
        ("review missing", "missing: No such file"),
        ("review games.jsonl --game 5", "fewer than 5 games"),
        ("review games.jsonl --games 0", "--games must be"),
        ("review games.jsonl --seat 2", "seat must be"),
        ("review games.jsonl --workers 0", "workers must be"),
        ("review games.jsonl --adviser champ", "did you mean 'champion'"),
    ],
)
def test_refusals(refused, games, command, reason):
    assert reason in refused(*shlex.split(command))


def test_advice_minds_what_you_have_thrown(rummy):
    def moves(*more):
        flags = ["--hand", "2C", "9S", "5D", "--others", "4", "--pile", "7H", "--adviser", "expert"]
        out = rummy("advise", *flags, *more, *QUICK)[1]
        return {one["move"] for one in json.loads(out)["moves"]}

    assert moves("--thrown", "KD", "7H") == {"draw"}
    assert moves() == moves("--thrown", "-", "--thrown", "7H") == {"draw", "take 1"}


def test_points_stay_points_when_the_match_is_at_stake(rummy):
    flags = (
        "--hand 7S 2D --others 2 --meld 4S 5S 6S --meld QC QD QH --meld 8C 9C TC JC --phase play "
        "--melded 52 30 --totals 470 440 --samples 64 --json"
    )
    best, *others = json.loads(rummy("advise", *flags.split())[1])["moves"]
    assert best["move"] == "layoff 7S high" and 29 < best["value"] <= 59
    assert best["win_chance"] == 1 and others[-1]["win_chance"] < 1


def test_only_the_games_under_review_are_replayed(rummy, games):
    first, _, third, _ = Path("games.jsonl").read_text().splitlines()
    Path("games.jsonl").write_text("\n".join([first, "{}", third, "{}"]))
    found = json.loads(rummy(*games, "--games", 2, "--json")[1])
    assert [game["game"] for game in found["games"]] == [1, 3]
