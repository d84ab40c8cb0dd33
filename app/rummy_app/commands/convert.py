"""`rummy convert`."""

from argparse import Namespace
from pathlib import Path

from rummy_env import InputError
from rummy_env.errors import printable


def run(arguments: Namespace) -> None:
    if not arguments.allow_pickle:
        raise InputError(
            f"{printable(arguments.model)}: opening an SB3 model unpickles it, which can run any "
            "code. If you made it or trust it, add --allow-pickle"
        )
    from rummy_train.interop.convert import convert

    out = Path(arguments.out or Path(arguments.model).absolute().with_suffix(".onnx"))
    statistics = Path(arguments.vec_normalize) if arguments.vec_normalize else None
    convert(Path(arguments.model), out, arguments.rules, statistics)
    print(f"Wrote {printable(out)}")
