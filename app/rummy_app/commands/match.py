"""`rummy match`."""

import json
import os
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from rummy_agents.arena import match, no_forfeit_warnings
from rummy_app.commands.common import arena_settings, given, print_result
from rummy_env.inputs import error_context


def run(arguments: Namespace) -> None:
    settings = given(arguments, "matches", "rules", "seed", "until_decided", "record")
    settings |= given(arguments, "seconds_per_match", "memory")
    with no_forfeit_warnings():  # the result shows them
        result = match(arguments.agents, **settings, **arena_settings(arguments))
    print_result(result, arguments.json)
    if result.forfeits and not arguments.json:
        path = _save_position(result.forfeits[0].position)
        print(f"The first such position is saved in {path}; --record FILE keeps them all.")


def _save_position(position: dict[str, Any]) -> Path:
    descriptor, name = tempfile.mkstemp(prefix="forfeit-", suffix=".json")
    with error_context(name):
        try:
            with os.fdopen(descriptor, "w") as file:
                json.dump(position, file, indent=2)
        except OSError:
            Path(name).unlink()
            raise
    return Path(name)
