"""Positions as a player knows them, and advice in them."""

import json

import pytest

from playing import VARIED_RULES, walk
from rummy_agents import load
from rummy_agents.review import advise, position_of, view_of
from rummy_agents.review.positions import check_melded
from rummy_env import Game, InputError

CHAMPION = load("champion")
CAN_GO_OUT = {"hands": ["KC KD 4H", 9], "pile": "2S KH"}


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_a_position_holds_all_that_the_mover_knows(rules):
    for game in walk(rules, seed=3, moves=60):
        if not game.over:
            view = game.view(game.to_move)
            position = json.loads(json.dumps(position_of(view)))
            assert view_of(position) == view
            assert sum(isinstance(hand, str) for hand in position["hands"]) == 1


def test_a_seat_with_points_has_opened():
    view = view_of({"hands": ["2C", 3], "totals": [45, 0]}, "classic:opening_points=30")
    assert view.opened == (True, False)


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ({"pile": "2S"}, "needs hands"),
        ({"hands": ["7C"]}, "needs hands"),
        ({"hands": [9, "7C 7D"]}, "set to_move"),
        ({"hands": ["7C", 9], "phase": "over"}, "match is over"),
        ({"hands": ["7C", 9], "rules": "classic:players=3"}, "players to 3"),
        (["7C", 9], "expected a table"),
    ],
)
def test_refusals(position, reason):
    with pytest.raises(InputError, match=reason):
        advise(position)


@pytest.mark.parametrize("adviser", [CHAMPION, "greedy"])
def test_the_best_move_comes_first_with_the_rest_of_its_turn(adviser):
    advice = advise(CAN_GO_OUT, adviser, samples=16)
    best, other = advice.moves
    assert [*map(str, (best.move, *best.then))] == ["take 1", "meld KC KD KH", "discard 4H"]
    assert (str(other.move), other.then, best.cost) == ("draw", (), 0)
    assert other.cost == pytest.approx(best.value - other.value) and other.cost > 20
    assert advice == advise(CAN_GO_OUT, adviser, samples=16) != advise(CAN_GO_OUT, adviser, seed=1)
    assert advise(CAN_GO_OUT, adviser, samples=16, moves=1).moves == (best,)


def test_hidden_cards_change_no_advice():
    one, other = ({**CAN_GO_OUT, "hands": ["KC KD 4H", hand]} for hand in ("2C 3C", "AS AH"))
    assert advise(one, CHAMPION, samples=4) == advise(other, CHAMPION, samples=4)


@pytest.mark.parametrize("samples", [16, 256])
def test_a_flaw_in_the_values_does_not_put_off_going_out(samples):
    position = {"hands": ["QC QD QH", 2], "known": ["", "2S 3D"], "phase": "play"}
    best = advise(position, CHAMPION, samples=samples).moves[0]
    assert (str(best.move), best.value, best.error) == ("meld QC QD QH", 35, 0)


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_advice_can_be_followed(rules):
    for game in walk(rules, seed=1, moves=30):
        if len(game.moves) % 6 == 0 and not game.over:
            for option in advise(game.view(game.to_move), "expert", samples=2).moves:
                trial = Game.from_view(game.view(game.to_move), seed=9)
                for move in (option.move, *option.then):
                    trial.play(move)
                assert option.move.kind == "draw" or trial.view(0).phase != "play"


KINGS = {
    **{"hands": ["KC KD 4H 7S 8S 2D", 6], "pile": "2S 9S KH"},
    **{"melds": ["5C 6C 7C", "JC JD JH"], "melded": [18, 30]},
}


def test_a_point_more_in_the_totals_moves_no_value_beyond_its_error():
    before, after = (advise(KINGS | {"totals": [own, 269]}, samples=64).moves for own in (281, 282))
    one, other = (next(o for o in moves if str(o.move) == "take 1") for moves in (before, after))
    assert abs(one.value - other.value) < 2 * one.error


@pytest.mark.parametrize("changes", [{"melded": [180, 30]}, {"melded": [1, 47]}, {"melds": []}])
def test_points_that_the_melds_contradict_are_refused(changes):
    with pytest.raises(InputError, match="so the players cannot have tabled"):
        advise(KINGS | changes)


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_points_of_real_games_are_never_refused(rules):
    for game in walk(rules, seed=5, moves=600):
        check_melded(game.view(0))


def test_near_the_target_every_move_that_was_asked_for_is_listed():
    position = KINGS | {"totals": [470, 440], "phase": "play"}
    for seed in range(3):
        moves = advise(position, moves=100, samples=8, seed=seed).moves
        assert {option.move for option in moves} == set(view_of(position).legal_moves())
