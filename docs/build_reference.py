"""Write reference.md from the docstrings of the public API: python docs/build_reference.py"""

import functools
import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODULES = ("rummy_env", "rummy_agents", "rummy_agents.arena", "rummy_agents.review", "rummy_train")
PAGE = Path(__file__).with_name("reference.md")


def call(name: str, function: Any) -> str:
    """The signature without its types, which would bury the names."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    bare = [p.replace(annotation=p.empty, default=shown(p.default)) for p in given]
    return name + str(inspect.Signature(bare)).replace("Ellipsis", "...")


def shown(default: Any) -> Any:
    is_plain = isinstance(default, str | int | float | tuple | type | None)
    return default if is_plain else ...


def prose(value: Any) -> str:
    """The docstring, with its example in a block of code."""
    text, prompt, example = inspect.cleandoc(value.__doc__ or "").partition(">>> ")
    return f"{text}```pycon\n{prompt}{example}\n```" if prompt else text


def members(kind: type) -> Iterator[str]:
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("rummy_")]
    for name, member in {n: m for base in ours for n, m in vars(base).items()}.items():
        is_property = isinstance(member, property | functools.cached_property)
        if not name.startswith("_") and (is_property or inspect.isroutine(getattr(kind, name))):
            value = getattr(kind, name)
            summary = " ".join(prose(value).partition("```")[0].split())
            yield f"- `{name if is_property else call(name, value)}` {summary}".rstrip()


def entry(name: str, value: Any) -> str:
    if not callable(value):
        return f"### {name}\n\n`{value!r}`"
    has_call = not inspect.isclass(value) or {"__init__", "__new__"} & set(vars(value))
    parts = [f"### {name}", f"`{call(name, value)}`" if has_call else "", prose(value)]
    listed = "\n".join(members(value)) if inspect.isclass(value) else ""
    return "\n\n".join(filter(None, [*parts, listed]))


def reference() -> str:
    parts = [
        "# API reference",
        "Made from the docstrings by `python docs/build_reference.py`. "
        "`rummy_env.compiled` has [its own page](compiled.md).",
    ]
    for module in map(importlib.import_module, MODULES):
        parts += [f"## {module.__name__}", prose(module)]
        parts += [entry(name, getattr(module, name)) for name in module.__all__]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
