"""Pages speak a player's language: no option's name, no notation and no JSON."""

import re

import pytest

from rummy_env import Rules

JARGON = re.compile(r"[_=\[]|\b(phase|seat \d|layoff|jokers is|decks is)", re.IGNORECASE)


@pytest.mark.parametrize(
    ("options", "position", "words"),
    [
        ({"rummy_call": True}, {"phase": "call", "discarder": 1}, "that you may call"),
        ({}, {"pile": "JK"}, "these rules have none"),
        ({}, {"pile": "7C"}, "the table shows 2"),
        ({}, {"phase": "play", "owed": "7C"}, "could not finish this turn"),
        ({}, {"hands": ["7C", 53]}, "more cards than the deck has"),
        ({}, {"hands": ["7C", 50]}, "no card is left"),
        ({}, {"melds": ["2D 3D"]}, "2D 3D is not a set"),
        ({}, {"melds": ["2D 3D 4D"]}, "whose are the melds?"),
        ({}, {"totals": [0, 600]}, "600 has already won a match to 500"),
        ({"ranks": 5, "hand_size": 3}, {}, "has no 7C"),
        ({"ranks": 5}, {}, "20 cards are too few to deal 13"),
        ({"suits": 3, "jokers": 1}, {}, "only one deck and no jokers"),
        ({"rummy_call": True, "pile_call": True}, {}, "exclude each other"),
        ({"hand_size": 0}, {}, "“Cards dealt to each player” must be"),
    ],
)
def test_a_table_that_cannot_be(table, options, position, words):
    cards = {"hands": ["7C KS", 9], "pile": "2H"} | position
    error = table.deal(options=options, position=cards)["error"]
    assert words in error and not JARGON.search(error)


def test_a_tie_beyond_the_target_plays_on_and_tabled_points_are_kept(table):
    cards = {"hands": ["7C KS", 9], "pile": "2H", "melds": ["2D 3D 4D"], "melded": [0, 9]}
    seats = table.deal(position=cards | {"totals": [600, 600]})["seats"]
    assert [(seat["total"], seat["melded"]) for seat in seats] == [(600, 0), (600, 9)]


@pytest.mark.parametrize("gesture", [{"move": "draw"}, {"cards": ["7C"], "onto": 0}])
def test_a_move_in_place_of_a_call(table, gesture):
    cards = {"hands": ["7C KS", 9], "pile": "5S", "melds": ["6S 7S 8S"]}
    table.open(cards | {"phase": "call", "discarder": 1}, Rules(rummy_call=True))
    assert not JARGON.search(table.send(**gesture)["error"])


def test_rules_and_opponents(table):
    state = table.deal(opponents=["expert:style=cautious"], options={"rummy_call": True})
    assert state["rules"] == "classic, 2 players; a discard that fits a meld can be called: yes"
    assert state["seats"][1]["label"] == "cautious expert"
    offer = state["advisers"]
    assert all(offer["strengths"]) and not any(map(JARGON.search, offer["labels"]))


@pytest.mark.parametrize(("path", "host"), [("/nowhere", "127.0.0.1:8500"), ("/", "other.test")])
def test_a_wrong_address_gets_a_page(table, path, host):
    answer = table.client.get(path, headers={"accept": "text/html", "host": host})
    assert answer.is_client_error and "Go to the first page" in answer.text
