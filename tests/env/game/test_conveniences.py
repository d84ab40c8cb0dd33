"""What a person at a Python prompt expects to work."""

import inspect
import pickle
from collections import Counter

import pytest

from playing import VARIED_RULES, played
from rummy_env import Batch, Card, Game, IllegalMove, InputError, Move, Rules, Views, meld_moves
from rummy_env.sim import Task

TWO_PLACES = {"hands": ["TC 4H 2D", 5], "melds": ["7C 8C 9C", "4C 4D 4S", "5H 6H 7H"]}


def test_a_hand_may_be_a_number():
    position = {"hands": ["7C 7D KS", 9, 2], "known": ["", "QH", ""], "pile": "2C"}
    games = [Game.from_position(position, Rules(players=3), seed) for seed in (0, 0, 1)]
    assert games[0].view(0).hand_sizes == (3, 9, 2) and games[0].view(0).stock_size == 37
    assert games[0].hands == games[1].hands != games[2].hands
    assert all("QH" in game.hands[1] for game in games)
    for hand, message in ((60, "only 51 are left"), (-1, "whole number"), (True, "whole number")):
        with pytest.raises(InputError, match=message):
            Game.from_position({"hands": ["7C", hand]})


def test_a_lay_off_needs_its_place_only_if_it_has_several():
    game = Game.from_position(TWO_PLACES | {"phase": "play"})
    moves = game.legal_moves()
    assert "layoff tc" in moves and "Discard 2d" in moves and Move("layoff TC high") in moves
    assert not any(text in moves for text in ("draw", "layoff 4H", "nonsense", None))
    with pytest.raises(IllegalMove, match="write layoff 4H set or layoff 4H low"):
        game.play("layoff 4H")
    with pytest.raises(IllegalMove, match="2D cannot be laid off"):
        game.play("layoff 2D")
    batch = Batch.from_games([game])
    batch.step(["layoff TC"])
    game.play("layoff TC")
    assert (game.moves[-1].place, Move("draw").place) == ("high", None)
    assert batch.game(0).position() == game.position()


def test_a_long_meld_becomes_its_moves():
    game = Game.from_position({"hands": ["4H 5H 6H 7H 8H KC", 5], "phase": "play", "owed": "8H"})
    moves = meld_moves(game.view(0), "8H 4H 5H 6H 7H")
    assert list(map(str, moves)) == ["meld 6H 7H 8H", "layoff 5H low", "layoff 4H low"]
    with pytest.raises(IllegalMove, match="do not hold 9H"):
        meld_moves(game, "7H 8H 9H")


def test_cards_are_checked():
    assert Card("10♥") == "TH" == pickle.loads(pickle.dumps(Card("th")))
    for text in ("XX", "", "7H 8H", 7):
        with pytest.raises(InputError):
            Card(text)


def test_options_inline(tmp_path):
    assert Rules.load("Family: rummy-call=TRUE, players=4") == Rules.preset(
        "family", rummy_call=True, players=4
    )
    (tmp_path / "a:b=c.toml").write_text("target = 50")
    assert Rules.load(str(tmp_path / "a:b=c.toml")).target == 50
    assert Rules.load(f"{tmp_path}/a:b=c.toml:target=9").target == 9
    assert Rules.load("house:opening_points=0").refill_stock
    with pytest.raises(InputError, match="did you mean 'players'"):
        Rules.load("classic:player=3")
    with pytest.raises(InputError, match="but 2 are to play"):
        Rules.load("classic:players=3", players=2)


def test_signatures_show_real_defaults():
    assert inspect.signature(Rules).parameters["target"].default == 500
    assert inspect.signature(Task).parameters["episode"].default == "match"


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_arrays_of_views_say_what_each_view_does(rules):
    def counts(cards):
        numbers = Counter(map(int, cards))
        return [numbers[card] for card in range(views.hand.shape[1])]

    games = [played(rules, seed, moves=25) for seed in range(4)]
    views = Views.of([game.view(1) for game in games])
    for row, (view, game) in enumerate(zip(views, games, strict=True)):
        assert views.hand[row].tolist() == counts(view.hand)
        assert views.table[row].sum() == sum(map(len, view.melds))
        hidden = Counter(game.position()["stock"].split())
        for seat in set(range(rules.players)) - {1}:
            hidden += Counter(game.hands[seat]) - Counter(view.known[seat])
        assert Counter(view.unseen) == hidden and views.unseen[row].tolist() == counts(view.unseen)
        assert [card for card in views.pile[row] if card >= 0] == list(map(int, view.pile))
        for name in ("known", "thrown", "passed"):
            assert getattr(views, name)[row].tolist() == list(map(counts, getattr(view, name)))
        for name in ("hand_sizes", "melded", "totals"):
            assert tuple(getattr(views, name)[row]) == getattr(view, name)
        for name in ("seat", "to_move", "stock_size", "turns", "deals"):
            assert getattr(views, name)[row] == getattr(view, name)
