"""`rummy tournament`."""

from argparse import Namespace
from pathlib import Path

from rummy_agents.arena import TournamentResult, tournament
from rummy_agents.arena.config import read_config
from rummy_app.commands.common import arena_settings, given
from rummy_app.output import print_json, print_mishaps, print_table
from rummy_env.errors import printable

DEFAULT_FOLDER = Path("tournaments/latest")
_WIDEST_CROSS_TABLE = 12


def run(arguments: Namespace) -> None:
    first, *others = arguments.agents
    is_config = not others and Path(first).name != "checkpoints"
    settings = read_config(first) if is_config else {"agents": arguments.agents}
    settings |= given(arguments, "matches", "rules", "players", "seed", "against_field", "ray")
    out = Path(arguments.out or DEFAULT_FOLDER)
    result = tournament(out=out, **settings | arena_settings(arguments))
    if arguments.json:
        print_json(result.to_dict())
    else:
        _print(result)
        print(f"Report: {printable(out / 'report.html')}")


def _print(result: TournamentResult) -> None:
    print(f"{result.matches:,} matches ({result.rules}; seed {result.seed})")
    names = [f"{place}. {agent.name}" for place, agent in enumerate(result.agents, start=1)]
    ratings = (
        (
            name,
            f"{round(agent.rating):+}",
            agent.interval_text,
            f"{agent.win_rate:.1%}",
        )
        for name, agent in zip(names, result.agents, strict=True)
    )
    print_table(("agent", "rating", "95% interval", "wins"), ratings)
    if len(names) <= _WIDEST_CROSS_TABLE:
        shares = (
            (str(place), *("" if share is None else f"{share:.0%}" for share in row))
            for place, row in enumerate(result.cross_table, start=1)
        )
        print_table(("wins against", *map(str, range(1, len(names) + 1))), shares)
    for cycle in result.cycles:
        print(printable(f"Cycle: {' beats '.join([*cycle, cycle[0]])}"))
    print_mishaps(result.truncated, ((a.name, a.forfeits) for a in result.agents), result.forfeits)
