"""SB3's zips open anywhere, and convert to agents that make the same moves."""

import subprocess
import sys
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import VecNormalize

import rummy_agents
from playing import played
from rummy_env import InputError, Rules, Views
from rummy_train import RummyVecEnv, SelfPlayGames, SelfPlayPPO, TrainConfig, convert, train
from rummy_train.networks import CardNetwork

HELPER = "def squash(x):\n    return x.tanh()\n"
NET = """
import torch
import squashing

class Net(torch.nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layer = torch.nn.Linear(inputs, actions + 1)

    def forward(self, observations):
        out = squashing.squash(self.layer(observations.float()))
        return out[:, 1:], out[:, :1]
"""
REOPEN = """
from rummy_train import SelfPlayPPO

for name in ("named", "object"):
    SelfPlayPPO.load(f"{name}.zip").save(f"{name}-again.zip")
"""
SMALL = {"n_steps": 8, "batch_size": 32, "n_epochs": 1, "seed": 0}


def some_views(rules):
    games = [played(rules, seed, moves=seed) for seed in range(30)]
    return Views.of([game.view(game.to_move) for game in games if not game.over])


def best_moves(model, observations, views):
    return model.predict(observations, action_masks=views.action_masks(), deterministic=True)[0]


def test_a_callback_s_zip_opens_without_the_network_s_files(tiny, monkeypatch):
    Path("squashing.py").write_text(HELPER)
    Path("my_saved_net.py").write_text(NET)
    monkeypatch.syspath_prepend(".")
    networks = {"named": "my_saved_net.py:Net", "object": __import__("my_saved_net").Net(818, 416)}
    for name, network in networks.items():
        saving = CheckpointCallback(1, name)
        settings = {"steps": 128, "evaluation": {"snapshots": 1}, "network": network}
        train(tiny, f"run-{name}", quiet=True, callback=saving, **settings)
        next(Path(name).iterdir()).rename(f"{name}.zip")
    Path("squashing.py").unlink()
    Path("my_saved_net.py").unlink()

    done = subprocess.run([sys.executable, "-c", REOPEN], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rules = TrainConfig.load(tiny).rules
    views = some_views(rules)
    for name in networks:
        agent = rummy_agents.load(convert(f"{name}-again.zip"))
        expected = best_moves(MaskablePPO.load(f"{name}.zip"), views.observations(), views)
        assert agent.card.rules == (rules,) and np.array_equal(agent.act(views), expected)


def test_a_zip_from_a_gpu_opens_converts_and_learns_on_without_one(rummy, monkeypatch):
    games = SelfPlayGames("classic:players=3", 4, any_players=True)
    model = SelfPlayPPO(CardNetwork(), games, **SMALL).learn(32)
    with monkeypatch.context() as on_a_gpu:
        on_a_gpu.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
        model.save("gpu.zip")
    assert rummy("convert", "gpu.zip", "--allow-pickle")[0] == 0
    views = some_views(games.rules[0])
    observations = views.observations("meld_aware")
    expected = best_moves(model, observations, views)
    assert np.array_equal(rummy_agents.load("gpu.onnx").act(views), expected)

    reopened = SelfPlayPPO.load("gpu.zip")
    assert np.array_equal(best_moves(reopened, observations, views), expected)
    with pytest.raises(InputError, match="no games to learn in"):
        reopened.learn(32)
    reopened = SelfPlayPPO.load("gpu.zip", games).learn(32, reset_num_timesteps=False)
    assert reopened.num_timesteps == 64
    assert reopened.policy.optimizer.param_groups[0]["step"] == 2


def test_code_that_cannot_be_pickled_does_not_stop_the_saving(tiny, monkeypatch):
    Path("locking_net.py").write_text(NET.replace("import squashing", "squashing = None"))
    monkeypatch.syspath_prepend(".")
    module = __import__("locking_net")
    module.squashing = threading.Lock()
    model = SelfPlayPPO(module.Net(818, 416), SelfPlayGames(size=4, observation="standard"))
    with pytest.warns(UserWarning, match="only where that code can be imported"):
        model.save("model.zip")
    assert isinstance(SelfPlayPPO.load("model.zip").policy.network, module.Net)


def trained_under(wrap):
    env = wrap(RummyVecEnv("random", size=4, seed=0, observation="standard", episode="deal"))
    model = MaskablePPO("MlpPolicy", env, **SMALL).learn(256)
    model.save("model.zip")
    return model, env


def test_vec_normalize_s_statistics_go_into_the_agent(rummy, refused):
    model, wrapper = trained_under(lambda env: VecNormalize(env, clip_obs=3))
    wrapper.save("statistics.pkl")
    convert = ("convert", "model.zip", "--allow-pickle")
    assert "--vec-normalize" in refused(*convert) and not Path("model.onnx").exists()
    assert "not a file that VecNormalize" in refused(*convert, "--vec-normalize", "model.zip")
    VecNormalize(RummyVecEnv("random", size=1)).save("other.pkl")
    assert "other observations" in refused(*convert, "--vec-normalize", "other.pkl")

    assert rummy(*convert, "--vec-normalize", "statistics.pkl")[0] == 0
    agent, views = rummy_agents.load("model.onnx"), some_views(Rules())
    scaled = wrapper.normalize_obs(views.observations().astype(np.float32))
    assert np.array_equal(agent.act(views), best_moves(model, scaled, views))
    values = model.policy.predict_values(torch.tensor(scaled)).numpy(force=True).ravel()
    expected = wrapper.unnormalize_reward(values)
    np.testing.assert_allclose(agent.assess(views).values, expected, atol=1e-4)


def test_a_model_whose_rewards_alone_were_scaled_needs_no_statistics(rummy, refused):
    model, wrapper = trained_under(lambda env: VecNormalize(env, norm_obs=False))
    VecNormalize(wrapper.venv).save("other.pkl")
    convert = ("convert", "model.zip", "--allow-pickle")
    assert "norm_obs=True" in refused(*convert, "--vec-normalize", "other.pkl")
    status, _, error = rummy(*convert)
    assert status == 0 and "Its moves are right" in error
    views = some_views(Rules())
    expected = best_moves(model, views.observations(), views)
    assert np.array_equal(rummy_agents.load("model.onnx").act(views), expected)


def test_observations_that_another_wrapper_scaled_are_refused(refused):
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("rummy_env:Rummy500-v1"))
    MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=8, seed=0).learn(8).save("model.zip")
    assert "a wrapper scaled its observations" in refused("convert", "model.zip", "--allow-pickle")
