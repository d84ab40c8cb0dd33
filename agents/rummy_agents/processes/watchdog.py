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
from collections.abc import Callable
from typing import Any

import psutil

_POLL_SECONDS = 0.1
_START_AND_LEAVE = "import subprocess, sys; subprocess.Popen(sys.argv[1:])"

# For `Popen`: Ctrl-C misses the new process, and on POSIX all that it starts stays in its group.
OWN_GROUP: dict[str, Any]
if sys.platform == "win32":
    from rummy_agents.processes import windows_jobs

    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP = {"start_new_session": True}


def follow_parent(parent: int) -> None:
    """Have this process killed once `parent` is gone, and what it has started once either is.

    The parent names itself, because it may have died before this process can ask who it is.
    """
    if sys.platform == "win32":
        windows_jobs.follow_parent(parent)
        return
    # Through a go-between, so that it is no descendant of ours, to be killed along with us.
    subprocess.run(
        [sys.executable, "-I", "-S", "-c", _START_AND_LEAVE, *_command(parent, os.getpid())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        check=True,
        **OWN_GROUP,
    )


def start_watched(command: list[str], **options: Any) -> tuple[Any, Callable[[], None]]:
    """`Popen` for a child that runs none of our code, and so cannot call `follow_parent`.

    Also returns a function that ends the watch, to be called once the child has been killed.
    """
    if sys.platform == "win32":
        return windows_jobs.start_watched(command, **options)
    process = subprocess.Popen(command, **options, **OWN_GROUP)
    quiet: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    watchdog = subprocess.Popen(_command(os.getpid(), process.pid), **quiet, **OWN_GROUP)

    def end_watch() -> None:
        watchdog.kill()
        watchdog.wait()

    return process, end_watch


def _command(parent: int, child: int) -> list[str]:
    return [sys.executable, "-P", __file__, str(parent), str(child)]


def offspring(pid: int) -> list[Any]:
    """What a process has started: its descendants, and the orphans in groups that they lead."""
    found = []
    with contextlib.suppress(psutil.NoSuchProcess):
        found += psutil.Process(pid).children(recursive=True)
    if sys.platform != "win32":
        leaders = {pid, *(one.pid for one in found)}
        for other in psutil.pids():
            with contextlib.suppress(psutil.NoSuchProcess, OSError):
                if other not in leaders and os.getpgid(other) in leaders:
                    found.append(psutil.Process(other))
    return found


def kill_with_offspring(pid: int) -> None:
    doomed = offspring(pid)
    with contextlib.suppress(psutil.NoSuchProcess):
        doomed.append(psutil.Process(pid))  # last, since it may be the caller
    for process in doomed:
        _kill_group(process.pid)  # whatever it has started in the meantime
        with contextlib.suppress(psutil.Error):
            process.kill()
    _kill_group(pid)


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
