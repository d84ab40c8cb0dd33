"""The `rummy` command: dispatch, and turning errors into one line."""

import errno
import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from rummy_app.arguments import build_parser

BAD_INPUT, INTERRUPTED = 2, 130
_EXTRAS = {
    "web": ("fastapi", "starlette", "pydantic", "uvicorn"),
    "ray": ("ray",),
    "train": (
        *("torch", "stable_baselines3", "sb3_contrib", "onnx", "onnxscript", "tensorboard"),
        *("matplotlib", "filelock", "tomli_w", "pytorch_optimizer"),
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print(f"rummy500 {version('rummy500')}")
        return 0
    if arguments.command is None:
        parser.print_help()
        return 0
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Windows gives pipes and files a code page, which lacks most of the world's letters.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")  # a terminal may lack suits
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return _run(arguments)
    except KeyboardInterrupt:
        print("rummy: interrupted", file=sys.stderr)
        return INTERRUPTED


def _run(arguments: Any) -> int:
    from rummy_env import InputError
    from rummy_env.errors import printable

    try:
        status = importlib.import_module(f"rummy_app.commands.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return status or 0
    except (InputError, OSError) as error:
        if _is_closed_pipe(error):  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        message = printable(error)
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        extra = next((extra for extra, packages in _EXTRAS.items() if package in packages), None)
        if extra is None:
            raise
        message = (
            f"this needs the {extra} extra ({package} is missing): in the rummy500 checkout, run "
            f'pip install ".[{extra}]"'
        )
    print(f"rummy: error: {message}", file=sys.stderr)
    return BAD_INPUT


def _is_closed_pipe(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno == errno.EINVAL:
        try:  # Windows says this of a closed pipe, but also of much else
            print(flush=True)
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"rummy: warning: {message}", file=sys.stderr)
