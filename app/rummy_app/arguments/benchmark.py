"""The grammar of `rummy benchmark`."""

from rummy_app.arguments.common import Parser, add_arena


def _benchmark(command: Parser) -> None:
    """score an agent on a standard suite"""
    command.add_argument("agent", metavar="AGENT")
    command.add_argument(
        "--suite",
        type=int,
        default=1,
        metavar="N",
        help="1 (default): the scripted baselines; 2: a ladder of networks, which gives a rating",
    )
    command.add_argument("--quick", action="store_true", help="a fifth of suite 2's matches")
    add_arena(command)


COMMANDS = (_benchmark,)
