"""The grammar of the commands that play agents against each other."""

from rummy_app.arguments.common import Parser, add_arena, add_judging, add_rules

# For a folder of bots: the matches at each table, and how many slowest moves fill a match's clock.
CONTEST_MATCHES, CONTEST_MOVES = 20, 60


def _match(command: Parser) -> None:
    """play two to eight agents at one table"""
    command.add_argument(
        "agents",
        nargs="+",
        metavar="AGENT",
        help="one for each seat; under partners, one agent plays both seats of a side",
    )
    command.add_argument(
        "--matches", type=int, metavar="N", help="rounded up to whole blocks (default: 1000)"
    )
    add_rules(command)
    command.add_argument("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    command.add_argument(
        "--until-decided",
        action="store_true",
        help="stop once one of two is shown stronger, or both level; --matches is then the most",
    )
    command.add_argument("--record", metavar="FILE", help="add every match to this file of records")
    add_arena(command)
    _add_clock(command, "none")
    _add_memory(command)


def _tournament(command: Parser) -> None:
    """rate many agents, and write a report"""
    command.add_argument(
        "agents",
        nargs="+",
        metavar="FOLDER|CONFIG|AGENT",
        help="agents and folders of bots, such as RUN/checkpoints; or one TOML file, shipped "
        "config or earlier --out",
    )
    command.add_argument(
        "--add",
        action="extend",
        nargs="+",
        default=[],
        metavar="AGENT",
        help="enter a latecomer into the stored field, under the stored settings",
    )
    command.add_argument(
        "--drop",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="take an entry out of the field; with --add, this replaces one entrant",
    )
    command.add_argument(
        "--out",
        metavar="DIR",
        help="its settings stand, and its matches are not played again (default: "
        "tournaments/latest, or for a folder of bots, tournaments/ and its name)",
    )
    command.add_argument(
        "--replace",
        action="store_const",
        const=True,
        help="publish the table even if the last one had more agents, other rules or another seed",
    )
    command.add_argument(
        "--matches",
        type=int,
        metavar="N",
        help=f"at each table (default: 200, or {CONTEST_MATCHES} for a folder of bots)",
    )
    command.add_argument(
        "--budget",
        type=int,
        metavar="N",
        help="instead of a round robin, spend N matches in all on the most telling tables",
    )
    add_rules(command, default=None)
    command.add_argument("--players", type=int, metavar="P", help="seats at each table")
    command.add_argument(
        "--seed",
        type=_number_or_word,
        metavar="S",
        help="a number, or secret (default: secret if any entrant runs its own code, else 0)",
    )
    command.add_argument(
        "--against-field",
        action="store_const",
        const=True,
        help="the first agent meets each of the others, instead of a round robin",
    )
    command.add_argument(
        "--ray", metavar="ADDRESS", help="play on this Ray cluster: HOST:PORT or auto"
    )
    add_arena(command)
    _add_clock(
        command, f"none, or for a folder of bots, {CONTEST_MOVES} times the limit for a move"
    )
    _add_memory(command)
    command.add_argument(
        "--retire-after",
        type=int,
        metavar="N",
        help="retire a bot once it has forfeited N matches, if that is over half of those it "
        "has played (default: 5; 0 for never)",
    )


def _check(command: Parser) -> None:
    """see whether a bot loads, copes with awkward positions and is fast enough"""
    command.add_argument("agent", metavar="AGENT")
    add_rules(command)
    add_judging(command)
    _add_memory(command)


def _add_clock(command: Parser, default: str) -> None:
    command.add_argument(
        "--seconds-per-match",
        type=float,
        metavar="T",
        help=f"a bot that thinks longer over a whole match forfeits it (default: {default})",
    )


def _add_memory(command: Parser) -> None:
    command.add_argument(
        "--memory",
        type=int,
        metavar="MB",
        help="what a bot's process may allocate, on Linux (default: 4096; 0 for no limit)",
    )


def _number_or_word(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text


COMMANDS = (_match, _tournament, _check)
