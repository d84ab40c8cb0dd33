"""The referee must pass the worked cases before it may judge the engine."""

import json
import random
from collections import Counter

import pytest

from paths import DATA
from referee import PACK, Referee, as_held, in_order, options, without

CASES = [
    case
    for name in ("rule-cases.json", "more-rule-cases.json", "new-rule-cases.json")
    for case in json.loads((DATA / name).read_text("utf-8"))
]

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
            assert (referee.deal_scores[-1] if referee.deal_scores else None) == expected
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


# What the worked cases leave open.


def played(rules, position, *moves):
    referee = Referee(options(**rules), position)
    for move in moves:
        referee.play(move)
    return referee


@pytest.mark.parametrize(
    ("overrides", "decks", "jokers"),
    [({"players": 4}, 1, 2), ({"players": 5}, 2, 4), ({"decks": 2}, 2, 4), ({"jokers": 0}, 1, 0)],
)
def test_pagat_has_two_jokers_for_each_deck(overrides, decks, jokers):
    rules = options("pagat", **overrides)
    assert (rules["decks"], rules["jokers"]) == (decks, jokers)


def test_a_missing_option_is_off():
    rules = options()
    del rules["jokers"], rules["partners"], rules["ace_points"]
    assert Referee(rules, {"hands": ["2C", "3C"]}).rules == options()


def test_a_joker_comes_last_in_a_hand_and_in_its_own_place_in_a_set():
    position = {"hands": ["JK JK KS 2C", "KC"], "melds": ["7C 7H 7S"], "phase": "play"}
    after = played({"jokers": 2}, position, "layoff JK=7D set").position()
    assert (after["hands"][0], after["melds"]) == ("2C KS JK", ["7C JK=7D 7H 7S"])


def test_a_joker_below_the_two_counts_15():
    position = {"hands": ["JK 2C 3C 9S", "KC"], "phase": "play"}
    assert played({"jokers": 1}, position, "meld JK=AC 2C 3C").melded == [20, 0]


def test_no_take_is_deeper_than_102_cards():
    rules = {"decks": 2, "jokers": 4}
    referee = played(rules, {"hands": ["2C", "3C"], "stock": "4C", "rest": "pile"})
    assert len(referee.pile) == 105
    assert "take 102" in referee.legal_moves()
    assert "take 103" not in referee.legal_moves()


@pytest.mark.parametrize(
    ("pile", "calls"),
    [("8C JK", {"take 3"}), ("JK 8C", {"take 3"}), ("8C JK JK", {"take 4"}), ("JK JK", set())],
)
def test_one_joker_in_the_pile_helps_to_make_a_card_callable(pile, calls):
    position = {"hands": ["8S 2C", "KC"], "pile": pile, "phase": "play"}
    referee = played({"preset": "pagat"}, position, "discard 8S")
    assert (referee.legal_moves() - {"pass"} if referee.phase == "call" else set()) == calls


ONE_SHORT_OF_A_CALL = {"hands": ["7H 9S", "KC"], "melds": ["4H 5H 6H"], "phase": "play"}


def test_a_called_top_card_is_owed():
    position = ONE_SHORT_OF_A_CALL | {"idle_turns": 3}
    referee = played({"preset": "pagat"}, position, "discard 7H", "take 1")
    assert (referee.owed, referee.barred, referee.discarder) == ("7H", None, None)
    assert referee.idle_turns == 0


def test_a_rummy_call_averts_a_stalemate():
    rules = {"rummy_call": True, "stalemate_turns": 3}
    position = ONE_SHORT_OF_A_CALL | {"idle_turns": 3}
    assert played(rules, position, "discard 7H", "layoff 7H high").ending is None
    assert played(rules, position, "discard 7H", "pass").ending == "stalemate"


def test_a_rummy_call_names_a_joker():
    position = ONE_SHORT_OF_A_CALL | {"hands": ["JK 9S", "KC"]}
    referee = played({"rummy_call": True, "jokers": 1}, position, "discard JK")
    assert referee.legal_moves() == {"pass", "layoff JK=3H low", "layoff JK=7H high"}


@pytest.mark.parametrize(
    ("rules", "changes", "moves", "ending"),
    [
        ({}, {}, [], None),
        ({}, {"hands": ["7H", "KC"], "turns": 199}, [], "out"),
        ({}, {"rest": "pile"}, [], "stock"),
        ({}, {"rest": "pile", "turns": 199}, [], "turn_cap"),
        ({"play_past_stock": True}, {"rest": "pile"}, ["pass"], "stock"),
        ({"preset": "pagat"}, {"idle_turns": 20}, [], "stalemate"),
        ({"preset": "pagat"}, {"idle_turns": 20, "turns": 199}, [], "turn_cap"),
    ],
)
def test_ending(rules, changes, moves, ending):
    referee = played(rules, ONE_SHORT_OF_A_CALL | changes, "discard 7H", *moves)
    assert (referee.ending, referee.idle_turns) == (ending, 0)


@pytest.mark.parametrize(
    ("totals", "winners"), [([480, 0] * 2, [0, 2]), ([480, 510] * 2, []), ([0, 0] * 2, [])]
)
def test_a_side_opens_and_wins_together(totals, winners):
    rules = {"players": 4, "partners": True, "opening_points": 30, "going_out_bonus": 10}
    position = {"hands": ["2C", "KC", "5D", "3H"], "melded": [10, 20, 15, 0], "phase": "play"}
    referee = played(rules, position | {"totals": totals}, "discard 2C")
    assert (referee.deal_scores, referee.opened) == ([[30, 0, 30, 0]], [True, False] * 2)
    assert referee.winners == winners


# No taking back.


@pytest.mark.parametrize("preset", ["classic", "family", "pagat"])
def test_no_preset_takes_back_but_rules_from_before_the_option_do(preset):
    rules = options(preset)
    assert rules.pop("take_back") is False
    assert Referee(rules, {"hands": ["2C", "3C"]}).rules["take_back"] is True


@pytest.mark.parametrize("take_back", [False, True])
@pytest.mark.parametrize(("card", "thrown"), [("2D", "KC AD 2D TD JK"), ("TD", "KC AD TD JK")])
def test_thrown_lists_each_card_once_and_in_order(take_back, card, thrown):
    rules = {"jokers": 1, "take_back": take_back}
    position = {"hands": ["2D TD", "4S"], "thrown": ["JK TD AD KC", ""], "phase": "play"}
    assert played(rules, position, f"discard {card}").position()["thrown"] == [thrown, ""]


def test_a_thrown_joker_makes_every_joker_owed():
    # Seat 0's joker is buried, and seat 1 throws the other one.
    position = {"hands": ["JK 7C 8C 2D", "JK 4S"], "stock": "KH", "phase": "play"}
    referee = played({"jokers": 2}, position, "discard JK", "draw", "discard JK", "take 1")
    assert (referee.owed, referee.barred, referee.pile) == ("JK", None, ["JK"])
    assert referee.legal_moves() == {"meld JK=6C 7C 8C", "meld 7C 8C JK=9C"}


def test_a_refilled_stock_does_not_wipe_the_slate():
    # The 2C is shuffled into the stock, drawn by seat 1 and thrown again.
    position = {"hands": ["2C 9S 5D", "KH 4S"], "stock": "8D", "rest": "pile", "phase": "play"}
    referee = played({"refill_stock": True}, position, "discard 2C", "draw")
    stock = " ".join(["QC", "2C", *without(referee.pile, ["QC", "2C"])])
    referee.play("discard 8D", lambda: {"stock": stock})
    for move in ("draw", "discard QC", "draw", "discard 2C"):
        referee.play(move)
    assert referee.position()["thrown"] == ["2C QC", "2C 8D"]
    assert referee.legal_moves() == {"draw"}


@pytest.mark.parametrize(("max_deals", "thrown"), [(2, ["", ""]), (1, ["2C 9D", "5H"])])
def test_a_new_deal_wipes_the_slate_and_the_end_of_the_match_does_not(max_deals, thrown):
    position = {"hands": ["2C", "KH 4S"], "thrown": ["9D", "5H"], "phase": "play"}
    assert played({"max_deals": max_deals}, position, "discard 2C").position()["thrown"] == thrown


def test_a_called_card_stays_thrown():
    referee = played({"rummy_call": True}, ONE_SHORT_OF_A_CALL, "discard 7H", "layoff 7H high")
    assert referee.position()["thrown"] == ["7H", ""]


THROWN_ON_TOP = {"hands": ["7C 7D 9S", "KC"], "pile": "7H", "thrown": ["7H", ""]}


@pytest.mark.parametrize(("take_back", "idle_turns"), [(False, 0), (True, 4)])
def test_taking_a_card_back_is_idle_only_if_it_is_free(take_back, idle_turns):
    referee = played({"take_back": take_back}, THROWN_ON_TOP | {"idle_turns": 3}, "take 1")
    assert referee.idle_turns == idle_turns


def test_take_back_frees_nothing_without_the_free_top_card():
    referee = played({"preset": "family", "take_back": True}, THROWN_ON_TOP, "take 1")
    assert (referee.owed, referee.barred) == ("7H", None)


@pytest.mark.parametrize(
    "rules",
    [
        options("pagat", players=6, partners=True),
        options("family", jokers=4, rummy_call=True, play_past_stock=True, refill_stock=True),
    ],
)
def test_random_play_always_has_a_move_and_keeps_the_pack(rules):
    rng = random.Random(0)
    pack = PACK * rules["decks"] + ["JK"] * rules["jokers"]
    cards = rng.sample(pack, len(pack))
    seats = range(rules["players"])
    hands = [" ".join(cards.pop() for _ in range(rules["hand_size"])) for _ in seats]
    referee = Referee(rules, {"hands": hands, "stock": " ".join(cards)})
    for _ in range(500):
        if referee.over:
            break
        referee.play(rng.choice(sorted(referee.legal_moves())))
        places = [*referee.hands, *referee.melds, referee.pile, referee.stock]
        assert Counter(as_held(card) for place in places for card in place) == Counter(pack)


# Short decks and hands of two.

MINI = {"preset": "mini"}


def test_mini_is_classic_with_six_changes():
    deck = {"ranks": 3, "suits": 3, "hand_size": 2}
    assert options("mini") == options(
        **deck, free_top_card=False, stock_out_penalty=True, target=100
    )


def test_rules_from_before_short_decks_have_the_whole_pack():
    rules = options()
    del rules["ranks"], rules["suits"]
    assert Referee(rules, {"hands": ["2C", "3C"]}).all_cards == PACK


@pytest.mark.parametrize(
    ("rules", "rest"),
    [
        (MINI, "3C AD 2D 3D AH 2H 3H"),
        (MINI | {"suits": 2}, "3C AD 2D 3D"),
        (MINI | {"ranks": 6, "suits": 1}, "3C 4C 5C 6C"),
    ],
)
def test_a_short_deck_has_the_lowest_ranks_of_the_first_suits(rules, rest):
    assert played(rules, {"hands": ["AC", "2C"]}).position()["stock"] == rest


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"ranks": 2}, "ranks must be"),
        ({"ranks": 14}, "ranks must be"),
        ({"suits": 0}, "suits must be"),
        ({"suits": 5}, "suits must be"),
        ({"hand_size": 1}, "hand_size must be"),
        ({"hand_size": 21}, "hand_size must be"),
        ({"ranks": 13, "decks": 2}, "a single one"),
        ({"suits": 4, "jokers": 1}, "without jokers"),
        ({"hand_size": 4}, "no stock"),
    ],
)
def test_a_deck_that_the_rules_forbid_is_refused(changes, reason):
    with pytest.raises(ValueError, match=reason):
        played(MINI | changes, {"hands": ["AC", "2C"]})


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"hands": ["AC", "4C"]}, "not in the deck"),
        ({"pile": "AS"}, "not in the deck"),
        ({"stock": "JK"}, "not in the deck"),
        ({"melds": ["3C 3D 3S"]}, "not in the deck"),
        ({"known": ["4C", ""]}, "not in the deck"),
        ({"thrown": ["", "KH"]}, "not in the deck"),
        ({"owed": "4C", "phase": "play"}, "not in the deck"),
        ({"pile": "AC"}, "too often"),
    ],
)
def test_a_position_with_a_card_that_the_deck_lacks_is_refused(changes, reason):
    with pytest.raises(ValueError, match=reason):
        played(MINI, {"hands": ["AC", "2C"]} | changes)


@pytest.mark.parametrize(
    ("ranks", "run", "lay_offs"), [(13, "JC QC KC", {"layoff AC high"}), (12, "TC JC QC", set())]
)
def test_an_ace_is_high_only_above_a_king(ranks, run, lay_offs):
    position = {"hands": ["AC", "2C"], "melds": [run], "phase": "play"}
    referee = played(MINI | {"ranks": ranks, "suits": 1}, position)
    assert referee.legal_moves() == {"discard AC"} | lay_offs


def after_a_mini_deal(changes):
    referee = played(MINI, {"hands": ["2C", "3H"], "phase": "play"})
    dealt = {"hands": ["AC 3H", "2C 2D"], "pile": "AH", "stock": "3D AD 2H 3C"}
    referee.play("discard 2C", lambda: dealt | changes)
    return referee.position()


def test_mini_deals_hands_of_two():
    assert after_a_mini_deal({})["hands"] == ["AC 3H", "2C 2D"]
    with pytest.raises(AssertionError, match="a deal gave hands of"):
        after_a_mini_deal({"hands": ["AC 3D 3H", "2C 2D AD"], "stock": "2H 3C"})


@pytest.mark.parametrize("last", ["4C", "3S", "2H", "", "3C 4C"])
def test_a_deal_must_hold_exactly_the_short_deck(last):
    with pytest.raises(AssertionError, match="a deal changed the pack"):
        after_a_mini_deal({"stock": f"3D AD 2H {last}"})
