"""From an agent's name to the agent. No name ever leads to unpickling."""

import functools
import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from rummy_agents.agent import Agent
from rummy_agents.bots.expert import Expert
from rummy_agents.bots.greedy import Greedy
from rummy_agents.bots.random import Random
from rummy_agents.champion import LEVELS, champion, level
from rummy_agents.loading.bot_files import (
    MAX_SOURCE_BYTES,
    folder_with,
    import_bot,
    imported_neighbours,
)
from rummy_agents.loading.finding import only_bot
from rummy_agents.loading.programs import (
    COMMAND_FILE,
    PREFIX,
    command_for,
    files_in,
    names_a_command,
    split_command,
)
from rummy_agents.networks.model_card import MAX_MODEL_BYTES
from rummy_agents.processes.program import Program
from rummy_agents.search.expert_search import Search
from rummy_agents.search.network_search import network_agent
from rummy_env.agent import Adapter, PerGame, has_a_method
from rummy_env.errors import InputError, describe_failure, printable, unknown
from rummy_env.inputs.files import PathLike, error_context, read_bytes
from rummy_env.inputs.options import split_options
from rummy_env.inputs.validate import known_keys

BUILT_IN: dict[str, Callable[..., Agent]] = {
    "random": Random,
    "greedy": Greedy,
    "expert": Expert,
    "search": Search,
    "champion": champion,
    **{name: functools.partial(level, name) for name in LEVELS},
}
BEST_OF_RUN = "best.onnx"
_OTHER_NAMES = "an agent can also be a run's folder, an .onnx file, my_bot.py or exec:COMMAND"


@dataclass(frozen=True)
class Recipe:
    """All that it takes to make an agent, its file included, so that it can be sent anywhere."""

    name: str
    kind: str  # the name of a built-in agent, or "onnx", "python" or "program"
    parameters: dict[str, Any] = field(default_factory=dict)
    content: bytes = field(default=b"", repr=False)
    path: str = ""  # a bot's file, or the folder in which a program runs
    class_name: str = ""  # or a function's or an object's; empty for the file's only bot
    neighbours: dict[str, bytes] = field(
        default_factory=dict, repr=False
    )  # what it needs beside it
    command: tuple[str, ...] = ()

    def build(self, seed: int | None = 0) -> Agent:
        with error_context(self.name):
            if self.kind == "python":
                return self._build_bot()
            if self.kind == "program":
                folder = folder_with(self.neighbours, Path(self.path))
                return Program(self.command, str(folder), self.name, seed)
            make = network_agent if self.kind == "onnx" else BUILT_IN[self.kind]
            allowed = set(inspect.signature(make).parameters) - {"model", "name", "seed"}
            if self.parameters and not allowed:
                raise InputError("this agent takes no parameters")
            parameters = known_keys("parameter", self.parameters, sorted(allowed))
            if self.kind == "onnx":
                return network_agent(self.content, self.name, seed, **parameters)
            return make(seed=seed, **parameters)

    def _build_bot(self) -> Agent:
        try:
            module = import_bot(self.path, self.content, self.neighbours)
            return Adapter(self._with_parameters(self._find(module)), self.name, self.path)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"could not be loaded: {describe_failure(error, self.path)}") from None

    def _find(self, module: ModuleType) -> Any:
        if not self.class_name:
            return only_bot(module, self.content, Path(self.path).name)
        able = {n: one for n, one in vars(module).items() if callable(one) or has_a_method(one)}
        if self.class_name not in able:
            raise unknown("bot", self.class_name, able or ["(the file defines none)"])
        return able[self.class_name]

    def _with_parameters(self, found: Any) -> Any:
        if isinstance(found, type):
            make = functools.partial(found, **self.parameters)
            return PerGame(make) if getattr(found, "one_per_game", False) else make()
        if not self.parameters:
            return found
        if has_a_method(found):
            raise InputError("this agent takes no parameters")
        inspect.signature(found).bind("view", **self.parameters)  # or every move would fail
        return functools.partial(found, **self.parameters)


def resolve(name: PathLike, folder: PathLike = "") -> Recipe:
    """The recipe for a name, with any file that it names read now. Paths begin at `folder`."""
    is_path = isinstance(name, os.PathLike)
    text = (os.fsdecode(name) if is_path else str(name)).strip()
    if names_a_command(text) and not is_path:
        with error_context(text):
            return _program(text, split_command(text[len(PREFIX) :]), Path(folder))
    # A path that exists is never split.
    base, parameters = (text, {}) if os.path.exists(Path(folder, text)) else split_options(text)  # noqa: PTH110
    if base.lower() in BUILT_IN and not is_path:
        return Recipe(text, base.lower(), parameters)
    with error_context(text):
        if bot := re.fullmatch(r"(.+\.py):(\w+)", base, re.IGNORECASE | re.DOTALL):
            return _python(text, Path(folder, _at_home(bot[1])), bot[2], parameters)
        if base and (recipe := _from_path(text, Path(folder, _at_home(base)), parameters)):
            return recipe
    raise InputError(f"{unknown('agent', base, BUILT_IN)}; {_OTHER_NAMES}".replace("?;", "?"))


def _from_path(name: str, path: Path, parameters: dict[str, Any]) -> Recipe | None:
    if path.is_dir():
        if not (path / BEST_OF_RUN).is_file():
            raise InputError(f"this folder has no {BEST_OF_RUN}, so it is not a trained run")
        path /= BEST_OF_RUN
    suffix = path.suffix.lower()
    if suffix == ".onnx":
        return Recipe(name, "onnx", parameters, read_bytes(path, MAX_MODEL_BYTES))
    if suffix in (".zip", ".pt", ".pth", ".pkl"):
        raise InputError(
            "such a file runs code when it is opened, so it is not loaded. If it is your own "
            "MaskablePPO model, make an agent file: rummy convert MODEL.zip --allow-pickle"
        )
    if not (path.is_file() or suffix in (".py", ".js", COMMAND_FILE)):
        return None
    if command := command_for(path):
        if parameters:
            raise InputError(f"a program takes no parameters: give its arguments after {PREFIX}")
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


def _at_home(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib raises for an unknown user


def load(name: PathLike, seed: int | None = 0) -> Agent:
    """The agent of that name: built in, a run's folder, `agent.onnx`, `bot.py` or `exec:COMMAND`.

    >>> load("greedy")
    <agent greedy>
    """
    return resolve(name).build(seed)
