"""The kinds of value that flags take, and the flags that several commands share."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import CycloptsError, Parameter, Token


def whole_number(_: Any, tokens: Sequence[Token]) -> int:
    """Cyclopts itself would round 2.5."""
    try:
        return int(tokens[0].value)
    except ValueError:
        raise ValueError(f"{tokens[0].value!r} is not a whole number") from None


def number_or(word: str) -> Parameter:
    """For a flag that takes a whole number, or else this one word."""

    def convert(_: Any, tokens: Sequence[Token]) -> int | str:
        flag, text = tokens[0].keyword, tokens[0].value
        try:
            return word if text.lower() == word else int(text)
        except ValueError:
            message = f"{flag} must be a whole number or {word}, not {text!r}"
            raise CycloptsError(msg=message) from None

    return Parameter(metavar=f"N|{word}", converter=convert)


# It always arrives as typed, in a string. `Path` only makes the shell complete files for it.
Name = str | Path
AgentName = Annotated[Name, Parameter(metavar="AGENT")]
File = Annotated[Name, Parameter(metavar="FILE")]
Folder = Annotated[Name, Parameter(metavar="DIR")]
Integer = Annotated[int, Parameter(metavar="N", converter=whole_number)]
Seconds = Annotated[float, Parameter(metavar="SECONDS")]

_RULES = (
    "`classic`, `family`, `pagat`, `mini` or a TOML file. Options follow a colon, as in "
    "`pagat:partners=true`."
)
_WORKERS = "How many processes play. `auto` is one for each core."
_SECONDS_PER_MOVE = "A bot that takes longer over a move forfeits the match."
_MEMORY = "How much a bot's process may allocate, on Linux. 0 sets no limit."
_PORT = "The page's port on 127.0.0.1. By default it is 8500, or any free one if that is taken."

RulesName = Annotated[Name, Parameter(metavar="RULES", help=_RULES)]
Json = Annotated[bool, Parameter(help="Print one JSON object instead of a table.")]
Workers = Annotated[int | str, number_or("auto"), Parameter(help=_WORKERS)]
SecondsPerMove = Annotated[Seconds, Parameter(help=_SECONDS_PER_MOVE)]
Memory = Annotated[Integer, Parameter(metavar="MB", help=_MEMORY)]
Port = Annotated[Integer | None, Parameter(help=_PORT)]
NoBrowser = Annotated[bool, Parameter(help="Print the page's address without opening a browser.")]


def given(**flags: Any) -> dict[str, Any]:
    """Those of the flags that are on the command line. 0 counts as given."""
    return {key: value for key, value in flags.items() if value is not None and value is not False}


def warn_if_given(needs: str, **flags: Any) -> None:
    """Say that these flags do nothing in this command line, and what they need."""
    for name in given(**flags):
        warnings.warn(f"--{name.replace('_', '-')} is ignored: it needs {needs}", stacklevel=2)
