"""Recipes: all that it takes to make an agent, with its files, in a form that can be sent."""

import contextlib
import functools
import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from rummy_agents.bots import BUILT_IN
from rummy_agents.bots.mixed import MixedAgent
from rummy_agents.loading.bot_files import folder_with, import_bot
from rummy_agents.loading.file_bot import FileBot
from rummy_agents.loading.finding import only_bot
from rummy_agents.loading.programs import paths_in
from rummy_agents.loading.workspace import Workspace
from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.program import Program
from rummy_agents.sandbox.python_bot import PythonBot
from rummy_agents.sandbox.sandboxed import Sandboxed
from rummy_agents.search.network_search import network_agent
from rummy_env import InputError
from rummy_env.agent import Agent, PerGame, has_a_method
from rummy_env.errors import describe_failure, unknown
from rummy_env.inputs import checked_seed, error_context, known_keys


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    kind: str  # as `kind_of` gives it
    parameters: dict[str, Any] = field(default_factory=dict)
    content: bytes = field(default=b"", repr=False)  # of its own file, if it has one
    in_archive: str = ""  # such as /class/ada.zip/bot.py, if it was read from an unpacked copy

    def build(self, seed: int | None = 0) -> Agent:
        raise NotImplementedError


class BuiltIn(Recipe):
    def build(self, seed: int | None = 0) -> Agent:
        make = BUILT_IN[self.kind]
        with error_context(self.name):
            return make(seed=seed, **_checked(self.parameters, make))


@dataclass(frozen=True, kw_only=True)
class Equilibrium(Recipe):
    kind: str = "nash"
    members: tuple[tuple[Recipe, float], ...]  # with their weights

    def build(self, seed: int | None = 0) -> Agent:
        with error_context(self.name):
            members = [member.build(seed) for member, _ in self.members]
            return MixedAgent(self.name, members, [weight for _, weight in self.members], seed)


@dataclass(frozen=True, kw_only=True)
class AgentFile(Recipe):
    kind: str = "onnx"

    def build(self, seed: int | None = 0) -> Agent:
        with error_context(self.name):
            parameters = _checked(self.parameters, network_agent)
            return network_agent(self.content, self.name, seed, **parameters)


@dataclass(frozen=True, kw_only=True)
class UserCode(Recipe):
    """What the arena runs in a sandbox. Its paths are those of the machine where it was named."""

    path: str  # a Python file, or the folder in which a command runs
    neighbours: dict[str, bytes] = field(repr=False)  # the files in its folder that it needs

    @property
    def folder(self) -> Path:
        return Path(os.path.normpath(self.path))

    def named_paths(self) -> list[Path]:
        """The files and folders that its parameters or its command name."""
        raise NotImplementedError

    def sandbox(self, limits: Limits) -> Sandboxed:
        """One that must yet `begin`."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Command(UserCode):
    kind: str = "program"
    words: tuple[str, ...]

    def named_paths(self) -> list[Path]:
        return paths_in(self.words, self.folder)

    def sandbox(self, limits: Limits | None) -> Sandboxed:
        folder = folder_with(self.neighbours, Path(self.path))
        return Program(self.name, self.words, str(folder), limits)

    def build(self, seed: int | None = 0) -> Agent:
        return self.sandbox(limits=None).begin(checked_seed(seed))


@dataclass(frozen=True, kw_only=True)
class PythonFile(UserCode):
    kind: str = "python"
    bot_name: str  # of a class, a function or an object; empty for the file's only bot
    # The parameters that name files, made absolute, since the bot runs in its own folder.
    named_files: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return super().folder.parent

    def named_paths(self) -> list[Path]:
        return list(map(Path, self.named_files.values()))

    def sandbox(self, limits: Limits) -> Sandboxed:
        return PythonBot(self.name, self.build, limits)

    def build(self, seed: int | None = 0) -> Agent:
        with error_context(self.name):
            workspace = self._workspace()
            path = str(Path(workspace.folder, Path(self.path).name))
            with _running_a_file(path), workspace.entered():
                bot = self._with_parameters(self._find(import_bot(path, self.content)))
                return FileBot(bot, self.name, path, workspace, self.build)

    def run_as_library(self) -> ModuleType:
        """The modules beside it stay importable afterwards."""
        workspace = self._workspace()
        with _running_a_file(self.path), workspace.own_modules():
            module = import_bot(self.path, self.content)
        workspace.share()
        return module

    def _workspace(self) -> Workspace:
        return Workspace(folder_with(self.neighbours, Path(self.path).parent), self.neighbours)

    def _find(self, module: ModuleType) -> Any:
        if not self.bot_name:
            return only_bot(module, self.content, Path(self.path).name)
        able = {n: one for n, one in vars(module).items() if callable(one) or has_a_method(one)}
        if self.bot_name not in able:
            raise unknown("bot", self.bot_name, able or ["(the file defines none)"])
        return able[self.bot_name]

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


def _checked(parameters: dict[str, Any], make: Callable[..., Agent]) -> dict[str, Any]:
    allowed = set(inspect.signature(make).parameters) - {"model", "name", "seed"}
    if parameters and not allowed:
        raise InputError("this agent takes no parameters")
    return known_keys("parameter", parameters, sorted(allowed))


@contextlib.contextmanager
def _running_a_file(path: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"could not be loaded: {describe_failure(error, path)}") from None
