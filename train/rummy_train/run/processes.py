"""The processes of one run: those that we start, or those that torchrun has started."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any
from unittest import mock

from loky import cpu_count

from rummy_agents.sandbox import supervised
from rummy_env import InputError
from rummy_env.inputs import choice, integer
from rummy_train.config.train_config import Machine
from rummy_train.run.memory import free_memory

MAX_PROCESSES = 256
_MOST_BY_DEFAULT = 16
_BYTES_EACH = 1 << 30
_FOLLOW = "from rummy_train.run.launch import follow_locally; follow_locally({meeting!a}, {pipes})"
_LOOPBACK = {"linux": "lo", "darwin": "lo0"}


def launched_by_torchrun() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1 and "RANK" in os.environ


def is_follower() -> bool:
    """Whether torchrun started this process as any but the first, which alone writes and prints."""
    return launched_by_torchrun() and os.environ["RANK"] != "0"


def count_processes(wanted: Any, machine: Machine) -> int:
    """How many train on this machine.

    `auto` keeps to one where the config asks for a run that repeats, or for its own threads.
    """
    if launched_by_torchrun():
        return int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    if not isinstance(wanted, str):
        return integer("processes", wanted, 1, MAX_PROCESSES)
    choice("processes", wanted, ("auto",))
    if machine.repeats or machine.threads:
        return 1
    import torch

    if machine.device in ("auto", "cuda") and torch.cuda.is_available():
        return max(torch.cuda.device_count(), 1)
    if machine.device not in ("auto", "cpu"):
        return 1
    return max(min(cpu_count(), free_memory() // _BYTES_EACH, _MOST_BY_DEFAULT), 1)


@contextmanager
def process_group(meeting: str | None = None, pipes: Sequence[Connection] = ()) -> Iterator[None]:
    """Join the others: at a file, or else as torchrun's environment says."""
    import torch
    import torch.distributed as dist

    # Optimisers import this. After joining, its default arguments would keep the group alive, and
    # the group's threads could then abort Python as it exits.
    import torch.distributed.nn

    from rummy_train.learn import replicas

    if dist.is_initialized():  # by the user's own script
        yield
        return
    has_gpus = torch.cuda.is_available() and dist.is_nccl_available()
    backend = "cpu:gloo,cuda:nccl" if has_gpus else "gloo"
    rank, count = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    with replicas.exchanging():
        # Not a file:// address, in which torch would misread a space or an accent.
        store = dist.FileStore(meeting, count) if meeting else None  # type: ignore[attr-defined]
        dist.init_process_group(backend, store=store, rank=rank, world_size=count)
    del store  # so that it closes its file with the group
    replicas.pipes[:] = pipes
    try:
        yield
    finally:
        replicas.pipes.clear()
        dist.destroy_process_group()


@contextmanager
def followers(count: int) -> Iterator[Callable[[], None]]:
    """Start the other processes, which take a while to load. Call the result to meet them."""
    with ExitStack() as stack:
        if launched_by_torchrun():
            yield lambda: stack.enter_context(process_group())
            return
        if count == 1:
            yield lambda: None
            return
        meeting = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "meeting"))
        children, pipes = [], list[Connection]()
        for rank in range(1, count):
            ours, theirs = Pipe()
            with theirs:  # or the pipe would stay open when the follower ends
                given = [] if sys.platform == "win32" else [theirs.fileno()]
                children.append(stack.enter_context(_follower(rank, count, meeting, given)))
            pipes += [stack.enter_context(ours)] * len(given)

        def meet() -> None:
            if not all(child.stdout.readline() for child in children):
                raise InputError("another process of this run ended while it was starting")
            stack.enter_context(mock.patch.dict(os.environ, _environment(0, count)))
            stack.enter_context(process_group(meeting, pipes))

        yield meet


def _environment(rank: int, count: int) -> dict[str, str]:
    place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count}
    loopback = {"GLOO_SOCKET_IFNAME": _LOOPBACK[sys.platform]} if sys.platform in _LOOPBACK else {}
    return {name: str(value) for name, value in place.items()} | loopback


def _follower(rank: int, count: int, meeting: str, pipes: list[int]) -> AbstractContextManager[Any]:
    # Not a multiprocessing.Process, which would run the caller's script again.
    command = [sys.executable, "-P", "-c", _FOLLOW.format(meeting=meeting, pipes=pipes)]
    environment = os.environ | _environment(rank, count) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    return supervised(command, env=environment, pass_fds=pipes, **streams)
