"""What runs in a Python bot's process: it answers the arena's calls, a line for each."""

import atexit
import base64
import contextlib
import gc
import io
import os
import pickle
import random
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from rummy_agents import clock
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_agents.sandbox.limits import limit_own_memory
from rummy_agents.sandbox.players import LocalPlayer
from rummy_agents.sandbox.watchdog import kill_with_offspring
from rummy_agents.transcripts import Exchange, Speaker
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import Fault
from rummy_env.errors import describe_failure, printable
from rummy_env.sim import MatchId

_MARK = b"\0rummy "  # anything else was printed as Python started


def encoded(message: Any) -> bytes:
    return _MARK + base64.b64encode(pickle.dumps(message)) + b"\n"


def decoded(line: bytes) -> Any:
    """None unless the line holds a whole message."""
    _, _, data = line.partition(_MARK)
    return pickle.loads(base64.b64decode(data)) if data.endswith(b"\n") else None


def warm_up() -> None:
    """Load what nearly every bot uses, once for all the processes that are forked."""
    view = Game(seed=0).view(0)
    view.observation()
    view.to_dict()
    view.points(view.hand)


class Server:
    def __init__(self) -> None:
        """Take over standard input and output, so that the bot can neither read nor spoil them."""
        self._calls, self._results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with io.FileIO(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = self._printed = sys.stderr
        self._sending = threading.Lock()  # any of the bot's threads may stop the clock
        self._matches = defaultdict[int, MatchId](MatchId)

    def run(self) -> None:
        try:
            for line in self._calls:
                method, arguments = decoded(line)
                try:
                    result = method(self, *arguments)
                except InputError as error:
                    result = error
                with contextlib.suppress(ValueError):  # the bot may have closed it
                    self._printed.flush()
                with contextlib.suppress(OSError):  # the arena has gone, and so the calls end
                    self._send(result)
            _save_logs()
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:  # leaving first would hide children that have left our group
            kill_with_offspring(os.getpid())

    def _send(self, message: Any) -> None:
        with self._sending:
            self._results.write(encoded(message))
            self._results.flush()

    def start(self, memory: int) -> int:
        """Returns the id of this process, since on Windows `Popen` may know only a launcher."""
        warm_up()
        limit_own_memory(memory)
        clock.report_to(self._send)
        return os.getpid()

    def load(self, build: Callable[[int], Any], seed: int) -> tuple[bool, int, bool]:
        """Build the bot afresh, with the global generators seeded, so that a job is repeatable."""
        self._player: Any = None  # the last bot's memory is free for the next
        self._matches.clear()
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002 - the bot's use of this is being tamed
        agent = build(seed)
        self._player = LocalPlayer(agent)
        os.chdir(agent.workspace.folder)  # also for its threads, and for what it does at exit
        return agent.acts_on_batches, agent.concurrency, isinstance(agent.bot, Speaker)

    def check_rules(self, rules: Rules) -> list[tuple[str, type[Warning]]]:
        """Returns the bot's warnings. Its own classes of error and warning cannot be sent."""
        with warnings.catch_warnings(record=True) as caught:
            try:
                self._player.check_rules(rules)
            except InputError as error:
                raise InputError(printable(error) or "it cannot play under these rules") from None
            except (Exception, SystemExit) as error:
                reason = describe_failure(error, self._player.agent.source)
                raise InputError(f"check_rules raised {reason}") from None
        return [(printable(one.message), _known(one.category)) for one in caught]

    def apply(self, function: Callable[[Any], Any]) -> Any:
        return function(self._player.agent)

    def answer(
        self, rows: range, news: tuple[Views, list[int]] | None
    ) -> tuple[list[int | Fault], dict[int, list[Exchange]]]:
        """Move in some rows of the latest views. `news` is new views, with their matches' numbers.

        Returns an action or a fault for each, and a text agent's calls by row.
        """
        if news:
            self._views, numbers = news
            self._views.match_ids = np.array([self._matches[number] for number in numbers])
        views = self._views[rows.start : rows.stop]
        actions, faults = self._player.try_to_ask(views, np.zeros(len(views), np.uint64))
        answers = [faults.get(place, action) for place, action in enumerate(actions.tolist())]
        calls = self._player.transcripts
        matches = zip(rows, views.match_ids, strict=True)
        return answers, {row: calls.pop(match) for row, match in matches if match in calls}


def _known(category: type[Warning]) -> type[Warning]:
    return category if category is UnfamiliarRulesWarning else UserWarning


def _save_logs() -> None:
    """Do for the bot what Python does when a script ends."""
    atexit._run_exitfuncs()
    for found in gc.get_objects():
        if type(found) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                found.flush()
