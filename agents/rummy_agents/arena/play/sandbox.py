"""Running a user's bot in a process of its own, so that a hang or a crash costs only a match.

This guards against accidents, not malice: the bot is a program that the user chose to run.
"""

import contextlib
import subprocess
import warnings
import weakref
from typing import Any

import numpy as np

from rummy_agents.arena.play.bot_process import launch
from rummy_agents.arena.play.watchdog import kill_with_offspring, offspring
from rummy_agents.loading.names import Recipe
from rummy_env import InputError, Rules, Views
from rummy_env.compiled import NO_ACTION, Array
from rummy_env.errors import printable

START_SECONDS = 120  # to import the bot and build it, or to check the rules


class _Lost(Exception):
    """The bot's process has hung or died."""


class Sandbox:
    """A `Player` whose bot lives in a child process, which is restarted whenever it is lost."""

    def __init__(self, recipe: Recipe, seconds_per_move: float) -> None:
        self._recipe = recipe
        self._limit = seconds_per_move
        self._process: subprocess.Popen[bytes] | None = None

    def begin(self, seed: int) -> None:
        """Build the bot afresh, with the global generators seeded, so that a job is repeatable."""
        self._seed = seed
        if self._process is None:
            self._process, self._pipe = launch()
            self._kill = weakref.finalize(self, _kill, self._process, self._pipe)  # also at exit
        error, self._acts_on_batches, self._pid = self._exchange((self._recipe, seed), "loading")
        if error:
            raise InputError(error)

    def check_rules(self, rules: Rules) -> None:
        error, cautions = self._exchange(rules, "checking the rules")
        name = printable(self._recipe.name)
        if error:
            raise InputError(f"{name}: {error}")
        for caution in cautions:
            warnings.warn(f"{name}: {caution}", stacklevel=2)

    def end(self) -> None:
        """End whatever the bot has started. If that is nothing, the process serves the next job."""
        if self._process and offspring(self._pid):
            self.close()

    def _exchange(self, message: Any, doing: str) -> Any:
        try:
            self._send(message)
            return self._receive(START_SECONDS)
        except _Lost as lost:
            raise InputError(f"{printable(self._recipe.name)}: while {doing}, it {lost}") from None

    def __call__(self, views: Views, keys: Array) -> tuple[Array, dict[int, str]]:
        if self._acts_on_batches and len(views) > 1:
            with contextlib.suppress(_Lost):  # then the games are tried one by one
                self._request([views])
                return self._receive(self._limit)
        actions, place = np.full(len(views), NO_ACTION), 0
        faults: dict[int, str] = {}
        while place < len(views):
            try:
                self._request([views[at : at + 1] for at in range(place, len(views))])
                while place < len(views):
                    (actions[place],), fault = self._receive(self._limit)
                    faults |= {place: fault[0]} if fault else {}
                    place += 1
            except _Lost as lost:
                faults[place] = str(lost)
                place += 1
        return actions, faults

    def _request(self, batches: list[Views]) -> None:
        if self._process is None:
            self.begin(self._seed)
        self._send(batches)

    def _send(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # the wait for an answer will report its death
            self._pipe.send(message)

    def _receive(self, seconds: float) -> Any:
        try:
            if self._pipe.poll(seconds):
                return self._pipe.recv()
            reason = f"took more than {seconds:g} seconds"
        except (EOFError, OSError):
            reason = "ended its process"
        self.close()
        raise _Lost(reason)

    def close(self) -> None:
        if self._process:
            self._kill()
            self._process = None


def _kill(process: "subprocess.Popen[bytes]", pipe: Any) -> None:
    kill_with_offspring(process.pid)
    process.wait()
    pipe.close()
