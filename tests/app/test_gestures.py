"""From clicked cards to moves: long melds, jokers, aces and calls."""

import pytest

from rummy_env import Game, IllegalMove, Move, Rules, lay_off_moves, meld_moves

TWO_TO_KING = "2H 3H 4H 5H 6H 7H 8H 9H TH JH QH KH"
CALL = {"hands": ["2C 9S", "KC 4D"], "pile": "3S 7H 7D 7C", "phase": "call", "discarder": 1}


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
    assert list(map(str, meld_moves(game, cards))) == moves


def test_a_gesture_is_played_whole_or_not_at_all():
    position = {"hands": ["7H 8H 3H 2H", "3C"], "melds": ["4H 5H 6H", "7C 7D 7S"], "phase": "play"}
    game = Game.from_position(position, "family")
    run, sevens = game.view(0).melds
    assert len(lay_off_moves(game, run, "8H 3H 7H")) == 3
    with pytest.raises(IllegalMove, match="must end with a discard"):
        lay_off_moves(game, run, "8H 3H 7H 2H")
    with pytest.raises(IllegalMove, match="3H does not fit on 7C 7D 7S"):
        lay_off_moves(game, sevens, "3H")
    assert not game.moves


def test_an_ace_may_go_at_either_end(table):
    position = {"hands": ["AH 2C", 3], "melds": [TWO_TO_KING], "phase": "play"}
    table.open(position)
    assert [way.index("AH") for way in table.send(cards=["AH"], onto=0)["ways"]] == [12, 0]
    assert table.send(cards=["AH"], onto=0, way=1)["seats"][0]["melded"] == 1
    assert lay_off_moves(Game.from_position(position), TWO_TO_KING, "AH") == [
        Move("layoff AH high")
    ]


def test_a_two_goes_below_a_run_from_three_to_ace():
    run = f"{TWO_TO_KING[3:]} AH"
    game = Game.from_position({"hands": ["2H 2C", 3], "melds": [run], "phase": "play"})
    assert lay_off_moves(game, run, "2H") == [Move("layoff 2H low")]


def test_a_card_never_lands_on_another_meld_than_was_clicked(table):
    position = {"hands": ["7H 2C", 3], "melds": ["3H 4H 5H 6H", "4H 5H 6H"], "phase": "play"}
    melds = table.open(position, Rules(decks=2))["melds"]
    assert [meld["accepts"] for meld in melds] == [["7H"], []]
    assert "the older meld gets it" in table.send(cards=["7H"], onto=1)["error"]
    assert table.send(cards=["7H"], onto=0)["turn"] == 1


def test_a_joker_is_asked_about_only_where_it_could_be_several_cards(table):
    table.open({"hands": ["4H 6H JK JK 7H KC", 5], "phase": "play"}, "pagat")
    state = table.send(cards=["4H", "6H", "JK"])
    assert state["melds"] == [{"cards": ["4H", "JK=5H", "6H"], "accepts": ["7H", "JK"]}]
    ways = table.send(cards=["JK"], onto=0)["ways"]
    assert ways == [["JK=3H", "4H", "JK=5H", "6H"], ["4H", "JK=5H", "6H", "JK=7H"]]
    for way in (-1, 2):
        assert "way" in table.send(cards=["JK"], onto=0, way=way)["error"]
    assert table.send(cards=["JK"], onto=0, way=1)["melds"][0]["cards"] == ways[1]


def test_a_card_that_a_joker_could_name_is_not_thereby_playable(table):
    position = {"hands": ["JK 8H 9H 7H KC", 5], "phase": "play", "owed": "JK"}
    state = table.open(position | {"melds": ["KD KH KS"]}, "pagat")
    assert "layoff JK=KC set" in state["legal"]
    assert state["playable"] == ["7H", "8H", "9H", "JK"]


def test_a_rummy_call_on_a_joker_shows_each_meld_that_it_could_make(table):
    position = CALL | {"pile": "JK", "melds": ["4H 5H 6H"]}
    calls = table.open(position, "classic:jokers=2,rummy_call=true")["calls"]
    assert {call["move"]: " ".join(call["cards"]) for call in calls} == {
        "layoff JK=3H low": "JK=3H 4H 5H 6H",
        "layoff JK=7H high": "4H 5H 6H JK=7H",
    }


def test_a_pile_call(table):
    state = table.open(CALL, "pagat")
    assert state["calls"] == [{"move": "take 3", "cards": ["7H", "7D", "7C"]}]
    assert state["owed_after"] == {"take 3": "7H"} and "may call 7H" in state["question"]
    assert table.send(move="take 3")["log"][-1]["kind"] == "pile_call"
