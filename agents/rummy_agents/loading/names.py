"""From an agent's name to the agent. No name ever leads to unpickling."""

import contextlib
import functools
import inspect
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from rummy_agents.bots import BUILT_IN
from rummy_agents.bots.mixed import MixedAgent
from rummy_agents.loading.archives import archive_of, on_disk
from rummy_agents.loading.bot_files import (
    MAX_SOURCE_BYTES,
    folder_with,
    import_bot,
    imported_neighbours,
)
from rummy_agents.loading.equilibria import NASH, members_of, names_an_equilibrium
from rummy_agents.loading.file_bot import FileBot
from rummy_agents.loading.finding import only_bot
from rummy_agents.loading.folders import bot_in, candidates_in
from rummy_agents.loading.home import Home
from rummy_agents.loading.programs import (
    COMMAND_FILE,
    PREFIX,
    command_for,
    files_in,
    names_a_command,
    refuse_crlf_scripts,
    split_command,
)
from rummy_agents.networks.model_card import MAX_MODEL_BYTES
from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.program import Program
from rummy_agents.sandbox.python_bot import PythonBot
from rummy_agents.sandbox.sandboxed import Sandboxed
from rummy_agents.search.network_search import network_agent
from rummy_env import InputError
from rummy_env.agent import Adapter, Agent, PerGame, has_a_method
from rummy_env.errors import describe_failure, printable, unknown
from rummy_env.formats.runs import BEST_AGENT
from rummy_env.inputs import (
    PathLike,
    checked_seed,
    error_context,
    known_keys,
    read_bytes,
    split_options,
)

_CONVERT = (
    "If it is your own MaskablePPO model, make an agent file: rummy convert MODEL.zip "
    "--allow-pickle"
)
_OTHER_NAMES = "an agent can also be a run's folder, an .onnx file, my_bot.py or exec:COMMAND"


@dataclass(frozen=True)
class Recipe:
    """All that it takes to make an agent, its file included, so that it can be sent anywhere."""

    name: str
    kind: str  # the name of a built-in agent, or "onnx", "python", "program" or "nash"
    parameters: dict[str, Any] = field(default_factory=dict)
    content: bytes = field(default=b"", repr=False)
    path: str = ""  # a bot's file, or the folder in which a program runs
    class_name: str = ""  # or a function's or an object's; empty for the file's only bot
    neighbours: dict[str, bytes] = field(default_factory=dict, repr=False)  # files that it needs
    command: tuple[str, ...] = ()
    # The parameters that name files, made absolute, since the bot runs in its own folder.
    named_files: dict[str, str] = field(default_factory=dict)
    in_archive: str = ""  # such as /class/ada.zip/bot.py, if `path` is only an unpacked copy
    members: tuple[tuple["Recipe", float], ...] = ()  # of an equilibrium, with their weights

    @property
    def has_own_process(self) -> bool:
        """Whether it is somebody's code, which the arena runs in a sandbox."""
        return self.kind in ("python", "program")

    @property
    def folder(self) -> Path:
        """That of a Python file or a program, on the machine where it was named."""
        path = Path(os.path.normpath(self.path))
        return path.parent if self.kind == "python" else path

    def home(self) -> Home:
        """Of a Python file."""
        return Home(folder_with(self.neighbours, Path(self.path).parent), self.neighbours)

    def sandbox(self, limits: Limits | None) -> Sandboxed:
        """A Python file or a program, which must yet `begin`. Only a program may lack limits."""
        if self.kind == "python" and limits:
            return PythonBot(self.name, self.build, limits)
        folder = folder_with(self.neighbours, Path(self.path))
        return Program(self.name, self.command, str(folder), limits)

    def build(self, seed: int | None = 0) -> Agent:
        if self.kind == "program":
            return self.sandbox(limits=None).begin(checked_seed(seed))
        with error_context(self.name):
            if self.kind == "python":
                return self._build_bot()
            if self.kind == "nash":
                members = [member.build(seed) for member, _ in self.members]
                return MixedAgent(self.name, members, [weight for _, weight in self.members], seed)
            make = network_agent if self.kind == "onnx" else BUILT_IN[self.kind]
            allowed = set(inspect.signature(make).parameters) - {"model", "name", "seed"}
            if self.parameters and not allowed:
                raise InputError("this agent takes no parameters")
            parameters = known_keys("parameter", self.parameters, sorted(allowed))
            if self.kind == "onnx":
                return network_agent(self.content, self.name, seed, **parameters)
            return make(seed=seed, **parameters)

    def _build_bot(self) -> Agent:
        home = self.home()
        path = str(Path(home.folder, Path(self.path).name))
        with _running_a_file(path), home.entered():
            bot = self._with_parameters(self._find(import_bot(path, self.content)))
            return FileBot(bot, self.name, path, home, self.build)

    def _find(self, module: ModuleType) -> Any:
        if not self.class_name:
            return only_bot(module, self.content, Path(self.path).name)
        able = {n: one for n, one in vars(module).items() if callable(one) or has_a_method(one)}
        if self.class_name not in able:
            raise unknown("bot", self.class_name, able or ["(the file defines none)"])
        return able[self.class_name]

    def _with_parameters(self, found: Any) -> Any:
        parameters = self.parameters | self.named_files
        if isinstance(found, type):
            make = functools.partial(found, **parameters)
            return PerGame(make) if getattr(found, "one_per_game", False) else make()
        if not parameters:
            return found
        if has_a_method(found):
            raise InputError("this agent takes no parameters")
        inspect.signature(found).bind("view", **parameters)  # or every move would fail
        return functools.partial(found, **parameters)


@contextlib.contextmanager
def _running_a_file(path: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"could not be loaded: {describe_failure(error, path)}") from None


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
        return Recipe(text, base.lower(), parameters)
    with error_context(text):
        if base and (recipe := _from_file_name(text, base, Path(folder), parameters)):
            return replace(recipe, named_files=_named_files(parameters, Path(folder)))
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
        if recipe.has_own_process:
            raise InputError(
                f"it includes {printable(agent)}, which would run outside its sandbox: if you "
                "trust that code, build a Mixture in Python"
            )
        members.append((recipe, weight))
    return Recipe(name, "nash", members=tuple(members))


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
        return Recipe(name, "onnx", parameters, read_bytes(path, MAX_MODEL_BYTES))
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


def _python(name: str, path: Path, bot: str, parameters: dict[str, Any]) -> Recipe:
    path = path.absolute()
    source = read_bytes(path, MAX_SOURCE_BYTES)
    neighbours = imported_neighbours(path.parent, source)
    return Recipe(name, "python", parameters, source, str(path), bot, neighbours)


def _program(name: str, command: tuple[str, ...], folder: Path) -> Recipe:
    files = files_in(command, folder)
    return Recipe(name, "program", path=str(folder.absolute()), neighbours=files, command=command)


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
    if sandboxed and recipe.has_own_process:
        return recipe.sandbox(Limits()).begin(checked_seed(seed))
    return recipe.build(seed)


def kind_of(name: PathLike) -> str:
    """Say what a name stands for, without running anything.

    Args:
        name: Any name that `load` takes.

    Returns:
        `onnx`, `python`, `program` or `nash`, or else the built-in agent's name without its
            parameters.

    >>> kind_of("search:samples=200")
    'search'
    """
    return resolve(name).kind


def agent_contents(name: PathLike) -> tuple[bytes, dict[str, bytes]] | None:
    """Read the files behind a name, so that you can tell when the agent has changed.

    Args:
        name: Any name that `load` takes.

    Returns:
        The bytes of its own file, and by name those of the files that it needs beside it. A
        built-in agent has none, and gives None.
    """
    recipe = resolve(name)
    if recipe.members:
        shares = [(member.name, weight) for member, weight in recipe.members]
        return repr(shares).encode(), {member.name: member.content for member, _ in recipe.members}
    return (recipe.content, recipe.neighbours) if recipe.content or recipe.neighbours else None


def load_code(name: str) -> Any:
    """Run a Python file, and return one of its classes or functions.

    The modules beside the file stay importable afterwards, since the code may need them later.

    Args:
        name: The file and the name within it, as in `networks.py:Deep`.
    """
    recipe = resolve(name)
    with error_context(name):
        home = recipe.home()
        with _running_a_file(recipe.path), home.own_modules():
            module = import_bot(recipe.path, recipe.content)
        home.share()
        able = {key: value for key, value in vars(module).items() if callable(value)}
        if recipe.class_name not in able:
            raise unknown("class or function", recipe.class_name, able or ["(the file has none)"])
        return able[recipe.class_name]
