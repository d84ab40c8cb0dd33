"""A user's network, rewards, callbacks, opponents and teachers go into a run like our own."""

import csv
import os
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rummy_agents
from paths import ROOT
from playing import played
from rummy_agents.arena import match
from rummy_env import InputError, Rules, Views
from rummy_train import TrainConfig, train

MINE = """
import numpy, torch
from torch import nn

class Net(nn.Module):
    def __init__(self, inputs, actions, hidden=4, fault=""):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, hidden), nn.BatchNorm1d(hidden), nn.Dropout())
        self.head, self.fault = nn.Linear(hidden, actions + 1 - (fault == "shape")), fault

    def forward(self, observations):
        assert observations.dtype == torch.int8
        out = self.head(self.body(observations.float()))
        if self.fault == "numpy":
            out = out * float(numpy.sign(out.detach().numpy()).max())
        return out[:, 1:], out[:, :1]

def bonus(before, actions, after):
    return 0.01 * (actions == 0)
"""
EXAMPLES = ROOT / "train/examples"


@pytest.fixture
def mine(tiny):
    Path("mine.py").write_text(MINE)
    return tiny


def test_a_named_network_trains_resumes_from_elsewhere_and_plays_without_its_file(
    rummy, mine, monkeypatch
):
    settings = (
        "network.kind=mine.py:Net",
        "network.hidden=3",
        "env.shaping=mine.py:bonus",
        "env.observation=history",
        "steps=256",
        "rules.target=50",
        "opponents.greedy=2",
    )
    assert rummy("train", mine, "--out", "run", *(f"--set={one}" for one in settings))[0] == 0
    config = TrainConfig.load("run/config.toml")
    assert (config.network.arguments, config.rules.target, config.opponents) == (
        {"hidden": 3},
        50,
        {"self": 1, "pool": 1, "greedy": 2},
    )
    net = runpy.run_path("mine.py")["Net"]
    monkeypatch.chdir("run")
    assert train(out=".", resume=True, quiet=True, steps=384).steps == 384
    Path("../mine.py").unlink()
    agent = rummy_agents.load("checkpoints/step-0000000384.onnx")
    assert not match([agent, "random"], matches=2, rules=config.rules).forfeits
    assert str(mine.parent).encode() not in agent.model

    network = net(agent.card.encoding.size, 416, 3).eval()
    network.load_state_dict(torch.load("checkpoints/state.pt")["network"])
    views = Views.of([(game := played(config.rules, 0, moves=5)).view(game.to_move)])
    _, value = network(torch.tensor(views.observations("history")))
    assert agent.assess(views).values == pytest.approx(value.item(), abs=1e-4)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        (
            "network.fault=shape",
            "values [batch, 1], but for a batch of 5 it gave [5, 415] and [5, 1]",
        ),
        ("network.fault=numpy", "cannot be exported to ONNX"),
        ("network.hiden=3", "unexpected keyword argument 'hiden'"),
        ("network.kind=mine.py:Nett", "did you mean 'Net'"),
        ("env.shaping=bonus", "must name a function"),
        ("ppo.entropi=1", "did you mean 'entropy'"),
        ("quiet=true", "unknown setting 'quiet'"),
        ("rule_ranges.players=[1, 2]", "players must be a whole number from 2 to 8"),
        ("minutes", "--set takes key=value"),
    ],
)
def test_what_cannot_work_is_refused_before_training(refused, mine, setting, reason):
    assert reason in refused("train", mine, "--set", "network.kind=mine.py:Net", "--set", setting)
    assert sorted(os.listdir()) == ["mine.py", "tiny.toml"]  # noqa: PTH208


class Counting:
    asked = 0

    def choose(self, view):
        self.asked += 1
        return view.legal_moves()[0]


class StopsAt(BaseCallback):
    def _on_step(self):
        self.logger.record("mine/mean_reward", self.locals["rewards"].mean())
        return self.num_timesteps <= 256


def test_objects_and_callbacks(mine):
    network, rival, shaped = runpy.run_path("mine.py")["Net"](818, 416), Counting(), []
    objects = {
        "network": network,
        "opponents": [rival, "self"],
        "shaping": lambda before, actions, after: shaped.append(1) or np.zeros(len(actions)),
    }
    callbacks = [StopsAt(), CheckpointCallback(12, "saved")]
    result = train(mine, "run", quiet=True, callback=callbacks, **objects)
    assert (result.finished, result.steps) == (False, 256) and rival.asked and shaped
    assert len(EventAccumulator("run/tensorboard").Reload().Scalars("mine/mean_reward")) == 2
    view = played(Rules(), 0, moves=0).view(0)
    model = MaskablePPO.load(next(Path("saved").iterdir()))
    assert (
        model.predict(view.observation(), action_masks=view.action_mask())[0] in view.legal_moves()
    )
    with pytest.raises(InputError, match="<Counting> was given as an object"):
        train(out="run", resume=True, quiet=True)
    assert train(out="run", resume=True, quiet=True, steps=384, **objects).finished


class Drawing:
    """Never takes from the pile, and never melds."""

    def act(self, views):
        return np.where(views.phase == 0, 0, 415 - views.action_masks()[:, ::-1].argmax(axis=1))


@pytest.mark.parametrize("teacher", ["object", "records"])
def test_a_teacher_whose_weights_do_not_fit_is_imitated(tiny, teacher):
    rules, start = Rules(target=100, max_deals=1), Drawing()
    if teacher == "records":
        match([start, start], matches=20, rules=rules, record=(start := "games.jsonl"))
    settings = {"steps": 2048, "imitation": 0.9, "ppo": {"learning_rate": 0.05}, "rules": rules}
    train(tiny, "run", quiet=True, start_from=start, network={"width": 16}, **settings)
    views = Views.of([played(rules, seed, moves=0).view(0) for seed in range(100, 120)])
    agent = rummy_agents.load("run/checkpoints/step-0000002048.onnx")
    assert agent.assess(views).probabilities[:, 0].mean() > 0.8  # by chance, a half
    first, *_, last, _ = csv.DictReader(Path("run/progress.csv").read_text().splitlines())
    assert float(last["imitation_loss"]) < float(first["imitation_loss"])
    assert float(first["held_out_accuracy"]) < float(last["held_out_accuracy"]) <= 1


def test_records_that_the_network_cannot_play_are_refused(refused, tiny):
    match(["greedy", "random"], matches=2, rules="pagat:target=50", record="games.jsonl")
    assert "which this network cannot play" in refused("train", tiny, "--start-from", "games.jsonl")


def test_the_transformer_example(tiny):
    small = {
        "env": {"games": 16},
        "ppo": {"rollout_steps": 8, "minibatch": 64},
        "rules": {"target": 50, "max_turns": 20, "max_deals": 2},
    }
    judging = {"baselines": ["random"], "snapshots": 1, "matches": 2, "final_matches": 2}
    config = EXAMPLES / "history_transformer.toml"
    result = train(config, "run", quiet=True, steps=256, evaluation=judging, **small)
    assert result.finished and rummy_agents.load("run").card.observation == "history"


@pytest.mark.filterwarnings("ignore:Cyclopts application invoked")
def test_the_single_file_example(tiny, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "--minutes", "1e-9", "--games", "8"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(EXAMPLES / "self_play_ppo.py"), run_name="__main__")
    assert not match(["self_play.onnx", "greedy"], matches=2).forfeits
