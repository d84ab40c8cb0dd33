"""Jobs on this machine, in workers that leave Ctrl-C to their parent and never outlive it."""

import itertools
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

from rummy_agents.arena.play.entrants import end_resting_bots
from rummy_agents.arena.play.jobs import Job, Results
from rummy_agents.sandbox.watchdog import follow_parent, offspring_doomed
from rummy_env.errors import InputError, printable
from rummy_env.inputs import integer

MAX_WORKERS = 256
_MOST_BY_DEFAULT = 64
_TRIES = 3


class LocalRunner:
    def __init__(self, workers: int | str) -> None:
        if workers == "auto":
            from loky import cpu_count

            workers = min(cpu_count(), _MOST_BY_DEFAULT)
        self.workers = integer("workers", workers, 1, MAX_WORKERS)
        self._pool: Any = None

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._end_pool(at_once=sys.exception() is not None)
            end_resting_bots()

    def __call__(self, jobs: Iterable[Job]) -> Results:
        jobs = iter(jobs)
        first = list(itertools.islice(jobs, min(self.workers, 2)))
        if len(first) < 2:  # a single job is not worth starting workers for
            return ((job, job.run()) for job in itertools.chain(first, jobs))
        return self._in_processes(itertools.chain(first, jobs))

    def _in_processes(self, jobs: Iterator[Job]) -> Results:
        from loky import BrokenProcessPool

        for _ in range(_TRIES):
            unfinished: list[Job] = []
            running: dict[Future[Any], Job] = {}
            try:
                if self._pool is None:
                    self._start_pool()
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
                self._end_pool(at_once=True)
                if not isinstance(error, BrokenProcessPool):
                    raise
                jobs = itertools.chain(unfinished, jobs)
        names = printable(", ".join(next(jobs).names))
        raise InputError(
            f"workers died {_TRIES} times, last while playing {names}. If memory is short, use "
            "fewer workers; if an agent object crashes, name it as file.py:Class to isolate it"
        )

    def _start_pool(self) -> None:
        # Loky, unlike multiprocessing, neither forks nor runs the caller's script again.
        from loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(self.workers, initializer=_prepare, initargs=[os.getpid()])
        # Ctrl-C is raised only in the main thread, so it cannot leave a worker half started.
        with ThreadPoolExecutor(1) as starter:
            starter.submit(_start_workers, self._pool).result()

    def _end_pool(self, at_once: bool) -> None:
        pool, self._pool = self._pool, None
        if pool is None:
            return
        with ExitStack() as bots:
            if at_once:  # loky would miss their bots' orphans, and what a bot starts as it dies
                for worker in list(pool._processes or ()):
                    bots.enter_context(offspring_doomed(worker))
            pool.shutdown(kill_workers=at_once)


def _start_workers(pool: Any) -> None:
    """Workers inherit this thread's blocked signals, which shields them while they import."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # starting it later would unblock SIGINT again
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    pool.submit(os.getpid)  # any first task starts them all


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    follow_parent(parent)
