"""`rummy review`."""

import json
from pathlib import Path

import pytest

from paths import DATA
from playing import played
from rummy_agents import review
from rummy_env import Record, Rules, write_records


@pytest.fixture
def games(rummy):
    names = ["\x1b[31m[bold]", "south"]
    records = [Record.of(played(Rules(), seed, 60, "random"), names) for seed in range(4)]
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


def test_only_the_games_under_review_are_replayed(rummy, games):
    first, _, third, _ = Path("games.jsonl").read_text().splitlines()
    Path("games.jsonl").write_text("\n".join([first, "{}", third, "{}"]))
    found = json.loads(rummy(*games, "--games", 2, "--json")[1])
    assert [game["game"] for game in found["games"]] == [1, 3]


def test_an_interrupted_review_shows_the_finished_games(rummy, games, monkeypatch):
    review_each = review.review_each

    def interrupted(*arguments, **settings):
        reviews = review_each(*arguments, **settings)
        yield next(reviews)
        yield next(reviews)
        raise KeyboardInterrupt

    monkeypatch.setattr(review, "review_each", interrupted)
    status, out, _ = rummy(*games)
    assert status == 130 and "in 2 games" in out


@pytest.mark.parametrize("command", ["review games.jsonl", "advise --hand 7C 2D --others 9"])
@pytest.mark.parametrize(("answer", "reason"), [("1 / 0", "(line 3)"), ("'pass'", "illegally")])
def test_a_faulty_adviser_is_named(refused, games, command, answer, reason):
    Path("bot.py").write_text(f"class Bot:\n    def choose(self, view):\n        return {answer}\n")
    error = refused(*command.split(), "--adviser", "bot.py:Bot")
    assert "bot.py:Bot" in error and reason in error


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("missing", "missing: No such file"),
        ("games.jsonl --game 5", "fewer than 5 games"),
        ("games.jsonl --games 0", "--games must be"),
        ("games.jsonl --game 1 --games 2", "cannot be combined"),
        ("games.jsonl --seat 2", "seat must be"),
        ("games.jsonl --workers 0", "workers must be"),
        ("games.jsonl --adviser champ", "did you mean 'champion'"),
    ],
)
def test_refusals(refused, games, arguments, reason):
    assert reason in refused("review", *arguments.split())
