"""Keywords change the settings that they name, and no others."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from paths import DATA
from rummy_env import InputError, Rules
from rummy_train import TrainConfig, exploit, train
from rummy_train.config import NetworkSettings
from rummy_train.run import exploiter


@pytest.mark.parametrize(
    ("section", "change"),
    [
        ("network", {"width": 128}),
        ("env", {"reward": "win"}),
        ("ppo", {"epochs": 2}),
        ("evaluation", {"pool_size": 3}),
    ],
)
def test_a_nested_change_keeps_the_rest_of_its_section(section, change):
    config = TrainConfig.load("champion")
    expected = replace(config, **{section: replace(getattr(config, section), **change)})
    assert TrainConfig.load("champion", **{section: change}) == expected != config


def test_opponents_rules_and_settings_objects_replace():
    config = TrainConfig.load("family", opponents={"random": 1}, rules={"target": 100})
    assert (config.opponents, config.rules) == ({"random": 1}, Rules(target=100))
    assert TrainConfig.load("mlp", network=NetworkSettings()).network.kind == "tempo"


@pytest.mark.parametrize("call", [TrainConfig.load, train, lambda **kw: exploit("greedy", **kw)])
def test_unknown_keywords_get_a_suggestion(call):
    with pytest.raises(InputError, match="unknown setting 'minuts': did you mean 'minutes'"):
        call(minuts=1)
    with pytest.raises(InputError, match="network: unknown setting 'widht': did you mean 'width'"):
        call(network={"widht": 8})


def test_exploit_merges_changes_but_keeps_its_target(monkeypatch):
    monkeypatch.setattr(exploiter, "train", lambda config, *_, **__: config)
    evaluation = exploit("greedy", evaluation={"matches": 8}).evaluation
    assert (evaluation.matches, evaluation.snapshots, evaluation.baselines) == (8, 4, ("greedy",))
    with pytest.warns(UserWarning, match="ignores evaluation.baselines"):
        config = exploit("greedy", evaluation={"baselines": ["random"]})
    assert config.evaluation.baselines == ("greedy",)
    with pytest.raises(InputError, match="drop opponents"):
        exploit("greedy", opponents={"random": 1})


def test_a_resumed_run_refuses_another_starting_network(refused):
    config = shutil.copytree(DATA / "run-v2", Path("run")) / "config.toml"
    config.write_text(config.read_text().replace('start_from = ""', 'start_from = "champion"'))
    flags = ("--resume", "--out", "run", "--start-from", "other")
    assert "another start_from" in refused("train", config, *flags)
