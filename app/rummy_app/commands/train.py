"""`rummy train`."""

import shlex
from argparse import Namespace

from rummy_app.cli import INTERRUPTED
from rummy_app.commands.common import given
from rummy_app.output import SCORE_HEADINGS, print_table, score_cells
from rummy_env.errors import printable
from rummy_train import RunResult, train


def run(arguments: Namespace) -> int:
    changes = given(arguments, "minutes", "seed", "device", "start_from")
    result = train(arguments.config, arguments.out, resume=arguments.resume, **changes)
    if not result.finished:
        return report_stop(result)
    print(
        f"\nTrained on {result.steps:,} decisions in {result.seconds:.0f} seconds. "
        f"The best agent, over {result.matches:,} fresh matches against each baseline:"
    )
    rows = ((name, *score_cells(score)) for name, score in result.scores.items())
    print_table(("against", *SCORE_HEADINGS), rows)
    print(f"Agent:   {printable(result.folder / 'best.onnx')}")
    print(f"Curves:  {printable(result.folder / 'learning-curve.png')}")
    return 0


def report_stop(result: RunResult) -> int:
    print(f"Stopped and saved after {result.steps:,} decisions. To continue:")
    print(f"  rummy train --resume --out {printable(shlex.quote(str(result.folder)))}")
    return INTERRUPTED
