"""The bots in a contest's folder, and why each other item is none. Nothing is run to find out."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rummy_agents.loading.archives import on_disk
from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES, imported_neighbours
from rummy_agents.loading.finding import plain_bots
from rummy_agents.loading.programs import COMMAND_FILE, command_for, paths_in
from rummy_env import InputError
from rummy_env.formats.runs import BEST_AGENT
from rummy_env.inputs import error_context, read_bytes

MAX_DEPTH = 5  # of folders within one hand-in
NO_BOT = f"there is no bot in it: no .py, .js, .onnx or {COMMAND_FILE} file, and no program"
_LITTER = {".DS_Store", ".git", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_NO_BOT_SCRIPT = re.compile(r"(test_.*|.*_test|tests?|conftest|setup)\.py", re.IGNORECASE)
_REQUIRED = re.compile(r"""(?:require\(|from |import ?\(?)["']\./([^"'/]+)""")
_OTHER_ARCHIVES = {".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"}


class Item(NamedTuple):
    """A file or folder in a contest's folder."""

    name: str
    bots: list[str]  # agents' names, relative to the contest's folder
    problem: str = ""  # why there are none


def is_run(folder: Path) -> bool:
    markers = (folder / name for name in (BEST_AGENT, "run.json"))
    return any(map(os.path.isfile, markers))  # pathlib raises for an overlong name


def items_in(folder: Path) -> list[Item]:
    with error_context(folder):
        paths = sorted(path for path in folder.iterdir() if path.name not in _LITTER)
    users = _users_of_helpers(paths)
    items = []
    for path in paths:
        try:
            if path.name in users:
                raise InputError(f"it is part of {users[path.name]}")
            items.append(Item(path.name, _bots_in_item(path)))
        except InputError as error:
            items.append(Item(path.name, [], str(error)))
        except OSError as error:
            items.append(Item(path.name, [], f"it cannot be read: {error.strerror or error}"))
    return items


def _bots_in_item(path: Path) -> list[str]:
    if _is_set_aside(path):
        raise InputError("hidden files, libraries and names that start with _ are not entered")
    if is_run(path):
        return [path.name]
    if path.is_dir() or path.suffix.lower() == ".zip":
        if not (bots := bots_within(on_disk(path))):
            raise InputError(NO_BOT)
        if path.is_file() and len(bots) == 1:
            return [path.name]
        return [f"{path.name}/{bot}" for bot in bots]
    if not (bots := _bots_in_file(path)):
        raise InputError(_why_no_bot(path))
    return bots


def bots_within(hand_in: Path, depth: int = MAX_DEPTH) -> list[str]:
    """Agents' names, relative to one entrant's folder. Beside or below a plain bot, nothing is."""
    paths = sorted(path for path in hand_in.iterdir() if not _is_set_aside(path))
    users = _users_of_helpers(paths)
    paths = [path for path in paths if path.name not in users]
    files = [path for path in paths if path.is_file()]
    plain = list(filter(_is_plainly_a_bot, files))
    bots = [bot for file in plain or files for bot in _bots_in_file(file)]
    runs = [path.name for path in paths if is_run(path)]
    if depth == 0 or runs or plain:
        return bots + runs
    for folder in filter(Path.is_dir, paths):
        bots += [f"{folder.name}/{bot}" for bot in bots_within(folder, depth - 1)]
    return bots


def _is_set_aside(path: Path) -> bool:
    is_library = path.name == "node_modules" or (path / "pyvenv.cfg").is_file()
    return path.name.startswith((".", "_")) or is_library


def _users_of_helpers(paths: Iterable[Path]) -> dict[str, str]:
    """For each item that another imports, runs or mounts, the name of that other."""
    users = {}
    for path in paths:
        if path.is_file() and not _is_set_aside(path) and not _is_test_or_setup(path):
            for helper in _helpers_of(path) - {path.name}:
                users[helper] = path.name
    return users


def _helpers_of(path: Path) -> set[str]:
    folder = path.parent.resolve()
    with contextlib.suppress(InputError, OSError):  # loading it will say what is wrong
        if path.suffix.lower() == COMMAND_FILE:
            named = (one.resolve() for one in paths_in(command_for(path) or (), folder))
            return {one.relative_to(folder).parts[0] for one in named if folder in one.parents}
        if path.suffix.lower() in (".js", ".mjs", ".cjs"):
            required = _REQUIRED.findall(read_bytes(path, MAX_SOURCE_BYTES).decode(errors="ignore"))
            return {name + ending for name in required for ending in ("", ".js")}
        if path.suffix.lower() == ".py":
            imported = imported_neighbours(folder, read_bytes(path, MAX_SOURCE_BYTES))
            modules = (name for name, text in imported.items() if not plain_bots(text))
            packages = (name.partition("/")[0] for name in imported if "/" in name)
            return {*modules, *packages}
    return set()


def _bots_in_file(path: Path) -> list[str]:
    if not path.is_file() or _is_test_or_setup(path):
        return []
    with contextlib.suppress(InputError, OSError):  # loading it will say what is wrong
        if path.suffix.lower() == ".py" and not command_for(path):
            if len(bots := _plain_bots_in(path)) > 1:
                return [f"{path.name}:{bot}" for bot in bots]
        elif path.suffix.lower() != ".onnx" and not command_for(path):
            return []
    return [path.name]


def _plain_bots_in(path: Path) -> list[str]:
    with contextlib.suppress(InputError, OSError):
        return plain_bots(read_bytes(path, MAX_SOURCE_BYTES))
    return []


def _is_plainly_a_bot(file: Path) -> bool:
    if file.suffix.lower() == ".py":
        return bool(_plain_bots_in(file))
    return file.suffix.lower() == COMMAND_FILE


def _is_test_or_setup(path: Path) -> bool:
    return bool(_NO_BOT_SCRIPT.fullmatch(path.name)) and not _plain_bots_in(path)


def _why_no_bot(path: Path) -> str:
    if _is_test_or_setup(path):
        return "it is a test or a set-up script"
    if path.suffix.lower() in _OTHER_ARCHIVES:
        return "only zip files are unpacked: unpack it into a folder here"
    if Path(path.stem).suffix.lower() in (".py", ".js", ".sh", COMMAND_FILE):
        return f"its name ends in {path.suffix}: if it is a bot, rename it {path.stem}"
    return f"it cannot be run: if it is a bot, put its command in {path.stem}{COMMAND_FILE}"
