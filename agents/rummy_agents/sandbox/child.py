"""One supervised child process, for a Python file and a program alike: a line goes in, and a line
comes out in time, or else the process is ended."""

import contextlib
import functools
import os
import weakref
from collections.abc import Callable
from typing import Any

import psutil

from rummy_agents.sandbox.lines import Lines
from rummy_agents.sandbox.output import MAX_PRINTED, Output
from rummy_agents.sandbox.watchdog import Watched, kill_unless_reused, offspring

SECONDS_TO_END = 1.0  # after its input is closed, to write its logs


class ProcessLost(Exception):
    """A bot's process has hung, died or gone astray. The text is the reason for the forfeit."""

    def __init__(self, reason: str, details: str = "") -> None:
        super().__init__(reason)
        self.details = details


class TimedOut(ProcessLost):
    """It gave no answer in time."""


class Ended(ProcessLost):
    """It could not start, or it has ended by itself."""


class Child:
    """It can be started again once it has been closed. Nothing that it starts outlives it."""

    def __init__(self, name: str, longest_line: int) -> None:
        self._name, self._longest_line = name, longest_line
        self._owner: int | None = None
        self.last_words = ""  # the last that it printed before it was closed

    @property
    def is_running(self) -> bool:
        return self._owner == os.getpid()  # a fork of its owner needs a child of its own

    def start(self, launch: Callable[..., Watched]) -> None:
        """`launch` takes the descriptors `stdin`, `stdout` and `stderr`."""
        stdin, questions = os.pipe()
        answers, stdout = os.pipe()
        printed, stderr = os.pipe()
        try:
            watched = launch(stdin=stdin, stdout=stdout, stderr=stderr)
        except BaseException:
            _close(questions, answers, printed)
            raise
        finally:
            _close(stdin, stdout, stderr)
        self._owner = os.getpid()
        self._lines = Lines(os.fdopen(questions, "wb"), os.fdopen(answers, "rb"))
        self._end = weakref.finalize(self, _end, self._owner, watched, self._lines)  # also at exit
        self._kill = functools.partial(kill_unless_reused, watched.process)
        self._output = Output(self._name, printed, stop=self._kill)

    def exchange(self, question: bytes, seconds: float, limit: float) -> bytes:
        """Write a question, if there is one, and wait that many `seconds` for the next line.

        `limit` is the time that the bot is said to have taken if none comes.
        """
        if question:
            self._output.new_move()
        try:
            return self._next_line(question, seconds, limit)
        except BaseException:  # also after Ctrl-C, or its answer would be taken for the next one
            self.close()
            raise

    def _next_line(self, question: bytes, seconds: float, limit: float) -> bytes:
        line = None
        if seconds >= 0:
            with contextlib.suppress(TimeoutError):
                line = self._lines.exchange(question, seconds, self._longest_line)
        if self._output.has_flooded:
            raise ProcessLost(f"printed more than {MAX_PRINTED >> 20} MB in one move")
        if line is None:
            self._kill()  # it would not notice the end of its input
            raise TimedOut(f"took more than {limit:g} seconds")
        if not line:
            raise Ended("ended its process")
        return line

    def close(self) -> None:
        """Close its input and wait a moment; then end it, and all that it has started."""
        if self.is_running:
            self._owner = None
            self._end()
            self.last_words = self._output.last_words()


def _end(owner: int, watched: Watched, lines: Any) -> None:
    if owner == os.getpid():  # a fork of its owner only closes its own copies of the pipes
        started = offspring(watched.process.pid)  # which cannot be traced once it has ended
        lines.end_input()
        with contextlib.suppress(psutil.TimeoutExpired):
            watched.process.wait(SECONDS_TO_END)
        for process in started:
            kill_unless_reused(process)
        watched.end()
    lines.close()


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
