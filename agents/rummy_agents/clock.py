"""Stopping the clock of the bot in this process, for waits that are not its thinking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from numba.core import event

MAX_STOP_SECONDS = 600  # in one move


class ClockChange(NamedTuple):
    """What a bot's process tells the arena. Stops may overlap."""

    stops: int  # 1 as one begins, and -1 as it ends
    refund: float = 0.0  # seconds already spent that should not count


_reporters: list[Callable[[ClockChange], None]] = []  # none where no clock runs


def report_to(reporter: Callable[[ClockChange], None]) -> None:
    _reporters.append(reporter)
    event.register("numba:compiler_lock", _Compiling())


def _report(change: ClockChange) -> None:
    for reporter in _reporters:
        reporter(change)


@contextmanager
def stopped(refund: float) -> Iterator[None]:
    _report(ClockChange(1, refund))
    try:
        yield
    finally:
        _report(ClockChange(-1))


class _Compiling(event.Listener):  # type: ignore[misc]
    """Numba holds its lock to compile and to read its cache, and takes it again within."""

    depth = 0

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            _report(ClockChange(1))

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            _report(ClockChange(-1))
