"""A program in any language as an agent: a line of JSON goes in, and a move comes out."""

import contextlib
import functools
import itertools
import os
import shutil
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from rummy_agents.sandbox.child import Ended, ProcessLost
from rummy_agents.sandbox.limits import Limits, with_memory_limit
from rummy_agents.sandbox.sandboxed import Answer, Sandboxed
from rummy_agents.sandbox.watchdog import start_watched
from rummy_env import IllegalMove, InputError, Rules, View, Views, legal_move
from rummy_env.agent import Fault
from rummy_env.errors import printable, quoted
from rummy_env.sim import MatchId

PROTOCOL = 1
SECONDS_TO_START = 3  # on top of the limit for its first move
SECONDS_OUTSIDE_THE_ARENA = 600
_LONGEST_ANSWER = 2000
_KINDS = ("draw", "take", "meld", "lay", "discard", "pass")


class Program(Sandboxed):
    """One process answers for all games. It starts when first asked, and again if it is lost."""

    def __init__(
        self, name: str, command: Sequence[str], folder: str, limits: Limits | None
    ) -> None:
        """Without `limits` it is outside the arena, where nobody else is kept waiting."""
        patient = Limits(seconds_per_move=SECONDS_OUTSIDE_THE_ARENA)
        super().__init__(name, limits or patient, _LONGEST_ANSWER)
        self._command, self._folder, self._given_limits = command, folder, limits

    def begin(self, seed: int, matches: int = 0) -> Self:
        self.close()  # nothing else would make a program forget
        # Ids follow from the seed, so that a program can draw its random numbers from them.
        self._ids = itertools.count(int(np.random.default_rng(seed).integers(2**52)))
        self._games = weakref.WeakKeyDictionary[MatchId, dict[int, int]]()
        return super().begin(seed, matches)

    def _load(self) -> None:
        file, *arguments = self._command
        is_a_path = bool(os.path.dirname(file))  # noqa: PTH120 - pathlib drops a leading ./
        if not (found := shutil.which(Path(self._folder, file) if is_a_path else file)):
            raise InputError(
                f"{printable(self.name)}: {quoted(file)} is not a program that can be run here: "
                "install it, or give its path, as in exec:./bot"
            )
        # In full, since Windows would look for ./bot.exe in our folder, and never for npm.cmd.
        command = with_memory_limit([str(Path(found).absolute()), *arguments], self._limits.memory)
        self._launch = functools.partial(start_watched, command, cwd=self._folder)

    def check_rules(self, rules: Rules) -> None:
        """The protocol has no greeting, so only a first question shows whether it starts."""
        if self._given_limits is None:
            return
        with contextlib.suppress(ProcessLost):  # any other breakdown is only a forfeit
            try:
                self._ask_a_first_move(rules)
            except Ended as ended:
                message = f"{printable(self.name)}: it {ended} before its first move"
                raise InputError(message + _error_in(self.child.last_words)) from None

    def _exchange(self, views: Views, rows: range, seconds: float) -> list[Answer]:
        view = views[rows.start]
        seats = self._games.setdefault(view.match_id, {})
        if view.seat not in seats:
            seats[view.seat] = next(self._ids)
        question = view.to_json(protocol=PROTOCOL, game=seats[view.seat])
        wait = seconds
        if not self.child.is_running:
            wait += SECONDS_TO_START
            try:
                self.child.start(self._launch)
            except OSError as error:
                raise Ended(f"ended its process: {printable(error)}") from None
        line = self.child.exchange(f"{question}\n".encode(), wait, limit=seconds)
        return [self._answer_in(line, view)]

    def _answer_in(self, line: bytes, view: View) -> Answer:
        text = line.decode(errors="replace").strip().strip('\ufeff"')  # JSON's quotes do no harm
        try:
            return legal_move(view, text)
        except IllegalMove as error:
            if line.endswith(b"\n") and text.lower().startswith(_KINDS):
                return Fault(f"illegal move: {printable(error)}")
        self.close()  # its real answer may yet follow, and then every later one is out of step
        advice = "print all else to standard error"
        raise ProcessLost(f"answered {quoted(text)}, which is no move: {advice}")

    def __getstate__(self) -> tuple[Any, ...]:
        return self.name, self._command, self._folder, self._given_limits, self._seed

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        """A copy gets a process of its own."""
        *arguments, seed = state
        Program.__init__(self, *arguments)
        self.begin(seed)


def _error_in(printed: str) -> str:
    """In brackets, the last line that speaks of an error, or else the last line."""
    if not (lines := printed.splitlines()):
        return ""
    errors = [line for line in lines if "error" in line.lower()]
    last = errors[-1] if errors else lines[-1]
    return f" ({printable(last.strip()[:200])})"
