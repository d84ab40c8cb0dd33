"""Choosing a device, and what is set for it and for Ray. None of this needs a GPU or Ray."""

import ntpath
import os
import posixpath
from pathlib import Path
from unittest import mock

import pytest
import torch

from rummy_env import InputError
from rummy_train import TrainConfig
from rummy_train.learn.machine import pick_device, repeatable
from rummy_train.private_ray import private_ray_environment


def test_auto_passes_over_a_gpu_that_does_not_work(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "eye", mock.Mock(side_effect=RuntimeError("no kernel image\nmore")))
    with pytest.warns(UserWarning, match=r"on the CPU, because .*'cuda'.*\(no kernel image\)"):
        assert pick_device(TrainConfig()).type == "cpu"


def test_a_device_that_cannot_run_soap_needs_adam(monkeypatch):
    monkeypatch.setattr(torch.linalg, "eigh", mock.Mock(side_effect=NotImplementedError))
    with pytest.raises(InputError, match=r'set ppo\.optimizer = "adam"'):
        pick_device(TrainConfig(device="cpu"))
    assert pick_device(TrainConfig(device="cpu", ppo={"optimizer": "adam"})).type == "cpu"


@pytest.mark.parametrize("steps", [0, 1])
def test_only_a_budget_in_steps_asks_a_gpu_to_repeat(steps):
    config = TrainConfig(steps=steps, device="cpu")
    with mock.patch.dict(os.environ):
        os.environ.pop("CUBLAS_WORKSPACE_CONFIG", None)
        pick_device(config)
        assert ("CUBLAS_WORKSPACE_CONFIG" in os.environ) == bool(steps)
    with repeatable(config, torch.device("cuda")):
        assert torch.are_deterministic_algorithms_enabled() == bool(steps)
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("paths", [posixpath, ntpath])
def test_ray_finds_the_private_home_on_every_system(paths):
    with private_ray_environment():
        assert Path(paths.expanduser("~"), "ray_bootstrap_config.yaml").is_file()
