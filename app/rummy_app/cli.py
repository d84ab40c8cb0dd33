"""The `rummy` command: the list of its commands, and turning every error into one line."""

import errno
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from rummy_app.commands.advise import advise
from rummy_app.commands.benchmark import benchmark
from rummy_app.commands.check import check
from rummy_app.commands.compare import compare
from rummy_app.commands.convert import convert
from rummy_app.commands.cross_play import cross_play
from rummy_app.commands.exploit import exploit
from rummy_app.commands.info import info
from rummy_app.commands.match import match
from rummy_app.commands.play import play
from rummy_app.commands.puzzles import puzzles
from rummy_app.commands.replay import replay
from rummy_app.commands.results import BAD_INPUT, INTERRUPTED
from rummy_app.commands.review import review
from rummy_app.commands.tournament import tournament
from rummy_app.commands.train import train

_COMMANDS: dict[str, list[Any]] = {
    "Play and study": [play, replay, advise, review],
    "Measure agents": [match, tournament, cross_play, benchmark, puzzles, check, info],
    "Train agents": [train, compare, exploit, convert],
}
_NAMING_AGENTS = """\
An agent is `random`, `greedy`, `expert`, `search`, `champion`, a run's folder, an `.onnx` file,
`my_bot.py`, `my_bot.py:MyBot`, or a program such as `"exec:node bot.js"`. Parameters follow a
colon, as in `expert:style=quick` or `search:samples=200`."""
_PACKAGES_OF_EXTRAS = {
    "web": ("fastapi", "starlette", "uvicorn"),
    "ray": ("ray",),
    "train": (
        *("torch", "stable_baselines3", "sb3_contrib", "onnx", "onnxscript", "tensorboard"),
        *("matplotlib", "filelock", "tomli_w"),
    ),
}


def _version() -> str:
    from importlib.metadata import version

    return f"rummy500 {version('rummy500')}"


def _shown_default(value: Any) -> Any:
    return None if value is None or value is False or value == () else str(value)


app = App(
    name="rummy",
    help="Train, compare and play Rummy 500 agents. `rummy COMMAND --help` explains a command.",
    help_epilogue=_NAMING_AGENTS,
    version=_version,
    group_commands=Group("Other", sort_key=len(_COMMANDS)),
    group_parameters="Options",
    # No --no-json beside --json; the last of a repeated flag counts; a value is never JSON.
    default_parameter=Parameter(
        negative=(), allow_repeating=True, json_list=False, show_default=_shown_default
    ),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_int_as_exit_code_else_zero",
)
app.register_install_completion_command(help="Set up tab completion in your shell.")
for place, (title, commands) in enumerate(_COMMANDS.items()):
    group = Group(title, sort_key=place)
    for order, command in enumerate(commands):
        app.command(command, group=group, sort_key=order)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default that of this process, and return its exit status."""
    if argv is None:  # numba and torch hold millions of objects, which the collector keeps walking
        gc.set_threshold(100_000)
    _allow_any_letter()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status: int = app(argv)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("rummy: interrupted", file=sys.stderr)
        return INTERRUPTED
    except CycloptsError as error:
        return _refuse_usage(error)
    except ModuleNotFoundError as error:
        return _ask_for_extra(error)
    except OSError as error:
        if not _is_closed_pipe(error):
            return _refuse(str(error))
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except ValueError as error:
        from rummy_env import InputError

        if not isinstance(error, InputError):
            raise
        return _refuse(str(error))


def _allow_any_letter() -> None:
    """Windows gives pipes and files a code page, and a terminal may lack the suits."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"rummy: warning: {message}", file=sys.stderr)


def _refuse(message: str, command: str = "rummy") -> int:
    if not message.isprintable():
        from rummy_env.errors import printable  # too slow to import for every mistyped flag

        message = printable(message)
    print(f"{command}: error: {message}", file=sys.stderr)
    return BAD_INPUT


def _refuse_usage(error: CycloptsError) -> int:
    command = " ".join(["rummy", *(error.command_chain or ())])
    message = str(error)
    if isinstance(error, UnusedCliTokensError):
        message = f"Unexpected arguments: {' '.join(error.unused_tokens or ())}"
    return _refuse(f"{message} (see {command} --help)", command)


def _ask_for_extra(error: ModuleNotFoundError) -> int:
    package = (error.name or "").partition(".")[0]
    for extra, packages in _PACKAGES_OF_EXTRAS.items():
        if package in packages:
            return _refuse(
                f"this needs the {extra} extra ({package} is missing): in the rummy500 checkout, "
                f'run pip install ".[{extra}]"'
            )
    raise error


def _is_closed_pipe(error: OSError) -> bool:
    if error.errno == errno.EINVAL:
        try:  # Windows says this of a closed pipe, but also of much else
            print(flush=True)
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)
