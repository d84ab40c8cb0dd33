"""`rummy benchmark`."""

import warnings

from rummy_app.commands.flags import Integer, Json, Name, SecondsPerMove, Workers
from rummy_app.commands.results import print_result


def benchmark(
    agent: Name,
    /,
    *,
    suite: Integer = 1,
    quick: bool = False,
    workers: Workers = "auto",
    seconds_per_move: SecondsPerMove = 10,
    json: Json = False,
) -> None:
    """Score an agent on a standard suite of opponents and deals.

    Args:
        agent: The agent to score.
        suite: Suite 1 is the scripted baselines. Suite 2 is a ladder of networks, and gives a
            rating.
        quick: Play only a fifth of suite 2's matches.
    """
    from rummy_agents import arena

    warnings.simplefilter("ignore", arena.ForfeitWarning)  # the result shows them
    scorecard = arena.benchmark(
        agent,
        suite=suite,
        quick=quick,
        workers=workers,
        seconds_per_move=seconds_per_move,
        progress=True,
    )
    print_result(scorecard, json)
