"""A Python bot's side of the pipe."""

import contextlib
import os
import random
import sys
import warnings
from collections import defaultdict
from typing import Any

import numpy as np

from rummy_agents.loading.names import Recipe
from rummy_agents.processes.limits import limit_own_memory
from rummy_agents.processes.watchdog import kill_with_offspring
from rummy_agents.text_agent import take_answer_counts
from rummy_env import Game, InputError, Rules, Views
from rummy_env.errors import describe_failure, printable
from rummy_env.game.match_ids import MatchId


def warm_up() -> None:
    """Loading compiled code is not a bot's thinking time."""
    view = Game(seed=0).view(0)
    view.observation(), view.to_dict(), view.points(view.hand)


def serve(pipe: Any) -> None:
    """Build a bot when sent a recipe, check any rules, and move in any part of the last views."""
    os.dup2(2, 1)  # what the bot prints must not reach `--json` output
    sys.stdout = printed = sys.stderr
    bot: Any = None
    views: Any = None
    matches = defaultdict[int, MatchId](MatchId)
    try:
        pipe.send(os.getpid())  # on Windows, Popen may know only a launcher
        limit_own_memory(pipe.recv())
        while True:
            answer: Any
            match pipe.recv():
                case (int(first), int(last)):
                    part = views[first:last]
                    actions, faults = bot.try_to_ask(part, np.zeros(len(part), np.uint64))
                    answer = actions.tolist(), faults, take_answer_counts(bot.bot)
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
            pipe.send(answer)
    except (EOFError, OSError):
        # The parent has died. Leaving first would hide children that have left our group.
        kill_with_offspring(os.getpid())


def _build(recipe: Recipe, seed: int) -> tuple[Any, tuple[str, bool]]:
    """The bot; and for the parent, any error and whether the bot acts on batches."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002 - it is the bot's use of this that is being tamed
    try:
        bot: Any = recipe.build(seed)
    except InputError as error:
        return None, (str(error), False)
    return bot, ("", bot.acts_on_batches)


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
