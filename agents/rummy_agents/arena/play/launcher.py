"""Starting a process for a Python bot.

Importing the engine takes seconds, and a contest starts hundreds of processes. So on Linux one
process imports it, runs no bot, and forks a copy of itself for each. Elsewhere forking is unsafe.
Not multiprocessing's fork server, which would run the caller's script again.
"""

import contextlib
import functools
import gc
import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

import psutil

from rummy_agents.arena.play.bot_server import serve, warm_up
from rummy_agents.processes.limits import SECONDS_TO_END
from rummy_agents.processes.watchdog import OWN_GROUP, follow_parent, kill_unless_reused

FORKS = sys.platform == "linux"
_lock = threading.Lock()

if sys.platform == "win32":
    _PipeEnd = multiprocessing.connection.PipeConnection
    _set_inheritable = os.set_handle_inheritable

    def _handing_over(handle: int) -> dict[str, Any]:
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
else:
    _PipeEnd = multiprocessing.connection.Connection
    _set_inheritable = os.set_inheritable

    def _handing_over(handle: int) -> dict[str, Any]:
        return {"pass_fds": [handle]}


def launch(output: int) -> tuple[Any, Any]:
    """A psutil process that serves a bot and prints to `output`, and our end of the pipe to it."""
    ours, theirs = multiprocessing.connection.Pipe()
    with theirs:
        if not FORKS:
            return _spawn(serve_one, theirs, stderr=output), ours
        with _lock:
            with contextlib.suppress(EOFError, OSError):  # something has killed it
                return _fork_server(os.getpid()).fork(theirs.fileno(), output), ours
            return _fork_server(os.getpid()).fork(theirs.fileno(), output), ours


def _spawn(function: Callable[[int, int], None], pipe: Any, **streams: Any) -> Any:
    handle, name = pipe.fileno(), function.__name__
    _set_inheritable(handle, True)
    code = f"from {__name__} import {name}; {name}({os.getpid()}, {handle})"
    return psutil.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"PYTHONHASHSEED": "0"},  # sets of cards keep one order
        **streams,
        **_handing_over(handle),
        **OWN_GROUP,
    )


def end(process: Any, pipe: Any, owner: int) -> None:
    """Close the pipe to a process from `launch`, give it a moment, and kill it.

    A fork of its owner only closes its own copy of the pipe.
    """
    pipe.close()
    if owner == os.getpid():
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(SECONDS_TO_END)
        kill_unless_reused(process)
        if isinstance(process, psutil.Popen):
            process.wait()


class _ForkServer:
    def __init__(self, owner: int) -> None:
        self._pipe, theirs = multiprocessing.connection.Pipe()
        with theirs:
            self._process = _spawn(serve_forks, theirs)
        self._end = weakref.finalize(self, end, self._process, self._pipe, owner)  # also at exit

    def fork(self, pipe: int, output: int) -> Any:
        try:
            self._pipe.send((os.getcwd(), dict(os.environ)))  # noqa: PTH109
            for handle in (pipe, output):
                send_handle(self._pipe, handle, self._process.pid)
            return psutil.Process(self._pipe.recv())
        except BaseException:  # after Ctrl-C, its reply would be taken for the next one
            _fork_server.cache_clear()
            self._end()
            raise


_fork_server = functools.cache(_ForkServer)


def serve_one(parent: int, handle: int) -> None:
    _set_inheritable(handle, False)
    follow_parent(parent)
    warm_up()
    serve(_PipeEnd(handle))


def serve_forks(parent: int, handle: int) -> None:
    """Fork a bot's process for each request; once the parent is gone, kill them all."""
    requests = _PipeEnd(handle)
    warm_up()
    gc.freeze()  # so that a bot's process need not look through all that it inherits
    os.chdir("/")  # it outlasts a contest, and should not hold its folder
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    children: list[Any] = []
    with contextlib.suppress(EOFError, OSError):
        while True:
            folder, environment = requests.recv()
            pipe, output = recv_handle(requests), recv_handle(requests)
            if not (pid := os.fork()):
                requests.close()
                _become_a_bot(pipe, output, folder, environment)
            os.close(pipe)
            os.close(output)
            children = [*filter(psutil.Process.is_running, children), psutil.Process(pid)]
            requests.send(pid)
    for child in children:
        kill_unless_reused(child)


def _become_a_bot(pipe: int, output: int, folder: str, environment: dict[str, str]) -> None:
    try:
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(output, 2)
        os.close(output)
        os.set_inheritable(pipe, False)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment | {"PYTHONHASHSEED": "0"})
        serve(_PipeEnd(pipe))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
