"""A run that cannot be resumed is left as it is, with a way to go on."""

import shlex
import shutil
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from paths import DATA
from rummy_train import PPO, TrainConfig, failures, train
from rummy_train.run.folder import RunFolder
from rummy_train.run.progress import ProgressFile

RESUME = ("train", "--resume", "--out", "run", "--set", "steps=1280")
SNAPSHOT = "run/checkpoints/step-0000001024.onnx"


@pytest.fixture
def run(rummy):
    return shutil.copytree(DATA / "run-v2", Path("run"))


def contents(folder):
    """Without the lock, which is no part of the run."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".lock")
    return {file: file.read_bytes() for file in files}


@pytest.mark.parametrize("file", ["run/checkpoints/state.pt", SNAPSHOT])
@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_lost_file_is_named_and_nothing_changes(refused, run, file, fault):
    if fault == "missing":
        Path(file).unlink()
    else:
        Path(file).write_bytes(Path(file).read_bytes()[:1000])
    before = contents(run)
    message = refused(*RESUME)
    assert f"{file} is {fault}" in message and message.endswith("--start-from run/best.onnx")
    assert contents(run) == before


@pytest.mark.parametrize(("old", "new"), [("soap", "adam"), ("width = 4", "width = 8")])
def test_a_changed_config_changes_nothing_more(refused, run, old, new):
    config = run / "config.toml"
    config.write_text(config.read_text().replace(old, new))
    before = contents(run)
    assert "config.toml has been changed" in refused(*RESUME)
    assert contents(run) == before


@pytest.mark.filterwarnings("ignore:no snapshot beat")
def test_the_advice_goes_on_from_an_agent_that_is_whole(rummy, refused, run):
    (run / "checkpoints/state.pt").unlink()
    (run / "best.onnx").write_bytes(b"")
    advice = shlex.split(refused(*RESUME).partition("new run: rummy")[2])
    assert advice[-1] == SNAPSHOT
    assert rummy(*advice, "--out", "new", "--set", "steps=128")[0] == 0
    assert Path("new/checkpoints/step-0000000000.onnx").exists()


def begun(tiny, seconds):
    """A run with no checkpoint, whose updates ended after these times."""
    folder = RunFolder.create("run", TrainConfig.load(tiny, steps=128), None).path
    progress = ProgressFile(folder, PPO.logged, 0, [])
    for update, elapsed in enumerate(seconds, start=1):
        progress.add(128 * update, [elapsed] * 9)
    progress.write()
    shutil.rmtree(folder / "checkpoints")


def test_a_run_that_died_before_its_first_checkpoint_starts_again(tiny):
    begun(tiny, seconds=[4, 8, 12])
    assert train(out="run", resume=True, quiet=True).finished


def test_the_log_of_a_run_with_no_snapshot_yet_is_kept(refused, tiny):
    begun(tiny, seconds=[4, 8, 12, 16])
    assert "state.pt is missing" in refused(*RESUME)


@pytest.mark.parametrize(
    ("system", "folder", "typed"),
    [
        ("win32", r"runs\mine", r"runs\mine"),
        ("win32", r"C:\Users\Ada King\run", r'"C:\Users\Ada King\run"'),
        ("win32", r"R&D\ada's", '"R&D\\ada\'s"'),
        ("linux", "my run", "'my run'"),
    ],
)
def test_the_resume_command_suits_the_shell(monkeypatch, system, folder, typed):
    monkeypatch.setattr("rummy_env.errors.sys", SimpleNamespace(platform=system))
    assert failures.resume_command(PureWindowsPath(folder)) == f"rummy train --resume --out {typed}"


def test_a_run_that_is_being_trained_is_not_resumed_a_second_time(refused, run):
    with RunFolder(run).locked():
        assert "another process is training it" in refused(*RESUME)
    with RunFolder(run).locked():  # the lock has been let go
        pass
