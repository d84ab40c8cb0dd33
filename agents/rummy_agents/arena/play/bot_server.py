"""A Python bot's side of the pipe."""

import atexit
import contextlib
import gc
import io
import os
import random
import sys
import threading
import warnings
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.arena.play.players import Reply
from rummy_agents.loading.names import Recipe
from rummy_agents.processes import clock
from rummy_agents.processes.limits import limit_own_memory
from rummy_agents.processes.watchdog import kill_with_offspring
from rummy_agents.text.agent import TextAgent, transcribed
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import ServiceFailure
from rummy_env.errors import describe_failure, printable
from rummy_env.sim import MatchId


class Loaded(NamedTuple):
    """What the arena must know about a bot."""

    error: str = ""
    acts_on_batches: bool = False
    concurrency: int = 1
    is_text_agent: bool = False


def warm_up() -> None:
    """What nearly every bot uses, loaded once for all the processes that are forked."""
    view = Game(seed=0).view(0)
    view.observation(), view.to_dict(), view.points(view.hand)


def serve(pipe: Any) -> None:
    """Build a bot when sent a recipe, check any rules, and move in any part of the last views."""
    os.dup2(2, 1)  # what the bot prints must not reach `--json` output
    sys.stdout = printed = sys.stderr
    bot: Any = None
    views: Any = None
    matches = defaultdict[int, MatchId](MatchId)
    sending = threading.Lock()  # any of the bot's threads may stop the clock

    def send(message: Any) -> None:
        with sending:
            pipe.send(message)

    try:
        send(os.getpid())  # on Windows, Popen may know only a launcher
        limit_own_memory(pipe.recv())
        clock.report_to(send)
        while True:
            answer: Any
            match pipe.recv():
                case (int(first), int(last)):
                    answer = _ask(bot, views[first:last])
                case (Views() as views, numbers):
                    views._match_ids = np.array([matches[number] for number in numbers])
                    continue
                case (Recipe() as recipe, seed):
                    bot = None  # its memory is free for the next
                    matches.clear()
                    bot, answer = _build(recipe, seed)
                case Rules() as rules:
                    answer = _check_rules(bot, rules)
            with contextlib.suppress(ValueError):  # the bot may have closed it
                printed.flush()
            send(answer)
    except (EOFError, OSError):
        try:
            _save_logs()
        finally:  # leaving first would hide children that have left our group
            kill_with_offspring(os.getpid())


def _save_logs() -> None:
    """Do for the bot what Python does when a script ends."""
    atexit._run_exitfuncs()
    for found in gc.get_objects():
        if type(found) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                found.flush()


def _ask(bot: Any, views: Views) -> Reply | ServiceFailure:
    try:
        with transcribed(bot.bot) as transcript:
            actions, faults = bot.try_to_ask(views, np.zeros(len(views), np.uint64))
    except ServiceFailure as failure:
        return failure
    places = {match: place for place, match in enumerate(views._match_ids)}
    exchanges = [(places[match], one) for match, one in transcript if match in places]
    return Reply(actions.tolist(), faults, exchanges)


def _build(recipe: Recipe, seed: int) -> tuple[Any, Loaded]:
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002 - it is the bot's use of this that is being tamed
    try:
        bot: Any = recipe.build(seed)
    except InputError as error:
        return None, Loaded(str(error))
    os.chdir(bot.home.folder)  # also for its threads, and for what it does at exit
    return bot, Loaded("", bot.acts_on_batches, bot.concurrency, isinstance(bot.bot, TextAgent))


def _check_rules(bot: Any, rules: Rules) -> tuple[str, list[str]]:
    """Any error, and the bot's warnings."""
    with warnings.catch_warnings(record=True) as caught:
        try:
            bot.check_rules(rules)
        except InputError as error:
            return printable(error) or "it cannot play under these rules", []
        except (Exception, SystemExit) as error:
            return f"check_rules raised {describe_failure(error, bot.source)}", []
    return "", [printable(warning.message) for warning in caught]
