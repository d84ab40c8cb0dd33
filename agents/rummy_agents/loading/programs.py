"""Which names and files stand for programs, and the command that runs each."""

import ast
import itertools
import os
import re
import shlex
import sys
from pathlib import Path

from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES, nodes_of
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import read_bytes, read_text

PREFIX = "exec:"
COMMAND_FILE = ".exec"
_INTERPRETERS = {".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "sh"}
_SHELLS = ("sh", "bash", "dash", "ksh", "zsh")
_MOUNT = re.compile(r"(?:^|,|=)(?:source|src)=([^,]+)|^(?:-v=?|--volume=)?((?:\w:)?[^:]+):")
_MOUNT_OPTIONS = ("-v", "--volume", "--mount")
_WITHIN_A_CONTAINER = ("-w", "--workdir", "--tmpfs")  # options whose folder is not on this machine
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # for Linux and macOS


def names_a_command(text: str) -> bool:
    return text[: len(PREFIX)].lower() == PREFIX


def split_command(text: str) -> tuple[str, ...]:
    """Words and quotes as a shell reads them. No shell runs, so there are no pipes or variables."""
    if sys.platform == "win32":
        text = text.replace("\\", "\\\\")
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"the command cannot be read: {str(error).lower()}") from None
    if not words or "\0" in text:
        raise InputError(f'give a command, as in "{PREFIX}node bot.js"')
    return tuple(map(os.path.expanduser, words))


def command_for(path: Path) -> tuple[str, ...] | None:
    """What runs this file in its own folder, if it is a program."""
    suffix, own = path.suffix.lower(), f"./{path.name}"
    if suffix == COMMAND_FILE:
        lines = (line.strip() for line in read_text(path).splitlines())
        command = " ".join(line.rstrip("\\") for line in lines if not line.startswith("#"))
        return split_command(command[len(PREFIX) :] if names_a_command(command) else command)
    if suffix == ".py":
        return (sys.executable, "-u", own) if _reads_its_input(path) else None
    with path.open("rb") as file:
        start = file.readline(200).removeprefix(b"\xef\xbb\xbf")
    if start.startswith(b"#!"):  # read here, since a file that was handed in is seldom executable
        return _script_command(_interpreter_in(start), path)
    if suffix in _INTERPRETERS:
        return _script_command((_INTERPRETERS[suffix],), path)
    is_compiled = start.startswith(_COMPILED) and os.access(path, os.X_OK) and not suffix
    return (own,) if is_compiled or suffix == ".exe" else None


def _interpreter_in(first_line: bytes) -> tuple[str, ...]:
    words = split_command(first_line[2:].decode(errors="replace"))
    if sys.platform != "win32" or not words[0].startswith("/"):
        return words
    # Windows has no /usr/bin, so the program is looked up by its name.
    name, arguments = Path(words[0]).name, words[1:]
    if name == "env" and arguments[:1] == ("-S",):
        arguments = arguments[1:]
    if name == "env" and arguments:
        return arguments
    return (name, *arguments)


def _script_command(interpreter: tuple[str, ...], script: Path) -> tuple[str, ...]:
    own = f"./{script.name}"
    if any(Path(word).name in _SHELLS for word in interpreter) and _has_crlf(script):
        return (*interpreter, "-c", read_text(script), own)  # a shell takes each CR for a letter
    return (*interpreter, own)


def _has_crlf(script: Path) -> bool:
    with script.open("rb") as file:
        return file.readline(1000).endswith(b"\r\n")


def refuse_crlf_scripts(command: tuple[str, ...], folder: Path) -> None:
    """For a command that somebody wrote, in which we cannot give the shell other text."""
    for path in paths_in(command, folder):
        if path.suffix.lower() == ".sh" and path.is_file() and _has_crlf(path):
            raise InputError(
                f"{printable(path.name)} has Windows line endings (CRLF), which a shell cannot "
                "read: save it with LF, or enter the script itself"
            )


def _reads_its_input(path: Path) -> bool:
    """A Python file that reads JSON from standard input speaks the protocol."""
    nodes = nodes_of(read_bytes(path, MAX_SOURCE_BYTES))
    words = {ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute | ast.Name)}
    return bool(words & {"sys.stdin", "stdin", "input"} and words & {"json.loads", "loads"})


def files_in(command: tuple[str, ...], folder: Path) -> dict[str, bytes]:
    """The small files in `folder` that a command names, to travel with it."""
    files = {}
    for word in command:
        is_inside = not Path(word).is_absolute() and ".." not in Path(word).parts
        path = folder / word
        if is_inside and os.path.isfile(path) and path.stat().st_size <= MAX_SOURCE_BYTES:  # noqa: PTH113
            files[Path(word).as_posix()] = path.read_bytes()
    return files


def paths_in(command: tuple[str, ...], folder: Path) -> list[Path]:
    """The files and folders that a command names, or mounts in a container."""
    # A program on the PATH, or at an absolute path, is more likely an interpreter than the bot.
    words = [word for word in command[:1] if "/" in word and not Path(word).is_absolute()]
    for before, word in itertools.pairwise(command):
        if before not in _WITHIN_A_CONTAINER:
            words.append(word)
        is_mount = before in _MOUNT_OPTIONS or word.startswith(_MOUNT_OPTIONS)
        if is_mount and (mount := _MOUNT.search(word)):
            words.append(mount[1] or mount[2])
    return [folder / word for word in words if word and os.path.exists(folder / word)]  # noqa: PTH110
