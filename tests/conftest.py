import gc
import os
import random
import re
import secrets
import warnings
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rummy_agents.arena.play.jobs import Job
from rummy_app.cli import main

# Torch and numba hold millions of objects, which the collector would otherwise keep walking.
gc.set_threshold(100_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def secret_seeds_repeat(monkeypatch):
    """Each secret or fresh seed is still another, but every run of a test draws the same ones."""
    monkeypatch.setattr(secrets, "randbits", random.Random(0).getrandbits)


@pytest.fixture
def rummy(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def refused(rummy):
    """Runs a command that must fail in one line, and returns the line."""

    def run(*arguments):
        status, out, error = rummy(*arguments)
        lines = [line for line in error.splitlines() if "compiling" not in line]
        assert (status, out, len(lines)) == (2, "", 1), error
        return lines[0]

    return run


@pytest.fixture
def runs_are_quick(tmp_path_factory, monkeypatch):
    """Training runs share their traced networks and their charts."""
    import quick_runs  # it needs torch

    monkeypatch.setenv("QUICK_RUNS", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("PYTHONPATH", str(Path(quick_runs.__file__).parent), prepend=os.pathsep)
    quick_runs.install(monkeypatch.setattr)


@pytest.fixture
def matches_are_short(monkeypatch):
    """The stored runs' untrained networks would otherwise play a hundred deals a match."""
    from rummy_agents.arena import matches

    def play_blocks(players, rules, *others, in_full=matches.play_blocks):
        return in_full(players, rules.changed(max_deals=2), *others)

    monkeypatch.setattr(matches, "play_blocks", play_blocks)
    warnings.filterwarnings("ignore", ".* was trained under other rules")


@pytest.fixture
def run_examples(tmp_path, monkeypatch, runs_are_quick):
    """Runs the Python blocks of a page one after another, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(page):
        examples = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
        assert examples
        names = {"__name__": "example"}
        for example in examples:
            exec(compile(example, str(page), "exec"), names)

    return run


@pytest.fixture
def played(monkeypatch):
    """The names at the table of each job that runs."""
    tables, run = [], Job.run
    monkeypatch.setattr(
        Job, "run", lambda job: tables.append({e.name for e in job.lineup}) or run(job)
    )
    return tables
