"""Our side of a bot's process, for a Python file and for a program. The two answer alike."""

import contextlib
import functools
import itertools
import os
import time
import warnings
import weakref
from collections.abc import Iterator
from typing import Any

from rummy_agents.arena.play.bot_server import Loaded
from rummy_agents.arena.play.launcher import end, launch
from rummy_agents.arena.play.players import Reply
from rummy_agents.loading.names import Recipe
from rummy_agents.processes.clock import MAX_STOP_SECONDS, ClockChange
from rummy_agents.processes.limits import ENDED, NO_MEMORY, Limits, Lost, TimedOut
from rummy_agents.processes.output import Output
from rummy_agents.processes.watchdog import kill_unless_reused, offspring
from rummy_env import Game, IllegalMove, InputError, Rules, Views
from rummy_env.agent import ServiceFailure
from rummy_env.compiled import NO_ACTION
from rummy_env.errors import printable
from rummy_env.sim import MatchId

_SECONDS_TO_IMPORT = 600  # our own code, which may have to be compiled first


class PythonProcess:
    """It is started by `load`, and must be loaded again after `close` or Lost."""

    def __init__(self, recipe: Recipe, limits: Limits) -> None:
        self._recipe, self._limits = recipe, limits
        self._numbers = weakref.WeakKeyDictionary[MatchId, int]()
        self._counter = itertools.count()
        self._is_running = self.is_loaded = False
        self.bot, self.excused_seconds = Loaded(), 0.0
        self.last_words = ""

    def load(self, seed: int) -> None:
        """Build the bot afresh, with the global generators seeded, so that a job is repeatable."""
        self._shown: Views | None = None
        self.is_loaded = False
        with self._while("loading"):
            if not self._is_running:
                self._start()
            self.bot = self._exchange((self._recipe, seed))
        if self.bot.error:
            raise InputError(self.bot.error)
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
        self._kill = functools.partial(kill_unless_reused, process)
        self._output = Output(self._recipe.name, ours, self._kill)
        self._is_running, self._clock_stops = True, 0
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
        if self.bot.is_text_agent:  # an entry without its service must not stop a whole contest
            with contextlib.suppress(Lost):
                self.ask(_first_position(rules), 0, 1, self._limits.seconds_per_move)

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
        reply = self._exchange((first, last), seconds)
        if isinstance(reply, ServiceFailure):
            raise reply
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
                return self._answer_within(seconds)
            except (EOFError, OSError):
                raise Lost(ENDED) from None
            finally:
                self._output.refuse_flood()
        except Lost:
            self._kill()  # it would not notice the end of its input
            self.close()
            raise

    def _answer_within(self, seconds: float) -> Any:
        left, excused = seconds, 0.0
        while True:
            began = time.perf_counter()
            wait = MAX_STOP_SECONDS - excused if self._clock_stops else left
            if not self._pipe.poll(max(wait, 0)):
                raise TimedOut(seconds)
            message, waited = self._pipe.recv(), time.perf_counter() - began
            if self._clock_stops:
                excused += waited
            else:
                left -= waited
            if not isinstance(message, ClockChange):
                self.excused_seconds += excused
                return message
            self._clock_stops += message.stops
            left, excused = left + message.refund, excused + message.refund
            if left < 0 or excused > MAX_STOP_SECONDS:
                raise TimedOut(seconds)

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

    bot, excused_seconds = Loaded(), 0.0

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
            self.ask(_first_position(rules), 0, 1, self._limits.seconds_per_move)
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


def _first_position(rules: Rules) -> Views:
    return Views.of([Game(rules, seed=0).view(0)])
