"""Jokers, pile calls, stalemates and partnerships, as users meet them."""

import numpy as np
import pytest

import rummy_env
from playing import played
from rummy_env import (
    Batch,
    Card,
    Game,
    IllegalMove,
    InputError,
    Move,
    Record,
    Rules,
    Views,
    lay_off_moves,
    meld_moves,
)
from rummy_env.game.melding import meld_ways

PARTNERS = Rules.preset("pagat", players=4, partners=True, target=100)


def playing(hand, rules="pagat", **position):
    return Game.from_position({"hands": [hand, "KC 9D"], "phase": "play"} | position, rules)


def test_the_preset():
    tables = [Rules.preset("pagat", players=players) for players in (2, 4, 5)]
    assert [(rules.decks, rules.jokers) for rules in tables] == [(1, 2), (1, 2), (2, 4)]
    assert str(Rules.load("pagat:decks=2")) == "pagat, 2 players, decks=2, jokers=4"
    assert (Rules().num_actions, tables[0].num_actions) == (416, 885)
    assert Rules.load("pagat:partners=true", sides=2).players == 4


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("pagat:rummy_call=true", "cannot both be on"),
        ("classic:partners=true,players=5", "4, 6 or 8 players"),
        ("pagat:decks=many", "decks must be"),
        ("classic:jokers=5", "from 0 to 4"),
    ],
)
def test_rules_that_are_refused(rules, reason):
    with pytest.raises(InputError, match=reason):
        Rules.load(rules)


def test_a_joker_s_text():
    card = Card("joker = 10♥")
    assert (card, card.face, card.as_held, card.rank, int(card)) == ("JK=TH", "TH", "JK", "T", 52)
    assert [str(Move(n)) for n in (416, 417, 884)] == [
        "discard JK",
        "meld JK=AD AH AS",
        "layoff JK=KS low",
    ]
    assert playing("2C").view(0).points("JK JK=2H") == 30


def test_a_joker_is_named_only_where_there_is_a_choice():
    game = playing("7C 9C 7D JK JK")
    with pytest.raises(IllegalMove, match="meld 7C 7D JK=7[HS] or meld 7C 7D JK=7[HS]"):  # noqa: RUF043
        game.play("meld 7C 7D JK")
    game.play("meld 9C JK 7C")
    game.play("layoff JK low")
    assert game.view(0).melds == (("JK=6C", "7C", "JK=8C", "9C"),)
    assert game.view(1).tabled_by == ((0, 0, 0, 0),)


def test_long_melds_with_jokers():
    game = playing("4H 5H 7H JK JK 2C")
    assert list(map(str, meld_moves(game, "4H 5H JK 7H"))) == ["meld 4H 5H JK=6H", "layoff 7H high"]
    assert {" ".join(meld) for meld in meld_ways(game, "4H 5H 7H JK JK")} == {
        "JK=3H 4H 5H JK=6H 7H",
        "4H 5H JK=6H 7H JK=8H",
    }
    game = playing("8S JK 2C", melds=["4S 5S 6S"])
    assert list(map(str, lay_off_moves(game, "4S 5S 6S", "8S JK"))) == [
        "layoff JK=7S high",
        "layoff 8S high",
    ]
    with pytest.raises(IllegalMove, match="say which card"):
        lay_off_moves(game, "4S 5S 6S", "JK")


@pytest.mark.parametrize("aces", [("JK=AH", "AH"), ("AH", "JK=AH")])
def test_either_ace_of_a_run_of_fourteen_may_be_the_joker(aces):
    meld = " ".join([aces[0], *(rank + "H" for rank in "23456789TJQK"), aces[1]])
    assert playing("2C", melds=[meld]).position()["melds"] == [meld]


def test_an_end_that_two_melds_share_keeps_a_barred_joker_from_being_stranded():
    rules, shared = "classic:jokers=2,decks=2", ["7C 7D 7H", "7C 7D 7H"]
    for melds, may in ((shared, True), (shared[:1], False)):
        game = playing("7S JK", rules, melds=melds, barred="JK")
        assert ("layoff 7S set" in game.legal_moves()) == may


def test_no_take_is_deeper_than_102():
    position = {"hands": ["JK", "JK"], "melds": ["2C 3C 4C"], "rest": "pile"}
    game = Game.from_position(position, "pagat:decks=2")
    assert len(game.view(0).pile) == 103 and game.legal_moves()[-2:] == [
        Move("take 102"),
        Move("pass"),
    ]


@pytest.mark.parametrize(
    ("position", "move", "reason"),
    [
        ({}, "meld 5H JK=6H JK=7H", "one joker at most"),
        ({}, "meld 5H 6H JK=9H", "neither a set"),
        ({"owed": "5H", "melds": ["2H 3H 4H"]}, "layoff JK=5H high", "does not pay for it"),
        ({"phase": "draw", "rest": "pile"}, "draw", "the stock is empty"),
        ({"phase": "call", "discarder": 1, "pile": "8C 8D 8S"}, "take 1", "call take 3, or pass"),
    ],
)
def test_refusals(position, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        playing("5H 6H JK JK 2C", **position).play(move)


def test_joker_moves_are_refused_without_jokers():
    with pytest.raises(IllegalMove, match="Without jokers"):
        playing("2C", "classic").play("discard JK")


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ({"pile": "JK JK JK"}, "jokers is 2"),
        ({"pile": "JK=7H"}, "write JK=7H as JK"),
        ({"melds": ["7C 7D JK"]}, "say which card"),
        ({"totals": [1, 2, 3, 2]}, "the same for partners"),
    ],
)
def test_positions_that_are_refused(position, reason):
    with pytest.raises(InputError, match=reason):
        Game.from_position({"hands": [2, 2, 2, 2]} | position, PARTNERS)


@pytest.mark.parametrize("reward", rummy_env.REWARDS)
def test_partners_are_paid_alike_and_win_together(reward):
    game = played(PARTNERS, 3)
    record = Record.from_json(Record.of(game).to_json())
    paid = record.to_arrays(reward=reward)["rewards"].sum(axis=0)
    lead = 1 - 2 * game.winner if reward == "win" else (game.totals[0] - game.totals[1]) / 100
    assert paid == pytest.approx([lead, -lead] * 2)
    assert game.winners == game.view(3).winners == (game.winner, game.winner + 2)
    assert "win" in str(game).splitlines()[0] and game.view(3).partner == 1


def test_arrays_count_jokers_in_a_53rd_place():
    game = playing("JK JK 2C", stock="3C")
    views, batch = Views.of([game.view(0), game.view(1)]), Batch.from_games([game])
    assert views.hand[:, 52].tolist() == [2, 0] and views.unseen[:, 52].tolist() == [0, 2]
    assert batch.state_space.contains(batch.state()[0]) and batch.action_space.n == 885
    plain = Views.of([Game(seed=0).view(0)])
    assert np.array_equal(plain.encode(extended=True)[0][:, 149:], plain.observations())
