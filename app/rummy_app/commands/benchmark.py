"""`rummy benchmark`."""

from argparse import Namespace

from rummy_agents.arena import benchmark, no_forfeit_warnings
from rummy_app.commands.common import arena_settings, given, print_result


def run(arguments: Namespace) -> None:
    with no_forfeit_warnings():  # the result shows them
        scorecard = benchmark(
            arguments.agent, **given(arguments, "suite", "quick"), **arena_settings(arguments)
        )
    print_result(scorecard, arguments.json)
