"""`rummy benchmark`."""

import warnings

from rummy_app.commands.flags import Integer, Json, Name, SecondsPerMove, Workers
from rummy_app.commands.results import print_result


def benchmark(
    agent: Name,
    /,
    *,
    quick: bool = False,
    budget: Integer | None = None,
    no_exact: bool = False,
    workers: Workers = "auto",
    seconds_per_move: SecondsPerMove = 10,
    json: Json = False,
) -> None:
    """Rate an agent on a ladder of fixed rivals, on fixed deals.

    Args:
        agent: The agent to rate.
        quick: Play only a fifth of the matches.
        budget: The most matches to play in all, by default 1,600. A slow agent can be given a few.
        no_exact: Leave out the exact exploitability, which may ask the agent for 650,000 moves.
    """
    from rummy_agents import arena

    warnings.simplefilter("ignore", arena.ForfeitWarning)  # the result shows them
    scorecard = arena.benchmark(
        agent,
        quick=quick,
        budget=budget,
        exact=not no_exact,
        workers=workers,
        seconds_per_move=seconds_per_move,
        progress=True,
    )
    print_result(scorecard, json)
