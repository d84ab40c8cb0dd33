"""Stock SB3 trains on our environments."""

import runpy
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import rummy_agents
from paths import ROOT
from playing import played, some_legal
from rummy_agents.arena import match
from rummy_env import InputError, Rules, Views
from rummy_train import RummyVecEnv

ID = "rummy_env:Rummy500-v1"


def test_the_vec_env_agrees_with_gymnasium_and_reuses_no_buffer():
    rules = Rules(hand_size=4, max_deals=1)
    settings = {"episode": "match", "reward": "win", "observation": "standard", "seat": 0}
    ours = RummyVecEnv("random", rules, 3, seed=5, **settings)
    theirs = gymnasium.make_vec(
        ID, 3, rules=rules, opponents="random", autoreset_mode="SameStep", **settings
    )
    observations, cut_off = ours.reset(), 0
    theirs.reset(seed=5)
    for count in range(100):
        previous, kept = observations, observations.copy()
        actions = np.array(some_legal(ours.env_method("action_masks"), count))
        observations, _, dones, infos = ours.step(actions)
        expected, _, _, truncated, info = theirs.step(actions)
        assert np.array_equal(observations, expected) and np.array_equal(dones, truncated)
        assert np.array_equal(previous, kept)
        for row in np.flatnonzero(dones):
            assert np.array_equal(infos[row]["terminal_observation"], info["final_obs"][row])
            cut_off += infos[row]["TimeLimit.truncated"]
    assert cut_off


def test_stock_maskable_ppo_trains_on_the_vec_env():
    games = RummyVecEnv(["greedy", rummy_agents.load("random")], "pagat:players=3", 4, seed=0)
    model = MaskablePPO("MlpPolicy", games, n_steps=8, batch_size=32, n_epochs=1, seed=0)
    with warnings.catch_warnings(action="error"):  # an illegal action would warn
        assert model.learn(64).num_timesteps == 64


@pytest.mark.filterwarnings("ignore:an illegal action")
def test_sb3_accepts_the_gymnasium_view():
    check_env(gymnasium.make(ID))


def test_subprocess_workers_under_spawn():
    envs = SubprocVecEnv([lambda: gymnasium.make(ID)], start_method="spawn")
    envs.seed(2)
    envs.reset()
    single = gymnasium.make(ID)
    single.reset(seed=2)
    assert np.array_equal(envs.step([0])[0][0], single.step(0)[0])
    assert np.array_equal(envs.env_method("action_masks")[0], single.action_masks())
    envs.close()


@pytest.mark.filterwarnings("ignore:Cyclopts application invoked")
def test_the_stock_script_s_model_converts_to_an_agent(rummy, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--steps", "1", "--deals", "8"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(ROOT / "train/scripts/stock_ppo.py"), run_name="__main__")
    assert "against greedy" in capsys.readouterr().out
    assert rummy("convert", "stock_ppo.zip", "--allow-pickle")[0] == 0
    model, agent = MaskablePPO.load("stock_ppo.zip"), rummy_agents.load("stock_ppo.onnx")
    games = [played(Rules(), seed, moves=seed) for seed in range(20)]
    views = Views.of([game.view(game.to_move) for game in games])
    observations, masks = views.encode("meld_aware")
    expected, _ = model.predict(observations, action_masks=masks, deterministic=True)
    assert np.array_equal(agent.act(views), expected)
    with pytest.raises(InputError, match="made for 2 players"):
        match([agent, "random", "random"])


def test_the_vector_environment_renders_and_names_a_wrong_keyword():
    games = RummyVecEnv(size=2, seed=0, render_mode="rgb_array")
    games.reset()
    assert games.render().shape[2] == 3 and len(games.get_images()) == 2
    for wrong in ({"render_mode": "film"}, {"rewards": "win"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            RummyVecEnv(size=2, **wrong)
