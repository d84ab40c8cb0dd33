"""A bot from a Python file, as the arena sees it. Its process runs a `Server`."""

import contextlib
import itertools
import time
import warnings
import weakref
from collections.abc import Callable
from typing import Any

from rummy_agents.clock import MAX_STOP_SECONDS, ClockChange
from rummy_agents.sandbox.child import ProcessLost
from rummy_agents.sandbox.launcher import launch_server
from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.players import T
from rummy_agents.sandbox.sandboxed import Answer, Sandboxed
from rummy_agents.sandbox.server import Server, decoded, encoded
from rummy_agents.sandbox.watchdog import offspring
from rummy_env import InputError, Rules, Views
from rummy_env.agent import Agent, Fault
from rummy_env.errors import printable
from rummy_env.sim import MatchId

_SECONDS_TO_IMPORT = 600  # our own code, which may have to be compiled first
_LONGEST_ANSWER = 1 << 30  # with a text agent's calls


class PythonBot(Sandboxed):
    def __init__(self, name: str, build: Callable[[int], Any], limits: Limits) -> None:
        """`build(seed)` is sent to the process, and makes the bot there."""
        super().__init__(name, limits, _LONGEST_ANSWER)
        self._build = build
        self._seconds_to_load = min(max(12 * limits.seconds_per_move, 30), 120)
        self._numbers = weakref.WeakKeyDictionary[MatchId, int]()
        self._counter = itertools.count()

    def _load(self) -> None:
        self._shown: Views | None = None
        try:
            if not self.child.is_running:
                self.child.start(launch_server)
                self._clock_stops = 0
                self._pid = self._call(_SECONDS_TO_IMPORT, Server.start, self._limits.memory)
            traits = self._call(self._seconds_to_load, Server.load, self._build, self._seed)
        except ProcessLost as lost:
            raise InputError(f"{printable(self.name)}: while loading, it {lost}") from None
        except InputError:
            self.close()
            raise
        self.acts_on_batches, self.concurrency, self._is_text_agent = traits

    def check_rules(self, rules: Rules) -> None:
        name = printable(self.name)
        if not self.child.is_running:
            self._load()
        try:
            cautions = self._call(self._seconds_to_load, Server.check_rules, rules)
        except ProcessLost as lost:
            raise InputError(f"{name}: while checking the rules, it {lost}") from None
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        for caution, category in cautions:
            warnings.warn(f"{name}: {caution}", category, stacklevel=2)
        if self._is_text_agent:  # an entry without its service must not stop a whole contest
            with contextlib.suppress(ProcessLost):
                self._ask_a_first_move(rules)

    def apply(self, function: Callable[[Agent], T], seconds: float) -> T:
        try:
            return self._call(seconds, Server.apply, function)
        except ProcessLost as lost:
            raise InputError(f"{printable(self.name)} {lost}") from None

    def _exchange(self, views: Views, rows: range, seconds: float) -> list[Answer]:
        news = None
        if views is not self._shown:  # a batch is sent once, however many questions it takes
            numbers = [self._numbers.setdefault(m, next(self._counter)) for m in views.match_ids]
            self._shown, news = views, (views, numbers)
        answers, transcripts = self._call(seconds, Server.answer, rows, news)
        for fault in answers:
            if isinstance(fault, Fault) and fault.is_out_of_memory:
                self.close()  # it may be holding on to all that it took
                raise ProcessLost(fault, fault.details)
        for row, exchanges in transcripts.items():
            self.transcripts[views.match_ids[row]] += exchanges
        return answers

    def _call(self, seconds: float, method: Callable[..., Any], *arguments: Any) -> Any:
        """Run a method of the server, within that many seconds of the bot's own clock."""
        question, left, excused = encoded((method, arguments)), seconds, 0.0
        while True:
            began = time.perf_counter()
            wait = MAX_STOP_SECONDS - excused if self._clock_stops else left
            line = self.child.exchange(question, wait, limit=seconds)
            question, waited = b"", time.perf_counter() - began
            if self._clock_stops:
                excused += waited
            else:
                left -= waited
            message = decoded(line)
            if isinstance(message, ClockChange):
                self._clock_stops += message.stops
                left, excused = left + message.refund, excused + message.refund
            elif message is not None:
                break
        self._excused_seconds += excused
        if isinstance(message, InputError):
            raise message
        return message

    def rest(self) -> None:
        if self.child.is_running and offspring(self._pid):
            self.close()
