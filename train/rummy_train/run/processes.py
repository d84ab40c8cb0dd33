"""The processes of one run: those that we start, or those that torchrun has started."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
from loky import cpu_count

from rummy_agents.processes.watchdog import OWN_GROUP, kill_with_offspring
from rummy_env import InputError
from rummy_env.inputs.validate import choice, integer
from rummy_train.config import TrainConfig

MAX_PROCESSES = 256
_MOST_BY_DEFAULT = 16
_BYTES_EACH = 1 << 30
_FOLLOW = "from rummy_train.run.runs import follow_locally; follow_locally({parent}, {meeting!r})"
_LOOPBACK = {"linux": "lo", "darwin": "lo0"}


def launched_by_torchrun() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1 and "RANK" in os.environ


def is_follower() -> bool:
    return launched_by_torchrun() and os.environ["RANK"] != "0"


def count_processes(wanted: Any, config: TrainConfig) -> int:
    """`auto` keeps to one where the config asks for a run that repeats, or for its own threads."""
    if not isinstance(wanted, str):
        return integer("processes", wanted, 1, MAX_PROCESSES)
    choice("processes", wanted, ("auto",))
    if config.steps or config.threads:
        return 1
    import torch

    if config.device.lower() != "cpu" and (
        torch.cuda.is_available() or config.device.lower() != "auto"
    ):
        return 1 if ":" in config.device else max(torch.cuda.device_count(), 1)
    return max(
        min(cpu_count(), psutil.virtual_memory().available // _BYTES_EACH, _MOST_BY_DEFAULT), 1
    )


@contextmanager
def process_group(meeting: str | None = None) -> Iterator[None]:
    """Join the others: at a file, or else as torchrun's environment says."""
    import torch
    import torch.distributed as dist

    # Optimisers import this. After joining, its default arguments would keep the group alive, and
    # the group's threads could then abort Python as it exits.
    import torch.distributed.nn

    has_gpus = torch.cuda.is_available() and dist.is_nccl_available()
    place = {"rank": int(os.environ["RANK"]), "world_size": int(os.environ["WORLD_SIZE"])}
    if dist.is_initialized():  # by the user's own script
        yield
        return
    dist.init_process_group("cpu:gloo,cuda:nccl" if has_gpus else "gloo", meeting, **place)  # type: ignore[arg-type]
    try:
        yield
    finally:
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
        meeting = Path(stack.enter_context(tempfile.TemporaryDirectory()), "meeting").as_uri()
        children = [
            stack.enter_context(_follower(rank, count, meeting)) for rank in range(1, count)
        ]

        def meet() -> None:
            if not all(child.stdout and child.stdout.readline() for child in children):
                raise InputError("another process of this run ended while it was starting")
            stack.enter_context(mock.patch.dict(os.environ, _environment(0, count)))
            stack.enter_context(process_group(meeting))

        yield meet


def _environment(rank: int, count: int) -> dict[str, str]:
    place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count}
    loopback = {"GLOO_SOCKET_IFNAME": _LOOPBACK[sys.platform]} if sys.platform in _LOOPBACK else {}
    return {name: str(value) for name, value in place.items()} | loopback


@contextmanager
def _follower(rank: int, count: int, meeting: str) -> Iterator["subprocess.Popen[bytes]"]:
    # Not a multiprocessing.Process, which would run the caller's script again.
    command = [sys.executable, "-P", "-c", _FOLLOW.format(parent=os.getpid(), meeting=meeting)]
    environment = os.environ | _environment(rank, count) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes, **OWN_GROUP) as child:
        try:
            yield child
        finally:
            kill_with_offspring(child.pid)
