"""The arena's files when two commands share a folder, and when the disk is full."""

import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rummy_agents.arena import publishing, stored_records, tournament
from rummy_agents.arena.play.store import open_store
from rummy_env import InputError

AGENTS = ["greedy", "random"]


@pytest.mark.filterwarnings("ignore:the table in")
def test_two_tournaments_can_start_together_on_a_new_folder(tmp_path, monkeypatch):
    both_found_it_empty = threading.Barrier(2, timeout=120)

    class Racing(sqlite3.Connection):
        def executescript(self, script):
            both_found_it_empty.wait()
            return super().executescript(script)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Racing))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda seed: tournament(AGENTS, tmp_path, matches=2, seed=seed), (1, 2)))
    assert len(list(stored_records(tmp_path))) == 4


def test_a_store_that_has_just_appeared_is_not_a_foreign_file(tmp_path, monkeypatch):
    iterdir = Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda at: (at / "results.sqlite").touch() or iterdir(at))
    with open_store(tmp_path) as store:
        assert not store.total()


def test_one_tournament_at_a_time_writes_the_reports(tmp_path, monkeypatch):
    written = []

    def write_while_another_tries(path, data):
        other = sqlite3.connect(tmp_path / "results.sqlite", timeout=0)
        with contextlib.closing(other), pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        written.append(path.name)

    monkeypatch.setattr(publishing, "write_atomically", write_while_another_tries)
    tournament(AGENTS, tmp_path, matches=2)
    assert "report.html" in written


@pytest.fixture
def files_up_to():
    """Stands in for a full disk, as `ulimit -f` does."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    tournament(AGENTS, matches=2)  # compiling writes files too

    @contextlib.contextmanager
    def limit(size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limit


@pytest.mark.parametrize("size", [0, 10_000, 200_000])
def test_a_store_on_a_full_disk_is_named_and_goes_on_later(tmp_path, files_up_to, size):
    with files_up_to(size), pytest.raises(InputError, match=r"results\.sqlite: .*free some space"):
        tournament(AGENTS, tmp_path, matches=600)
    resumed, fresh = (tournament(AGENTS, out, matches=600) for out in (tmp_path, None))
    assert resumed.tables == fresh.tables


def test_a_temporary_store_on_a_full_disk_is_named(files_up_to):
    with files_up_to(0), pytest.raises(InputError, match=r"temporary store.*free some space"):
        tournament(AGENTS, matches=6000)  # more than SQLite keeps in memory


def test_a_report_on_a_full_disk_is_named_and_the_old_one_stays(tmp_path, files_up_to, monkeypatch):
    tournament(AGENTS, tmp_path, matches=2)
    before = (tmp_path / "report.html").read_text()
    monkeypatch.setattr(publishing, "html_report", lambda result, folder: "long" * 100_000)
    with files_up_to(100_000), pytest.raises(InputError, match=r"report\.html: File too large"):
        tournament(AGENTS, tmp_path, matches=2)
    assert (tmp_path / "report.html").read_text() == before


def test_a_forfeit_s_position_on_a_full_disk_is_named(rummy, files_up_to, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    Path("bot.py").write_text("class Bot:\n    def choose(self, view): return 1 / 0")
    with files_up_to(10):
        status, out, error = rummy("match", "bot.py:Bot", "greedy", "--matches", 2)
    assert status == 2 and "forfeited 2" in out and f"error: {tmp_path}" in error
    assert not list(tmp_path.glob("forfeit-*"))
