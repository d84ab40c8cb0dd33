"""What makes an agent the same agent."""

import hashlib
import inspect
import os
import secrets
import sys
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle

from rummy_agents.bots.champion import LEVELS
from rummy_agents.loading.archives import archive_of
from rummy_agents.loading.names import resolve
from rummy_agents.loading.recipes import (
    Command,
    Equilibrium,
    PythonFile,
    Recipe,
    UserCode,
)
from rummy_agents.search import network_search
from rummy_env.errors import printable

# Rises whenever a built-in agent or the engine plays differently, to keep old results apart.
PLAY_VERSION = 1
_SHORT = 20  # digits


def agent_hash(agent: Any) -> str:
    """The SHA-256 that names an agent, wherever its files lie. Nothing of it is run.

    For an agent that is one file, it is what `sha256sum` gives for that file. Otherwise it covers
    the parameters too, the modules that it imports from its folder, and the files that its name or
    command gives. An object's covers its class's code and its state.
    """
    if not isinstance(agent, str | os.PathLike):
        return _hash_of(parts_of_object(agent, try_to_pickle(agent)[0]))
    recipe = resolve(agent)
    if recipe.in_archive and (archive := archive_of(Path(recipe.in_archive))):
        return _hash_of([*_parts_of(recipe, is_placed=False), _file_hash(archive)])
    needs_more = isinstance(recipe, PythonFile) and (recipe.bot_name or recipe.neighbours)
    if recipe.content and not (recipe.parameters or needs_more):
        return hashlib.sha256(recipe.content).hexdigest()
    return _hash_of(_parts_of(recipe, is_placed=False))


def placed_hash(recipe: Recipe) -> str:
    """For a tournament, where the same code in another folder may read other data."""
    return digest(_parts_of(recipe, is_placed=True))


def _parts_of(recipe: Recipe, is_placed: bool) -> list[bytes]:
    """Stores and agent files hold these hashes, so the parts and their order must stay."""
    parts = [_settings_of(recipe, is_placed), recipe.content]
    if isinstance(recipe, UserCode):
        parts += recipe.neighbours.values()
        if is_placed:
            parts.append(repr(recipe.in_archive or recipe.path).encode())
    if isinstance(recipe, Command):
        parts += _parts_of_command(recipe, is_placed)
    if isinstance(recipe, Equilibrium):
        for member, weight in recipe.members:
            parts += [*_parts_of(member, is_placed), repr(weight).encode()]
    if recipe.kind in ("champion", *LEVELS):  # a release may bring other weights
        agent: Any = recipe.build()
        parts += [file.read_bytes() for file in agent.files]
    if recipe.parameters.get("search") and not isinstance(recipe, UserCode):
        parts.append(b"search %d" % network_search.VERSION)
    return parts


def _settings_of(recipe: Recipe, is_placed: bool) -> bytes:
    parameters = dict(recipe.parameters)
    bot_name = recipe.bot_name if isinstance(recipe, PythonFile) else ""
    if isinstance(recipe, PythonFile) and not is_placed:  # a tournament watches these files itself
        for key, file in recipe.named_files.items():
            if Path(file).is_file():
                parameters[key] = _file_hash(Path(file))
    return repr((recipe.kind, bot_name, sorted(parameters.items()))).encode()


def _parts_of_command(command: Command, is_placed: bool) -> Iterator[bytes]:
    for word in command.words:
        is_python, path = word == sys.executable, Path(command.path, word)
        is_file = not is_python and os.path.isfile(path)  # noqa: PTH113 - pathlib raises if overlong
        if is_placed or not (is_python or is_file):
            yield repr(word).encode()
        # A program at an absolute path is the machine's interpreter, and not the bot.
        if is_file and (is_placed or word != command.words[0] or not Path(word).is_absolute()):
            with suppress(OSError):
                yield _file_hash(path)


def _file_hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def try_to_pickle(agent: Any) -> tuple[bytes, str]:
    """Its pickle, or else the reason."""
    try:
        return cloudpickle.dumps(agent), ""
    except Exception as error:  # pickling can raise anything
        return b"", printable(error) or type(error).__name__


def parts_of_object(agent: Any, pickled: bytes) -> list[bytes]:
    """One that cannot be pickled is like no other."""
    source = ""  # if there is none, cloudpickle has pickled the class's code itself
    with suppress(OSError, TypeError, SyntaxError, tokenize.TokenError):
        is_code = inspect.isroutine(agent) or inspect.isclass(agent)
        source = inspect.getsource(agent if is_code else type(agent))
    return [pickled or secrets.token_bytes(), source.encode()]


def _hash_of(parts: Sequence[bytes]) -> str:
    hashes = b"".join(hashlib.sha256(part).digest() for part in (b"%d" % PLAY_VERSION, *parts))
    return hashlib.sha256(hashes).hexdigest()


def digest(parts: Sequence[bytes]) -> str:
    return _hash_of(parts)[:_SHORT]
