"""The bots in a contest's folder. Nothing is run to find them."""

import contextlib
from pathlib import Path

from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES, imported_neighbours
from rummy_agents.loading.finding import plain_bots
from rummy_agents.loading.names import BEST_OF_RUN
from rummy_agents.loading.programs import COMMAND_FILE, command_for, files_in
from rummy_env import InputError
from rummy_env.inputs.files import error_context, read_bytes

# Handed in as a bot, by the look of it, so the organiser should hear that it cannot play.
_NOT_RUNNABLE = {".c", ".cpp", ".cs", ".go", ".ipynb", ".java", ".pkl", ".pt", ".pth", ".rb", ".rs"}
_NOT_RUNNABLE |= {".ts", ".zip"}


def is_run(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (BEST_OF_RUN, "run.json"))


def bots_in(folder: Path, depth: int = 1) -> list[str]:
    """Agents' names, relative to `folder`: its files, and those of each folder in it."""
    with error_context(folder):
        paths = sorted(path for path in folder.iterdir() if _is_visible(path))
    files = [path for path in paths if path.is_file()]
    helpers = {name.partition("/")[0] for path in files for name in _helpers_of(path)}
    found = []
    for path in paths:
        if path.is_file():
            found += _bots_in_file(path, path.name in helpers)
        elif is_run(path):
            found.append(path.name)
        elif depth and path.is_dir() and path.name not in helpers:
            try:
                found += [f"{path.name}/{name}" for name in bots_in(path, depth - 1)]
            except InputError:
                found.append(path.name)  # loading it will say what is wrong
    stems = {Path(name).stem for name in found} | {Path(name).stem for name in helpers}
    strays = [p.name for p in files if p.suffix.lower() in _NOT_RUNNABLE and p.stem not in stems]
    return sorted({*found, *strays}) if depth or not found else found


def _is_visible(path: Path) -> bool:
    return not path.name.startswith((".", "_")) and path.name != "node_modules"


def _helpers_of(path: Path) -> set[str]:
    """The files that this one imports or runs, which are not entries in their own right."""
    with contextlib.suppress(InputError, OSError):
        if path.suffix.lower() == COMMAND_FILE:
            return set(files_in(command_for(path) or (), path.parent))
        if path.suffix.lower() == ".py":
            imported = imported_neighbours(path.parent, read_bytes(path, MAX_SOURCE_BYTES))
            return {n for n, text in imported.items() if "/" in n or not plain_bots(text)} - {
                path.name
            }
    return set()


def _bots_in_file(path: Path, is_helper: bool) -> list[str]:
    if is_helper:
        return []
    with contextlib.suppress(InputError, OSError):  # loading it will say what is wrong
        if path.suffix.lower() == ".py" and not command_for(path):
            if len(bots := plain_bots(read_bytes(path, MAX_SOURCE_BYTES))) > 1:
                return [f"{path.name}:{bot}" for bot in bots]
        elif path.suffix.lower() != ".onnx" and not command_for(path):
            return []
    return [path.name]
