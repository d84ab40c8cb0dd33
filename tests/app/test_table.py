"""The table's server and the terminal game."""

import io
import json
import re
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from rummy_app.table.roster import Roster
from rummy_app.web import playing
from rummy_app.web.server import build_app
from rummy_env import Game, IllegalMove, Rules, read_records
from rummy_env.game.cards import parse_cards
from rummy_env.game.melding import lay_off_moves, meld_moves


def start_server(folder, named=()):
    lobby = playing.Lobby(Roster(named), "classic", ["greedy"], folder, seed=1)
    client = TestClient(build_app(lobby.routes(), "play.html", 8500), "http://127.0.0.1:8500")
    client.lobby = lobby
    return client


@pytest.fixture
def client(tmp_path):
    return start_server(tmp_path)


def new_match(client, rules="classic", opponents=("greedy",)):
    return client.post("/api/matches", json={"rules": rules, "opponents": opponents})


def send(client, state, route="move", **body):
    return client.post(
        f"/api/matches/{state['name']}/{route}", json={"turn": state["turn"], **body}
    )


def test_the_page_gets_only_public_cards_and_the_match_is_recorded(client, tmp_path):
    state = new_match(client, "house", ["greedy", "greedy"]).json()
    game = Game(Rules.load("house", 3), seed=1)
    while len(game.deal_scores) < 2:
        view = game.view(0)
        public = {
            *view.hand,
            *view.pile,
            *(c for cards in (*view.melds, *view.known) for c in cards),
        }
        table = json.dumps({key: value for key, value in state.items() if key != "log"})
        assert set(re.findall(r"\b[2-9TJQKA][CDHS]\b", table)) <= public and "seed" not in table
        assert all(not entry["cards"] for entry in state["log"] if entry["kind"] == "draw")
        if state["legal"]:
            state = send(client, state, move=state["legal"][0]).json()
        else:
            state = send(client, state, "advance").json()
        game = next(read_records(tmp_path / f"{state['name']}.jsonl")).game()
    assert [deal["scores"] for deal in state["sheet"]] == game.deal_scores != []


def test_stale_doubled_and_illegal_moves_do_no_harm(client):
    state = new_match(client).json()
    assert "a turn starts with a draw" in send(client, state, move="pass").json()["error"]
    assert send(client, state, "advance").json() == state
    drawn, again = send(client, state, move="draw").json(), send(client, state, move="draw")
    assert (again.status_code, again.json()["state"]) == (409, drawn)
    for junk in ({"cards": ["7H"], "onto": 3}, {"cards": [1]}, {"move": "x" * 3000}, {}):
        assert send(client, drawn, **junk).status_code == 422
    thrown = send(client, drawn, move=drawn["legal"][-1]).json()
    assert "not your turn" in send(client, thrown, move="draw").json()["error"]
    assert client.get(f"/api/matches/{state['name']}/hint?agent=greedy").status_code == 422


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8500", "origin": "http://localhost:8500"}, 200),
        ({"host": "rebound.test:8500"}, 403),
        ({"origin": "http://other.test"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_its_own_page_is_served(client, headers, status):
    assert client.get("/api/options", headers=headers).status_code == status


def test_requests_are_limited_in_size(client):
    assert client.post("/api/matches", content=b" " * 10_000).status_code == 413
    assert client.post("/api/matches", content=iter([b"{}"])).status_code == 411


def test_a_page_cannot_name_a_file(client, tmp_path):
    (tmp_path / "bot.py").write_text("open(__file__ + '.ran', 'w')")
    (tmp_path / "rules.toml").write_text("target = 1")
    assert (
        "unknown agent" in new_match(client, opponents=[f"{tmp_path}/bot.py:Bot"]).json()["error"]
    )
    assert "unknown rules" in new_match(client, f"{tmp_path}/rules.toml").json()["error"]
    assert not (tmp_path / "bot.py.ran").exists()


def test_open_matches_are_limited_and_nothing_is_lost(client, tmp_path, monkeypatch):
    monkeypatch.setattr(playing, "MAX_OPEN", 2)
    begun = send(client, new_match(client).json(), move="draw").json()
    untouched = [new_match(client).json() for _ in range(3)]
    assert begun["name"] not in client.lobby._open
    for server in (client, start_server(tmp_path)):
        for match in (begun, untouched[0]):
            assert server.get(f"/api/matches/{match['name']}").json() == match


def test_a_failing_bot_does_not_end_the_match(tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def choose(self, view): return 1 / 0")
    client = start_server(tmp_path, [name := f"{tmp_path}/bot.py:Bot"])
    state = send(client, new_match(client, opponents=[name]).json(), move="draw").json()
    state = send(client, send(client, state, move=state["legal"][-1]).json(), "advance").json()
    assert state["turn"] == 3 and "greedy moved for it" in state["notice"]


@pytest.mark.parametrize(
    ("cards", "owed", "moves"),
    [
        ("4H 5H 6H 7H 8H", "8H", ["meld 6H 7H 8H", "layoff 5H low", "layoff 4H low"]),
        ("7S 7C 7D 7H", "7S", ["meld 7D 7H 7S", "layoff 7C set"]),
        ("AH KH QH JH", None, ["meld JH QH KH", "layoff AH high"]),
    ],
)
def test_a_long_meld_is_one_gesture(cards, owed, moves):
    game = Game.from_position({"hands": [f"{cards} 2C", "3C"], "phase": "play", "owed": owed})
    assert list(map(str, meld_moves(game, parse_cards(cards)))) == moves


def test_a_gesture_is_played_whole_or_not_at_all():
    position = {"hands": ["7H 8H 3H 2H", "3C"], "melds": ["4H 5H 6H", "7C 7D 7S"], "phase": "play"}
    game = Game.from_position(position, "family")
    run, sevens = game.view(0).melds
    assert len(lay_off_moves(game, run, parse_cards("8H 3H 7H"))) == 3
    with pytest.raises(IllegalMove, match="must end with a discard"):
        lay_off_moves(game, run, parse_cards("8H 3H 7H 2H"))
    with pytest.raises(IllegalMove, match="3H does not fit on 7C 7D 7S"):
        lay_off_moves(game, sevens, parse_cards("3H"))
    assert not game.moves


def test_playing_in_the_terminal(rummy, monkeypatch):
    typed = "discard 2c\nnonsense\nDraw\nmoves\nhint greedy\nmeld ah 2h\ndiscard a♣\nquit\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    status, out, _ = rummy("play", "--terminal", "greedy", "--seed", 1)
    assert status == 0
    for said in (
        "starts with a draw",
        "not a move",
        "would play",
        "three cards",
        "greedy discards",
    ):
        assert said in out
    (record,) = read_records(*Path("games").iterdir())
    assert list(map(str, record.moves[:2])) == ["draw", "discard AC"]


def test_the_terminal_warns_once_of_strange_rules_and_explains_a_score(rummy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("draw\nhint\ndiscard AC\n"))
    _, out, error = rummy(
        "play", "--terminal", "--rules", "house:max_turns=2,opening_points=60", "--seed", 1
    )
    assert error.count("trained under other rules") == 1
    assert "you: 0 tabled = 0 (" in out and "left in hand do not count" in out
