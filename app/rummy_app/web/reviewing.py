"""Reviews for the replay page. One takes a while, so it runs in a thread while the page polls."""

import threading
import time
from collections import OrderedDict
from typing import Any

from rummy_agents.review import Decision, Review, review
from rummy_app.table.roster import Roster
from rummy_app.web.describing import describe_line, describe_move
from rummy_env import InputError, Record
from rummy_env.errors import describe_failure

MAX_KEPT = 32
PATIENCE_SECONDS = 10  # a review that no page has asked about for this long is given up


class _GivenUp(Exception):
    pass


class _Job:
    def __init__(self, closing: threading.Event) -> None:
        self.state: dict[str, Any] = {"done": 0, "total": 0}
        self.asked_at = time.monotonic()
        self.is_given_up = False
        self._closing = closing

    def report(self, done: int, total: int) -> None:
        if self._closing.is_set() or time.monotonic() - self.asked_at > PATIENCE_SECONDS:
            raise _GivenUp
        self.state = {"done": done, "total": total}


class Reviewer:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._jobs: OrderedDict[tuple[str, str], _Job] = OrderedDict()
        self._lock = threading.Lock()
        self._one_at_a_time = threading.Lock()  # a review uses every core

    def poll(self, record: Record, agent: str, closing: threading.Event) -> dict[str, Any]:
        """The review, an `error`, or how many decisions are `done`. The first call starts it."""
        key = record.to_json(), agent
        with self._lock:
            job = self._jobs.pop(key, None)
            if job is None or job.is_given_up:
                job = _Job(closing)
                threading.Thread(target=self._run, args=(job, record, agent), daemon=True).start()
            job.asked_at = time.monotonic()
            state = job.state
            if "error" not in state:  # after which the page may try again
                self._jobs[key] = job
            if len(self._jobs) > MAX_KEPT:
                self._jobs.popitem(last=False)
            return state

    def _run(self, job: _Job, record: Record, agent: str) -> None:
        try:
            judge, caution = self._roster.judge(agent, record.rules)
            with self._one_at_a_time:
                found = review(record, judge, progress=job.report)
            job.state = _describe(found) | {"caution": caution}
        except _GivenUp:
            job.is_given_up = True
        except InputError as error:
            job.state = {"error": str(error)}
        except Exception as error:  # the page would otherwise wait for ever
            job.state = {"error": f"the review failed: {describe_failure(error)}"}
            raise


def _describe(found: Review) -> dict[str, Any]:
    return {
        "seats": [{"seat": seat} | loss.to_dict() for seat, loss in found.seats.items()],
        "decisions": list(map(_describe_decision, found.decisions)),
    }


def _describe_decision(decision: Decision) -> dict[str, Any]:
    return decision.to_dict() | {
        "step": decision.index,
        "played": describe_move(decision.played, decision.view),
        "best": describe_line(decision.best, decision.then, decision.view),
    }
