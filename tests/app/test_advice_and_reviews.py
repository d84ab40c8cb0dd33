"""What the server tells a page about moves: their words, advice and reviews."""

import threading
import time

import pytest

from rummy_app.table.wording import in_words
from rummy_app.web import reviewing
from rummy_env import Game, Move, Rules

LAST_CARD = {"hands": ["2C", "AS"], "melded": [20, 82], "phase": "play"}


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


def test_a_review_runs_in_the_background_and_stops_with_the_server(table, monkeypatch):
    stopped = threading.Event()

    def endless(record, judge, progress):
        try:
            for _ in range(60_000):
                progress(1, 2)
                time.sleep(0.001)
        finally:
            stopped.set()

    def first_news(agent):
        while (answer := table.post(f"games/{table.name}/review", agent=agent)).get("done") == 0:
            time.sleep(0.01)
        return answer

    table.open(LAST_CARD | {"totals": [490, 0]})
    table.send(move="discard 2C")
    assert "unknown judge" in first_news("search")["error"]
    monkeypatch.setattr(reviewing, "review", endless)
    assert first_news("greedy") == {"done": 1, "total": 2}
    assert table.get(f"games/{table.name}/0")["played"] == "discard 2C" and not stopped.is_set()
    table.app.state.closing.set()
    assert stopped.wait(5)


@pytest.mark.filterwarnings("ignore:champion was trained")
def test_an_adviser_says_when_the_rules_are_new_to_it(table):
    asked = {"rules": "classic", "players": 2, "agent": "champion"}
    asked["position"] = {"hands": ["2C", 1], "phase": "play"}
    assert table.post("advice", **asked)["caution"] == ""
    assert "not trained" in table.post("advice", **asked, options={"hand_size": 3})["caution"]
