"""How much memory is free, within the limits of a container or a cluster's job."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

OWN_CGROUPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class _Layout(NamedTuple):
    """The names under which a version of Linux's control groups keeps its figures."""

    folder: str
    limit: str
    usage: str
    cache: tuple[str, ...]  # cached files count as used, but are dropped when memory is wanted


_VERSION_1 = _Layout(
    "memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)
_VERSION_2 = _Layout("", "memory.max", "memory.current", ("active_file", "inactive_file"))


def free_memory() -> int:
    """In bytes. psutil alone gives the figure of the whole machine."""
    free = psutil.virtual_memory().available
    for folder, layout in _own_groups():
        try:
            free = min(free, _room_in(folder, layout))
        except (OSError, ValueError):  # the group is not visible here, or its limit is "max"
            continue
    return free


def _own_groups() -> Iterator[tuple[Path, _Layout]]:
    """This process's groups and those above them, since the limit of each applies."""
    try:
        lines = OWN_CGROUPS.read_text("utf-8", "surrogateescape").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        layout = _VERSION_1 if controllers else _VERSION_2
        group = PurePosixPath(name.lstrip("/"))
        for level in (group, *group.parents):
            yield CGROUPS / layout.folder / level, layout


def _room_in(folder: Path, layout: _Layout) -> int:
    limit = int((folder / layout.limit).read_text())
    usage = int((folder / layout.usage).read_text())
    return limit - usage + _cached_bytes(folder, layout)


def _cached_bytes(folder: Path, layout: _Layout) -> int:
    try:
        lines = (folder / "memory.stat").read_text().splitlines()
    except OSError:  # some sandboxes give only the limit and the usage
        return 0
    return sum(int(size) for name, size in map(str.split, lines) if name in layout.cache)
