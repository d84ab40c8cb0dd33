"""Starting the process in which a Python bot's `Server` runs.

Importing the engine takes seconds, and a contest starts hundreds of processes. So on Linux one
process imports it, runs no bot, and forks a copy of itself for each. Elsewhere forking is unsafe.
Not multiprocessing's fork server, which would run the caller's script again.
"""

import contextlib
import ctypes
import functools
import gc
import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
import weakref
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

import psutil

from rummy_agents.sandbox.server import Server, warm_up
from rummy_agents.sandbox.watchdog import (
    Watched,
    kill_offspring,
    kill_unless_reused,
    kill_with_offspring,
    start_watched,
)

FORKS = sys.platform == "linux"
_PR_SET_CHILD_SUBREAPER = 36
_lock = threading.Lock()


def launch_server(stdin: int, stdout: int, stderr: int) -> Watched:
    if not FORKS:
        command = _python(f"from {__name__} import Server; Server().run()")
        return start_watched(command, env=_environment(), stdin=stdin, stdout=stdout, stderr=stderr)
    with _lock:
        with contextlib.suppress(EOFError, OSError):  # something has killed it
            return _fork_server(os.getpid()).fork(stdin, stdout, stderr)
        return _fork_server(os.getpid()).fork(stdin, stdout, stderr)


def _python(code: str) -> list[str]:
    return [sys.executable, "-P", "-c", code]


def _environment() -> dict[str, str]:
    return os.environ | {"PYTHONHASHSEED": "0"}  # sets of cards keep one order


class _ForkServer:
    """It needs no watchdog, and is its children's: when its input ends, it kills them all."""

    def __init__(self, owner: int) -> None:
        self._requests, theirs = multiprocessing.connection.Pipe()
        with theirs:
            self._process = psutil.Popen(
                _python(f"from {__name__} import serve_forks; serve_forks()"),
                env=_environment(),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._end = weakref.finalize(self, _end, owner, self._process, self._requests)

    def fork(self, *streams: int) -> Watched:
        try:
            self._requests.send((os.getcwd(), _environment()))  # noqa: PTH109
            for stream in streams:
                send_handle(self._requests, stream, self._process.pid)
            process = psutil.Process(self._requests.recv())
        except BaseException:  # after Ctrl-C, its reply would be taken for the next one
            _fork_server.cache_clear()
            self._end()
            raise
        return Watched(process, end=functools.partial(kill_unless_reused, process))


_fork_server = functools.cache(_ForkServer)


def _end(owner: int, process: Any, requests: Any) -> None:
    requests.close()
    if owner == os.getpid():  # a fork of its owner only closes its own copy of the pipe
        kill_offspring(process.pid)  # without halting the server, which has no watcher
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def serve_forks() -> None:
    requests = multiprocessing.connection.Connection(os.dup(0))
    warm_up()
    gc.freeze()  # so that a bot's process need not look through all that it inherits
    os.chdir("/")  # it outlasts a contest, and should not hold its folder
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))  # adopts its bots' orphans
    with contextlib.suppress(EOFError, OSError):
        while True:
            folder, environment = requests.recv()
            streams = [recv_handle(requests) for _ in range(3)]
            if not (pid := os.fork()):
                requests.close()
                _become_a_bot(streams, folder, environment)
            for stream in streams:
                os.close(stream)
            requests.send(pid)
    kill_with_offspring(os.getpid())


def _become_a_bot(streams: list[int], folder: str, environment: dict[str, str]) -> None:
    try:
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        Server().run()
    finally:
        os._exit(1)
