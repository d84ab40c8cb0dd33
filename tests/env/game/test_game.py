"""`Game`: notation, refusals, positions, copies and deals."""

import copy
import json
import pickle

import numpy as np
import pytest

from playing import played, walk
from rummy_env import NUM_ACTIONS, Game, IllegalMove, Move, Rules


def test_every_action_has_one_text_that_reads_back():
    texts = [str(Move(action)) for action in range(NUM_ACTIONS)]
    assert len(set(texts)) == NUM_ACTIONS
    assert [Move(f" {text.swapcase()} ") for text in texts] == list(range(NUM_ACTIONS))


@pytest.mark.parametrize("move", ["draw", 0, np.int32(0), np.array(0), Move("DRAW")])
def test_play_takes_any_form_of_a_move(move):
    game = Game(seed=0)
    game.play(move)
    assert game.moves == [Move("draw")]
    assert game.moves[0] and f"{game.moves[0]:>5}" == " draw"


@pytest.mark.parametrize("move", [-1, NUM_ACTIONS, 2**70, 0.0, None, False, "", "take x", [0]])
def test_what_is_no_move_is_illegal(move):
    with pytest.raises(IllegalMove, match="not a move"):
        Game(seed=0).play(move)


TABLE = {"hands": ["7C 7D 2H 7H 8H", "KC 4S"], "melds": ["4H 5H 6H"], "phase": "play"}


@pytest.mark.parametrize(
    ("position", "rules", "move", "reason"),
    [
        ({"owed": "7H"}, {}, "discard 2H", "7H is owed: meld it before discarding"),
        ({"owed": "7C"}, {}, "layoff 7H high", "7C is owed: play it before any other card"),
        ({"owed": "7H"}, {"preset": "family"}, "layoff 7H high", "ask for a new meld"),
        ({"barred": "2H"}, {}, "discard 2H", "2H was just taken"),
        ({}, {}, "discard KC", "you do not hold KC"),
        ({}, {}, "layoff 8H high", "8H does not fit above any run"),
        ({}, {}, "draw", "already drawn"),
        ({}, {}, "meld 7C 7D 7H 7S", "exactly three cards"),
        ({"phase": "draw"}, {}, "discard 2H", "a turn starts with a draw"),
        ({"phase": "draw", "pile": "JS 3D"}, {}, "take 2", "JS would be owed"),
        ({"phase": "draw", "pile": "JS"}, {}, "take 2", "the pile has only 1"),
        ({"hands": ["7H", "KC"]}, {"boathouse": True}, "layoff 7H high", "end with a discard"),
        ({"hands": ["7H 2C", "KC"], "barred": "2C"}, {}, "layoff 7H high", "leave you only 2C"),
        ({"hands": ["KC AC 2C", "4S"]}, {}, "meld KC AC 2C", "never turns the corner"),
        ({"phase": "over"}, {}, "draw", "the match is over"),
    ],
)
def test_refusals_give_the_reason(position, rules, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        Game.from_position(TABLE | position, rules).play(move)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"hands": ["7C"]}, "each of the 2 seats"),
        ({"pile": "7C"}, "7C is named 2 times"),
        ({"melds": ["KS AS 2S"]}, "not a set or a run"),
        ({"melds": ["9C 9D"]}, "not a set or a run"),
        ({"known": ["KC", ""]}, "does not hold"),
        ({"owed": "KC"}, "owed must be a card that seat 0 holds"),
        ({"owed": "7C", "barred": "2H"}, "cannot both"),
        ({"barred": "2H", "phase": "draw"}, "belongs to phase play"),
        ({"hands": ["7C", ""]}, "is empty"),
        ({"phase": "draw", "rest": "pile"}, "the stock is empty"),
        ({"phase": "call", "discarder": 1, "pile": "3H"}, "needs rummy_call"),
        ({"owed": "2H"}, "no legal move"),
        ({"totals": [0, 1e99]}, r"totals\[1\] must be a whole number"),
        ({"pille": ""}, "did you mean 'pile'"),
    ],
)
def test_refused_positions(changes, reason):
    with pytest.raises(ValueError, match=reason):
        Game.from_position(TABLE | changes)


@pytest.mark.parametrize(
    ("run", "ends"),
    [("A23456789TJQK", ["high"]), ("23456789TJQKA", ["low"]), ("A23456789TJQKA", [])],
)
def test_the_ace_of_a_long_run(run, ends):
    meld = " ".join(rank + "H" for rank in run)
    game = Game.from_position({"hands": ["2C", "3C"], "melds": [meld]}, Rules(decks=2))
    assert game.position()["melds"] == [meld]
    assert [end for end, cards in game.view(0).open_ends.items() if cards] == ends


def test_a_position_file_with_a_byte_order_mark(tmp_path):
    path = tmp_path / "position.json"
    path.write_text(json.dumps({"Hands": ["10♥, j♥", "2c"]}, indent=1), "utf-8-sig", newline="\r\n")
    assert Game.from_position(path).view(0).hand == ("TH", "JH")


def test_deals_depend_on_the_seed_alone():
    def later_deals(style):
        starts = {}
        for game in walk(Rules(refill_stock=True, max_deals=3, target=10_000), 5, 5000, style):
            starts.setdefault(len(game.deal_scores), game.position()["stock"])
        return [starts[deal] for deal in range(3)]

    assert later_deals("random") == later_deals("meld-eager")
    assert len(set(later_deals("random"))) == 3


def test_the_shuffle_is_even():
    first_discards = [int(Game(seed=seed).view(0).pile[0]) for seed in range(5200)]
    chi_square = ((np.bincount(first_discards, minlength=52) - 100) ** 2 / 100).sum()
    assert 25 < chi_square < 88  # 51 degrees of freedom, 0.1% in each tail


@pytest.mark.parametrize("clone", [Game.copy, copy.copy, copy.deepcopy, pickle.dumps])
def test_copies_are_independent(clone):
    game = played(Rules(), 3, moves=21)
    twin = pickle.loads(clone(game)) if clone is pickle.dumps else clone(game)
    before = game.position()
    while len(twin.deal_scores) < 2:
        twin.play(twin.legal_moves()[-1])
    assert game.position() == before
    for move in twin.moves[21:]:
        game.play(move)
    assert (game.position(), game.deal_scores) == (twin.position(), twin.deal_scores)


def test_a_view_is_immutable_and_keeps_the_history():
    game = Game.from_position({"hands": ["7C 7D 2H", "KC 4S"], "pile": "7H 3D", "stock": "9S"})
    before = game.view(1)
    for move in ("take 2", "meld 7C 7D 7H", "discard 2H", "draw"):
        game.play(move)
    view = game.view(1)
    assert (view.known, view.thrown, view.passed) == ((("3D",), ()), (("2H",), ()), ((), ("2H",)))
    assert before.pile == ("7H", "3D")
    with pytest.raises(AttributeError):
        view.hand = ()
