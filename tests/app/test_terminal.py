"""Playing by typed notation."""

import io
import re
from pathlib import Path

from rummy_env import read_records

CALL = {"hands": ["2C 9S", "KC 4D"], "pile": "3S 7H 7D 7C", "phase": "call", "discarder": 1}
NO_STOCK = {"hands": ["7C 7D 2S", "KC 4D"], "pile": "7H 3D", "stock": "", "rest": "pile"}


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


def test_the_terminal_asks_in_plain_words(terminal):
    assert re.search("may call 7H.*\nMoves: take 3, pass", terminal(CALL, ""))
    assert "take a card that you can table, or pass to end the deal" in terminal(NO_STOCK, "")


def test_jokers_in_the_terminal(terminal):
    position = {"hands": ["7C 7D JK JK 2S 9H", 5], "phase": "play"}
    out = terminal(position, "hint\nmeld 7c 7d jk\nmeld 7c 7d jk=7h\nlayoff jk")
    assert "champion would play" in out and "7C 7D JK=7H or 7C 7D JK=7S" in out
    assert "[7C 7D JK=7H JK=7S]" in out
