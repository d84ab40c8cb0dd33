"""Which bot an item of a contest's folder stands for. Nothing is run to find out."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from rummy_agents.loading.archives import on_disk
from rummy_agents.loading.programs import COMMAND_FILE, command_for
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.formats.runs import BEST_AGENT
from rummy_env.inputs import error_context

_LITTER = {".DS_Store", ".git", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_AGENT_SUFFIXES = {".py", ".js", ".onnx", ".zip", COMMAND_FILE}
_OTHER_ARCHIVES = {".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"}


def is_run(folder: Path) -> bool:
    markers = (folder / name for name in (BEST_AGENT, "run.json"))
    return any(map(os.path.isfile, markers))  # pathlib raises for an overlong name


def items_in(folder: Path) -> list[Path]:
    with error_context(folder):
        return sorted(path for path in folder.iterdir() if path.name not in _LITTER)


def why_left_out(item: Path) -> str:
    """Nothing, if the item has a bot."""
    try:
        if _is_set_aside(item):
            return "hidden files, libraries and names that start with _ are not entered"
        if item.is_dir() or item.suffix.lower() == ".zip":
            bot_in(on_disk(item))
        elif not _is_candidate(item):
            return _why_no_bot(item)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"it cannot be read: {error.strerror or error}"
    return ""


def bot_in(folder: Path) -> str:
    """The path within it of its only candidate, or else of the `bot.*` at its top."""
    found = list(candidates_in(folder))
    if not found:
        raise InputError(
            f"there is no bot in it: no .py, .js, .onnx or {COMMAND_FILE} file, and no program"
        )
    top = _top_of(folder)
    on_top = [one for one in found if one.parent == top and one.stem.lower() == "bot"]
    for choice in (found, on_top):
        if len(choice) == 1:
            return choice[0].relative_to(folder).as_posix()
    names = printable(", ".join(one.relative_to(folder).as_posix() for one in found))
    raise InputError(
        f"its bot could be any of {names}: have just one at its top named bot, such as bot.py"
    )


def _top_of(folder: Path) -> Path:
    """Past any folder that is all that it holds, as zipping a folder makes."""
    inside = [one for one in items_in(folder) if not _is_set_aside(one)]
    return _top_of(inside[0]) if len(inside) == 1 and inside[0].is_dir() else folder


def candidates_in(item: Path) -> Iterator[Path]:
    """The files that could be an agent. Of a run that is its best, so no code in it is ever run."""
    if _is_candidate(item):
        yield item
    for parent, folders, files in os.walk(item):
        if is_run(Path(parent)):
            folders[:], files = [], [BEST_AGENT]
        folders[:] = sorted(name for name in folders if not _is_set_aside(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(files))
        yield from (path for path in paths if not _is_set_aside(path) and _is_candidate(path))


def _is_candidate(path: Path) -> bool:
    with contextlib.suppress(InputError, OSError):
        return path.is_file() and (
            path.suffix.lower() in _AGENT_SUFFIXES or bool(command_for(path))
        )
    return False


def _is_set_aside(path: Path) -> bool:
    is_library = path.name == "node_modules" or os.path.isfile(path / "pyvenv.cfg")  # noqa: PTH113
    return path.name.startswith((".", "_")) or is_library


def _why_no_bot(path: Path) -> str:
    if path.suffix.lower() in _OTHER_ARCHIVES:
        return "only zip files are unpacked: unpack it into a folder here"
    if Path(path.stem).suffix.lower() in (*_AGENT_SUFFIXES, ".sh"):
        return f"its name ends in {path.suffix}: if it is a bot, rename it {path.stem}"
    return f"it cannot be run: if it is a bot, put its command in {path.stem}{COMMAND_FILE}"
