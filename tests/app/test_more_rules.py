"""Jokers, pile calls, play past the stock, stalemates and partnerships, by server and terminal."""

import io
import json
import re
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SavedMatch
from rummy_app.table.seating import seat_opponents
from rummy_app.table.terminal import play_in_terminal
from rummy_app.web import server
from rummy_app.web.playing import Lobby
from rummy_app.web.replaying import replay_routes
from rummy_env import Game, InputError, Record, read_records, write_records

SAVED = "20260101-120000-0123456789ab"
PARTNERS = "pagat:partners=true,players=4"
CALL = {"hands": ["2C 9S", "KC 4D"], "pile": "3S 7H 7D 7C", "phase": "call", "discarder": 1}
NO_STOCK = {"hands": ["7C 7D 2S", "KC 4D"], "pile": "7H 3D", "stock": "", "rest": "pile"}
LAST_CARD = {"hands": ["2C", "KC", "4D", "9S"], "phase": "play", "totals": [600, 0, 600, 0]}


def client_of(routes):
    return TestClient(server.build_app(routes, "play.html", 8500), "http://127.0.0.1:8500")


def record_of(position, rules):
    game = Game.from_position(position, rules)
    return Record.of(game, ["you"] + ["greedy"] * (game.rules.players - 1))


@pytest.fixture
def client(tmp_path):
    return client_of(Lobby(Roster(), "classic", ["greedy"], tmp_path, seed=1).routes())


@pytest.fixture
def table(client, tmp_path):
    """Opens a position, and gives its state."""

    def open_at(position, rules="pagat"):
        write_records(tmp_path / f"{SAVED}.jsonl", [record_of(position, rules)])
        return client.get(f"/api/matches/{SAVED}").json()

    return open_at


@pytest.fixture
def terminal(tmp_path, monkeypatch, capsys):
    """Types lines in a position, and gives what was printed."""

    def type_at(position, lines, rules="pagat"):
        monkeypatch.setattr("sys.stdin", io.StringIO(lines))
        roster = Roster()
        play_in_terminal(SavedMatch(record_of(position, rules), roster, tmp_path / "g"), roster)
        return capsys.readouterr().out

    return type_at


def send(client, state, route="move", **body):
    path = f"/api/matches/{state['name']}/{route}"
    return client.post(path, json={"turn": state["turn"], **body}).json()


def test_a_joker_is_asked_about_only_where_it_could_be_several_cards(client, table):
    state = table({"hands": ["4H 6H JK JK 7H KC", 5], "phase": "play"})
    state = send(client, state, cards=["4H", "6H", "JK"])
    assert state["melds"] == [{"cards": ["4H", "JK=5H", "6H"], "accepts": ["7H", "JK"]}]
    ways = send(client, state, cards=["JK"], onto=0)["ways"]
    assert ways == [["JK=3H", "4H", "JK=5H", "6H"], ["4H", "JK=5H", "6H", "JK=7H"]]
    for way in (-1, 2):
        assert "way" in send(client, state, cards=["JK"], onto=0, way=way)["error"]
    assert send(client, state, cards=["JK"], onto=0, way=1)["melds"][0]["cards"] == ways[1]


def test_a_card_that_a_joker_could_name_is_not_thereby_playable(table):
    position = {"hands": ["JK 8H 9H 7H KC", 5], "phase": "play", "owed": "JK"}
    state = table(position | {"melds": ["KD KH KS"]})
    assert "layoff JK=KC set" in state["legal"]
    assert state["playable"] == ["7H", "8H", "9H", "JK"]


def test_a_rummy_call_on_a_joker_shows_each_meld_that_it_could_make(table):
    position = CALL | {"pile": "JK", "melds": ["4H 5H 6H"]}
    calls = table(position, "classic:jokers=2,rummy_call=true")["calls"]
    assert {call["move"]: " ".join(call["cards"]) for call in calls} == {
        "layoff JK=3H low": "JK=3H 4H 5H 6H",
        "layoff JK=7H high": "4H 5H 6H JK=7H",
    }


def test_a_pile_call(client, table):
    state = table(CALL)
    assert state["calls"] == [{"move": "take 3", "cards": ["7H", "7D", "7C"]}]
    assert state["owed_after"] == {"take 3": "7H"} and "may call 7H" in state["question"]
    assert send(client, state, move="take 3")["log"][-1]["kind"] == "pile_call"


@pytest.mark.parametrize(
    ("position", "moves", "ending", "why"),
    [
        ({"hands": ["2C", 3], "phase": "play"}, ["discard 2C"], "out", "you went out"),
        (NO_STOCK, ["pass"], "stock", "stock ran out"),
        (
            {"hands": ["2C 9S", 3], "pile": "KD", "idle_turns": 19},
            ["take 1", "discard 2C"],
            "stalemate",
            "Stalemate",
        ),
        (
            {"hands": ["2C 9S", 3], "phase": "play", "turns": 199},
            ["discard 2C"],
            "turn_cap",
            "limit of turns",
        ),
    ],
)
def test_a_deal_tells_why_it_ended(client, table, terminal, position, moves, ending, why):
    state = table(position)
    assert bool(state["idleness"]) == ("idle_turns" in position)
    for move in moves:
        state = send(client, state, move=move)
    assert state["sheet"][0]["ending"] == ending and why in state["sheet"][0]["why"]
    assert why in terminal(position, "\n".join(moves))


def test_partners_win_together(client, table, terminal):
    state = send(client, table(LAST_CARD, PARTNERS), move="discard 2C")
    assert (state["winners"], state["sides"]) == ([0, 2], [[0, 2], [1, 3]])
    out = terminal(LAST_CARD, "discard 2C", PARTNERS)
    assert "you and greedy #2 -4, greedy #1 and greedy #3 -19" in out
    assert "you and greedy #2 win" in out


def test_a_partnership_from_the_form_shows_only_public_cards(client, tmp_path):
    options = client.get("/api/options").json()
    tables = options["tables"][options["rules"].index("pagat")]
    assert [(t["players"], t["partner"]) for t in tables if t["partners"]] == [
        (4, 2),
        (6, 3),
        (8, 4),
    ]
    assert tables[0]["offer"]["default"] == "champion"
    assert "level1" in tables[0]["offer"]["agents"]
    wanted = {"rules": "pagat", "opponents": ["greedy"] * 3, "partners": True}
    state = client.post("/api/matches", json=wanted).json()
    assert "partners=true" in state["rules"]
    while not state["sheet"]:
        if state["legal"]:
            state = send(client, state, move=state["legal"][0])
        else:
            state = send(client, state, "advance")
        view = next(read_records(tmp_path / f"{state['name']}.jsonl")).game().view(0)
        public = {*view.hand, *view.pile}
        public |= {card for cards in (*view.melds, *view.known) for card in cards}
        page = json.dumps({key: value for key, value in state.items() if key != "log"})
        assert set(re.findall(r"(?<!=)\b(?:[2-9TJQKA][CDHS]|JK(?!=))\b", page)) <= public


@pytest.mark.parametrize(
    ("source", "named", "seated"),
    [
        ("classic", "", "champion"),
        ("pagat", "", "champion"),
        (PARTNERS, "", "champion champion champion"),
        ("pagat:partners=true", "greedy", "greedy greedy greedy"),
        ("pagat:partners=true", "a b c d", "a b c d d"),
        ("pagat:partners=true,players=6", "a", "a a a a a"),
        ("family:players=4", "random greedy", "random greedy greedy"),
    ],
)
def test_empty_seats_are_filled(source, named, seated):
    rules, opponents = seat_opponents(source, named.split())
    assert (opponents, rules.players) == (seated.split(), len(opponents) + 1)


@pytest.mark.parametrize(
    ("source", "reason"),
    [(PARTNERS, "but 5 are to play"), ("classic:hand_size=12", "leaves no stock")],
)
def test_too_many_opponents_are_refused(source, reason):
    with pytest.raises(InputError, match=reason):
        seat_opponents(source, ["greedy"] * 4)


def test_the_terminal_asks_in_plain_words(terminal):
    assert re.search("may call 7H.*\nMoves: take 3, pass", terminal(CALL, ""))
    assert "take a card that you can table, or pass to end the deal" in terminal(NO_STOCK, "")


def test_jokers_in_the_terminal(terminal):
    position = {"hands": ["7C 7D JK JK 2S 9H", 5], "phase": "play"}
    out = terminal(position, "hint\nmeld 7c 7d jk\nmeld 7c 7d jk=7h\nlayoff jk")
    assert "champion would play" in out and "7C 7D JK=7H or 7C 7D JK=7S" in out
    assert "[7C 7D JK=7H JK=7S]" in out


def test_the_commands_choose_an_agent_that_can_play_jokers(rummy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("draw\n"))
    monkeypatch.setattr(server, "serve", lambda *_: None)
    assert rummy("play", "--terminal", "--rules", PARTNERS, "--seed", 1)[0] == 0
    (path,) = Path("games").iterdir()
    assert rummy("replay", path, "--web")[0] == 0
    routes = replay_routes(dict(enumerate(read_records(path), 1)), Roster(), None)
    assert (
        client_of(routes).get("/api/games").json()["games"][0]["advisers"]["default"] == "champion"
    )
