"""A program in any language as an agent: a line of JSON goes in, and a move comes out."""

import contextlib
import functools
import itertools
import os
import shutil
import subprocess
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents.processes.limits import (
    ENDED,
    MEMORY,
    NO_MOVE,
    SECONDS_TO_END,
    Lost,
    TimedOut,
    with_memory_limit,
)
from rummy_agents.processes.lines import Lines
from rummy_agents.processes.output import Output
from rummy_agents.processes.watchdog import (
    kill_unless_reused,
    kill_with_offspring,
    offspring,
    start_watched,
)
from rummy_env import MOVES, IllegalMove, InputError, Move, View, to_action, view_as_json
from rummy_env.agent import Agent, BotFailure
from rummy_env.errors import printable, quoted
from rummy_env.inputs import checked_seed
from rummy_env.sim import MatchId

PROTOCOL = 1
SECONDS_TO_START = 3  # on top of the limit for its first move
SECONDS_OUTSIDE_THE_ARENA = 600
_KINDS = ("draw", "take", "meld", "lay", "discard", "pass")


class Program(Agent):
    """One process answers for all games. It starts when first asked, and again if it is lost."""

    def __init__(
        self, command: Sequence[str], folder: str, name: str, seed: int | None = 0
    ) -> None:
        here = os.path.dirname(command[0]) and Path(folder, command[0])  # noqa: PTH120
        if not (found := shutil.which(here or command[0])):
            raise InputError(
                f"{quoted(command[0])} is not a program that can be run here: install it, or give "
                "its path, as in exec:./bot"
            )
        self.name, self.memory, self.last_words = name, MEMORY, ""
        self._settings = tuple(command), folder, name, seed
        # In full, since Windows would look for ./bot.exe in our folder, and never for npm.cmd.
        self._command = [str(Path(found).absolute()), *command[1:]]
        self._folder = folder
        self._process: _Process | None = None
        # Ids follow from the seed, so that a program can draw its random numbers from them.
        self._ids = itertools.count(int(np.random.default_rng(checked_seed(seed)).integers(2**52)))
        self._games = weakref.WeakKeyDictionary[MatchId, dict[int, int]]()

    def choose(self, view: View) -> Move:
        try:
            return self.ask(view, SECONDS_OUTSIDE_THE_ARENA)
        except (Lost, IllegalMove) as error:
            raise BotFailure(f"{printable(self.name)}: {error}") from None

    def ask(self, view: View, seconds: float) -> Move:
        """The program's move, which may be illegal. After Lost, its process has been ended."""
        seats = self._games.setdefault(view._match_id, {})
        if view.seat not in seats:
            seats[view.seat] = next(self._ids)
        question = view_as_json(view, protocol=PROTOCOL, game=seats[view.seat])
        try:
            return _move_in(self._exchange(f"{question}\n".encode(), seconds), view)
        except IllegalMove:
            raise
        except BaseException:  # also after Ctrl-C, or its answer would be taken for the next one
            self.close()
            raise

    def _exchange(self, question: bytes, seconds: float) -> bytes:
        grace = 0
        if self._process is None or self._process.owner != os.getpid():  # a fork needs its own
            command = with_memory_limit(self._command, self.memory)
            self._process = _Process(command, self._folder, self.name)
            grace = SECONDS_TO_START
        return self._process.exchange(question, seconds, grace)

    def close(self) -> None:
        """Close its input and wait a moment; then end it, and all that it has started."""
        if process := self._process:
            self._process = None
            process.end()
            self.last_words = process.output.last_words()

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, self._settings

    def __repr__(self) -> str:
        return f"<agent {printable(self.name)}>"


def _move_in(line: bytes, view: View) -> Move:
    text = line.decode(errors="replace").strip().strip('\ufeff"')  # JSON's quotes do no harm
    try:
        return MOVES[to_action(text, view.legal_moves)]
    except IllegalMove:
        if line.endswith(b"\n") and text.lower().startswith(_KINDS):
            raise
    # Its real answer may yet follow, and so every later one would be out of step.
    raise Lost(f"{NO_MOVE} {quoted(text)}, which is no move: print all else to standard error")


class _Process:
    def __init__(self, command: list[str], folder: str, name: str) -> None:
        self.owner = os.getpid()
        ours, theirs = os.pipe()
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        try:
            process, end_watch = start_watched(command, cwd=folder, stderr=theirs, **pipes)
        except OSError as error:
            os.close(ours)
            raise Lost(f"{ENDED}: {printable(error)}") from None
        finally:
            os.close(theirs)
        self._lines = Lines(process.stdin, process.stdout)
        self.end = weakref.finalize(self, _end, self.owner, process, end_watch, self._lines)
        self.output = Output(name, ours, process.kill)
        self._kill = functools.partial(kill_with_offspring, process.pid)

    def exchange(self, question: bytes, seconds: float, grace: float) -> bytes:
        self.output.new_move()
        try:
            answer = self._lines.exchange(question, seconds + grace)
        except TimeoutError:
            self._kill()  # it would not notice the end of its input
            raise TimedOut(seconds) from None
        finally:
            self.output.refuse_flood()
        if not answer:
            raise Lost(ENDED)
        return answer


def _end(owner: int, process: Any, end_watch: Callable[[], None], lines: Any) -> None:
    if owner == os.getpid():
        children = offspring(process.pid)  # which cannot be traced once it has ended
        lines.end_input()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_END)
        kill_with_offspring(process.pid)
        for child in children:
            kill_unless_reused(child)
        end_watch()
        process.wait()
        lines.close()
