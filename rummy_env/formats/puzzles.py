"""A file of puzzles: JSON Lines, with a puzzle on each line."""

from typing import Any

from rummy_env.errors import InputError, quoted
from rummy_env.inputs.files import check_format

FORMAT, VERSION = "rummy500-puzzle", 1
MARKER = {"format": FORMAT, "version": VERSION}
_TYPES = {
    "kind": str,
    "difficulty": str,
    "rules": str,
    "position": dict,
    "prompt": str,
    "best": int,
}


def stored_puzzle(stored: Any) -> dict[str, Any]:
    """A line's puzzle, if it has all that marking needs."""
    check_format(stored, FORMAT, VERSION)
    for key, kind in _TYPES.items():
        if not isinstance(stored.get(key), kind):
            raise InputError(f"{key} is missing or damaged: {quoted(stored.get(key))}")
    return stored
