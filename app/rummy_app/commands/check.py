"""`rummy check`."""

from argparse import Namespace

from rummy_agents.arena import check
from rummy_app.commands.common import given, print_result

FAULTY = 1


def run(arguments: Namespace) -> int:
    result = check(arguments.agent, **given(arguments, "rules", "seconds_per_move", "memory"))
    print_result(result, arguments.json)
    return 0 if result.ok else FAULTY
