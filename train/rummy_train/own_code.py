"""A user's own code in a config: named as `file.py:Name`, or given as an object."""

import re
import site
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

import rummy_agents
from rummy_env import InputError
from rummy_env.agent import has_a_method
from rummy_env.errors import printable

_NAME = re.compile(r"(.+\.py):(\w+)", re.IGNORECASE | re.DOTALL)
_OUR_PACKAGES = {"rummy_env", "rummy_agents", "rummy_train", "rummy_app"}
# Libraries also lie beside numpy where they were installed to a folder of the user's choice.
_BESIDE_NUMPY = str(Path(numpy.__file__).parents[1])
_LIBRARY_FOLDERS = (*site.getsitepackages(), site.getusersitepackages(), _BESIDE_NUMPY)


@dataclass(frozen=True)
class OwnCode:
    """A section of a config whose `kind` is built from the section's other keys."""

    kind: Any
    arguments: dict[str, Any]

    @classmethod
    def of(cls, value: Any) -> "OwnCode":
        """From such a section, or from its `kind` alone."""
        if isinstance(value, cls):
            return value
        if not isinstance(value, Mapping):
            return cls(value, {})
        arguments = dict(value)
        key = next((key for key in value if str(key).lower() == "kind"), None)
        return cls(arguments.pop(key, None), arguments)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """The section's keys and values, as `Settings` gives them."""
        yield "kind", self.kind
        yield from self.arguments.items()


def is_code(value: Any) -> bool:
    """Whether it is a class or a function, names one in a Python file, or stands for an object."""
    if isinstance(value, str):
        return bool(_NAME.fullmatch(value.strip())) or is_stand_in(value)
    return callable(value)


def is_torch_module(value: Any) -> bool:
    """Whether it is one, and no agent besides. This never loads torch."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module) and not has_a_method(value)


def is_stand_in(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("<") and value.endswith(">")


def stored_name(code: Any) -> str:
    """What a run's config holds: a name that works from any folder, or a stand-in for an object."""
    if not isinstance(code, str):
        return f"<{getattr(code, '__name__', type(code).__name__)}>"
    found = _NAME.fullmatch(code)
    return f"{Path(found[1]).expanduser().absolute()}:{found[2]}" if found else code


def beside(code: Any, folder: Path) -> Any:
    """A file that is not in the working folder may be in that of the config which names it."""
    found = _NAME.fullmatch(code) if isinstance(code, str) else None
    if found and not Path(found[1]).exists() and (folder / found[1]).exists():
        return f"{folder / found[1]}:{found[2]}"
    return code


def refuse_stand_in(code: Any) -> None:
    if is_stand_in(code):
        raise InputError(
            f"{printable(code)} was given as an object: resume from Python, and give it again"
        )


def load_code(code: Any) -> Any:
    """The class or function of that name, which runs its file. An object is its own."""
    refuse_stand_in(code)
    return rummy_agents.load_code(code) if isinstance(code, str) else code


def is_installed(module: str | None) -> bool:
    """Whether another process could import the module of that name, from any folder."""
    if module is None:  # as for some functions that are written in C
        return True
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or package in _OUR_PACKAGES:
        return True
    if package == "__main__" or module not in sys.modules:
        return False
    for name in (module, package):
        if file := getattr(sys.modules.get(name), "__dict__", {}).get("__file__"):
            return any(Path(file).is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
    return True  # built in, or only a namespace
