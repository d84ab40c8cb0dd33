"""What the commands' grammars share."""

import argparse
import warnings
from typing import Any, NoReturn

AGENTS = (
    "An agent is random, greedy, expert, search, champion, a run's folder, an .onnx file, "
    'my_bot.py, my_bot.py:MyBot, or a program such as "exec:node bot.js". '
    "Parameters follow a colon, as in expert:style=quick or search:samples=200."
)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a later flag shares its start.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def warn_if_given(arguments: argparse.Namespace, *names: str, needs: str) -> None:
    """Say that these flags do nothing in this command line, and what they need."""
    for name in names:
        value = getattr(arguments, name)
        if value is not None and value is not False and value != []:  # 0 counts as given
            warnings.warn(f"--{name.replace('_', '-')} is ignored: it needs {needs}", stacklevel=2)


def add_rules(command: Parser, default: str | None = "classic") -> None:
    command.add_argument(
        "--rules",
        default=default,
        metavar="R",
        help="classic (default), family, pagat or a TOML file; options follow a colon, as in "
        "pagat:partners=true",
    )


def add_arena(command: Parser) -> None:
    command.add_argument("--workers", type=int, metavar="W", help="processes (default: one a core)")
    add_judging(command)


def add_judging(command: Parser) -> None:
    command.epilog = AGENTS
    command.add_argument(
        "--seconds-per-move",
        type=float,
        metavar="T",
        help="a bot that takes longer forfeits the match (default: 10)",
    )
    command.add_argument("--json", action="store_true", help="print one JSON object, not a table")
