"""`rummy match`."""

import json
import tempfile
from argparse import Namespace

from rummy_agents.arena import MatchResult, match
from rummy_agents.arena.sequential import ERROR_RATE, MARGIN
from rummy_app.commands.common import arena_settings, given
from rummy_app.output import SCORE_HEADINGS, print_json, print_mishaps, print_table, score_cells
from rummy_env.errors import printable


def run(arguments: Namespace) -> None:
    settings = given(arguments, "matches", "rules", "seed", "until_decided", "record")
    result = match(arguments.agents, **settings, **arena_settings(arguments))
    if arguments.json:
        print_json(result.to_dict())
        return
    print(f"{result.matches:,} matches ({result.rules}; seed {result.seed})")
    print_table(("agent", *SCORE_HEADINGS), ((a.name, *score_cells(a)) for a in result.agents))
    if result.verdict:
        print(_verdict(result))
    print_mishaps(result.truncated, ((a.name, a.forfeits) for a in result.agents), result.forfeits)
    if result.forfeits:
        with tempfile.NamedTemporaryFile(
            "w", prefix="forfeit-", suffix=".json", delete=False
        ) as file:
            json.dump(result.forfeits[0].position, file, indent=2)
        print(f"The first such position is saved in {file.name}; --record FILE keeps them all.")


def _verdict(result: MatchResult) -> str:
    if result.verdict == "undecided":
        return "Undecided: raise --matches to go on."
    if result.verdict == "level":
        finding = f"they are level, to within {MARGIN:.0%} of an even split"
    else:
        finding = f"{printable(result.agents[result.verdict == 'second'].name)} is stronger"
    return (
        f"Decided: {finding} (error rate {ERROR_RATE:.0%}).\n"
        "Stopping early favours the winner's figures; to quote them, play a fixed number."
    )
