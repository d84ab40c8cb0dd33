"""How much memory is free, within the limits of a container or a cluster's job."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

OWN_CGROUPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For each version of Linux's control groups: the files of a group's limit and usage, and the
# figures of its cached files, which count as used but are dropped when memory is wanted.
_VERSION_1 = "limit_in_bytes", "usage_in_bytes", ("total_active_file", "total_inactive_file")
_VERSION_2 = "max", "current", ("active_file", "inactive_file")


def free_memory() -> int:
    """In bytes. psutil alone gives the figure of the whole machine."""
    free = psutil.virtual_memory().available
    for line in _lines(OWN_CGROUPS):
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        root, names = (CGROUPS / "memory", _VERSION_1) if controllers else (CGROUPS, _VERSION_2)
        group = PurePosixPath(name.lstrip("/"))
        for level in (group, *group.parents):  # the limit of each applies
            with suppress(OSError, ValueError):  # it is not visible here, or its limit is "max"
                free = min(free, _room_in(root / level, *names))
    return free


def _room_in(group: Path, limit: str, usage: str, cache: tuple[str, ...]) -> int:
    allowed, used = (int((group / f"memory.{name}").read_text()) for name in (limit, usage))
    figures = map(str.split, _lines(group / "memory.stat"))
    return allowed - used + sum(int(size) for name, size in figures if name in cache)


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", "surrogateescape").splitlines()
    except OSError:  # other systems have no groups, and some sandboxes no memory.stat
        return []
