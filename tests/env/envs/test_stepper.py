"""The stepper and a task's settings, as a user's own search or trainer uses them."""

import contextlib

import gymnasium
import numpy as np
import pytest

import rummy_env
from rummy_env import Batch, Game, IllegalMove, InputError, legal_move
from rummy_env.sim import CALLER, Stepper, Task, first_seeds


def last_move(view):
    return view.legal_moves()[-1]


def first_move(view):
    return view.legal_moves()[0]


@pytest.fixture
def stepper():
    stepper = Stepper(Task(episode="deal", reward="points"), 3)
    stepper.seating[:] = 0, 1
    stepper.start(stepper.rows, first_seeds(5, 3))
    return stepper


def test_seated_agents_play_as_they_would_in_single_games(stepper):
    agents = first_move, last_move
    for number, rows in stepper.turns():
        stepper.play_agent(agents[number], rows)
    assert stepper.ended_rows().tolist() == [0, 1, 2]
    for seed, rewards in zip((5, 6, 7), stepper.take_rewards(), strict=True):
        game = Game(seed=seed)
        while not game.deal_scores:
            game.play(agents[game.to_move](game.view(game.to_move)))
        lead = (game.totals[0] - game.totals[1]) / 100
        assert rewards == pytest.approx([lead, -lead])


def test_turns_stop_at_the_caller_s_seat(stepper):
    stepper.seating[:] = 0, CALLER
    for _, rows in stepper.turns():
        stepper.play_agent(last_move, rows)
    assert stepper.rows_awaiting(CALLER).tolist() == [0, 1, 2]
    assert [stepper.game(row).to_move for row in range(3)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("rows", "actions", "reason"),
    [
        ([0, 3], [0, 0], "out of range"),
        ([-1], [0], "out of range"),
        ([1, 1], [0, 0], "only once"),
        ([0, 1], [0], "one action for each row"),
        ([0], [-1], "-1 is not an action"),
        ([0, 1], [0, 400], "game 1: a turn starts with a draw"),
    ],
)
def test_bad_rows_and_actions_change_no_game(stepper, rows, actions, reason):
    before = stepper.games.records.tobytes()
    with pytest.raises(InputError, match=reason):
        stepper.play(np.array(rows), np.array(actions))
    assert stepper.games.records.tobytes() == before


def test_bad_rows_are_refused_wherever_rows_are_taken(stepper):
    with pytest.raises(InputError, match="out of range"):
        stepper.games.views(np.array([3]))
    with pytest.raises(InputError, match="out of range"):
        stepper.restart(np.array([3]))
    with pytest.raises(InputError, match="one seed for each row"):
        stepper.start(stepper.rows, first_seeds(0, 2))


def test_every_environment_takes_a_task():
    task = Task("family", observation="meld_aware")
    spaces = [
        Batch(task, 2).observation_space,
        rummy_env.env(task).observation_space("player_0")["observation"],
        gymnasium.make("rummy_env:Rummy500-v1", rules=task).observation_space,
        rummy_env.GymVectorEnv(2, first_move, task).single_observation_space,
    ]
    assert spaces == [task.observation_space()] * 4
    assert Batch(task, 2, dtype="float32").reset().observation.dtype == np.float32


def test_a_changed_task_follows_its_new_rules():
    changed = Task(reward="dense").changed(rules="pagat")
    assert changed.reward == "dense"
    assert changed.observation_space() == Task("pagat").observation_space()


def test_checking_a_move_agrees_with_the_legal_moves():
    game = Game.from_position({"hands": ["JK 7C 7D 7S 8C", 5], "phase": "play"}, "pagat")
    view, passed = game.view(0), []
    for action in range(game.rules.num_actions):
        with contextlib.suppress(IllegalMove):
            passed.append(legal_move(view, action))
    assert passed == view.legal_moves()


def test_a_move_can_be_checked_without_playing_it():
    game = Game(seed=0)
    assert str(legal_move(game.view(0), "DRAW")) == "draw"
    with pytest.raises(IllegalMove, match="starts with a draw"):
        legal_move(game.view(0), "discard 2C")
    with pytest.raises(IllegalMove, match="seat 1 is not to move"):
        legal_move(game.view(1), "draw")
