"""From an agent's name to the agent. No name ever leads to unpickling."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents.agent import Agent
from rummy_agents.bots.expert import Expert
from rummy_agents.bots.greedy import Greedy
from rummy_agents.bots.random import Random
from rummy_agents.champion import Champion
from rummy_agents.loading.bot_files import MAX_SOURCE_BYTES, import_bot, imported_neighbours
from rummy_agents.networks.model_card import MAX_MODEL_BYTES
from rummy_agents.networks.neural import Neural
from rummy_agents.search.expert_search import Search
from rummy_env.agent import Adapter
from rummy_env.errors import InputError, describe_failure, printable, unknown
from rummy_env.inputs.files import PathLike, error_context, read_bytes
from rummy_env.inputs.options import split_options
from rummy_env.inputs.validate import known_keys

BUILT_IN: dict[str, Callable[..., Agent]] = {
    "random": Random,
    "greedy": Greedy,
    "expert": Expert,
    "search": Search,
    "champion": Champion,
}
BEST_OF_RUN = "best.onnx"
_OTHER_NAMES = "an agent can also be a run's folder, an .onnx file or my_bot.py:MyBot"


@dataclass(frozen=True)
class Recipe:
    """All that it takes to make an agent, its file included, so that it can be sent anywhere."""

    name: str
    kind: str  # the name of a built-in agent, or "onnx" or "python"
    parameters: dict[str, Any] = field(default_factory=dict)
    content: bytes = field(default=b"", repr=False)
    path: str = ""
    class_name: str = ""
    neighbours: dict[str, bytes] = field(default_factory=dict, repr=False)  # what a bot imports

    def build(self, seed: int | None = 0) -> Agent:
        with error_context(self.name):
            if self.kind == "python":
                return Adapter(self._build_bot(), self.name, self.path)
            make = Neural if self.kind == "onnx" else BUILT_IN[self.kind]
            allowed = set(inspect.signature(make).parameters) - {"model", "name", "seed"}
            if self.parameters and not allowed:
                raise InputError("this agent takes no parameters")
            parameters = known_keys("parameter", self.parameters, sorted(allowed))
            if self.kind == "onnx":
                return Neural(self.content, self.name, seed, **parameters)
            return make(seed=seed, **parameters)

    def _build_bot(self) -> Any:
        try:
            module = import_bot(self.path, self.content, self.neighbours)
            classes = {n: c for n, c in vars(module).items() if isinstance(c, type)}
            if self.class_name not in classes:
                raise unknown("class", self.class_name, classes or ["(the file defines none)"])
            return classes[self.class_name](**self.parameters)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"could not be loaded: {describe_failure(error, self.path)}") from None


def resolve(name: PathLike) -> Recipe:
    """The recipe for a name, with any file that it names read now."""
    is_path = isinstance(name, os.PathLike)
    text = (os.fsdecode(name) if is_path else str(name)).strip()
    base, parameters = split_options(text)
    if base.lower() in BUILT_IN and not is_path:
        return Recipe(text, base.lower(), parameters)
    with error_context(text):
        if bot := re.fullmatch(r"(.+\.py):(\w+)", base, re.IGNORECASE | re.DOTALL):
            path = _at_home(bot[1]).absolute()
            source = read_bytes(path, MAX_SOURCE_BYTES)
            neighbours = imported_neighbours(path.parent, source)
            return Recipe(text, "python", parameters, source, str(path), bot[2], neighbours)
        path = _at_home(base)
        if base and path.is_dir():
            if not (path / BEST_OF_RUN).is_file():
                raise InputError(f"this folder has no {BEST_OF_RUN}, so it is not a trained run")
            path /= BEST_OF_RUN
        if path.suffix.lower() == ".onnx":
            return Recipe(text, "onnx", parameters, read_bytes(path, MAX_MODEL_BYTES))
        if path.suffix.lower() == ".py":
            raise InputError(f"name the class too, as in {printable(path.name)}:MyBot")
        if path.suffix.lower() in (".zip", ".pt", ".pth", ".pkl"):
            raise InputError(
                "such a file runs code when it is opened, so it is not loaded. If it is your own "
                "MaskablePPO model, make an agent file: rummy convert MODEL.zip --allow-pickle"
            )
    raise InputError(f"{unknown('agent', base, BUILT_IN)}; {_OTHER_NAMES}".replace("?;", "?"))


def _at_home(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib raises for an unknown user


def load(name: PathLike, seed: int | None = 0) -> Agent:
    """The agent of that name: a built-in one, a run's folder, an `.onnx` file or `bot.py:Class`.

    >>> load("greedy")
    <agent greedy>
    """
    return resolve(name).build(seed)
