"""A run writes its folder, repeats exactly, and survives being stopped."""

import csv
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from paths import DATA
from rummy_env import InputError
from rummy_train import (
    TrainConfig,
    train,
)


def test_a_run_writes_its_folder_and_repeats_exactly(rummy, refused, tiny):
    status, out, _ = rummy("train", tiny, "--out", "one", "--seed", 3)
    assert status == 0 and "95% interval" in out
    assert TrainConfig.load("one/config.toml") == TrainConfig.load(tiny, seed=3)
    assert len(list(csv.DictReader(Path("one/progress.csv").read_text().splitlines()))) == 8
    assert Image.open("one/learning-curve.png").format == "PNG" and Path("one/league.png").exists()
    board = EventAccumulator("one/tensorboard").Reload()
    assert [len(board.Scalars(tag)) for tag in ("train/value_loss", "win_rate/random")] == [8, 4]
    assert len(list(Path("one/checkpoints").glob("*.onnx"))) == 2  # of four snapshots
    assert "a run is there already" in refused("train", tiny, "--out", "one")
    assert "another seed" in refused("train", "--out", "one", "--resume", "--seed", 4)
    assert "another seed" in refused("train", "--resume", "one", "--seed", 4)
    assert "one: it is a folder" in refused("train", "one")

    rummy("train", tiny, "--out", "two", "--seed", 3)
    last = "checkpoints/step-0000001024.onnx"
    assert Path("one", last).read_bytes() == Path("two", last).read_bytes()
    assert rummy("tournament", "one/checkpoints", "--matches", 2, "--workers", 1)[0] == 0


RUMMY = "import quick_runs, rummy_app.cli; quick_runs.install(); rummy_app.cli.main()"
# As a reward, this signals its own process a few updates after the first checkpoint.
SIGNALLING = """
import os, signal
calls = 0

def send(before, actions, after):
    global calls
    calls += os.path.exists("run/best.onnx") and os.path.exists("armed")
    if calls == 60:
        os.remove("armed")
        calls += 1
        signal.raise_signal(signal.{})
    return 0.0 * actions
"""


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_resume_after_a_stop(rummy, tiny, tmp_path, stop):
    Path("signalling.py").write_text(SIGNALLING.format(stop))
    Path("armed").touch()
    command = [
        "train",
        tiny,
        "--out=run",
        "--set=steps=4096",
        "--set=env.shaping=signalling.py:send",
    ]
    if stop == "SIGINT":
        status, out, _ = rummy(*command)
        assert status == 130 and "--resume" in out
    else:
        killed = subprocess.run([sys.executable, "-c", RUMMY, *command], capture_output=True)
        assert killed.returncode == -signal.SIGKILL and b"Traceback" not in killed.stderr

    before = torch.load(tmp_path / "run/checkpoints/state.pt")
    result = train(out=tmp_path / "run", resume=True, quiet=True, steps=before["steps"] + 256)
    after = torch.load(tmp_path / "run/checkpoints/state.pt")
    assert result.finished and set(before["ladder"]["steps"]) < set(after["ladder"]["steps"])
    updates = [state["learner"]["param_groups"][0]["step"] for state in (before, after)]
    assert updates[1] == updates[0] + 4
    logged = [
        int(row.split(",")[0]) for row in (tmp_path / "run/progress.csv").read_text().split()[1:]
    ]
    assert logged == list(range(128, result.steps + 1, 128))


def test_a_run_keeps_its_optimizer(tmp_path):
    config = shutil.copytree(DATA / "run-v2", tmp_path / "run") / "config.toml"
    config.write_text(config.read_text().replace("soap", "adam"))
    with pytest.raises(InputError, match=r"optimizer in config\.toml has been changed"):
        train(out=config.parent, resume=True, quiet=True)


SMALL_EXPLOIT = [
    "--processes=1",
    "--set=env.games=64",
    "--set=evaluation.matches=4",
    "--set=evaluation.final_matches=4",
]


def test_a_stored_run_can_start_an_exploiter(rummy, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # so that the matches need no workers
    shutil.copytree(DATA / "run-v1", "run")
    Path("short.toml").write_text("target = 30\nmax_deals = 3")
    arguments = ("greedy", "--start-from", "run", "--minutes", 0.001, "--rules", "short.toml")
    status, out, _ = rummy("exploit", *arguments, "--search-matches", 2, *SMALL_EXPLOIT)
    assert status == 0 and all(word in out for word in ("lower bound", " trained ", " search "))
    assert len(list(Path().glob("runs/*/checkpoints/step-0000000000.onnx"))) == 1
