"""From an agent's name to the agent. No name ever leads to unpickling."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from rummy_agents.bots import BUILT_IN
from rummy_agents.loading.archives import archive_of, on_disk
from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES, imported_neighbours
from rummy_agents.loading.equilibria import NASH, members_of, names_an_equilibrium
from rummy_agents.loading.folders import bot_in, candidates_in
from rummy_agents.loading.programs import (
    COMMAND_FILE,
    PREFIX,
    command_for,
    files_in,
    names_a_command,
    refuse_crlf_scripts,
    split_command,
)
from rummy_agents.loading.recipes import (
    AgentFile,
    BuiltIn,
    Command,
    Equilibrium,
    PythonFile,
    Recipe,
    UserCode,
)
from rummy_agents.networks.model_card import MAX_MODEL_BYTES
from rummy_agents.sandbox.limits import Limits
from rummy_env import InputError
from rummy_env.agent import Adapter, Agent
from rummy_env.errors import printable, unknown
from rummy_env.formats.runs import BEST_AGENT
from rummy_env.inputs import PathLike, checked_seed, error_context, read_bytes, split_options

_CONVERT = (
    "If it is your own MaskablePPO model, make an agent file: rummy convert MODEL.zip "
    "--allow-pickle"
)
_OTHER_NAMES = "an agent can also be a run's folder, an .onnx file, my_bot.py or exec:COMMAND"


def resolve(name: PathLike, folder: PathLike = "") -> Recipe:
    """The recipe for a name, with any file that it names read now. Paths begin at `folder`."""
    is_path = isinstance(name, os.PathLike)
    text = (os.fsdecode(name) if is_path else str(name)).strip()
    if names_a_command(text) and not is_path:
        with error_context(text):
            command = split_command(text[len(PREFIX) :])
            refuse_crlf_scripts(command, Path(folder))
            return _program(text, command, Path(folder))
    if names_an_equilibrium(text) and not is_path:
        with error_context(text):
            return _equilibrium(text, Path(folder, as_path(text[len(NASH) :].strip())))
    base, parameters = text, dict[str, Any]()
    if not os.path.exists(Path(folder, text)):  # noqa: PTH110 - pathlib raises for an overlong name
        base, parameters = split_options(text)
    if base.lower() in BUILT_IN and not is_path:
        return BuiltIn(name=text, kind=base.lower(), parameters=parameters)
    with error_context(text):
        recipe = _from_file_name(text, base, Path(folder), parameters) if base else None
        if isinstance(recipe, PythonFile):
            return replace(recipe, named_files=_named_files(parameters, Path(folder)))
        if recipe:
            return recipe
    message = str(unknown("agent", base, BUILT_IN))
    separator = " " if message.endswith("?") else "; "
    raise InputError(message + separator + _OTHER_NAMES)


def _equilibrium(name: str, tournament: Path) -> Recipe:
    """Its members share one process, so none may be somebody's code, which needs a sandbox."""
    members = []
    for agent, folder, weight in members_of(tournament):
        if names_an_equilibrium(agent):  # it might be this one
            raise InputError(f"it includes {printable(agent)}: build a Mixture in Python")
        recipe = resolve(agent, folder)
        if isinstance(recipe, UserCode):
            raise InputError(
                f"it includes {printable(agent)}, which would run outside its sandbox: if you "
                "trust that code, build a Mixture in Python"
            )
        members.append((recipe, weight))
    return Equilibrium(name=name, members=tuple(members))


def _from_file_name(
    name: str, file: str, folder: Path, parameters: dict[str, Any]
) -> Recipe | None:
    bot = re.fullmatch(r"(.+\.py):(\w+)", file, re.IGNORECASE | re.DOTALL)
    path = folder / as_path(bot[1] if bot else file)
    archive = archive_of(path)
    if path == archive:
        return _from_file_name(name, f"{file}/{_only_bot_in(path)}", folder, parameters)
    if bot:
        recipe: Recipe | None = _python(name, on_disk(path), bot[2], parameters)
    else:
        recipe = _from_path(name, on_disk(path), parameters)
    return replace(recipe, in_archive=str(path.absolute())) if recipe and archive else recipe


def _only_bot_in(archive: Path) -> str:
    if not any(candidates_in(on_disk(archive))):
        raise InputError(f"there is no bot in it. {_CONVERT}")
    return bot_in(on_disk(archive))


def _named_files(parameters: dict[str, Any], folder: Path) -> dict[str, str]:
    paths = {
        key: folder / value
        for key, value in parameters.items()
        if isinstance(value, str) and re.search(r"[./\\]", value)  # a bare word may be anything
    }
    return {key: str(path.absolute()) for key, path in paths.items() if os.path.exists(path)}  # noqa: PTH110


def _from_path(name: str, path: Path, parameters: dict[str, Any]) -> Recipe | None:
    if path.is_dir():
        if not (path / BEST_AGENT).is_file():
            raise InputError(f"this folder has no {BEST_AGENT}, so it is not a trained run")
        path /= BEST_AGENT
    suffix = path.suffix.lower()
    if suffix == ".onnx":
        model = read_bytes(path, MAX_MODEL_BYTES)
        return AgentFile(name=name, parameters=parameters, content=model)
    if suffix in (".pt", ".pth", ".pkl"):
        raise InputError(
            f"such a file runs code when it is opened, so it is not loaded. {_CONVERT}"
        )
    if not (path.is_file() or suffix in (".py", ".js", ".zip", COMMAND_FILE)):
        return None
    if command := command_for(path):
        if parameters:
            raise InputError(f"a program takes no parameters: give its arguments after {PREFIX}")
        if suffix == COMMAND_FILE:
            refuse_crlf_scripts(command, path.parent)
        return _program(name, command, path.parent)
    if suffix != ".py":
        raise InputError(
            f"this is not a file that can be run: put the command that runs it in "
            f"{printable(path.stem)}{COMMAND_FILE}, or name it as {PREFIX}COMMAND"
        )
    return _python(name, path, "", parameters)


def _python(name: str, path: Path, bot: str, parameters: dict[str, Any]) -> PythonFile:
    path = path.absolute()
    source = read_bytes(path, MAX_SOURCE_BYTES)
    return PythonFile(
        name=name,
        parameters=parameters,
        content=source,
        path=str(path),
        neighbours=imported_neighbours(path.parent, source),
        bot_name=bot,
    )


def _program(name: str, command: tuple[str, ...], folder: Path) -> Command:
    files = files_in(command, folder)
    return Command(name=name, path=str(folder.absolute()), neighbours=files, words=command)


def as_path(text: PathLike) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib raises for an unknown user


def load(name: Any, seed: int | None = 0, *, sandboxed: bool = False) -> Agent:
    """Make an agent from a name, or from a function or an object of your own.

    Args:
        name: The name of a built-in agent, such as `expert` or `search:samples=200`; the path of a
            run's folder, an `.onnx` file, a Python file, a program or a zip file; `exec:COMMAND`;
            `nash:FOLDER`, for a tournament's equilibrium;
            a function from a view to a move; or an object with `choose` or `act`.
        seed: The seed of the agent's random choices. With None, a fresh one is drawn. A function
            or an object does not get it.
        sandboxed: Run a Python file or a program as the arena does: in a process of its own, with
            10 seconds for a move. If it fails or moves illegally, `choose` raises an `InputError`
            with the reason, and it can be asked again. `close()` ends its process. Other agents
            are loaded as usual.

    >>> load("greedy")
    <agent greedy>
    """
    if not isinstance(name, str | os.PathLike):
        return Adapter.of(name)
    recipe = resolve(name)
    if sandboxed and isinstance(recipe, UserCode):
        return recipe.sandbox(Limits()).begin(checked_seed(seed))
    return recipe.build(seed)


def kind_of(name: PathLike) -> str:
    """`onnx`, `python`, `program` or `nash`, or else the built-in agent's name. Nothing is run.

    >>> kind_of("search:samples=200")
    'search'
    """
    return resolve(name).kind


def agent_contents(name: PathLike) -> tuple[bytes, dict[str, bytes]] | None:
    """Read the files behind a name, so that you can tell when the agent has changed.

    Returns:
        The bytes of its own file, and by name those of the files that it needs beside it. A
        built-in agent has none, and gives None.
    """
    recipe = resolve(name)
    if isinstance(recipe, Equilibrium):
        shares = [(member.name, weight) for member, weight in recipe.members]
        return repr(shares).encode(), {one.name: one.content for one, _ in recipe.members}
    neighbours = recipe.neighbours if isinstance(recipe, UserCode) else {}
    return (recipe.content, neighbours) if recipe.content or neighbours else None


def load_code(name: str) -> Any:
    """Run a Python file, and return the class or function that is named as in `networks.py:Deep`.

    The modules beside the file stay importable afterwards, since the code may need them later.
    """
    recipe = resolve(name)
    with error_context(name):
        if not isinstance(recipe, PythonFile):
            raise InputError("name a Python file and its class or function, as in networks.py:Deep")
        module = recipe.run_as_library()
        able = {key: value for key, value in vars(module).items() if callable(value)}
        if recipe.bot_name not in able:
            raise unknown("class or function", recipe.bot_name, able or ["(the file has none)"])
        return able[recipe.bot_name]
