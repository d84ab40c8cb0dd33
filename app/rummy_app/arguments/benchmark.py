"""The grammar of `rummy benchmark`."""

from rummy_app.arguments.common import Parser, add_arena


def _benchmark(command: Parser) -> None:
    """score an agent on the standard suite"""
    command.add_argument("agent", metavar="AGENT")
    add_arena(command)


COMMANDS = (_benchmark,)
