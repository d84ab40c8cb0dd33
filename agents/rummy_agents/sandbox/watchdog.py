"""Making sure that workers and bots, and whatever they start, end when their owner does.

The watchdog is this file run as a program. A thread would not do, since it cannot run while a
call into C holds the GIL. The file imports nothing of ours, so that it starts at once.
Windows needs no watchdog: see `windows_jobs`.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import psutil

_POLL_SECONDS = 0.1
_SECONDS_TO_HALT = 5  # a process of another user cannot be halted
_START_AND_LEAVE = "import subprocess, sys; subprocess.Popen(sys.argv[1:])"

if sys.platform == "win32":
    from rummy_agents.sandbox import windows_jobs


class Watched(NamedTuple):
    process: Any  # of psutil
    end: Callable[[], None]  # kills it and all that it has started, and ends the watch


@contextlib.contextmanager
def supervised(command: list[str], **options: Any) -> Iterator[Any]:
    """Start a process that cannot outlive the `with` block, even if this process is killed.

    Whatever it starts ends with it, and Ctrl-C does not reach it. It takes the options of
    `subprocess.Popen`, and yields a `psutil.Popen`, which has all the same methods.
    """
    process, end = start_watched(command, **options)
    with process:
        try:
            yield process
        finally:
            end()


def start_watched(command: list[str], **options: Any) -> Watched:
    """It gets a group of its own, so Ctrl-C misses it, and on POSIX its orphans can be traced."""
    cleanup = contextlib.ExitStack()  # last in, first out
    if sys.platform == "win32":
        process, close_job = windows_jobs.start_in_a_job(command, **options)
        cleanup.callback(process.wait)
        cleanup.callback(close_job)
    else:
        process = psutil.Popen(command, start_new_session=True, **options)
        watchdog = _start_apart(_command(os.getpid(), process.pid))
        cleanup.callback(process.wait)
        cleanup.callback(watchdog.wait)
        cleanup.callback(watchdog.kill)
    cleanup.callback(kill_unless_reused, process)
    return Watched(process, cleanup.close)


def follow_parent(parent: int) -> None:
    """Have this process killed once `parent` is gone, and what it has started once either is.

    The parent names itself, because it may have died before this process can ask who it is.
    """
    if sys.platform == "win32":
        windows_jobs.follow_parent(parent)
        return
    # Through a go-between, so that it is no descendant of ours, to be killed along with us.
    go_between = [sys.executable, "-I", "-S", "-c", _START_AND_LEAVE]
    if status := _start_apart([*go_between, *_command(parent, os.getpid())]).wait():
        raise subprocess.CalledProcessError(status, go_between)


def _start_apart(command: list[str]) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, start_new_session=True)


def _command(parent: int, child: int) -> list[str]:
    return [sys.executable, "-P", __file__, str(parent), str(child)]


def offspring(pid: int) -> list[Any]:
    """What a process has started: its descendants, and the orphans in groups that they lead."""
    found = []
    with contextlib.suppress(psutil.NoSuchProcess):
        found += psutil.Process(pid).children(recursive=True)
    if sys.platform != "win32":
        leaders = {pid, *(one.pid for one in found)}
        for other in filter(None, psutil.pids()):  # macOS lists 0, which means us to `getpgid`
            with contextlib.suppress(psutil.NoSuchProcess, OSError):
                if other not in leaders and os.getpgid(other) in leaders:
                    found.append(psutil.Process(other))
    return found


@contextlib.contextmanager
def offspring_doomed(pid: int) -> Iterator[None]:
    """Halt all that a process has started, and kill it at the end of the `with` block.

    A process that still ran could start another just before it died, which nothing would trace.
    """
    doomed: list[Any] = []
    deadline = time.monotonic() + _SECONDS_TO_HALT
    try:
        while newcomers := [one for one in offspring(pid) if one not in doomed]:
            doomed += newcomers
            _halt(newcomers, deadline)
            if time.monotonic() > deadline:
                break
        yield
    finally:
        for process in doomed:
            _kill(process)


def kill_offspring(pid: int) -> None:
    with offspring_doomed(pid):
        pass


def kill_with_offspring(pid: int) -> None:
    """Unless it is the caller, it must have a watcher: it stays halted if the caller dies here."""
    with contextlib.ExitStack() as ending:  # last in, first out
        ending.callback(_kill_group, pid)
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            ending.callback(_kill, process)  # after its offspring, since it may be the caller
            if pid != os.getpid():
                _halt([process], time.monotonic() + _SECONDS_TO_HALT)
        kill_offspring(pid)


def _halt(processes: list[Any], deadline: float) -> None:
    if sys.platform == "win32":  # its job ends them all at once
        return
    signalled = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.suspend()
            signalled.append(process)
    for process in signalled:  # one that is in the middle of a fork finishes it first
        with contextlib.suppress(psutil.Error):
            while process.status() == psutil.STATUS_RUNNING and time.monotonic() < deadline:
                time.sleep(0.001)


def _kill(process: Any) -> None:
    _kill_group(process.pid)
    with contextlib.suppress(psutil.Error):
        process.kill()


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def kill_unless_reused(process: Any) -> None:
    """As `kill_with_offspring`, for a psutil process that may have ended and lost its number."""
    if process.is_running() or not psutil.pid_exists(process.pid):
        kill_with_offspring(process.pid)


def _watch(parent: int, child: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        both = psutil.Process(parent), psutil.Process(child)
        while all(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in both):
            time.sleep(_POLL_SECONDS)
    kill_with_offspring(child)


if __name__ == "__main__":
    _watch(int(sys.argv[1]), int(sys.argv[2]))
