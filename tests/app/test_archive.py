"""`rummy replay --web`: from a tournament's report to its games, and the list of games."""

import html
import re
import shutil
from pathlib import Path

import pytest

from paths import DATA
from playing import played
from rummy_agents.arena import tournament
from rummy_agents.review import list_games, read_games
from rummy_app.web.archive import PAGE_SIZE, Archive
from rummy_env import InputError, Record, Rules, write_records

RULES = Rules(target=60, max_deals=3)
CELL = re.compile(r'<a href="/games\?([^"]*rival[^"]*)">(\d+)%')


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site_of(start_table):
    return lambda path: start_table(routes=Archive(Path(path)).routes(["greedy"], None, None))


def cells_agree_with_their_games(site):
    cells = CELL.findall(site.client.get("/").text)
    for query, percent in cells:
        results = site.get(f"games?{html.unescape(query)}")["results"]
        won, lost = results.get("won", 0), results.get("lost", 0)
        assert f"{won / (won + lost):.0%}" == f"{percent}%"
    return len(cells)


def test_a_report_leads_to_just_the_games_that_it_counts(site_of):
    field = {"a&b <i>": "expert", "greedy": "greedy", "random": "random"}
    tournament(field, "t", matches=60, rules=RULES)
    tournament(field, "t", matches=20, rules=RULES)
    site = site_of("t")
    assert cells_agree_with_their_games(site) == 6
    assert [site.get("games", report=report)["found"] for report in (1, 0)] == [60, 180]
    assert "<i>" not in site.client.get("/").text


def test_the_newest_tournament_in_a_folder_is_the_one_that_opens(rummy, site_of):
    for rival in ("random", "expert"):
        out = rummy("tournament", "greedy", rival, "--matches", 4, "--workers", 1)[1]
    command = "rummy replay tournaments/latest --web"
    assert command in out
    assert command in Path("tournaments/latest/unpublished/report.html").read_text("utf-8")
    site = site_of("tournaments/latest")
    assert "rival=expert" in site.client.get("/").text
    assert site.get("games", report=1)["agents"] == ["expert", "greedy"]
    assert site.get("games", report=2)["agents"] == ["greedy", "random"]


@pytest.mark.parametrize("name", ["round-robin", "budget"])
def test_a_report_of_the_first_release_leads_to_its_games(site_of, name):
    assert cells_agree_with_their_games(
        site_of(shutil.copytree(DATA / "release-0.1.0" / name, "t"))
    )


@pytest.mark.parametrize("table", [{}, {"players": 3}, {"players": 4, "partners": True}])
def test_a_listed_outcome_is_that_of_the_replayed_game(table):
    tournament(["expert", "greedy", "random"], "t", matches=6, rules=RULES.changed(**table))
    write_records("copy.jsonl", (record for _, record in read_games("t")))
    for path in ("t", "copy.jsonl"):
        games = {number: (one.agents, one.game()) for number, one in read_games(path)}
        assert {
            n: (one.agents, one.totals, one.winners) for n, one in list_games(path).items()
        } == {n: (agents, tuple(game.totals), game.winners) for n, (agents, game) in games.items()}


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
def test_a_forfeit_is_listed_as_one(site_of):
    tournament({"broken": lambda view: 1 / 0, "greedy": "greedy"}, "t", matches=2, retire_after=0)
    games = site_of("t").get("games", agent="greedy", result="forfeited")
    assert [game["forfeiter"] for game in games["games"]] == ["broken"] * 2
    assert games["results"] == {"forfeited": 2, "won": 2}


@pytest.mark.filterwarnings("ignore:.*broken")
@pytest.mark.parametrize(("count", "words"), [(1, "1 more is"), (2, "2 more are")])
def test_a_report_counts_the_agents_that_it_does_not_rate(site_of, count, words):
    broken = {f"broken {number}": lambda view: 1 / 0 for number in range(count)}
    field = broken | {"greedy": "greedy", "random": "random"}
    tournament(field, "t", matches=2, rules=RULES, retire_after=1)
    assert f"{words} not rated." in site_of("t").client.get("/").text


def test_every_game_of_a_long_file_can_be_reached(site_of):
    game, count = played(RULES, 1, moves=2), 5 * PAGE_SIZE
    write_records(
        "games.jsonl", [Record.of(game, ["a", "b"])] * count + [Record.of(game, ["a", "c"])]
    )
    site = site_of("games.jsonl")
    for wanted in ({"page": 6}, {"page": 99}, {"agent": "a", "rival": "c", "result": "undecided"}):
        assert [one["number"] for one in site.get("games", **wanted)["games"]] == [count + 1]
    assert site.get(f"games/{count + 1}")["labels"] == ["a", "c"]
    assert site.get("games", agent="a", result="won")["games"] == []


@pytest.mark.parametrize("key", ["totals", "winner", "agents"])
def test_a_faulty_line_is_named(key):
    line = Record.of(played(RULES, 1, moves=2)).to_json()
    faulty = re.sub(rf'"{key}": (\[.*?\]|null)', f'"{key}": "x"', line)
    Path("games.jsonl").write_text(f"{line}\n{faulty}\n")
    with pytest.raises(InputError, match=f"line 2: {key} must be"):
        list_games("games.jsonl")
