"""Observations say what their layout says, and fit their spaces."""

import numpy as np
import pytest

import rummy_env
from playing import VARIED_RULES, walk
from rummy_env import Game, Move, observation_layout
from rummy_env.game.cards import DECK


def cards(plane):
    return tuple(card for card in DECK for _ in range(plane[int(card)]))


def number(digits):
    return int(digits.astype(int) @ [1000, 100, 10, 1])


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_view_can_be_read_back_from_the_observation(rules):
    layout = observation_layout(rules.players)
    space = rummy_env.env(rules, observation="meld_aware").observation_space("player_0")
    for count, game in enumerate(walk(rules, 11, style="random")):
        view = game.view(count % rules.players)
        field = {name: view.observation()[place] for name, place in layout.items()}
        depths = {d: DECK[c] for p in ("pile", "twin") for c, d in enumerate(field[f"{p}_depth"])}
        assert tuple(depths[depth] for depth in range(field["pile_size"][0], 0, -1)) == view.pile
        assert cards(field["hand"]) == view.hand
        assert sorted(cards(field["table"])) == sorted(card for m in view.melds for card in m)
        assert {end: cards(field[f"{end}_ends"]) for end in view.open_ends} == view.open_ends
        assert cards(field["owed"]) == (view.owed,) * bool(view.owed)
        assert cards(field["barred"]) == (view.barred,) * bool(view.barred)
        assert (number(field["turns"]), field["stock_size"][0]) == (view.turns, view.stock_size)
        for place in range(rules.players):
            seat = (view.seat + place) % rules.players
            for name in ("known", "thrown", "passed"):
                assert cards(field[f"{name}_{place}"]) == getattr(view, name)[seat]
            assert number(field[f"total_{place}"]) == view.totals[seat]
            assert number(field[f"melded_{place}"]) == view.melded[seat]
            assert field[f"hand_size_{place}"][0] == view.hand_sizes[seat]
        assert list(map(Move, view.action_mask().nonzero()[0])) == view.legal_moves()
        rich = view.observation("meld_aware")
        assert space["observation"].contains(rich)
        assert np.array_equal(rich[-len(view.observation()) :], view.observation())


def test_meld_aware_features():
    position = {"hands": ["7C 7D 9S TS 2H", "KC QC"], "pile": "7H 3D", "known": ["", "KC QC"]}
    observation = Game.from_position(position).view(0).observation("meld_aware")
    field = {name: observation[at] for name, at in observation_layout(2, "meld_aware").items()}
    assert cards(field["makes_set"]) == ("7H", "7S")
    assert cards(field["makes_run"]) == ("8S", "JS")
    assert cards(field["offers_meld"]) == ("AC", "JC")
    seven = int(DECK[DECK.index("7H")])
    taken = [field[name][seven] for name in ("take_points", "take_leftover", "take_cards_left")]
    assert taken == [11, 12, 4]  # 21 points tabled and 24 left, in units of two


def test_extreme_scores_stay_inside_the_space():
    position = {"hands": ["2C", "3C"], "totals": [-(10**8), 10**8], "deals": 10**6}
    space = rummy_env.env(observation="meld_aware").observation_space("player_0")["observation"]
    assert space.contains(Game.from_position(position).view(0).observation("meld_aware"))
