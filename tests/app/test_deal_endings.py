"""How the page and the terminal explain the end of a deal."""

import json
import re

import pytest

from playing import VARIED_RULES, played
from rummy_app.table.deal_end import DealEnd
from rummy_env import Record, Rules

LAST_CARD = {"hands": ["2C", "AS"], "melded": [20, 82], "phase": "play"}
NO_STOCK = {"hands": ["7C 7D 2S", "KC 4D"], "pile": "7H 3D", "stock": "", "rest": "pile"}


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
    assert "has not ended" in table.get(f"matches/{table.name}/deals/1")["error"]
    table.send(move="discard 2C")
    end = table.get(f"matches/{table.name}/deals/1")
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
def test_a_deal_tells_why_it_ended(table, terminal, position, moves, ending, why):
    state = table.open(position, "pagat")
    assert bool(state["idleness"]) == ("idle_turns" in position)
    for move in moves:
        state = table.send(move=move)
    assert state["sheet"][0]["ending"] == ending and why in state["sheet"][0]["why"]
    assert why in terminal(position, "\n".join(moves))


def test_partners_win_together(table, terminal):
    position = {"hands": ["2C", "KC", "4D", "9S"], "phase": "play", "totals": [600, 0, 600, 0]}
    rules = "pagat:partners=true,players=4"
    table.open(position, rules)
    state = table.send(move="discard 2C")
    assert (state["winners"], state["sides"]) == ([0, 2], [[0, 2], [1, 3]])
    out = terminal(position, "discard 2C", rules)
    assert "you and greedy #2 -4, greedy #1 and greedy #3 -19" in out
    assert "you and greedy #2 win" in out
