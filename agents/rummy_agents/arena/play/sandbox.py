"""Running a user's bot in a process of its own, so that a hang or a crash costs only a match.

This guards against accidents, not malice: the bot is a program that the user chose to run.
"""

import contextlib
import os
import pickle
import queue
import random
import signal
import subprocess
import sys
import threading
import time
import weakref
from typing import IO, Any

import numpy as np

from rummy_agents.loading.names import Recipe
from rummy_env import Game, InputError, Views
from rummy_env.compiled import NO_ACTION, Array
from rummy_env.errors import printable

START_SECONDS = 120  # to import the bot and build it
_COMMAND = "from rummy_agents.arena.play.sandbox import serve; serve()"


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
            self._launch()
        try:
            self._send((self._recipe, seed))
            error, self._acts_on_batches = self._receive(START_SECONDS)
        except _Lost as lost:
            raise InputError(f"{printable(self._recipe.name)}: while loading, it {lost}") from None
        if error:
            raise InputError(error)

    def _launch(self) -> None:
        environment = os.environ | {"PYTHONHASHSEED": "0"}  # sets of cards keep one order
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _COMMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        self._kill = weakref.finalize(self, _kill, self._process)  # also at exit
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        _start_reader(self._process.stdout, self._answers)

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
        assert self._process and self._process.stdin
        with contextlib.suppress(OSError):  # the reader will report its death
            _write(self._process.stdin, message)

    def _receive(self, seconds: float) -> Any:
        try:
            answer = self._answers.get(timeout=seconds)
        except queue.Empty:
            self._close()
            raise _Lost(f"took more than {seconds:g} seconds") from None
        if answer is None:
            self._close()
            raise _Lost("ended its process")
        return answer

    def _close(self) -> None:
        self._kill()
        self._process = None


def _kill(process: Any) -> None:
    process.kill()
    process.wait()
    with contextlib.suppress(OSError):
        process.stdin.close()


def _start_reader(pipe: Any, messages: "queue.SimpleQueue[Any]") -> None:
    """Put each message from `pipe` in the queue, and None when it closes."""

    def read() -> None:
        with contextlib.suppress(Exception), pipe:
            while True:
                messages.put(pickle.load(pipe))
        messages.put(None)

    threading.Thread(target=read, daemon=True).start()


def serve() -> None:
    """The child's side: build a bot when sent a recipe, and answer each batch of views."""
    follow_parent()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the bot prints must reach neither the pipe nor `--json` output
    sys.stdout = sys.stderr
    Game(seed=0).view(0).observation()  # loading compiled code is not the bot's thinking time
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            match pickle.load(requests):
                case (Recipe() as recipe, seed):
                    player, report = _build(recipe, seed)
                    _write(answers, report)
                case batches:
                    for views in batches:
                        _write(answers, player(views, np.zeros(len(views), np.uint64)))


def _build(recipe: Recipe, seed: int) -> tuple[Any, tuple[str, bool]]:
    """The player; and for the parent, any error and whether the bot acts on batches."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002 - it is the bot's use of this that is being tamed
    try:
        bot: Any = recipe.build(seed)
    except InputError as error:
        return None, (str(error), False)
    return bot.try_to_ask, ("", bot.acts_on_batches)


def _write(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and never outlive it, even if it is killed."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
