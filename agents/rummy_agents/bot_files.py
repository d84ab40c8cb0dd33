"""A user's bot as source text: its own file, and the modules beside it that it imports."""

import ast
import atexit
import hashlib
import shutil
import sys
import tempfile
import types
from pathlib import Path

from rummy_env.files import read_bytes

MAX_SOURCE_BYTES = 4 << 20


def imported_neighbours(folder: Path, source: bytes) -> dict[str, bytes]:
    """The files in `folder` that `source` imports, directly or through each other."""
    found: dict[str, bytes] = {}
    unread = [source]
    while unread:
        for module in _imports(unread.pop()):
            is_package = (folder / module / "__init__.py").is_file()
            paths = (folder / module).rglob("*.py") if is_package else [folder / f"{module}.py"]
            for path in paths:
                name = path.relative_to(folder).as_posix()
                if name not in found and path.is_file():
                    found[name] = read_bytes(path, MAX_SOURCE_BYTES)
                    unread.append(found[name])
    return dict(sorted(found.items()))


def _imports(source: bytes) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return set()  # importing it will say what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names if not name.startswith("rummy_")}


def import_bot(path: str, source: bytes, neighbours: dict[str, bytes]) -> types.ModuleType:
    """Run the source once, under a name that cannot hide a module of the user's or of ours."""
    name = f"rummy_bot_{hashlib.sha256(source + path.encode()).hexdigest()[:12]}"
    if name not in sys.modules:
        folder = Path(path).parent
        if not all((folder / neighbour).is_file() for neighbour in neighbours):
            folder = _unpacked(neighbours)  # on a machine that shares no disk with the user's
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = path
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _unpacked(files: dict[str, bytes]) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="rummy-bot-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
