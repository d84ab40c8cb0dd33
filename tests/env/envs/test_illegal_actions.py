"""An illegal action in the Gymnasium views forfeits, and never pays better than playing on."""

import gymnasium
import numpy as np
import pytest

from rummy_env import Move

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")
NEVER_LEGAL = int(Move("take 100"))
TASKS = [
    (episode, reward) for episode in ("match", "deal") for reward in ("win", "points", "dense")
]


@pytest.mark.parametrize("action", [NEVER_LEGAL, -1, 10**6])
def test_it_ends_the_episode_as_a_loss(action):
    env = gymnasium.make("rummy_env:Rummy500-v1", opponents="random")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeited its episode"):
        _, reward, terminated, truncated, info = env.step(action)
    assert (reward, terminated, truncated, info["illegal_action"]) == (-2, True, False, True)
    env.reset()
    assert env.step(0)[1:3] == (0, False)


@pytest.mark.parametrize(("episode", "reward"), TASKS)
def test_a_forfeit_is_worse_than_the_worst_play(episode, reward):
    settings = {"episode": episode, "reward": reward, "opponents": "expert"}
    envs = gymnasium.make_vec("rummy_env:Rummy500-v1", 64, **settings)
    envs.reset(seed=0)
    returns, is_playing, steps = np.zeros(64), np.ones(64, bool), 0
    while is_playing.any():
        actions = envs.action_masks().argmax(axis=1)
        actions[0] = NEVER_LEGAL if steps == 3 else actions[0]
        _, rewards, terminated, truncated, _ = envs.step(actions)
        returns[is_playing] += rewards[is_playing]
        is_playing &= ~(terminated | truncated)
        steps += 1
    assert returns[0] < returns[1:].min() < 0


def test_a_forfeit_takes_back_what_was_gained():
    env = gymnasium.make("rummy_env:Rummy500-v1", reward="dense")
    position = {"hands": ["KC KD KH 2S 5D", 9], "phase": "play"}
    env.reset(seed=0, options={"position": position})
    at_once = env.step(NEVER_LEGAL)[1]
    env.reset(seed=0, options={"position": position})
    gain = env.step(int(Move("meld KC KD KH")))[1]
    assert gain > 0 and gain + env.step(NEVER_LEGAL)[1] == pytest.approx(at_once)
