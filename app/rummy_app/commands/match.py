"""`rummy match`."""

import json
import tempfile
from argparse import Namespace

from rummy_agents.arena import match
from rummy_app.commands.common import arena_settings, given, print_result


def run(arguments: Namespace) -> None:
    settings = given(arguments, "matches", "rules", "seed", "until_decided", "record")
    result = match(arguments.agents, **settings, **arena_settings(arguments))
    print_result(result, arguments.json)
    if result.forfeits and not arguments.json:
        with tempfile.NamedTemporaryFile(
            "w", prefix="forfeit-", suffix=".json", delete=False
        ) as file:
            json.dump(result.forfeits[0].position, file, indent=2)
        print(f"The first such position is saved in {file.name}; --record FILE keeps them all.")
