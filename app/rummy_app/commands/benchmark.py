"""`rummy benchmark`."""

from argparse import Namespace

from rummy_agents.arena import benchmark
from rummy_agents.arena.suite import MATCHES
from rummy_app.commands.common import arena_settings
from rummy_app.output import SCORE_HEADINGS, print_json, print_table, score_cells
from rummy_env.errors import printable


def run(arguments: Namespace) -> None:
    card = benchmark(arguments.agent, **arena_settings(arguments))
    if arguments.json:
        print_json(card.to_dict())
        return
    print(f"{printable(card.agent)} on standard suite {card.suite_version} (classic, 2 players)")
    rows = (
        (name, f"{MATCHES[name]:,}", *score_cells(score), f"{score.forfeits:,}")
        for name, score in card.against.items()
    )
    print_table(("against", "matches", *SCORE_HEADINGS, "forfeits"), rows)
