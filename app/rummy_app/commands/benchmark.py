import warnings
from typing import Any

from rummy_app.commands import flags
from rummy_app.commands.results import CHECK_FAILED, print_result


def benchmark(
    agent: flags.Name,
    /,
    *,
    quick: bool = False,
    budget: flags.Integer | None = None,
    no_exact: bool = False,
    verify: flags.File | None = None,
    workers: flags.Workers = "auto",
    seconds_per_move: flags.SecondsPerMove = 10,
    json: flags.Json = False,
) -> int:
    """Rate an agent on a ladder of fixed rivals, on fixed deals.

    Args:
        agent: The agent to rate.
        quick: Play only a fifth of the matches.
        budget: The most matches to play in all, by default 1,600. A slow agent can be given a few.
        no_exact: Leave out the exact exploitability, which may ask the agent for 650,000 moves.
        verify: A scorecard that `--json` printed. Play it again, and then on fresh secret deals.
            The exit status is 1 unless it is this agent's, and holds.
    """
    from rummy_agents import arena

    warnings.simplefilter("ignore", arena.ForfeitWarning)  # the result shows them
    playing: Any = {"workers": workers, "seconds_per_move": seconds_per_move, "progress": True}
    if verify is not None:
        flags.warn_if_given(
            "a new scorecard, without --verify", quick=quick, budget=budget, no_exact=no_exact
        )
        verification = arena.verify(agent, verify, **playing)
        print_result(verification, json)
        return 0 if verification.ok else CHECK_FAILED
    scorecard = arena.benchmark(agent, quick=quick, budget=budget, exact=not no_exact, **playing)
    print_result(scorecard, json)
    return 0
