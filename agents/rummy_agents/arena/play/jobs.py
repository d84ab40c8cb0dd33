"""Jobs: pure functions from a line-up and some blocks to their matches, run wherever suits."""

import itertools
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol

from rummy_agents.arena.play.blocks import Played, block_seed, play_blocks
from rummy_agents.arena.play.entrants import Entrant, end_resting_bots
from rummy_agents.arena.play.workers import worker_pool
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_agents.sandbox.limits import Limits
from rummy_env import InputError, Rules
from rummy_env.errors import printable
from rummy_env.inputs import integer

MAX_WORKERS = 256
_MOST_BY_DEFAULT = 64
_TRIES = 3
Results = Generator[tuple["Job", list[Played]], None, None]


@dataclass(frozen=True)
class Job:
    lineup: tuple[Entrant, ...]
    rules: Rules
    seed: int
    blocks: range
    limits: Limits
    separate_deals: bool = False

    @property
    def matches(self) -> int:
        return len(self.blocks) * len(self.lineup)

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.lineup]

    def split(self) -> Iterator["Job"]:
        """Jobs of a useful size. That depends on the line-up alone, so workers change no result."""
        matches = min(entrant.job_matches for entrant in self.lineup)
        size = max(matches // len(self.lineup), 1)
        for first in range(0, len(self.blocks), size):
            yield replace(self, blocks=self.blocks[first : first + size])

    def run(self) -> list[Played]:
        seed = block_seed(self.seed + 1, self.blocks[0])
        said_already = warnings.catch_warnings(action="ignore", category=UnfamiliarRulesWarning)
        with said_already, ExitStack() as stack:
            players = [
                stack.enter_context(entrant.for_one_job(place, seed, self.limits, self.matches))
                for place, entrant in enumerate(self.lineup)
            ]
            return play_blocks(players, self.rules, self.seed, self.blocks, self.separate_deals)


class Runner(Protocol):
    def __call__(self, jobs: Iterable[Job]) -> Results:
        """Each job with its matches, in any order, reading ahead in `jobs` only a little."""

    def kept_open(self) -> AbstractContextManager[None]:
        """Within this, calls share their workers. After it, no worker or bot is left."""


class LocalRunner:
    def __init__(self, workers: int | str) -> None:
        if workers == "auto":
            from loky import cpu_count

            workers = min(cpu_count(), _MOST_BY_DEFAULT)
        self.workers = integer("workers", workers, 1, MAX_WORKERS)
        self._pool: Any = None
        self._closing = ExitStack()

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._close_pool(sys.exception())
            end_resting_bots()

    def _close_pool(self, error: BaseException | None) -> None:
        self._pool = None
        self._closing.__exit__(type(error) if error else None, error, None)

    def __call__(self, jobs: Iterable[Job]) -> Results:
        jobs = iter(jobs)
        first = list(itertools.islice(jobs, min(self.workers, 2)))
        if len(first) < 2:
            return ((job, job.run()) for job in itertools.chain(first, jobs))
        return self._in_processes(itertools.chain(first, jobs))

    def _in_processes(self, jobs: Iterator[Job]) -> Results:
        from loky import BrokenProcessPool

        for _ in range(_TRIES):
            unfinished: list[Job] = []
            running: dict[Future[Any], Job] = {}
            try:
                self._pool = self._pool or self._closing.enter_context(worker_pool(self.workers))
                while True:
                    for job in itertools.islice(jobs, 2 * self.workers - len(running)):
                        unfinished.append(job)  # first, since the pool may have just broken
                        running[self._pool.submit(job.run)] = job
                    if not running:
                        return
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        yield running[future], future.result()
                        unfinished.remove(running.pop(future))
            except BaseException as error:  # also when the caller has seen enough
                self._close_pool(error)
                if not isinstance(error, BrokenProcessPool):
                    raise
                jobs = itertools.chain(unfinished, jobs)
        names = printable(", ".join(next(jobs).names))
        raise InputError(
            f"workers died {_TRIES} times, last while playing {names}. If memory is short, use "
            "fewer workers; if an agent object crashes, name it as file.py:Class to isolate it"
        )
