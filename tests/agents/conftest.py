import pytest

from rummy_agents.arena.play.jobs import Job
from rummy_agents.sandbox.sandboxed import Breakdown


@pytest.fixture
def breakdowns(monkeypatch):
    """For each forfeit, whether it is of the kind that has cost the bot its process."""
    kinds, run = [], Job.run

    def run_and_note(job):
        matches = run(job)
        kinds.extend(isinstance(match.reason, Breakdown) for match in matches if match.reason)
        return matches

    monkeypatch.setattr(Job, "run", run_and_note)
    return kinds
