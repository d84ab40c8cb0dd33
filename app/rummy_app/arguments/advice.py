"""The grammar of the commands that judge moves."""

from rummy_app.arguments.common import AGENTS, Parser, add_rules


def _adviser(command: Parser) -> None:
    command.add_argument(
        "--adviser", default="champion", metavar="AGENT", help="who judges (default: champion)"
    )
    command.epilog = AGENTS
    command.add_argument("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    command.add_argument("--json", action="store_true", help="print one JSON object, not a table")


def _advise(command: Parser) -> None:
    """list the best moves in a position, with their values in points"""
    command.add_argument(
        "position",
        nargs="?",
        metavar="POSITION",
        help='a JSON or TOML file, or JSON itself: {"hands": ["7C 7D KS", 9], "pile": "2S 7H"}',
    )
    add_rules(command, default=None)
    command.add_argument("--moves", type=int, metavar="N", help="how many to list (default: 5)")
    command.add_argument("--samples", type=int, metavar="N", help="re-deals (default: 256)")
    _adviser(command)
    table = command.add_argument_group(
        "the position as flags",
        "These replace what POSITION says. You are seat 0, and the others follow in order of play.",
    )
    cards = {"nargs": "+", "metavar": "CARD"}
    numbers = {"nargs": "+", "type": int, "metavar": "N"}
    for flag, form, summary in (
        ("--hand", cards, "your cards, as in 7C 7D KS"),
        ("--others", numbers, "how many cards each other seat holds"),
        ("--pile", cards, "the discards, oldest first"),
        ("--meld", cards | {"action": "append"}, "a meld on the table; give one for each"),
        ("--known", cards | {"action": "append"}, "what another seat took and holds; - for none"),
        ("--thrown", cards | {"action": "append"}, "your discards in this deal; again for others'"),
        ("--melded", numbers, "each seat's points on the table, yours first"),
        ("--totals", numbers, "each seat's points from earlier deals, yours first"),
        ("--phase", {}, "draw (default); play, once you have drawn or taken; or call"),
        ("--owed", {"metavar": "CARD"}, "the card that you took and must table"),
        ("--barred", {"metavar": "CARD"}, "the top discard that you took and may not discard"),
        ("--discarder", {"type": int, "metavar": "S"}, "the seat whose discard you may call"),
    ):
        table.add_argument(flag, help=summary, **form)


def _review(command: Parser) -> None:
    """find the mistakes in recorded games, and what each cost"""
    command.add_argument(
        "records", metavar="RECORDS", help="a file of records, a folder of them, or a tournament's"
    )
    command.add_argument("--seat", type=int, metavar="S", help="only this seat's decisions")
    games = command.add_mutually_exclusive_group()
    games.add_argument("--game", type=int, metavar="N", help="only this game, counting from 1")
    games.add_argument("--games", type=int, metavar="N", help="only N games, evenly spaced")
    command.add_argument("--worst", type=int, metavar="N", help="mistakes to show (default: 5)")
    command.add_argument("--workers", type=int, metavar="W", help="threads (default: one a core)")
    _adviser(command)


COMMANDS = (_advise, _review)
