"""The command line's grammar. It imports nothing heavy, so that `--help` is instant."""

from rummy_app.arguments import advice, benchmark, contests, table, training
from rummy_app.arguments.common import Parser

_GROUPS = (training, contests, benchmark, table, advice)


def build_parser() -> Parser:
    parser = Parser(prog="rummy", description="Train, compare and play Rummy 500 agents.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", parser_class=Parser)
    for add in (add for group in _GROUPS for add in group.COMMANDS):
        name, summary = add.__name__.lstrip("_"), add.__doc__ or ""
        command = commands.add_parser(
            name, help=summary, description=f"{summary[:1].upper()}{summary[1:]}."
        )
        add(command)
    return parser
