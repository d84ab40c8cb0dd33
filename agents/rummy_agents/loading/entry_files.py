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
from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES
from rummy_agents.loading.names import Recipe
from rummy_agents.loading.programs import COMMAND_FILE, paths_in
from rummy_env import InputError
from rummy_env.errors import printable

MAX_FILES = 20_000  # in one folder
MAX_SENT_BYTES = 256 << 20
_MARKS_OF_OTHER_USES = ("pyvenv.cfg", "results.sqlite")
_MOST_READ = 64 << 20  # a larger file is known by its size and its time
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".sh", ".rb"}
_HANDED_IN = {*_SCRIPTS, COMMAND_FILE, ".onnx", ".exe", ".ipynb", ".zip", ".gz", ".tgz", ".7z"}


def files_of(recipe: Recipe, own_folder: str = "", is_loose: bool = False) -> set[Path]:
    """All of its folder and of what its command names, less other entries that it never mentions.

    `own_folder` is the folder that it was handed in as, which holds nobody else's files. One that
    `is_loose` in a contest's folder has only the files there that it mentions.
    """
    if recipe.in_archive and (archive := archive_of(Path(recipe.in_archive))):
        return {archive}
    home = recipe.folder
    in_command = paths_in(recipe.command, home)
    named = [*in_command, *map(Path, recipe.named_files.values())]
    files = {path for path in named if path.is_file()}
    whole = {path.resolve() for path in named if path.is_dir()} - {home.resolve()}
    shared = {path.parent for path in in_command if path.is_file()}
    if own_folder:
        whole.add(Path(own_folder))
    else:
        shared.add(home)
    for folder in whole:
        files.update(_files_under(folder))
    for folder in shared:
        files |= _own_part_of(folder, recipe, files, is_loose and folder == home)
    return {Path(os.path.normpath(path)) for path in files if path.suffix.lower() != ".log"}


def with_its_files(recipe: Recipe) -> Recipe:
    """The recipe with all that it may read in its folder, for a machine that shares no disk."""
    home = recipe.folder
    own_folder = str(home) if recipe.in_archive else ""
    files = files_of(dataclasses.replace(recipe, in_archive=""), own_folder)
    inside = sorted(file for file in files if file.is_relative_to(home))
    if sum(file.stat().st_size for file in inside) > MAX_SENT_BYTES:
        raise InputError(
            f"{printable(recipe.name)}: its folder holds over {MAX_SENT_BYTES >> 20} MB, too much "
            "to send to a cluster: give it a folder with only what it needs"
        )
    data = {file.relative_to(home).as_posix(): file.read_bytes() for file in inside}
    return dataclasses.replace(recipe, neighbours=data | recipe.neighbours)


def _own_part_of(folder: Path, recipe: Recipe, known: set[Path], is_contest: bool) -> set[Path]:
    """Other entries in the folder are left out, or each new one would make all play again."""
    data, others = set[Path](), list[Path]()
    for item in filter(_is_relevant, _listing(folder)):
        if is_contest or any(file.suffix.lower() in _HANDED_IN for file in _files_under(item)):
            others.append(item)
        else:
            data.update(_files_under(item))
    text = b" ".join([recipe.content, *recipe.neighbours.values(), *map(_script_text, known)])
    while mentioned := [item for item in others if _is_mentioned(item, text, recipe)]:
        for item in mentioned:
            others.remove(item)
            files = list(_files_under(item))
            data.update(files)
            text += b" ".join(map(_script_text, files))
    return data


def _is_mentioned(item: Path, text: bytes, recipe: Recipe) -> bool:
    if item.name == "node_modules":
        return recipe.kind == "program"
    names = [item.name]
    if item.suffix.lower() not in _HANDED_IN:  # the name of data may be put together in code
        if item.suffix and os.fsencode(item.suffix) in text:
            return True
        names.append(item.stem)
    elif recipe.kind == "program":  # as in `require("./helper")`; a bot's imports are known already
        names.append(item.stem)
    return any(re.search(rb"(?<!\w)%s(?!\w)" % re.escape(os.fsencode(one)), text) for one in names)


def _script_text(file: Path) -> bytes:
    with contextlib.suppress(OSError):
        if file.suffix.lower() in _SCRIPTS and file.stat().st_size <= MAX_SOURCE_BYTES:
            return file.read_bytes()
    return b""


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
