"""What the watchdog does elsewhere, Windows does itself, with job objects.

All that a process in a job starts is in the job too, and is killed when the job's last handle
closes. A watchdog could not trace orphans here, since Windows has no process groups to kill.
"""

import _winapi
import ctypes
import functools
import os
import subprocess
import sys
from collections.abc import Callable
from ctypes import wintypes
from typing import Any

import psutil

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE
_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x101  # the rights that it takes to put a process in a job


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("other_limits", ctypes.c_int64 * 15),
    )


def follow_parent(parent: int) -> None:
    """This process joins two jobs, and their handles close only as their holders end."""
    _new_job(os.getpid())  # held by this process
    job = _new_job(os.getpid())
    holder = _winapi.OpenProcess(_winapi.PROCESS_DUP_HANDLE, False, parent)
    move = _winapi.DUPLICATE_SAME_ACCESS | _winapi.DUPLICATE_CLOSE_SOURCE
    _winapi.DuplicateHandle(_winapi.GetCurrentProcess(), job, holder, 0, False, move)
    _winapi.CloseHandle(holder)


def start_in_a_job(command: list[str], **options: Any) -> tuple[Any, Callable[[], None]]:
    """The process, and a function that closes its job."""
    # Suspended, so that it can start nothing before it is in the job.
    flags = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
    process = psutil.Popen(command, creationflags=flags, **options)
    try:
        job = _new_job(process.pid)
        process.resume()
    except BaseException:
        process.kill()
        raise
    return process, functools.partial(_winapi.CloseHandle, job)


def _new_job(pid: int) -> int:
    """The only handle of a job that holds this process."""
    job = _checked(_kernel.CreateJobObjectW(None, None))
    handle = wintypes.HANDLE(job)
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
    where, size = ctypes.byref(limits), ctypes.sizeof(limits)
    _checked(_kernel.SetInformationJobObject(handle, _EXTENDED_LIMIT_INFORMATION, where, size))
    process = _winapi.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)
    try:
        _checked(_kernel.AssignProcessToJobObject(handle, wintypes.HANDLE(process)))
    finally:
        _winapi.CloseHandle(process)
    return job


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
