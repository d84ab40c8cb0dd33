"""`rummy benchmark`."""

from argparse import Namespace

from rummy_agents.arena import benchmark
from rummy_app.commands.common import arena_settings, print_result


def run(arguments: Namespace) -> None:
    print_result(benchmark(arguments.agent, **arena_settings(arguments)), arguments.json)
