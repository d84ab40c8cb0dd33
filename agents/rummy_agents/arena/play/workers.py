"""A pool of worker processes that leave Ctrl-C to their parent, and never outlive it."""

import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from rummy_agents.sandbox.watchdog import follow_parent, kill_unless_reused, offspring


@contextmanager
def worker_pool(workers: int) -> Iterator[Any]:
    """An executor. If the block is left by an exception, running jobs are not waited for."""
    # Loky, unlike multiprocessing, neither forks nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_prepare_worker, initargs=(os.getpid(),))
    try:
        # Ctrl-C is raised only in the main thread, so it cannot leave a worker half started.
        with ThreadPoolExecutor(1) as starter:
            starter.submit(_start_workers, pool).result()
        yield pool
    except BaseException:
        for worker in list(pool._processes or ()):  # loky would miss the orphans of their bots
            for process in offspring(worker):
                kill_unless_reused(process)
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _start_workers(pool: Any) -> None:
    """Workers inherit this thread's blocked signals, which shields them while they import."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # starting it later would unblock SIGINT again
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    pool.submit(os.getpid)  # any first task starts them all


def _prepare_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    follow_parent(parent)
