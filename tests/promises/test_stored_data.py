"""Stored data keeps opening: a sample of each released version of each format."""

import shutil
from collections import Counter

import pytest

import rummy_agents
from paths import DATA
from rummy_agents.arena import stored_records, tournament
from rummy_env import Game, read_records
from rummy_train import TrainConfig, train


def test_records():
    lines = (DATA / "record-v1.jsonl").read_text().splitlines()
    assert [record.to_json() for record in read_records(DATA / "record-v1.jsonl")] == lines


@pytest.mark.parametrize("file", ["run-v1/best.onnx", "run-v2/best.onnx", "cards-v1.onnx"])
def test_agent_files(file):
    agent = rummy_agents.load(DATA / file)
    view = Game(agent.card.rules[0], seed=0).view(0)
    assert agent.choose(view) in view.legal_moves()


@pytest.mark.parametrize(("version", "optimizer"), [(1, "adam"), (2, "soap"), (3, "soap")])
def test_runs_resume(tmp_path, version, optimizer):
    run = shutil.copytree(DATA / f"run-v{version}", tmp_path / "run")
    assert train(out=run, resume=True, quiet=True, steps=1280).steps == 1280
    assert TrainConfig.load(run / "config.toml").ppo.optimizer == optimizer


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_tournament_goes_on_without_replaying_a_game(tmp_path, version):
    folder = shutil.copytree(DATA / f"tournament-v{version}", tmp_path / "old")
    before = list(stored_records(folder))
    assert [record.game().over for _, record in before] == [True, True]
    result = tournament(["greedy", "random"], folder, matches=2)
    assert result.agents[0].win_rate == 1 and list(stored_records(folder)) == before
    endings = Counter(deal.ending for _, record in before for deal in record.game().played_deals)
    assert Counter(result.endings) == endings
