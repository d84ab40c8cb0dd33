"""`rummy tournament`."""

from argparse import Namespace
from pathlib import Path

from rummy_agents.arena import tournament
from rummy_agents.arena.config import read_config
from rummy_agents.arena.play.forfeits import no_forfeit_warnings
from rummy_app.commands.common import arena_settings, given, print_result
from rummy_env.errors import printable

DEFAULT_FOLDER = Path("tournaments/latest")


def run(arguments: Namespace) -> None:
    first, *others = arguments.agents
    is_config = not others and Path(first).name != "checkpoints"
    settings = read_config(first) if is_config else {"agents": arguments.agents}
    settings |= given(arguments, "matches", "rules", "players", "seed", "against_field", "ray")
    out = Path(arguments.out or DEFAULT_FOLDER)
    with no_forfeit_warnings():  # the result shows them
        result = tournament(out=out, **settings | arena_settings(arguments))
    print_result(result, arguments.json)
    if not arguments.json:
        print(f"Report: {printable(out / 'report.html')}")
