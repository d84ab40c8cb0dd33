"""The errors that bad input raises, and the wording that they share."""

import difflib
import re
import reprlib
import shlex
import sys
import traceback
from collections.abc import Iterable

__all__ = ["describe_failure", "printable", "quoted", "shell_word", "unknown"]


class InputError(ValueError):
    """Something given to the library cannot be used. The message names the cause and the fix.

    Args:
        for_players: The same for someone at a table, where the message names options or notation.
    """

    def __init__(self, *message: object, for_players: str = "") -> None:
        super().__init__(*message)
        self.for_players = for_players


class IllegalMove(InputError):
    """The move is against the rules, or is no move at all. The game has not changed."""


_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 60


def quoted(value: object) -> str:
    """A user's value for a message: short, on one line, and without control characters."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return _SHORT.repr(value)


def printable(text: object) -> str:
    """A user's text with what a terminal would act on written out as escapes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def shell_word(path: object) -> str:
    """A path as it must be typed in this system's shell."""
    text = str(path)
    if sys.platform != "win32":
        return printable(shlex.quote(text))
    # Only double quotes suit both cmd and PowerShell. No name on Windows can hold one.
    return printable(text if re.fullmatch(r"[\w.:\\/-]+", text) else f'"{text}"')


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for an unknown `name` of a `what`, such as `preset`. It suggests a close one."""
    by_lower_case = {one.lower(): one for one in known}
    fix = f"choose from {', '.join(by_lower_case.values())}"
    if isinstance(name, str):
        for close in difflib.get_close_matches(name[:100].lower(), by_lower_case, 1):
            fix = f"did you mean '{by_lower_case[close]}'?"
    return InputError(f"unknown {what} {quoted(name)}: {fix}")


def describe_failure(error: BaseException, path: str = "") -> str:
    """An exception in one line, with the last line of the user's file that it passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [f" (line {line})" for frame, line in frames if frame.f_code.co_filename == path]
    return printable(f"{type(error).__name__}: {error}")[:300] + "".join(lines[-1:])
