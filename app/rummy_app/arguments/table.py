"""The grammar of the commands that show a table."""

from rummy_app.arguments.common import AGENTS, Parser, add_rules


def _web(command: Parser) -> None:
    command.add_argument("--port", type=int, help="on 127.0.0.1 (default: 8500, or any free one)")
    command.add_argument("--no-browser", action="store_true", help="only print the address")


def _play(command: Parser) -> None:
    """play against the bots, in the browser or the terminal"""
    command.add_argument(
        "opponents",
        nargs="*",
        metavar="AGENT",
        help="the other seats from your left; the last fills any that remain, and under partners "
        "the opposite one is your partner (default: champion, or expert with jokers)",
    )
    command.epilog = AGENTS
    add_rules(command)
    command.add_argument("--terminal", action="store_true", help="type moves instead")
    command.add_argument("--seed", type=int, metavar="S", help="deal the same cards every time")
    command.add_argument(
        "--out", default="games", metavar="DIR", help="for records (default: games)"
    )
    _web(command)


def _replay(command: Parser) -> None:
    """check a file of records and show its games"""
    command.add_argument(
        "file", metavar="FILE", help="records, a folder of them, or a tournament's folder"
    )
    command.add_argument("--save", metavar="OUT", help="add the games to this file of records")
    command.add_argument("--game", type=int, metavar="N", help="only this game, counting from 1")
    command.add_argument(
        "--forfeits", action="store_true", help="only a tournament's forfeits, each up to its fault"
    )
    command.add_argument("--seat", type=int, metavar="S", help="show only what this seat saw")
    command.add_argument(
        "--deal", type=int, metavar="N", help="only this deal, counting from 1; --web opens at it"
    )
    command.add_argument("--gif", metavar="OUT", help="write one game as an animated GIF")
    command.add_argument("--web", action="store_true", help="step through them in the browser")
    command.add_argument(
        "--agent", action="append", default=[], help="with --web, another agent to ask for its move"
    )
    _web(command)


COMMANDS = (_play, _replay)
