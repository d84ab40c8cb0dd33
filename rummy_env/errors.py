"""The errors that bad input raises, and the wording that they share."""

import difflib
import reprlib
import traceback
from collections.abc import Iterable


class InputError(ValueError):
    """Something given to the library cannot be used. The message names the cause and the fix."""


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


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with a suggestion where one is close."""
    known = {one.lower(): one for one in known}
    close = difflib.get_close_matches(name[:100].lower(), known, 1) if isinstance(name, str) else []
    fix = (
        f"did you mean '{known[close[0]]}'?"
        if close
        else f"choose from {', '.join(known.values())}"
    )
    return InputError(f"unknown {what} {quoted(name)}: {fix}")


def describe_failure(error: BaseException, path: str = "") -> str:
    """One line: the error, and the last line of the user's file that it passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [f" (line {line})" for frame, line in frames if frame.f_code.co_filename == path]
    return printable(f"{type(error).__name__}: {error}")[:300] + "".join(lines[-1:])
