"""Our side of a bot's process, for a Python file and for a program. The two answer alike."""

import contextlib
import itertools
import os
import warnings
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

from rummy_agents.arena.play.launcher import end, launch
from rummy_agents.loading.names import Recipe
from rummy_agents.processes.limits import ENDED, NO_MEMORY, Limits, Lost, TimedOut
from rummy_agents.processes.output import Output
from rummy_agents.processes.watchdog import kill_unless_reused, offspring
from rummy_env import Game, IllegalMove, InputError, Rules, Views
from rummy_env.compiled import NO_ACTION
from rummy_env.errors import printable
from rummy_env.game.match_ids import MatchId

_SECONDS_TO_IMPORT = 600  # our own code, which may have to be compiled first


class Reply(NamedTuple):
    actions: list[int]
    faults: dict[int, str]
    answers: tuple[int, int] = (0, 0)  # of a text agent: all, and the illegal ones


class PythonProcess:
    """It is started by `load`, and must be loaded again after `close` or Lost."""

    def __init__(self, recipe: Recipe, limits: Limits) -> None:
        self._recipe, self._limits = recipe, limits
        self._numbers = weakref.WeakKeyDictionary[MatchId, int]()
        self._counter = itertools.count()
        self._is_running = self.is_loaded = self.acts_on_batches = False
        self.last_words = ""

    def load(self, seed: int) -> None:
        """Build the bot afresh, with the global generators seeded, so that a job is repeatable."""
        self._shown: Views | None = None
        self.is_loaded = False
        with self._while("loading"):
            if not self._is_running:
                self._start()
            error, self.acts_on_batches = self._exchange((self._recipe, seed))
        if error:
            raise InputError(error)
        self.is_loaded = True

    def _start(self) -> None:
        ours, theirs = os.pipe()
        try:
            process, self._pipe = launch(theirs)
        except BaseException:
            os.close(ours)
            raise
        finally:
            os.close(theirs)
        self._end = weakref.finalize(self, end, process, self._pipe, os.getpid())  # also at exit
        self._output = Output(self._recipe.name, ours, lambda: kill_unless_reused(process))
        self._is_running = True
        self._pid = self._receive(_SECONDS_TO_IMPORT)
        self._send(self._limits.memory)

    def check_rules(self, rules: Rules) -> None:
        with self._while("checking the rules"):
            error, cautions = self._exchange(rules)
        name = printable(self._recipe.name)
        if error:
            raise InputError(f"{name}: {error}")
        for caution in cautions:
            warnings.warn(f"{name}: {caution}", stacklevel=2)

    @contextlib.contextmanager
    def _while(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Lost as lost:
            raise InputError(f"{printable(self._recipe.name)}: while {doing}, it {lost}") from None

    def ask(self, views: Views, first: int, last: int, seconds: float) -> Reply:
        if views is not self._shown:
            self._shown = views
            numbers = [self._numbers.setdefault(m, next(self._counter)) for m in views._match_ids]
            self._send((views, numbers))
        reply = Reply(*self._exchange((first, last), seconds))
        if any(fault.startswith(NO_MEMORY) for fault in reply.faults.values()):
            self.close()  # it may be holding on to all that it took
        return reply

    def _exchange(self, message: Any, seconds: float | None = None) -> Any:
        self._output.new_move()
        self._send(message)
        return self._receive(seconds or self._limits.seconds_to_load)

    def _send(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # the wait for an answer will report its death
            self._pipe.send(message)

    def _receive(self, seconds: float) -> Any:
        try:
            try:
                if not self._pipe.poll(seconds):
                    raise TimedOut(seconds)
                return self._pipe.recv()
            except (EOFError, OSError):
                raise Lost(ENDED) from None
            finally:
                self._output.refuse_flood()
        except Lost:
            self.close()
            raise

    def rest(self) -> None:
        """End whatever the bot has started. If that is nothing, the process serves the next job."""
        if self._is_running and offspring(self._pid):
            self.close()

    def close(self) -> None:
        if self._is_running:
            self._is_running = self.is_loaded = False
            self._end()
            self.last_words = self._output.last_words()


class ProgramProcess:
    """Each job gets a new process, since nothing else would make a program forget."""

    acts_on_batches = False

    def __init__(self, recipe: Recipe, limits: Limits) -> None:
        self._recipe, self._limits = recipe, limits
        self._program: Any = None

    @property
    def is_loaded(self) -> bool:
        return self._program is not None  # a lost process restarts by itself

    @property
    def last_words(self) -> str:
        return self._program.last_words if self._program else ""

    def load(self, seed: int) -> None:
        self.close()
        self._program = None  # in case it cannot be built
        self._program = self._recipe.build(seed)
        self._program.memory = self._limits.memory

    def check_rules(self, rules: Rules) -> None:
        """The protocol has no greeting, so only a first question shows whether it starts."""
        try:
            self.ask(Views.of([Game(rules, seed=0).view(0)]), 0, 1, self._limits.seconds_per_move)
        except Lost as lost:
            if str(lost).startswith(ENDED):
                lines = self.last_words.splitlines()
                said = next((line for line in lines[::-1] if "error" in line.lower()), "")
                said = (said or "".join(lines[-1:])).strip()[:200]
                raise InputError(
                    f"{printable(self._recipe.name)}: it {lost} before its first move"
                    + f" ({printable(said)})" * bool(said)
                ) from None

    def ask(self, views: Views, first: int, last: int, seconds: float) -> Reply:
        try:
            return Reply([self._program.ask(views[first], seconds)], {})
        except IllegalMove as error:
            return Reply([NO_ACTION], {0: f"illegal move: {printable(error)}"})

    def close(self) -> None:
        if self._program:
            self._program.close()

    rest = close
