"""Observations say what their layout says, and fit their spaces."""

from collections import Counter, defaultdict

import numpy as np
import pytest

import rummy_env
from playing import VARIED_RULES, walk
from rummy_env import Game, Move, observation_layout
from rummy_env.game.cards import DECK


def cards(plane, jokers=0):
    return tuple(
        card for card, copies in zip(DECK, [*plane, jokers], strict=True) for _ in range(copies)
    )


def number(digits):
    return int(digits.astype(int) @ [1000, 100, 10, 1])


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_view_can_be_read_back_from_the_observation(rules):
    layout = observation_layout(rules)
    space = rummy_env.env(rules, observation="history").observation_space("player_0")
    for count, game in enumerate(walk(rules, 11, style="random")):
        view = game.view(count % rules.players)
        standard, field = view.observation(), defaultdict(lambda: np.zeros(8, np.int8))
        field |= {name: standard[place] for name, place in layout.items()}
        depths = {d: DECK[c] for p in ("pile", "twin") for c, d in enumerate(field[f"{p}_depth"])}
        depths |= dict.fromkeys(field["joker_depths"], "JK")
        assert tuple(depths[depth] for depth in range(field["pile_size"][0], 0, -1)) == view.pile
        assert cards(field["hand"], field["jokers_held"][0]) == view.hand
        tabled = [card for meld in view.melds for card in meld]
        assert Counter(cards(field["table"], field["jokers_tabled"][0])) == Counter(
            card.as_held for card in tabled
        )
        assert not rules.jokers or set(cards(field["named"])) == {
            c.face for c in tabled if c.is_joker
        }
        assert field["jokers_unseen"][0] == view.unseen.count("JK")
        assert number(field["idle_turns"][:4]) == view.idle_turns
        assert (view.seat + field["partner"][0]) % rules.players == (
            view.partner if rules.partners else view.seat
        )
        assert {end: cards(field[f"{end}_ends"]) for end in view.open_ends} == view.open_ends
        assert cards(field["owed"], field["joker_owed"][0]) == (view.owed,) * bool(view.owed)
        assert cards(field["barred"], field["joker_barred"][0]) == (view.barred,) * bool(
            view.barred
        )
        assert (number(field["turns"]), field["stock_size"][0]) == (view.turns, view.stock_size)
        for place in range(rules.players):
            seat = (view.seat + place) % rules.players
            for jokers in ("jokers_known", "joker_thrown", "joker_passed"):
                name = jokers.partition("_")[2]
                assert (
                    cards(field[f"{name}_{place}"], field[jokers][place])
                    == getattr(view, name)[seat]
                )
            assert number(field[f"total_{place}"]) == view.totals[seat]
            assert number(field[f"melded_{place}"]) == view.melded[seat]
            assert field[f"hand_size_{place}"][0] == view.hand_sizes[seat]
        assert list(map(Move, view.action_mask().nonzero()[0])) == view.legal_moves()
        rich, places = view.observation("history"), observation_layout(rules, "history")
        assert space["observation"].contains(rich)
        assert np.array_equal(np.concatenate([rich[places[name]] for name in layout]), standard)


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
