"""Configs are checked, and keywords change the settings that they name and no others."""

import os
import shutil
from pathlib import Path

import pytest

import rummy_agents
from paths import DATA
from rummy_agents.bots.champion import LEVELS, WEIGHTS, Champion
from rummy_env import InputError, Rules
from rummy_env.inputs.files import CONFIGS
from rummy_train import (
    TrainConfig,
    exploit,
    train,
)
from rummy_train.config import NetworkSettings
from rummy_train.experiments import exploiting


@pytest.mark.parametrize(
    ("section", "change"),
    [
        ("network", {"width": 128}),
        ("env", {"reward": "win"}),
        ("ppo", {"epochs": 2}),
        ("evaluation", {"pool_size": 5}),
    ],
)
def test_a_nested_change_keeps_the_rest_of_its_section(section, change):
    config = TrainConfig.load("league")
    expected = config.to_dict()
    expected[section] |= change
    assert TrainConfig.load("league", **{section: change}).to_dict() == expected != config.to_dict()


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
    monkeypatch.setattr(exploiting, "train", lambda config, *_, **__: config)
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minuts = 3", "unknown setting 'minuts': did you mean 'minutes'"),
        ("[ppo]\nlearning_rate = nan", "ppo: learning_rate must be a number"),
        ("env = 3", "env must be a table"),
        ("[env]\ngames = 100000000", "games must be a whole number from 1 to 65,536"),
        ("[env]\ngames = { cpu = 64 }", "games: gpu must be a whole number"),
        ("[env]\ngames = { cpu = 64, cuda = 64 }", "unknown device 'cuda'"),
        ("[env]\ngames = 33", "multiple of ppo.minibatch"),
        ("[rules]\nplayers = 9", "rules: players must be"),
        ("opponents = { greedy = 0 }", "a share above 0"),
        ("opponents = { gredy = 1 }", "opponents: unknown agent 'gredy'"),
        ('device = "tpu"', "device 'tpu' is not available"),
    ],
)
def test_bad_configs_fail_before_anything_is_written(refused, text, message):
    Path("bad.toml").write_text(text)
    assert message in refused("train", "bad.toml")
    assert os.listdir() == ["bad.toml"]  # noqa: PTH208


def test_shipped_configs():
    configs = {path.stem: TrainConfig.load(path) for path in (CONFIGS / "train").glob("*.toml")}
    assert configs["default"].dotted() == TrainConfig().dotted()
    assert configs["mlp"].network.kind == "mlp"
    for file in WEIGHTS.glob("*.onnx"):
        config = configs["levels" if file.stem in LEVELS else file.stem]
        card = rummy_agents.load(file).card
        assert (card.rules, card.network) == (config.all_rules, dict(config.network))


def test_each_network_of_the_champion_begins_from_nothing_or_from_an_earlier_one():
    earlier = {""}
    for name in ("champion-classic", "champion-any", "champion-pagat-and-partners"):
        assert Path(TrainConfig.load(name).start_from).stem in earlier
        earlier.add(name)
    assert earlier == {"", *Champion.stems}
