"""The arena's jobs as Ray tasks. A job carries its agents' files, so no disk is shared."""

import contextlib
import dataclasses
import itertools
import os
import socket
import threading
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from rummy_agents.arena.play.blocks import Played
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.jobs import Job, Results
from rummy_agents.loading.entry_files import with_its_files
from rummy_agents.loading.recipes import UserCode
from rummy_env import InputError
from rummy_env.errors import printable, quoted

CONNECT_SECONDS = 20
_RETRIES = 5
_JOBS_PER_CPU = 2  # in flight: one running and one ready


class RayRunner:
    def __init__(self, address: str) -> None:
        """Check that something listens at `address`: Ray itself would retry for minutes."""
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        import ray

        self._ray, self._address = ray, address
        self._sent: dict[Entrant, Any] = {}  # each agent crosses the network once for each node
        if address == "auto":
            return
        try:
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError
            socket.create_connection((parts.hostname, parts.port), timeout=5).close()
        except ValueError:
            raise InputError(f"a Ray address is HOST:PORT or auto, not {quoted(address)}") from None
        except OSError as error:
            raise self._unreachable(error) from None

    def _unreachable(self, reason: object) -> InputError:
        return InputError(
            f"no Ray cluster answers at {printable(self._address)} ({printable(reason)[:200]}): "
            "check the address, and run this on a node of the cluster; `ray start --head` starts "
            "one, and `ray start --address HOST:PORT` joins one"
        )

    @contextlib.contextmanager
    def kept_open(self) -> Iterator[None]:
        if self._ray.is_initialized():  # by the caller, or by an outer call of this
            yield
            return
        outcome: list[object] = []

        def connect() -> None:
            try:
                self._ray.init(self._address, logging_level="ERROR", log_to_driver=False)
                outcome.append(None)
            except Exception as error:
                outcome.append(error)

        connecting = threading.Thread(target=connect, daemon=True)
        connecting.start()
        connecting.join(CONNECT_SECONDS)
        if outcome != [None]:
            raise self._unreachable(outcome[0] if outcome else "it timed out")
        try:
            yield
        finally:
            self._sent.clear()
            self._ray.shutdown()

    def __call__(self, jobs: Iterable[Job]) -> Results:
        ray, jobs, release = self._ray, iter(jobs), version("rummy500")
        with self.kept_open():
            task = ray.remote(max_retries=_RETRIES, num_cpus=1)(_run)
            running: dict[Any, Job] = {}
            while True:
                room = _JOBS_PER_CPU * max(int(ray.cluster_resources().get("CPU", 0)), 1)
                for job in itertools.islice(jobs, max(room - len(running), 0)):
                    bare, lineup = dataclasses.replace(job, lineup=()), map(self._send, job.lineup)
                    running[task.remote(release, bare, *lineup)] = job
                if not running:
                    return
                for done in ray.wait(list(running), timeout=5)[0]:
                    yield running.pop(done), self._result(done)

    def _send(self, entrant: Entrant) -> Any:
        if entrant not in self._sent:
            recipe = entrant.recipe
            if isinstance(recipe, UserCode):
                recipe = with_its_files(recipe)
            self._sent[entrant] = self._ray.put(dataclasses.replace(entrant, recipe=recipe))
        return self._sent[entrant]

    def _result(self, done: Any) -> list[Played]:
        try:
            return self._ray.get(done)
        except self._ray.exceptions.RayError as error:
            reason = str(getattr(error, "cause", error)).strip().splitlines()[-1:]
            raise InputError(
                f"a job failed on the cluster ({printable(' '.join(reason))[:300]}). Every node "
                "needs this release of rummy500; the same command will carry on from here"
            ) from None


def _run(release: str, job: Job, *lineup: Entrant) -> list[Played]:
    if version("rummy500") != release:
        raise InputError(f"a node has rummy500 {version('rummy500')}, not {release}")
    return dataclasses.replace(job, lineup=lineup).run()
