import pytest

from tiny_run import TINY


@pytest.fixture(autouse=True)
def every_run_is_quick(runs_are_quick):
    pass


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A tiny config, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"
