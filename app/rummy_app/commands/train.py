"""`rummy train`."""

from argparse import Namespace

from rummy_app.cli import INTERRUPTED
from rummy_app.commands.common import given
from rummy_train import train


def run(arguments: Namespace) -> int:
    changes = given(arguments, "minutes", "seed", "device", "start_from")
    result = train(arguments.config, arguments.out, resume=arguments.resume, **changes)
    print(f"\n{result}")
    return 0 if result.finished else INTERRUPTED
