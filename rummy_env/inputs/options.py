"""Options written after a name, as in `search:samples=200` or `family:players=4,target=250`."""

import contextlib
import os
import re
from typing import Any

from rummy_env.errors import InputError, quoted

_NAME_AND_OPTIONS = re.compile(r"(.*):(\s*[\w-]+\s*=.*)", re.DOTALL)


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """A name and its options. A path that exists is never split.

    Examples:
        >>> split_options("bot.py:Bot:depth=2,weights=data/w.npy")
        ('bot.py:Bot', {'depth': 2, 'weights': 'data/w.npy'})
    """
    found = _NAME_AND_OPTIONS.fullmatch(text)
    if not found or os.path.exists(text):  # noqa: PTH110 - pathlib raises for an overlong name
        return text, {}
    options = {}
    for pair in found[2].split(","):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in options:
            raise InputError(f"{quoted(text)}: write each option once, as name:key=value,key=value")
        options[key] = _parse_value(value)
    return found[1].strip(), options


def _parse_value(text: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)
