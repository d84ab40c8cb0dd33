"""The command line's grammar. It imports nothing heavy, so that `--help` is instant."""

import argparse
import warnings
from typing import Any, NoReturn

AGENTS = (
    "An agent is random, greedy, expert, search, champion, a run's folder, an .onnx file, or "
    "my_bot.py:MyBot. Parameters follow a colon, as in expert:style=quick or search:samples=200."
)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a later flag shares its start.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def build_parser() -> Parser:
    parser = Parser(prog="rummy", description="Train, compare and play Rummy 500 agents.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", parser_class=Parser)
    for add in (
        _train,
        _compare,
        _match,
        _tournament,
        _benchmark,
        _exploit,
        _play,
        _replay,
        _convert,
    ):
        name, summary = add.__name__.lstrip("_"), add.__doc__ or ""
        command = commands.add_parser(
            name, help=summary, description=f"{summary[:1].upper()}{summary[1:]}."
        )
        add(command)
    return parser


def warn_if_given(arguments: argparse.Namespace, *names: str, needs: str) -> None:
    """Say that these flags do nothing in this command line, and what they need."""
    for name in names:
        value = getattr(arguments, name)
        if value is not None and value is not False and value != []:  # 0 counts as given
            warnings.warn(f"--{name.replace('_', '-')} is ignored: it needs {needs}", stacklevel=2)


def _rules(command: Parser, default: str | None = "classic") -> None:
    command.add_argument(
        "--rules",
        default=default,
        metavar="R",
        help="classic (default), family, pagat or a TOML file; options follow a colon, as in "
        "pagat:partners=true",
    )


def _arena(command: Parser) -> None:
    command.epilog = AGENTS
    command.add_argument("--workers", type=int, metavar="W", help="processes (default: one a core)")
    command.add_argument(
        "--seconds-per-move",
        type=float,
        metavar="T",
        help="a Python bot that takes longer forfeits the match (default: 10)",
    )
    command.add_argument("--json", action="store_true", help="print one JSON object, not a table")


def _training(command: Parser) -> None:
    command.add_argument(
        "--out", metavar="DIR", help="the run's folder (default: a new one in runs/)"
    )
    command.add_argument("--minutes", type=float, metavar="M", help="the whole run's training time")
    command.add_argument("--seed", type=int, metavar="S")
    command.add_argument("--device", metavar="D", help="auto (default), cpu, cuda or cuda:1")
    command.add_argument(
        "--start-from",
        metavar="AGENT",
        help="begin with this agent's weights if they fit; else imitate it, or a .jsonl of games",
    )
    command.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change any setting, as in ppo.entropy=0.01; may be repeated",
    )
    command.add_argument(
        "--processes", type=int, metavar="N", help="to train in (default: one a core, or a GPU)"
    )


def _train(command: Parser) -> None:
    """train an agent with PPO"""
    command.add_argument(
        "config", nargs="?", metavar="CONFIG", help="a TOML file, or the name of a shipped config"
    )
    _training(command)
    command.add_argument(
        "--resume", action="store_true", help="continue the run in --out, or else the latest"
    )


def _compare(command: Parser) -> None:
    """compare training runs across their seeds"""
    command.add_argument("runs", nargs="+", metavar="RUN", help="the folder of a finished run")
    command.add_argument(
        "--out", default="comparison.png", metavar="FILE", help="the plot (default: comparison.png)"
    )
    command.add_argument("--matches", type=int, metavar="N", help="between two runs (default: 200)")
    command.add_argument("--json", action="store_true", help="print one JSON object, not tables")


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
    _rules(command)
    command.add_argument("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    command.add_argument(
        "--until-decided",
        action="store_true",
        help="stop once one of two is shown stronger, or both level; --matches is then the most",
    )
    command.add_argument("--record", metavar="FILE", help="add every match to this file of records")
    _arena(command)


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
    _rules(command, default=None)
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
    _arena(command)


def _benchmark(command: Parser) -> None:
    """score an agent on the standard suite"""
    command.add_argument("agent", metavar="AGENT")
    _arena(command)


def _exploit(command: Parser) -> None:
    """train a best response, to see how far an agent can be beaten"""
    command.add_argument("agent", metavar="AGENT")
    command.epilog = AGENTS
    _rules(command, default=None)
    _training(command)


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
    _rules(command)
    command.add_argument("--terminal", action="store_true", help="type moves instead")
    command.add_argument("--seed", type=int, metavar="S", help="deal the same cards every time")
    command.add_argument(
        "--out", default="games", metavar="DIR", help="for records (default: games)"
    )
    _web(command)


def _replay(command: Parser) -> None:
    """check a file of records and show its games"""
    command.add_argument("file", metavar="FILE", help="records, or a tournament's folder")
    command.add_argument("--save", metavar="OUT", help="add the games to this file of records")
    command.add_argument("--game", type=int, metavar="N", help="only this game, counting from 1")
    command.add_argument(
        "--forfeits", action="store_true", help="only a tournament's forfeits, each up to its fault"
    )
    command.add_argument("--seat", type=int, metavar="S", help="show only what this seat saw")
    command.add_argument("--deal", type=int, metavar="N", help="only this deal, counting from 1")
    command.add_argument("--gif", metavar="OUT", help="write one game as an animated GIF")
    command.add_argument("--web", action="store_true", help="step through them in the browser")
    command.add_argument(
        "--agent", action="append", default=[], help="with --web, another agent to ask for its move"
    )
    _web(command)


def _convert(command: Parser) -> None:
    """turn your own MaskablePPO .zip into an agent file"""
    command.add_argument("model", metavar="MODEL.zip")
    command.add_argument("--out", metavar="FILE", help="(default: MODEL.onnx)")
    _rules(command)
    command.add_argument(
        "--allow-pickle",
        action="store_true",
        help="required: opening such a file runs code in it, so it must be one that you trust",
    )
