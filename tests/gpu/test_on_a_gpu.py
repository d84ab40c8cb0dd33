"""What only a real GPU can show: `make test-gpu`. Without one, these fail."""

import signal
import subprocess
import sys
import time

import pytest
import torch

from devices import TABLES, play_side_by_side
from rummy_env import Batch, IllegalMove
from rummy_train import train

FALLBACKS = "the games stay on the CPU", "part of the training goes without"
TRAIN = f"""
import warnings, rummy_train
warnings.filterwarnings("error", "{"|".join(FALLBACKS)}")
rummy_train.train(
    out="run",
    device="cuda",
    minutes=60,
    opponents=dict(self=6, pool=2, expert=2),
    evaluation=dict(baselines=["greedy"], snapshots=2, matches=20, final_matches=200),
)
"""


@pytest.mark.parametrize("rules", TABLES)
def test_a_million_moves_go_as_on_the_cpu(rules):
    settings = {"observation": "history", "reward": "dense", "episode": "deal"}
    assert play_side_by_side(rules, "cuda", 2000, 500, looks_every=250, **settings)


def test_an_illegal_action_is_reported():
    batch = Batch(size=3, seed=0, device="cuda")
    batch.reset()
    batch.step(torch.tensor([0, 400, 0], device="cuda"))
    with pytest.raises(IllegalMove, match="game 1: action 400"):
        batch.observe()


@pytest.mark.filterwarnings(*(f"error:{fallback}" for fallback in FALLBACKS))
def test_a_run_is_killed_and_resumed_on_either_device(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkpoint = tmp_path / "run/checkpoints/state.pt"
    with subprocess.Popen([sys.executable, "-c", TRAIN]) as process:
        while process.poll() is None and not checkpoint.exists():
            time.sleep(0.2)
        process.kill()
    assert process.returncode == -signal.SIGKILL

    for device, seconds in (("cuda", 40), ("cpu", 2)):
        before = torch.load(checkpoint, "cpu")
        minutes = (before["seconds"] + seconds) / 60
        result = train(out="run", resume=True, quiet=True, device=device, minutes=minutes)
        assert result.finished and result.steps > before["steps"]
        assert result.scores["greedy"].win_rate > 0.6
