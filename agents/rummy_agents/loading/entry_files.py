"""The files that an entry may read, so that a change to any of them makes it a new entrant."""

import contextlib
import dataclasses
import functools
import hashlib
import itertools
import os
import re
import warnings
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rummy_agents.loading.archives import archive_of
from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES, imported_neighbours
from rummy_agents.loading.folders import candidates_in
from rummy_agents.loading.recipes import Command, UserCode
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import read_bytes

MAX_FILES = 20_000  # in one folder
MAX_SENT_BYTES = 256 << 20
_MARKS_OF_OTHER_USES = ("pyvenv.cfg", "results.sqlite")
_MOST_READ = 64 << 20  # a larger file is known by its size and its time
_LOCAL_NAME = re.compile(rb"""\./([^\s"'`/]+)""")  # as in `require("./helper")`


def files_of(recipe: UserCode, own_folder: str = "") -> set[Path]:
    """All of what its command names, and of the `own_folder` that it was handed in as.

    Without one it is a loose file, which has all that lies beside it and is no other entry.
    """
    if recipe.in_archive and (archive := archive_of(Path(recipe.in_archive))):
        return {archive}
    named = recipe.named_paths()
    whole = [path for path in named if path.resolve() != recipe.folder.resolve()]
    scripts = [path for path in named if path.is_file()] if isinstance(recipe, Command) else []
    folders = {script.parent for script in scripts}
    if own_folder:
        whole.append(Path(own_folder))
    else:
        folders.add(recipe.folder)
    for folder in folders:
        beside = filter(_is_relevant, _listing(folder))
        whole += [item for item in beside if not any(candidates_in(item))]
    files = {file for path in whole for file in _files_under(path)} | _imported_by(scripts)
    return {Path(os.path.normpath(path)) for path in files if path.suffix.lower() != ".log"}


def with_its_files(recipe: UserCode) -> UserCode:
    """The recipe with all that it may read in its folder, for a machine that shares no disk."""
    folder = recipe.folder
    own_folder = str(folder) if recipe.in_archive else ""
    files = files_of(dataclasses.replace(recipe, in_archive=""), own_folder)
    inside = sorted(file for file in files if file.is_relative_to(folder))
    if sum(file.stat().st_size for file in inside) > MAX_SENT_BYTES:
        raise InputError(
            f"{printable(recipe.name)}: its folder holds over {MAX_SENT_BYTES >> 20} MB, too much "
            "to send to a cluster: give it a folder with only what it needs"
        )
    data = {file.relative_to(folder).as_posix(): file.read_bytes() for file in inside}
    return dataclasses.replace(recipe, neighbours=data | recipe.neighbours)


def _imported_by(scripts: list[Path]) -> set[Path]:
    """A program's helpers, which look like entries. A Python bot's are in its recipe already."""
    found, unread = set(scripts), list(scripts)
    while unread:
        script = unread.pop()
        with contextlib.suppress(InputError, OSError):  # too large to be a script
            text, folder = read_bytes(script, MAX_SOURCE_BYTES), script.parent
            names = {*map(os.fsdecode, _LOCAL_NAME.findall(text))}
            if script.suffix.lower() == ".py":
                found.update(folder / name for name in imported_neighbours(folder, text))
            if script.suffix.lower() in (".js", ".mjs", ".cjs"):
                found.update(_files_under(folder / "node_modules"))
            for item in _listing(folder) if names else ():
                if names & {item.name, item.stem}:
                    unread += set(_files_under(item)) - found
                    found.update(unread)
    return found


def _files_under(top: Path) -> Iterator[Path]:
    """The nearest first, up to the limit."""
    paths = _breadth_first(top)
    yield from filter(Path.is_file, itertools.islice(paths, MAX_FILES))
    if next(paths, None):
        warnings.warn(
            f"{printable(top)} holds over {MAX_FILES:,} files, and changes to the deepest go "
            "unnoticed: give each bot a folder with only what it needs",
            stacklevel=2,
        )


def _breadth_first(top: Path) -> Iterator[Path]:
    waiting = deque([top])
    while waiting:
        path = waiting.popleft()
        yield path
        waiting.extend(filter(_is_relevant, _listing(path)))


def _listing(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError):  # what we cannot list, neither can the bot
        return sorted(folder.iterdir())
    return []


def _is_relevant(path: Path) -> bool:
    """Caches, virtual environments and tournaments' own folders change for other reasons."""
    with contextlib.suppress(OSError):
        if path.is_file():
            return True
        is_cache = path.name.startswith(".") or path.name == "__pycache__"
        return not (is_cache or any((path / name).exists() for name in _MARKS_OF_OTHER_USES))
    return False


class Content(NamedTuple):
    size: int
    digest: str  # which differs if the file's bytes do


def content_of(file: Path) -> Content:
    with contextlib.suppress(OSError):
        state = file.stat()
        return _content_at(file, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    return Content(0, "unreadable")


@functools.lru_cache(maxsize=1 << 16)
def _content_at(file: Path, size: int, *times: int) -> Content:
    if size > _MOST_READ:
        return Content(size, f"{size} bytes at {times[0]}")
    return Content(size, hashlib.sha256(file.read_bytes()).hexdigest())


def was_appended_to(file: Path, before: Content) -> bool:
    with contextlib.suppress(OSError):
        if before.size < file.stat().st_size and before.size <= _MOST_READ:
            with file.open("rb") as stream:
                return hashlib.sha256(stream.read(before.size)).hexdigest() == before.digest
    return False
