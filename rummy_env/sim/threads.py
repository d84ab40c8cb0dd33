"""Sharing a compiled loop among threads, in a way that survives `fork`."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

MAX_THREADS = 256


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="rummy500")  # grows on demand


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def run_in_threads(work: Callable[..., None], size: int, threads: int, *arguments: Any) -> None:
    """Call `work(part, *arguments)` for even slices of `range(size)`."""
    if threads == 1:
        return work(slice(0, size), *arguments)
    own, *others = (slice(size * n // threads, size * (n + 1) // threads) for n in range(threads))
    futures = [_pool().submit(work, part, *arguments) for part in others]
    try:
        work(own, *arguments)
    finally:
        wait(futures)
    for future in futures:
        future.result()  # raises what its thread did
