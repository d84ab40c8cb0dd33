"""What a Python file and a program share: the clocks, and a new process whenever one is lost."""

import contextlib
import math
import threading
import time
import weakref
from typing import Self

import numpy as np

from rummy_agents.sandbox.child import Child, ProcessLost, TimedOut
from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.players import Player
from rummy_env import Game, InputError, Move, Rules, View, Views
from rummy_env.agent import BotFailure, Fault
from rummy_env.compiled import NO_ACTION, Array
from rummy_env.errors import printable
from rummy_env.sim import MatchId

Answer = int | Fault


class Breakdown(Fault):
    """A fault that has cost the bot its process."""


class Abandoned(Fault):
    """The bot was not asked, since it has broken down so often that it may be retired."""


class Sandboxed(Player):
    """A bot in a child process. A subclass says how it is loaded, and what is said to it."""

    acts_on_batches = False

    def __init__(self, name: str, limits: Limits, longest_line: int) -> None:
        super().__init__()
        self.name, self._limits = name, limits
        self.child = Child(name, longest_line)
        self._excused_seconds = 0.0
        self._asking = threading.Lock()

    def _load(self) -> None:
        """Get the bot ready to answer, or raise InputError."""
        raise NotImplementedError

    def _exchange(self, views: Views, rows: range, seconds: float) -> list[Answer]:
        """Its answers in some of the views, or else ProcessLost."""
        raise NotImplementedError

    def begin(self, seed: int, matches: int = 0) -> Self:
        """Start afresh, so that a job of that many `matches` goes the same way wherever it runs."""
        self._seed, self._matches = seed, matches
        self._breakdowns, self._has_answered, self._tries_batches = 0, False, True
        self._seconds_spent = weakref.WeakKeyDictionary[MatchId, float]()
        self.transcripts.clear()
        self._load()
        return self

    def choose(self, view: View) -> Move:
        with self._asking:  # the process answers one question at a time
            answer = self.legal_move_or_fault(view)
        if isinstance(answer, Fault):
            raise BotFailure(f"{printable(self.name)}: {answer}")
        return answer

    def try_to_ask(self, views: Views, keys: Array) -> tuple[Array, dict[int, Fault]]:
        """The keys stay here, since they would give the game's seed away."""
        at_once = max(len(views), 1) if self.acts_on_batches else self.concurrency
        answers: list[Answer] = []
        for first in range(0, len(views), at_once):
            rows = range(first, min(first + at_once, len(views)))
            answers += self._ask_together(views, rows) or [self._ask_one(views, at) for at in rows]
        faults = {row: one for row, one in enumerate(answers) if isinstance(one, Fault)}
        actions = [NO_ACTION if isinstance(answer, Fault) else answer for answer in answers]
        return np.array(actions, np.int64), faults

    @property
    def _is_hopeless(self) -> bool:
        """Each breakdown may cost a whole time limit, so a hopeless job is not finished."""
        matches = self._matches if self._has_answered else self._breakdowns
        return self._limits.retires(self._breakdowns, matches)

    def _ask_together(self, views: Views, rows: range) -> list[Answer] | None:
        """None if the views must go one by one, as they must to show which match is to blame."""
        is_able = len(rows) > 1 and self._tries_batches and not self._is_hopeless
        if not is_able or self._seconds_left(views, rows) < self._limits.seconds_per_move:
            return None
        with contextlib.suppress(ProcessLost):
            return self._ask(views, rows)
        self._tries_batches = False  # or every move of the job might cost a restart
        return None

    def _ask_one(self, views: Views, row: int) -> Answer:
        if self._is_hopeless:
            return Abandoned("was retired")
        try:
            return self._ask(views, range(row, row + 1))[0]
        except ProcessLost as lost:
            self._breakdowns += 1
            fault = Breakdown(lost)
            fault.details = lost.details or self.child.last_words
            return fault

    def _seconds_left(self, views: Views, rows: range) -> float:
        """What the matches' clocks allow for one question. Those of a batch share its time."""
        if self._limits.seconds_per_match is None:
            return math.inf
        spent = max(self._seconds_spent.get(views.match_ids[row], 0) for row in rows)
        return max((self._limits.seconds_per_match - spent) * len(rows), 1e-6)

    def _ask(self, views: Views, rows: range) -> list[Answer]:
        if not self.child.is_running:
            try:
                self._load()
            except InputError as error:
                raise ProcessLost(f"did not load again: {error}") from None
        limits, left, began = self._limits, self._seconds_left(views, rows), self.clock()
        try:
            answers = self._exchange(views, rows, min(left, limits.seconds_per_move))
        except TimedOut:
            if left < limits.seconds_per_move:
                reason = f"took more than {limits.seconds_per_match:g} seconds in one match"
                raise TimedOut(reason) from None
            raise
        share = (self.clock() - began) / len(rows)
        for match in views.match_ids[rows.start : rows.stop]:
            self._seconds_spent[match] = self._seconds_spent.get(match, 0) + share
        self._has_answered |= not all(isinstance(answer, Fault) for answer in answers)
        return answers

    def _ask_a_first_move(self, rules: Rules) -> None:
        views = Views.of([Game(rules, seed=0).view(0)])
        self._exchange(views, range(1), self._limits.seconds_per_move)

    def clock(self) -> float:
        return time.perf_counter() - self._excused_seconds

    def rest(self) -> None:
        """End what a job has left running. A process that stays can serve the next job."""
        self.close()

    def close(self) -> None:
        self.child.close()

    def __repr__(self) -> str:
        return f"<agent {printable(self.name)}>"
