"""`rummy compare`."""

from argparse import Namespace

from rummy_app.commands.common import given, print_result
from rummy_env.errors import printable
from rummy_train import compare


def run(arguments: Namespace) -> None:
    print_result(
        compare(arguments.runs, arguments.out, **given(arguments, "matches")), arguments.json
    )
    if not arguments.json:
        print(f"Curves: {printable(arguments.out)}")
