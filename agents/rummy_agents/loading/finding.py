"""Finding the bot in a Python file that was named without it."""

import ast
import inspect
import types
from collections.abc import Iterator
from typing import Any

from rummy_env import InputError
from rummy_env.agent import has_a_method
from rummy_env.errors import printable


def only_bot(module: types.ModuleType, source: bytes, file: str) -> Any:
    """The one class that plays; or the function `choose`; or the one agent that nothing uses."""
    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    own = {n: v for n, v in public.items() if getattr(v, "__module__", "") == module.__name__}
    classes = {v: n for n, v in own.items() if isinstance(v, type) and has_a_method(v)}
    bases = {base for kind in classes for base in kind.__mro__[1:]}
    names = [name for kind, name in classes.items() if kind not in bases]
    if not names and callable(public.get("choose")):
        names = ["choose"]
    if not names:
        able = [n for n, v in public.items() if _is_agent(v) or (n in own and _takes_a_view(v))]
        names = [name for name in able if name not in _used_by(able, source)]
    if len(names) > 1:
        raise InputError(
            f"it holds several bots ({', '.join(names)}): name one, as in "
            f"{printable(file)}:{names[0]}"
        )
    if not names:
        raise InputError("it holds no bot: write a function choose(view), or a class that has one")
    return public[names[0]]


def _is_agent(value: Any) -> bool:
    return not isinstance(value, type | types.ModuleType) and has_a_method(type(value))


def _takes_a_view(value: Any) -> bool:
    if not inspect.isfunction(value) or value.__name__ == "main":
        return False
    parameters = inspect.signature(value).parameters.values()
    return sum(one.default is one.empty for one in parameters) == 1


def _used_by(names: list[str], source: bytes) -> Iterator[str]:
    """What the definitions of `names` mention, apart from themselves."""
    for statement in ast.parse(source).body:
        words = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        if isinstance(statement, ast.FunctionDef):
            defined = {statement.name}
        else:
            defined = {word.id for word in words if isinstance(word.ctx, ast.Store)}
        if defined & set(names):
            yield from {word.id for word in words} - defined
