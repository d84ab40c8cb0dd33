import os
from pathlib import Path

import pytest

import quick_runs
from tiny_run import TINY


@pytest.fixture(autouse=True)
def runs_are_quick(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("QUICK_RUNS", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("PYTHONPATH", str(Path(quick_runs.__file__).parent), prepend=os.pathsep)
    quick_runs.install(monkeypatch.setattr)


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A tiny config, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"
