"""The PettingZoo environment."""

import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import rummy_env
from playing import VARIED_RULES, some_legal
from rummy_env import IllegalMove, InputError, Rules

SHORT = Rules(players=3, rummy_call=True, target=120, opening_points=30, max_deals=4)


@pytest.mark.filterwarnings("ignore:Observation")  # it objects to dicts, as masks require
@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
@pytest.mark.parametrize("episode", ["match", "deal"])
def test_api(rules, episode):
    api_test(rummy_env.env(rules, episode=episode, reward="dense"), num_cycles=200)


def test_seeding_and_rendering(capsys):
    seed_test(rummy_env.env, num_cycles=200)
    render_test(rummy_env.env)
    assert "Deal 1" in capsys.readouterr().out


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="no registry before PettingZoo 1.27")
def test_registry():
    assert pettingzoo.make("aec", "rummy500-v0", rules="family").rules == Rules.preset("family")


def play_on(env, steps=10**6):
    """A trace of what `last` gives, and each agent's sums of `last` and of `rewards`."""
    trace, from_last, from_rewards = [], *(dict.fromkeys(env.possible_agents, 0) for _ in "ab")
    for count, agent in enumerate(env.agent_iter(steps)):
        observation, reward, terminated, truncated, _ = env.last()
        trace.append((agent, observation["observation"].tobytes(), reward, terminated, truncated))
        from_last[agent] += reward
        done = terminated or truncated
        assert observation["action_mask"].any() != done
        env.step(None if done else some_legal([observation["action_mask"]], count)[0])
        assert sum(env.rewards.values()) == pytest.approx(0, abs=1e-9)
        for name, paid in env.rewards.items():
            from_rewards[name] += paid
    return trace, list(from_last.values()), list(from_rewards.values())


@pytest.mark.parametrize("episode", ["match", "deal"])
@pytest.mark.parametrize("reward", ["win", "points", "dense"])
@pytest.mark.parametrize("seed", range(3))
def test_rewards_add_up_to_the_true_result(episode, reward, seed):
    env = rummy_env.env(SHORT, episode=episode, reward=reward)
    env.reset(seed=seed)
    _, from_last, from_rewards = play_on(env)
    totals = np.array(env.game.totals)
    if reward != "win":
        expected = (totals - (totals.sum() - totals) / 2) / 100
    else:
        won = totals == totals.max() if episode == "deal" else np.arange(3) == env.game.winner
        expected = np.where(won, 1 / won.sum(), -1 / (~won).sum()) if 0 < won.sum() < 3 else [0] * 3
    assert from_last == pytest.approx(expected) and from_rewards == pytest.approx(expected)
    assert len(env.game.deal_scores) == 1 or episode == "match"


def test_dense_pays_as_cards_land_and_counts_a_position_s_table():
    env = rummy_env.env(episode="deal", reward="dense")
    position = {"hands": ["7C 7D 7S 2H", "KC"], "phase": "play", "melded": [0, 30]}
    env.reset(options={"position": position})
    env.step("meld 7C 7D 7S")
    assert env.rewards == {"player_0": 0.21, "player_1": -0.21}
    env.step("discard 2H")
    assert env.rewards == pytest.approx({"player_0": -0.2, "player_1": 0.2})


def test_a_match_that_is_cut_off_is_truncated():
    env = rummy_env.env(Rules(max_deals=1))
    env.reset(seed=0)
    assert play_on(env)[0][-1][2:] == (0, False, True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_turn_has_the_same_independent_future(clone):
    env = rummy_env.env(Rules(players=3, max_deals=3), reward="dense")
    env.reset(seed=1)
    env.step("draw")
    assert env.game.position()["phase"] == "play"
    twin = clone(env)
    assert play_on(twin) == play_on(env) and len(env.game.deal_scores) > 1
    twin.reset(), env.reset()
    assert twin.game.position() == env.game.position()


def test_reseeding_reproduces_and_leaves_global_generators_alone():
    settings = {"episode": "deal", "reward": "points", "observation": "meld_aware"}
    used, fresh = rummy_env.env(SHORT, **settings), rummy_env.env(SHORT, **settings)
    states = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    used.reset()
    play_on(used, 50)
    used.reset(seed=9), fresh.reset(seed=9)
    assert play_on(used) == play_on(fresh)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == states  # noqa: NPY002


def test_an_illegal_action_changes_nothing():
    env = rummy_env.env(reward="dense")
    env.reset(seed=0)
    before = pickle.dumps(env)
    with pytest.raises(IllegalMove, match="a turn starts with a draw"):
        env.step(400)
    assert pickle.dumps(env) == before
    assert not env.observe("player_1")["action_mask"].any()


def test_observations_are_never_overwritten():
    env = rummy_env.env()
    env.reset(seed=0)
    first = env.last()[0]
    kept = copy.deepcopy(first)
    play_on(env, 5)
    assert all(np.array_equal(first[key], kept[key]) for key in kept)


def test_calls_out_of_order_and_bad_settings():
    env = rummy_env.env()
    for call in (lambda: env.step(0), env.last, lambda: next(env.agent_iter()), env.state):
        with pytest.raises(RuntimeError, match=r"call reset\(\)"):
            call()
    with pytest.raises(InputError, match="reward must be one of win, points, dense"):
        rummy_env.env(reward="score")


def moves_until_all_leave(env, before_move=lambda moves: None):
    env.reset(seed=0)
    moves, endings = 0, {}
    for agent in env.agent_iter(1000):
        before_move(moves)
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            endings[agent] = (terminated, truncated)
        moves += not endings
        env.step(None if endings else observation["action_mask"].argmax())
    assert not env.agents and endings == dict.fromkeys(env.possible_agents, (False, True))
    return moves


def test_max_cycles_truncates():
    assert moves_until_all_leave(rummy_env.env("classic:players=3", max_cycles=4)) == 12


@pytest.mark.parametrize("agents", [["player_0", "player_1"], ["player_0"]])
def test_a_truncation_that_a_wrapper_sets_is_obeyed(agents):
    env = rummy_env.env()

    def truncate(moves):
        if moves == 1 and len(env.agents) == 2:
            env.truncations.update(dict.fromkeys(agents, True))

    assert moves_until_all_leave(env, truncate) == 1
