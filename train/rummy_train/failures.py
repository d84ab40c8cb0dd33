"""The failures that a run can be resumed from: what they are, and what to tell the user."""

import errno
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rummy_env import InputError
from rummy_env.agent import BotFailure
from rummy_env.errors import printable, shell_word

# Torch and ONNX Runtime report it in general-purpose errors, which only their words tell apart.
_NO_MEMORY = (
    *("out of memory", "not enough memory", "can't allocate memory", "failed to allocate"),
    *("bad_alloc", "bad allocation"),
)
_SIZES = "env.games", "ppo.rollout_steps", "ppo.minibatch"


class WriteFailure(InputError):
    """A file of a run could not be written. The message begins with its path."""


class ExchangeFailure(InputError):
    """The processes of a run could not pass a message."""


class PeerLost(ExchangeFailure):
    """Another process of the run has ended."""


def first_line(error: BaseException, most: int = 120) -> str:
    return printable(str(error).strip().partition("\n")[0])[:most]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteFailure(f"{printable(path)}: {error.strerror or error}") from None
    except InputError as error:  # it names the path already
        raise WriteFailure(str(error)) from None


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or any(w in str(error).lower() for w in _NO_MEMORY)


def resume_command(folder: Path) -> str:
    return f"rummy train --resume --out {shell_word(folder)}"


@contextmanager
def explained_failures(folder: Path, settings: Mapping[str, Any]) -> Iterator[None]:
    """Turn the failures that a run can be resumed from into a line with the cause and the fix."""
    resume = f"then run: {resume_command(folder)}"
    try:
        yield
    except WriteFailure as error:
        raise InputError(f"{error}: make room or let it be written, {resume}") from None
    except BotFailure as error:
        raise InputError(f"opponent {error}: mend it, {resume}") from None
    except Exception as error:
        if is_out_of_memory(error):
            sizes = ", ".join(f"{key} ({settings[key]})" for key in _SIZES)
            raise InputError(
                f"out of memory: free some, or lower one of {sizes} in "
                f"{printable(folder / 'config.toml')}, {resume}"
            ) from None
        if isinstance(error, ExchangeFailure):
            raise InputError(f"{error}: see to the cause, {resume}") from None
        raise
