"""A user's bot as source text: its own file, and the modules beside it that it imports."""

import ast
import atexit
import functools
import hashlib
import importlib
import shutil
import sys
import tempfile
import types
import warnings
from pathlib import Path

from rummy_env.inputs import error_context, read_bytes

MAX_SOURCE_BYTES = 4 << 20
OUR_PACKAGES = {"rummy_env", "rummy_agents", "rummy_train", "rummy_app"}


def imported_neighbours(folder: Path, source: bytes) -> dict[str, bytes]:
    """The files in `folder` that `source` imports, directly or through each other."""
    found: dict[str, bytes] = {}
    unread = [source]
    while unread:
        for module in _imports(unread.pop()):
            is_package = (folder / module).is_dir()
            paths = (folder / module).rglob("*.py") if is_package else [folder / f"{module}.py"]
            for path in paths:
                name = path.relative_to(folder).as_posix()
                if name not in found and path.is_file():
                    found[name] = read_bytes(path, MAX_SOURCE_BYTES)
                    unread.append(found[name])
    return dict(sorted(found.items()))


def nodes_of(source: bytes) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # importing it will say what is wrong


def _imports(source: bytes) -> set[str]:
    nodes = nodes_of(source)
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names} - OUR_PACKAGES


def import_bot(path: str, source: bytes) -> types.ModuleType:
    """Run the source afresh. Call it within the bot's `Workspace`."""
    importlib.invalidate_caches()
    # This name cannot hide a module of the user's or of ours.
    name = f"rummy_bot_{hashlib.sha256(source + repr(path).encode()).hexdigest()[:12]}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = path
    exec(compile(source, path, "exec"), vars(module))
    return module


def folder_with(files: dict[str, bytes], usual: Path) -> Path:
    """The folder that the files came from; on a machine that shares no disk, a copy of them."""
    if usual.is_dir() and all((usual / name).is_file() for name in files):
        return usual
    return _unpacked(tuple(files.items()))


def scratch_folder() -> Path:
    """A new folder that lasts as long as this process."""
    folder = Path(tempfile.mkdtemp(prefix="rummy-bot-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@functools.cache
def _unpacked(files: tuple[tuple[str, bytes], ...]) -> Path:
    folder = scratch_folder()
    for name, content in files:
        with error_context(folder / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            (folder / name).chmod(0o700)  # it may be a program
    return folder
