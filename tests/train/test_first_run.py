"""The default network trains and is exported. `make test-lowest` runs this too."""

import tempfile
from pathlib import Path
from unittest import mock

import pytest
from torch import nn

import rummy_agents
from rummy_env import InputError
from rummy_train import TrainConfig, export_agent, train
from rummy_train.config import NetworkSettings
from rummy_train.networks import export


def test_the_default_network_trains_in_two_processes_whatever_tmpdir_is_called(tiny, monkeypatch):
    (scratch := Path("Zoë's 100% #1 temp").absolute()).mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    config = TrainConfig.load(tiny, env={"observation": "meld_aware"}, network=NetworkSettings())
    result = train(config, "run", quiet=True, processes=2, steps=512, evaluation={"snapshots": 1})
    assert (result.finished, result.steps) == (True, 512)
    assert rummy_agents.load("run").card.network["kind"] == "tempo"
    assert Path("run/learning-curve.png").exists()


class Plain(nn.Linear):
    def forward(self, observations):
        out = super().forward(observations.float())
        return out[:, 1:], out[:, :1]


def test_a_broken_exporter_is_not_blamed_on_the_network(tiny, monkeypatch):
    monkeypatch.setattr(export, "trace", mock.Mock(side_effect=RuntimeError("no such operator")))
    advice = r"onnxscript \S+ cannot export .*\(no such operator\).*pip install --upgrade"
    with pytest.raises(InputError, match=advice):
        train(tiny, "run", quiet=True)
    with pytest.raises(InputError, match=advice):
        export_agent(Plain(818, 417), "mine.onnx", observation="standard")
