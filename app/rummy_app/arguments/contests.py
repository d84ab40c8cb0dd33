"""The grammar of the commands that play agents against each other."""

from rummy_app.arguments.common import Parser, add_arena, add_rules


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


def _tournament(command: Parser) -> None:
    """rate many agents, and write a report"""
    command.add_argument(
        "agents",
        nargs="+",
        metavar="CONFIG|AGENT",
        help="one TOML file or shipped config, or agents; RUN/checkpoints enters a run's snapshots",
    )
    command.add_argument(
        "--out",
        metavar="DIR",
        help="matches that are in it already are not played again (default: tournaments/latest)",
    )
    command.add_argument("--matches", type=int, metavar="N", help="at each table (default: 200)")
    add_rules(command, default=None)
    command.add_argument("--players", type=int, metavar="P", help="seats at each table")
    command.add_argument("--seed", type=int, metavar="S", help="(default: 0)")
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


COMMANDS = (_match, _tournament)
