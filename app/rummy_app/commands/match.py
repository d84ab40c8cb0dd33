import json
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any, Literal

from rummy_app.commands import flags
from rummy_app.commands.results import print_result


def match(
    agents: list[flags.Name],
    /,
    *,
    matches: flags.Integer | None = None,
    rules: flags.RulesName = "classic",
    seed: flags.Integer = 0,
    until_decided: bool = False,
    decide_by: Literal["auto", "wins", "points"] = "auto",
    record: flags.File | None = None,
    workers: flags.Workers = "auto",
    seconds_per_move: flags.SecondsPerMove = 10,
    seconds_per_match: flags.Seconds | None = None,
    memory: flags.Memory = 4096,
    json: flags.Json = False,
) -> None:
    """Play two to eight agents at one table, and print their win rates.

    For example: `rummy match expert greedy --matches 10000`

    Args:
        agents: One agent for each seat. Under `partners`, two or three agents each play both seats
            of a side.
        matches: How many matches to play, by default 1000. The number is rounded up, so that
            every agent plays the same cards from every seat.
        seed: Decides the deals. The same seed gives the same result.
        until_decided: Stop once one of two agents is shown to be stronger, or both to be level.
            `--matches` is then the most that are played.
        decide_by: What `--until-decided` goes by. With `auto` it is wins, unless most of the first
            matches have no winner.
        record: Add every match to this file of records.
        seconds_per_match: A bot that thinks for longer over a whole match forfeits it. By default
            there is no such limit.
    """
    from rummy_agents import arena

    warnings.simplefilter("ignore", arena.ForfeitWarning)  # the result shows them
    result = arena.match(
        agents,
        matches=matches,
        rules=rules,
        seed=seed,
        until_decided=until_decided,
        decide_by=decide_by,
        record=record,
        workers=workers,
        seconds_per_move=seconds_per_move,
        seconds_per_match=seconds_per_match,
        memory=memory,
        progress=True,
    )
    print_result(result, json)
    if result.forfeits and not json:
        path = _save_position(result.forfeits[0].position)
        print(f"The first such position is saved in {path}; --record FILE keeps them all.")


def _save_position(position: dict[str, Any]) -> str:
    from rummy_env.inputs import error_context

    descriptor, name = tempfile.mkstemp(prefix="forfeit-", suffix=".json")
    with error_context(name):
        try:
            with os.fdopen(descriptor, "w") as file:
                json.dump(position, file, indent=2)
        except OSError:
            Path(name).unlink()
            raise
    return name
