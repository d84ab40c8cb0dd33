"""A user's bot in a process of its own, on the clock, so that a hang or a crash costs only a match.

This guards against accidents, not malice: the bot is a program that the user chose to run.
"""

import contextlib
import math
import weakref

import numpy as np

from rummy_agents.arena.play.bot_process import ProgramProcess, PythonProcess
from rummy_agents.arena.play.players import Player, Reply
from rummy_agents.loading.names import Recipe
from rummy_agents.processes.limits import NOT_LOADED, TOO_SLOW, Limits, Lost, TimedOut, is_breakdown
from rummy_env import InputError, Views
from rummy_env.agent import Fault
from rummy_env.compiled import NO_ACTION, Array
from rummy_env.sim import MatchId

ABANDONED = "was retired"  # the reason in the matches that a hopeless job leaves unfinished


class Sandbox(Player):
    """A player whose bot lives in a child process, which is restarted whenever it is lost."""

    def __init__(self, recipe: Recipe, limits: Limits) -> None:
        super().__init__()
        make = PythonProcess if recipe.kind == "python" else ProgramProcess
        self.process: PythonProcess | ProgramProcess = make(recipe, limits)
        self._limits = limits

    def begin(self, seed: int, matches: int = 0) -> None:
        """Start afresh, so that a job of that many `matches` goes the same way wherever it runs."""
        self._seed, self._matches, self._breakdowns, self._tries_batches = seed, matches, 0, True
        self._spent = weakref.WeakKeyDictionary[MatchId, float]()  # seconds
        self._has_answered = False
        self.transcripts.clear()
        self.process.load(seed)
        self.concurrency = self.process.bot.concurrency

    def __call__(self, views: Views, keys: Array) -> tuple[Array, dict[int, str]]:
        actions, faults = np.full(len(views), NO_ACTION), dict[int, str]()
        at_once = max(len(views), 1) if self.process.bot.acts_on_batches else self.concurrency
        for first in range(0, len(views), at_once):
            last = min(first + at_once, len(views))
            if reply := self._ask_together(views, first, last):
                actions[first:last] = reply.actions
                faults |= {first + place: fault for place, fault in reply.faults.items()}
                continue
            for at in range(first, last):
                (actions[at],), fault, _ = self._ask_one(views, at)
                if fault:
                    faults[at] = fault[0]
                    self._breakdowns += is_breakdown(fault[0])
        return actions, faults

    @property
    def _is_abandoned(self) -> bool:
        """Each breakdown may cost a whole time limit, so a hopeless job is not finished."""
        matches = self._matches if self._has_answered else self._breakdowns
        return self._limits.retires(self._breakdowns, matches)

    def _ask_together(self, views: Views, first: int, last: int) -> Reply | None:
        """None if the views must go one by one, as they must to show which match is to blame."""
        is_able = last - first > 1 and self._tries_batches and not self._is_abandoned
        if not is_able or self._left(views, first, last) < math.inf:
            return None
        with contextlib.suppress(Lost):
            reply = self._ask(views, first, last)
            if self.process.is_loaded:
                return reply
        self._tries_batches = False  # or every move of the job might cost a restart
        return None

    def _ask_one(self, views: Views, at: int) -> Reply:
        if self._is_abandoned:
            return Reply([NO_ACTION], {0: ABANDONED})
        try:
            return self._ask(views, at, at + 1)
        except Lost as lost:
            fault = Fault(lost)
            fault.details = self.process.last_words
            return Reply([NO_ACTION], {0: fault})

    def _left(self, views: Views, first: int, last: int) -> float:
        """The seconds for this question, if a match's clock allows fewer than a move may take."""
        if (clock := self._limits.seconds_per_match) is None:
            return math.inf
        spent = max(self._spent.get(match, 0) for match in views._match_ids[first:last])
        left = (clock - spent) * (last - first)  # the matches of a batch share its time
        return max(left, 1e-6) if left < self._limits.seconds_per_move else math.inf

    def _ask(self, views: Views, first: int, last: int) -> Reply:
        if not self.process.is_loaded:
            try:
                self.process.load(self._seed)
            except InputError as error:
                raise Lost(f"{NOT_LOADED}: {error}") from None
        left, began = self._left(views, first, last), self.clock()
        try:
            reply = self.process.ask(views, first, last, min(left, self._limits.seconds_per_move))
        except TimedOut:
            if left == math.inf:
                raise
            clock = self._limits.seconds_per_match
            raise Lost(f"{TOO_SLOW} {clock:g} seconds in one match") from None
        share = (self.clock() - began) / (last - first)
        for match in views._match_ids[first:last]:
            self._spent[match] = self._spent.get(match, 0) + share
        self._has_answered |= len(reply.faults) < last - first
        for place, exchange in reply.exchanges:
            self.transcripts[views._match_ids[first + place]].append(exchange)
        return reply

    def clock(self) -> float:
        return super().clock() - self.process.excused_seconds
