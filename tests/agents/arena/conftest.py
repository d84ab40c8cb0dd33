import pytest

from rummy_agents.arena.play.jobs import Job


@pytest.fixture
def played(monkeypatch):
    """The names at the table of each job that runs."""
    tables, run = [], Job.run
    monkeypatch.setattr(
        Job, "run", lambda job: tables.append({e.name for e in job.lineup}) or run(job)
    )
    return tables
