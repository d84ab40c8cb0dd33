"""The referee must pass the worked cases before it may judge the engine."""

import json

import pytest

from paths import DATA
from referee import Referee, in_order, options

CASES = json.loads((DATA / "rule-cases.json").read_text("utf-8"))

# The referee reads only the output notation.
CANONICAL = {
    "MELD a♠, a♣, A♦": "meld AC AD AS",
    "meld  q♥ j♥ 10♥": "meld TH JH QH",
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_worked_case(case):
    referee = Referee(options(**case["rules"]), case["position"])
    for move in case["moves"]:
        referee.play(CANONICAL.get(move, move))

    legal = referee.legal_moves()
    state = referee.position() | {"over": referee.over, "winner": referee.winner}
    for key, expected in case["expect"].items():
        if key == "legal":
            assert legal == set(expected)
        elif key == "allowed":
            assert legal >= set(expected)
        elif key == "refused":
            for move in expected:
                assert move not in legal
                with pytest.raises(ValueError, match="illegal move"):
                    referee.play(move)
        elif key == "deal_scores":
            assert referee.deal_scores[-1] == expected
        else:
            assert state[key] == expected, key


def about_to_deal():
    return Referee(options(), {"hands": ["2C", "KH 4S"], "phase": "play"})


def about_to_refill():
    position = {"hands": ["2C 9S", "KH 4S"], "phase": "play", "rest": "pile"}
    return Referee(options(refill_stock=True), position)


def after_discard(referee):
    referee.play("discard 2C")
    return referee.position()


@pytest.mark.parametrize("start", [about_to_deal, about_to_refill])
def test_a_shuffle_gives_the_card_order_and_nothing_else(start):
    expected = after_discard(start())
    expected["stock"] = " ".join(reversed(expected["stock"].split()))
    referee = start()
    referee.play("discard 2C", lambda: expected | {"totals": [1, 2], "to_move": 0, "turns": 9})
    assert referee.position() == expected


@pytest.mark.parametrize("start", [about_to_deal, about_to_refill])
def test_a_shuffle_that_swaps_a_card_is_caught(start):
    position = after_discard(start())
    stock = in_order(position["stock"].split())
    position["stock"] = " ".join([stock[1], *stock[1:]])
    with pytest.raises(AssertionError):
        start().play("discard 2C", lambda: position)
