"""The scripts for other trainers really run. The environment raises if one ignores a mask."""

import subprocess
import sys

import pytest

import rummy_agents
from paths import ROOT
from rummy_agents.arena import match

SCRIPTS = ROOT / "train/scripts"


def run(script, *arguments, cwd):
    command = [sys.executable, SCRIPTS / script, *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_rllib_agent_beats_random(tmp_path):
    run("rllib_self_play.py", "--steps", "30000", "--minutes", "30", cwd=tmp_path)
    score = match([tmp_path / "rllib.onnx", "random"], matches=200).agents[0]
    assert score.win_rate_ci[0] > 0.8
    assert rummy_agents.load(tmp_path / "rllib.onnx").card.network["kind"] == "cards"


@pytest.mark.parametrize("script", ["tianshou_dqn.py", "torchrl_ppo.py"])
def test_other_trainers(script, tmp_path):
    assert "points a deal" in run(script, "--steps", "1000", cwd=tmp_path)
