"""Games with an agent in each seat: the loop under the Gymnasium views, training and the arena."""

import contextlib
import functools
import inspect
from typing import Any

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.rewards import RUNNING
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, quoted
from rummy_env.notation import to_action, to_actions
from rummy_env.recorder import MoveLog
from rummy_env.refusals import refusal
from rummy_env.rules import blank_games
from rummy_env.task import HoldsGames, Task
from rummy_env.view import Views, views_of


def check_agent(agent: Any) -> None:
    if isinstance(agent, type):
        raise InputError(f"an agent must be an object, not a class: write {agent.__name__}()")
    if not (hasattr(agent, "act") or hasattr(agent, "choose")):
        raise InputError(f"{quoted(agent)} is no agent: it needs choose(view) or act(views)")


def acts_on_batches(agent: Any) -> bool:
    """Whether to call `act` and not `choose`: the one that its class wrote last, if it is ours."""
    kind: Any = type(agent)
    return _prefers_act(kind) or not hasattr(agent, "choose")


@functools.lru_cache(maxsize=256)
def _prefers_act(kind: type) -> bool:
    for written in map(vars, kind.__mro__):
        if inspect.isfunction(act := written.get("act")):
            with contextlib.suppress(TypeError):  # a helper of the bot's that shares the name
                return bool(inspect.signature(act).bind("self", "views"))
        if "choose" in written:
            break
    return False


def ask(agent: Any, views: Views, luck: Array) -> Array:
    """An agent's actions. The built-in agents also get a random key for each game's decision."""
    if not acts_on_batches(agent):
        return np.array([to_action(agent.choose(view)) for view in views], np.int64)
    if hasattr(agent, "_act_with_luck"):
        return to_actions(agent._act_with_luck(views, luck), len(views))
    return to_actions(agent.act(views), len(views))


class Tables(HoldsGames):
    """Games that wait for numbered agents, so that each agent can answer all its games at once."""

    def __init__(
        self, task: Task, size: int, log: MoveLog | None = None, skip_forced: bool = False
    ) -> None:
        """With `skip_forced`, a seat with one legal move is not asked, and the move not logged."""
        self.task = task
        self.log = log
        self._skip_forced = skip_forced
        self.games = blank_games(task.rules, size)
        self.seating = np.zeros((size, task.rules.players), np.int64)  # the agent in each seat
        self.waiting = np.full(size, kernels.UNSEATED)  # the agent to move
        self.statuses = np.zeros(size, np.int64)
        self.rewards = np.zeros((size, task.rules.players))  # add up until the caller clears them

    def start(self, rows: Array, seeds: Array, seating: Array, like: Array | None = None) -> None:
        """Deal new games in `rows`, or begin them as copies of the records `like`."""
        if like is None:
            kernels.start(self.games, rows, seeds)
        else:
            self.games[rows] = like
        self.seating[rows] = seating
        self.waiting[rows] = self.seating[rows, self.games["seen"]["to_move"][rows]]
        self.statuses[rows] = RUNNING
        self.rewards[rows] = 0
        if self.log:
            self.log.clear(rows)

    def rows_awaiting(self, agent: int) -> Array:
        return (self.waiting == agent).nonzero()[0]

    def views(self, rows: Array, seat: int = kernels.TO_MOVE) -> tuple[Views, Array]:
        return views_of(self.games, self.task.rules, rows, seat)

    def first_illegal(self, rows: Array, actions: Array) -> int | None:
        place = kernels.first_illegal(self.games, rows, actions)
        return None if place == kernels.ALL_LEGAL else place

    def play(self, rows: Array, actions: Array, blame: str = "") -> None:
        """Play in all of `rows` or, raising IllegalMove with `blame` in front, in none."""
        if (place := self.first_illegal(rows, actions)) is not None:
            view = self.views(rows[place : place + 1])[0][0]
            raise refusal(view, actions[place], blame.replace("{row}", str(rows[place])))
        kernels.step_rows(
            self.games,
            rows,
            actions,
            self.task.episode,
            self.task.reward,
            self._skip_forced,
            self.seating,
            self.waiting,
            self.statuses,
            self.rewards,
        )
        if self.log:
            self.log.add(rows, actions)
