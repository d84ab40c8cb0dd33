"""The Gymnasium views, single and vectorised."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rummy_agents
from playing import some_legal
from rummy_env import IllegalMove, InputError, Move, Rules

ID = "rummy_env:Rummy500-v1"
SHORT = Rules(players=3, hand_size=4, rummy_call=True, target=60, max_deals=3, max_turns=20)


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize(
    "settings", [{}, {"opponents": "random", "rules": SHORT, "seat": "rotate"}]
)
def test_check_env(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


def finish(env, count=0):
    """The trace of the rest of an episode, and its return."""
    trace, total, done = [], 0, False
    while not done:
        count += 1
        observation, reward, terminated, truncated, info = env.step(
            some_legal([env.action_masks()], count)[0]
        )
        assert np.array_equal(info["action_mask"], env.action_masks())
        trace.append(observation.tobytes())
        total, done = total + reward, terminated or truncated
    return trace, total


@pytest.mark.parametrize("reward", ["win", "points", "dense"])
def test_the_return_is_the_seat_s_true_result(reward):
    env = gymnasium.make(ID, rules=SHORT, opponents="greedy", reward=reward, seat="rotate")
    seats, ended_by_others = [], 0
    for episode in range(12):
        seats.append(env.reset(seed=0 if episode == 0 else None)[1]["seat"])
        total, game = finish(env)[1], env.game
        if reward == "win":
            expected = 0 if game.winner is None else 1 if game.winner == env.seat else -0.5
        else:
            expected = (1.5 * game.totals[env.seat] - sum(game.totals) / 2) / 100
        assert total == pytest.approx(expected)
        ended_by_others += game.to_move != env.seat
    assert seats == [0, 1, 2] * 4 and ended_by_others


def test_a_game_that_ends_before_the_learner_moves_still_pays():
    env = gymnasium.make(ID, seat=1, episode="deal", reward="points")
    _, info = env.reset(options={"position": {"hands": ["7C 7D 7S", "KC"], "phase": "play"}})
    assert list(map(Move, info["action_mask"].nonzero()[0])) == [Move("pass")]
    assert env.step(Move("pass"))[1:3] == (pytest.approx(-0.31), True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_the_vector_agrees_with_single_environments():
    settings = {
        "rules": SHORT,
        "opponents": ["random", "greedy"],
        "seat": "rotate",
        "reward": "dense",
    }
    vector = gymnasium.make_vec(ID, num_envs=4, autoreset_mode="SameStep", **settings)
    singles = gymnasium.vector.SyncVectorEnv(
        [lambda: gymnasium.make(ID, **settings)] * 4,
        autoreset_mode=vector.metadata["autoreset_mode"],
    )
    (ours, info), (theirs, their_info), endings = vector.reset(seed=3), singles.reset(seed=3), 0
    for count in range(200):
        assert np.array_equal(ours, theirs) and vector.observation_space.contains(ours)
        assert all(np.array_equal(info[key], their_info[key]) for key in ("action_mask", "seat"))
        actions = np.array(some_legal(vector.action_masks(), count))
        ours, *outcome, info = vector.step(actions)
        theirs, *their_outcome, their_info = singles.step(actions)
        assert all(map(np.array_equal, outcome, their_outcome))
        for row in np.flatnonzero(outcome[1] | outcome[2]):
            assert np.array_equal(info["final_obs"][row], their_info["final_obs"][row])
            endings += 1
    assert endings > 10


def test_illegal_actions_warn_once_or_raise():
    env = gymnasium.make(ID, on_illegal="substitute")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="action_masks") as caught:
        flags = [env.step(action)[4]["illegal_action"] for action in (400, 9999, 0)]
    assert flags[:2] == [True, True] and len(caught) == 1

    env = gymnasium.make(ID, on_illegal="raise")
    env.reset(seed=0)
    before = env.game.position()
    with pytest.raises(IllegalMove, match="a turn starts with a draw"):
        env.step(400)
    assert env.game.position() == before


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_and_reseeding(clone):
    env = gymnasium.make(ID, rules=SHORT, opponents="random", seat="rotate", reward="dense")
    env.reset(seed=3)
    env.step(0)
    twin = clone(env)
    future = finish(env)
    assert finish(twin) == future
    env.reset(seed=3)
    env.step(0)
    assert finish(env) == future


class FirstMove:
    def choose(self, view):
        return view.legal_moves()[0]


def test_opponents_as_objects():
    env = gymnasium.make(ID, rules=SHORT, opponents=[FirstMove(), rummy_agents.load("greedy")])
    env.reset(seed=0)
    assert finish(env)[0]
    with pytest.raises(InputError, match="or 2 for a table of 3"):
        gymnasium.make(ID, rules=SHORT, opponents=["random"] * 3)
    with pytest.raises(InputError, match="did you mean 'greedy'"):
        gymnasium.make(ID, opponents="gredy")
