"""The process in which a user's bot runs: starting it, and its side of the pipe."""

import multiprocessing.connection
import os
import random
import subprocess
import sys
import warnings
from typing import Any

import numpy as np

from rummy_agents.arena.play.watchdog import OWN_GROUP, follow_parent, kill_with_offspring
from rummy_agents.loading.names import Recipe
from rummy_env import Game, InputError, Rules
from rummy_env.errors import describe_failure, printable

_COMMAND = "from rummy_agents.arena.play.bot_process import serve; serve({parent}, {handle})"

if sys.platform == "win32":
    _PipeEnd = multiprocessing.connection.PipeConnection
    _set_inheritable = os.set_handle_inheritable

    def _handing_over(handle: int) -> dict[str, Any]:
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
else:
    _PipeEnd = multiprocessing.connection.Connection
    _set_inheritable = os.set_inheritable

    def _handing_over(handle: int) -> dict[str, Any]:
        return {"pass_fds": [handle]}


def launch() -> tuple["subprocess.Popen[bytes]", Any]:
    """A process that runs `serve`, and our end of the pipe to it."""
    ours, theirs = multiprocessing.connection.Pipe()
    with theirs:
        handle = theirs.fileno()
        _set_inheritable(handle, True)
        # Not a multiprocessing.Process, which would run the caller's script again.
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _COMMAND.format(parent=os.getpid(), handle=handle)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": "0"},  # sets of cards keep one order
            **_handing_over(handle),
            **OWN_GROUP,
        )
    return process, ours


def serve(parent: int, handle: int) -> None:
    """Build a bot when sent a recipe, check any rules, and answer each batch of views."""
    _set_inheritable(handle, False)
    pipe = _PipeEnd(handle)
    follow_parent(parent)
    os.dup2(2, 1)  # what the bot prints must not reach `--json` output
    sys.stdout = sys.stderr
    Game(seed=0).view(0).observation()  # loading compiled code is not the bot's thinking time
    try:
        while True:
            match pipe.recv():
                case (Recipe() as recipe, seed):
                    bot, report = _build(recipe, seed)
                    pipe.send((*report, os.getpid()))  # on Windows, Popen may know only a launcher
                case Rules() as rules:
                    pipe.send(_check_rules(bot, rules))
                case batches:
                    for views in batches:
                        pipe.send(bot.try_to_ask(views, np.zeros(len(views), np.uint64)))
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
