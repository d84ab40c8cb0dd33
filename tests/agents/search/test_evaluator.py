"""The evaluator of moves: its worlds, its policy and its horizon."""

import numpy as np
import pytest

from rummy_agents import Payoff, load
from rummy_agents.search import Rivals, Worlds, after_rounds, evaluate_moves
from rummy_env import Game, IllegalMove, InputError, Move, Rules
from rummy_env.sim import CALLER, Stepper, Task

CHAMPION, GREEDY = load("champion"), load("greedy")
DRAW, FATAL = Move("draw"), Move("discard 9H")
RISKY = {"hands": ["9H 2C", "7H 8H"], "known": ["", "7H 8H"], "totals": [400, 490], "phase": "play"}


class Clock:
    """A policy whose value says whose view it was, and after how many turns."""

    def judge(self, views):
        return GREEDY.act(views), 1000.0 * (100 * views.seat + views.turns)


def stopped_at(horizon, seat=0):
    game = Game.from_position({"hands": [13, 13, 13], "to_move": seat}, Rules(players=3))
    worlds = Worlds.sample([game.view(seat)], 4)
    rewards = evaluate_moves(worlds, [0], [DRAW], Clock(), horizon).rewards
    (value,) = set((rewards / 1000).round().ravel().tolist())
    return divmod(value, 100)


def test_play_stops_at_the_mover_s_own_turn_after_that_many_rounds():
    assert stopped_at(after_rounds(1)) == (0, 3)
    assert stopped_at(after_rounds(2), seat=1) == (1, 6)


def test_any_function_is_a_horizon():
    assert stopped_at(lambda views, turns: turns >= 0) == (0, 0)
    assert stopped_at(lambda views, turns: (turns > 0) & (views.phase == 1)) == (0, 3)


def test_a_horizon_that_never_stops_plays_the_deal_out():
    worlds = Worlds.sample([Game(seed=1).view(0)], 4)
    never = evaluate_moves(worlds, [0], [DRAW], CHAMPION, lambda views, turns: turns < 0)
    assert np.array_equal(never.points, evaluate_moves(worlds, [0], [DRAW], CHAMPION).points)


def test_each_move_meets_the_worlds_of_its_own_position():
    views = [Game(seed=seed).view(0) for seed in (1, 2)]
    both = evaluate_moves(Worlds.sample(views, 8, [5, 6]), [1, 0, 1], [DRAW] * 3, GREEDY).points
    alone = evaluate_moves(Worlds.sample(views[1:], 8, [6]), [0], [DRAW], GREEDY).points
    assert both.shape == (3, 8) and both[0].std() > 0
    assert both[0].tolist() == both[2].tolist() == alone[0].tolist() != both[1].tolist()


def test_running_games_are_worlds_and_are_left_as_they_were():
    stepper = Stepper(Task(), 3)
    stepper.start(stepper.rows, np.arange(3, dtype=np.uint64))
    before = stepper.games.records.tobytes()
    outcomes = evaluate_moves(Worlds(stepper.games), [2], [DRAW], GREEDY)
    assert stepper.games.records.tobytes() == before
    game = stepper.game(2)
    game.play(DRAW)
    while not game.deal_scores:
        game.play(GREEDY.choose(game.view(game.to_move)))
    own, other = game.deal_scores[0]
    assert outcomes.points.tolist() == [[own - other]]
    assert outcomes.rewards == pytest.approx(outcomes.points / 100)


@pytest.mark.parametrize("horizon", [after_rounds(1), None])
def test_rivals_play_their_own_seats(horizon):
    def blind(view):
        return view.legal_moves()[0 if view.phase == "draw" else -1]

    worlds = Worlds.sample([Game.from_position(RISKY).view(0)], 8)
    modelled, known = (
        evaluate_moves(worlds, [0], [FATAL], CHAMPION, horizon, rivals=rivals)
        for rivals in (None, Rivals([blind], np.array([[CALLER, 0]])))
    )
    assert modelled.rewards == pytest.approx(-0.26)  # 24 tabled, and 2 caught
    assert not modelled.win_chances.any() and known.rewards.mean() > -0.26


def test_a_payoff_of_matches_plays_whole_matches_and_has_no_points():
    worlds = Worlds.sample([Game("classic:target=200", 1).view(0)], 16)
    outcomes = evaluate_moves(worlds, [0], [DRAW], GREEDY, payoff=Payoff("match", "win", 0))
    assert set(outcomes.rewards.ravel()) == {-1, 1}
    assert np.array_equal(outcomes.rewards > 0, outcomes.win_chances == 1)
    with pytest.raises(InputError, match="points need"):
        _ = outcomes.points


def test_refusals():
    game = Game(seed=1)
    worlds = Worlds.sample([game.view(0)], 2)
    for positions in ([1], [-1], [0, 0], 0):
        with pytest.raises(InputError, match="one position for each action"):
            evaluate_moves(worlds, positions, [DRAW], GREEDY)
    with pytest.raises(InputError, match="at least one move"):
        evaluate_moves(worlds, [], [], GREEDY)
    for action in (Move("take 2"), 10**6):
        with pytest.raises(IllegalMove):
            evaluate_moves(worlds, [0], [action], GREEDY)
    with pytest.raises(InputError, match="needs a policy with a value"):
        evaluate_moves(worlds, [0], [DRAW], GREEDY, after_rounds(1))
    for seating in ([[CALLER, 1]], [[CALLER, -2]], [CALLER, 0]):
        with pytest.raises(InputError, match="seating must be"):
            evaluate_moves(worlds, [0], [DRAW], GREEDY, rivals=Rivals([GREEDY], seating))
    with pytest.raises(InputError, match="not to move"):
        Worlds.sample([game.view(1)])
    with pytest.raises(InputError, match="rounds must be"):
        after_rounds(0)
