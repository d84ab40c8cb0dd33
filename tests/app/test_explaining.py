"""What the server tells a page: endings, hints, rules, saved matches, reviews and advice."""

import itertools
import json
import re
import threading
import time

import pytest
from fastapi.testclient import TestClient

from playing import VARIED_RULES, played
from rummy_app.table.deal_end import DealEnd
from rummy_app.table.roster import Roster
from rummy_app.table.rulebook import LABELS, explain
from rummy_app.table.wording import in_words
from rummy_app.web import reviewing
from rummy_app.web.playing import Lobby
from rummy_app.web.server import build_app
from rummy_env import Game, Move, Record, Rules, lay_off_moves, write_records
from rummy_env.game.rules import OPTIONS

SAVED = "20260101-120000-0123456789ab"
LAST_CARD = {"hands": ["2C", "AS"], "melded": [20, 82], "phase": "play"}
TWO_TO_KING = "2H 3H 4H 5H 6H 7H 8H 9H TH JH QH KH"


class Table:
    def __init__(self, folder):
        self.folder = folder
        lobby = Lobby(Roster(), "classic", ["greedy"], folder, seed=1)
        self.app = build_app(lobby.routes(), "play.html", 8500)
        self.client = TestClient(self.app, "http://127.0.0.1:8500")

    def get(self, path):
        return self.client.get(f"/api/{path}").json()

    def post(self, path, **body):
        return self.client.post(f"/api/{path}", json=body).json()

    def open(self, position, rules="classic", opponent="greedy"):
        record = Record.of(Game.from_position(position, rules), ["you", opponent])
        write_records(self.folder / f"{SAVED}.jsonl", [record])
        return self.get(f"matches/{SAVED}")

    def move(self, **gesture):
        return self.post(f"matches/{SAVED}/move", turn=0, **gesture)

    def reviewed(self, agent="greedy"):
        while "done" in (answer := self.post(f"games/{SAVED}/review", agent=agent)):
            time.sleep(0.01)
        return answer


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path / "games")


@pytest.mark.parametrize(
    ("options", "position", "sums", "note"),
    [
        ({}, {}, "20 tabled − 0 in hand = +20; 82 tabled − 15 in hand = +67", ""),
        ({"going_out_bonus": 25}, {}, "20 tabled + 25 for going out = +45; 82 tabled − 15", ""),
        ({"opening_points": 30}, {}, "= +20; 82", "Not counted: +20 for you. Scoring starts"),
        ({"max_turns": 1}, {"hands": ["2C 9C", "AS"]}, "82 tabled = +82", "do not count"),
        ({}, {"totals": [547, 500]}, "= +67", "The lead is tied"),
    ],
)
def test_each_score_is_explained(table, options, position, sums, note):
    table.open(LAST_CARD | position, Rules(**options))
    assert "has not ended" in table.get(f"matches/{SAVED}/deals/1")["error"]
    table.move(move="discard 2C")
    end = table.get(f"matches/{SAVED}/deals/1")
    assert sums in "; ".join(end["sums"])
    assert note in " ".join(end["notes"]) and bool(note) == bool(end["notes"])
    # Nothing of the next deal is in it.
    assert set(re.findall(r"\b[2-9TJQKA][CDHS]\b", json.dumps(end))) <= {"2C", "9C", "AS"}


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_final_table_is_the_one_that_was_scored(rules):
    record = Record.of(game := played(rules, 1, moves=400))
    assert game.deal_scores
    for number, scores in enumerate(game.deal_scores, start=1):
        end = DealEnd.of(record, number)
        view, own = end.table.view(0), end.table.deal_scores[0]
        assert list(map(view.points, end.table.hands)) == end.deal.caught_with
        for seat, score in enumerate(scores):
            made = sum(own[one] for one in rules.seats_of(rules.side_of(seat)))
            assert score == made or "Not counted" in " ".join(end.notes(str))


@pytest.mark.parametrize(
    ("position", "move", "words"),
    [
        ({}, "draw", "draw from the stock"),
        ({}, "take 1", "take 4S from the pile"),
        ({}, "take 3", "take 7C and the 2 cards above it"),
        ({"phase": "play"}, "layoff 7D high", "lay off 7D above 4D 5D 6D"),
        ({"phase": "call", "discarder": 1}, "layoff 4S high", "call Rummy on 4S"),
        ({"phase": "call", "discarder": 1}, "pass", "pass"),
    ],
)
def test_moves_are_put_plainly(position, move, words):
    cards = {"hands": ["7D 7H KC", 5], "pile": "7C 9H 4S", "melds": ["AS 2S 3S", "4D 5D 6D"]}
    view = Game.from_position(cards | position, Rules(rummy_call=True)).view(0)
    assert in_words(Move(move), view) == words


def test_an_ace_may_go_at_either_end(table):
    position = {"hands": ["AH 2C", 3], "melds": [TWO_TO_KING], "phase": "play"}
    table.open(position)
    assert [way.index("AH") for way in table.move(cards=["AH"], onto=0)["ways"]] == [12, 0]
    assert table.move(cards=["AH"], onto=0, way=1)["seats"][0]["melded"] == 1
    assert lay_off_moves(Game.from_position(position), TWO_TO_KING, "AH") == [
        Move("layoff AH high")
    ]


def test_a_two_goes_below_a_run_from_three_to_ace():
    run = f"{TWO_TO_KING[3:]} AH"
    game = Game.from_position({"hands": ["2H 2C", 3], "melds": [run], "phase": "play"})
    assert lay_off_moves(game, run, "2H") == [Move("layoff 2H low")]


def test_a_card_never_lands_on_another_meld_than_was_clicked(table):
    position = {"hands": ["7H 2C", 3], "melds": ["3H 4H 5H 6H", "4H 5H 6H"], "phase": "play"}
    assert [meld["accepts"] for meld in table.open(position, Rules(decks=2))["melds"]] == [
        ["7H"],
        [],
    ]
    assert "the older meld gets it" in table.move(cards=["7H"], onto=1)["error"]
    assert table.move(cards=["7H"], onto=0)["turn"] == 1


def test_a_move_that_cannot_be_saved_is_not_played(table):
    before = table.open(LAST_CARD)
    (obstacle := table.folder / f".{SAVED}.jsonl.partial").mkdir()
    assert "nothing was played" in table.move(move="discard 2C")["error"]
    assert table.get(f"matches/{SAVED}") == before
    obstacle.rmdir()
    assert table.move(move="discard 2C")["turn"] == 1


def test_every_option_can_be_set_and_is_explained(table):
    assert {*LABELS, "players", "partners"} == set(OPTIONS)
    table_of_four = {"rules": "classic", "players": 4}
    usual = table.post("rules", **table_of_four)
    for field in table.get("options")["fields"]:
        name, value = field["name"], usual["options"][field["name"]]
        nearby = (
            [not value] if type(value) is bool else field.get("choices") or [value - 1, value + 1]
        )
        other = next(one for one in nearby if one != value and one != field.get("low", 0.5) - 1)
        changed = table.post("rules", **table_of_four, options={name: other})
        assert changed["options"][name] == other and changed["rulebook"] != usual["rulebook"]
    assert explain(Rules(players=4, partners=True)) != usual["rulebook"]
    for junk in ({"target": "x"}, {"preset": "pagat"}, {"players": 3}, {"decks": None, "x": 1}):
        assert "error" in table.post("rules", **table_of_four, options=junk)


def test_saved_matches_are_listed_and_only_finished_ones_replayed(table):
    assert table.get("matches") == {"matches": []}
    table.open(LAST_CARD | {"totals": [490, 0]})
    (table.folder / f"{SAVED[:-1]}0.jsonl").write_text("damaged\n")
    for path in ("", "/0", "/0/advice?agent=greedy", "/deals/1"):
        assert "still being played" in table.get(f"games/{SAVED}{path}")["error"]
    assert "still being played" in table.reviewed()["error"]
    table.move(move="discard 2C")
    (listed,) = table.get("matches")["matches"]
    assert (listed["name"], listed["totals"], listed["winners"]) == (SAVED, [510, 67], [0])
    assert table.get(f"games/{SAVED}")["points"] == [[510, 510], [82, 67]]


def test_a_match_against_an_absent_agent_says_how_to_go_on(table):
    assert "run rummy play runs/mine" in table.open(LAST_CARD, opponent="runs/mine")["error"]


def test_a_review_runs_aside_and_stops_with_the_server(table, monkeypatch):
    stopped = threading.Event()

    def endless(record, judge, progress):
        try:
            for _ in range(60_000):
                progress(1, 2)
                time.sleep(0.001)
        finally:
            stopped.set()

    table.open(LAST_CARD | {"totals": [490, 0]})
    table.move(move="discard 2C")
    assert "unknown judge" in table.reviewed("search")["error"]
    monkeypatch.setattr(reviewing, "review", endless)
    polls = (table.post(f"games/{SAVED}/review", agent="greedy") for _ in itertools.count())
    assert next(poll for poll in polls if poll["done"]) == {"done": 1, "total": 2}
    assert table.get(f"games/{SAVED}/0")["played"] == "discard 2C" and not stopped.is_set()
    table.app.state.closing.set()
    assert stopped.wait(5)


@pytest.mark.filterwarnings("ignore:champion was trained")
def test_an_adviser_says_when_the_rules_are_new_to_it(table):
    asked = {"rules": "classic", "players": 2, "agent": "champion"}
    asked["position"] = LAST_CARD | {"hands": ["2C", 1]}
    assert table.post("advice", **asked)["caution"] == ""
    assert "not trained" in table.post("advice", **asked, options={"hand_size": 3})["caution"]


def test_replaying_the_folder_that_play_wrote(rummy, refused, tmp_path):
    (tmp_path / "games").mkdir()
    assert "holds no games" in refused("replay", "games")
    for name in "ab":
        write_records(f"games/{name}.jsonl", [Record.of(Game(seed=1), [name * 5, "other"])])
    out = rummy("replay", "games", "--game", 2)[1]
    assert out.startswith("Game 2") and "bbbbb" in out and "aaaaa" not in out
    assert "there is no deal 3" in refused("replay", "games", "--web", "--deal", 3)
