"""A run that lacks disk, memory or access to a file says so, and loses nothing."""

import csv
import errno
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from paths import DATA
from rummy_env import InputError
from rummy_train import PPO, TrainConfig, train
from rummy_train.failures import WriteFailure
from rummy_train.run.logs import Logs
from rummy_train.run.loop import Trainer
from rummy_train.run.progress import ProgressFile
from rummy_train.run.state import RunState

RESUME = "then run: rummy train --resume --out run"
FIGURES = dict.fromkeys(PPO.logged, -0.5)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A run that has reached 1,024 decisions, at 128 an update."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(DATA / "run-v2", Path("run"))


def resume(steps):
    return train(out="run", resume=True, quiet=True, steps=steps)


def logs_in(folder, steps):
    """The logs of a run at these `steps`, and a function that logs an update."""
    state = RunState(TrainConfig(), steps=steps)
    logs = Logs(folder, state, PPO.logged)

    def update(steps):
        state.steps = steps
        logs.update(FIGURES)

    return logs, update


def logged_steps(folder):
    with (folder / "progress.csv").open(newline="") as file:
        return [int(row["steps"]) for row in csv.DictReader(file)]


@contextmanager
def files_limited_to(size):
    """As under `ulimit -f`: a longer file is written in part, as on a disk that fills."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@contextmanager
def held_open(*suffixes):
    """As on Windows, while another program has the files of these types open."""

    def refusing(method, target):
        def call(*arguments, **keywords):
            if Path(arguments[target]).suffix in suffixes:
                raise PermissionError(errno.EACCES, "Permission denied")
            return method(*arguments, **keywords)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", refusing(Path.open, 0))
        patch.setattr(os, "replace", refusing(os.replace, 1))
        patch.setattr("rummy_env.inputs.files._SECONDS_HELD", 0.1)
        yield


def test_a_full_disk_names_the_checkpoint_and_the_run_resumes(run):
    failure = pytest.raises(InputError, match=rf"^run/checkpoints/\S+: File too large.*{RESUME}$")
    with failure, files_limited_to(20_000):
        resume(1280)
    assert resume(1280).finished and logged_steps(run) == list(range(128, 1281, 128))
    board = EventAccumulator("run/tensorboard").Reload()
    assert [event.step for event in board.Scalars("train/value_loss")] == [1152, 1280]


def test_a_run_that_could_not_begin_can_be_started_again(run):
    failure = pytest.raises(InputError, match=r"^new/config\.toml: File too large.*another --out")
    with failure, files_limited_to(100):
        train(run / "config.toml", "new", quiet=True)
    assert not list(Path("new").glob("[!.]*"))


def test_a_full_disk_names_tensorboard_s_file(tmp_path):
    _, update = logs_in(tmp_path, 0)
    with pytest.raises(WriteFailure, match=r"tfevents\S+: File too large"), files_limited_to(150):
        update(1)


def test_a_torn_row_is_written_again(run):
    progress = ProgressFile(run, PPO.logged, 1024, [])
    progress.write()
    progress.add(1152, [0.123] * 9)
    room = (run / "progress.csv").stat().st_size + len("1152" + ",0.123" * 9) - 1
    with pytest.raises(OSError, match="File too large"), files_limited_to(room):
        progress.write()
    progress.write()
    assert logged_steps(run) == list(range(128, 1153, 128))
    assert (run / "progress.csv").read_text().endswith(",0.123\n")


def test_rows_wait_while_the_file_is_held_open(tmp_path):
    logs, update = logs_in(tmp_path, 0)
    update(1)
    with held_open(".csv"), pytest.warns(UserWarning, match=r"progress\.csv: Perm") as warned:
        update(2)
        update(3)
    logs.finish()
    assert len(warned) == 1 and logged_steps(tmp_path) == [1, 2, 3]


def test_files_held_open_to_the_end_are_written_on_resuming(run):
    with held_open(".csv", ".png"), pytest.warns(UserWarning) as warned:
        assert resume(1280).finished
    last = [str(one.message) for one in warned if "up to date" in str(one.message)][-1]
    assert all(part in last for part in ("progress.csv", "ratings.csv", "league.png", RESUME))
    resume(1280)
    assert logged_steps(run) == list(range(128, 1281, 128)) and (run / "league.png").exists()
    for table in ("evaluations.csv", "ratings.csv"):
        assert "step-0000001280" in (run / table).read_text()


@pytest.mark.parametrize("saved", [b"steps;seconds\n128;0,5\n", b"\xff\xfes\x00"])
def test_a_log_that_another_program_rewrote_is_left_alone(run, saved):
    (run / "progress.csv").write_bytes(saved)
    with pytest.warns(UserWarning, match=r"progress\.csv: another program rewrote it"):
        _, update = logs_in(run, 1024)
        update(1152)
    assert (run / "progress.csv").read_bytes() == saved


@pytest.mark.parametrize("library", [np, torch], ids=["numpy", "torch"])
@pytest.mark.parametrize("place", [(Trainer, "__init__"), (torch, "load")], ids=["train", "load"])
def test_want_of_memory_names_the_settings(run, monkeypatch, library, place):
    monkeypatch.setattr(*place, lambda *_, **__: library.empty(1 << 58))
    with pytest.raises(InputError, match=rf"^out of memory.*env\.games \(16\).*{RESUME}$"):
        resume(1280)


def test_a_run_resumes_with_the_settings_that_save_memory_lowered(run):
    config = run / "config.toml"
    config.write_text(config.read_text().replace("games = 16", "games = 8"))
    assert resume(1088).steps == 1088


def test_a_name_that_toml_cannot_hold_is_refused_before_anything_is_written(run):
    shutil.copy(run / "best.onnx", name := "caf\udce9.onnx")
    with pytest.raises(InputError, match=r"not UTF-8: rename .*caf\\udce9"):
        train(run / "config.toml", "new", opponents={name: 1})
    assert not Path("new").exists()
