"""The settings that every environment takes."""

import contextlib
from typing import Any, TypedDict, Unpack

import numpy as np
from gymnasium import spaces
from numpy.typing import DTypeLike

from rummy_env.engine.rewards import EPISODES, REWARDS
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, quoted
from rummy_env.game.game import Game
from rummy_env.game.observations import Encoding, box_of
from rummy_env.game.rules import Rules, RulesLike
from rummy_env.game.true_state import state_fields
from rummy_env.game.views import Views
from rummy_env.inputs.validate import choice, known_keys


class TaskSettings(TypedDict, total=False):
    """The arguments of `Task`, as keywords that every environment passes on to it."""

    episode: str
    reward: str
    observation: str
    dtype: DTypeLike


class Task:
    """What an agent is asked to learn: the rules, the episode, the reward and the observation.

    Every environment takes a `Task` in place of its rules, or these arguments as keywords.

    Args:
        episode: `match` or `deal`: how long an episode lasts.
        reward: `win` pays for winning the episode, `points` pays each deal's lead in points, and
            `dense` pays the same points, but as soon as cards reach the table.
        observation: `standard`, `meld_aware` or `history`.
        dtype: `int8` or `float32`, for observations and states.
        extended: Whether observations begin with the fields for jokers, partners and the like.
            By default they do only under rules that need them.

    Examples:
        >>> Task("family", episode="deal").observation_space().shape
        (818,)
    """

    def __init__(
        self,
        rules: RulesLike = "classic",
        episode: str = "match",
        reward: str = "win",
        observation: str = "standard",
        dtype: DTypeLike = "int8",
        extended: bool | None = None,
    ) -> None:
        self.rules = Rules.load(rules)
        self.episode = choice("episode", episode, EPISODES)
        self.reward = choice("reward", reward, REWARDS)
        self.encoding = Encoding.of(self.rules, observation, extended)
        self.observation = self.encoding.observation
        self.dtype = _checked_dtype(dtype)
        self._extended = extended
        self.codes = EPISODES.index(self.episode), REWARDS.index(self.reward)  # for the engine

    @classmethod
    def of(cls, task: "TaskLike", **settings: Unpack[TaskSettings]) -> "Task":
        """A task from another, or from rules, with any settings changed."""
        known_keys("setting", settings, TaskSettings.__annotations__)
        return task.changed(**settings) if isinstance(task, Task) else cls(task, **settings)

    def changed(self, **changes: Any) -> "Task":
        """A copy with any of the arguments of `Task` changed, `rules` among them."""
        own = {name: getattr(self, name) for name in ("rules", *TaskSettings.__annotations__)}
        own["extended"] = self._extended
        return Task(**own | known_keys("setting", changes, own))

    def observation_space(self) -> spaces.Box:
        """The space of one seat's observation."""
        return box_of(self.encoding.fields, self.dtype)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        """The space of one action."""
        return spaces.Discrete(self.rules.num_actions)

    def state_space(self) -> spaces.Box:
        """The space of one game's true state."""
        return box_of(state_fields(self.rules), self.dtype)

    def cast(self, encoded: Array) -> Array:
        """Observations or states in the task's `dtype`."""
        return encoded.astype(self.dtype, copy=False)

    def observations(self, views: Views) -> Array:
        """What the task lets each of these views observe."""
        return self.cast(views.encode(self.observation, self.encoding.extended)[0])

    def new_game(self, seed: int, options: dict[str, Any] | None) -> Game:
        """The game that an environment's `reset` starts. Of the options, only `position` counts."""
        position = (options or {}).get("position")
        if position is None:
            return Game(self.rules, seed)
        game = Game.from_position(position, self.rules, seed)
        if game.over:
            raise InputError("the position is of a finished match: an episode cannot start there")
        return game

    def __repr__(self) -> str:
        return f"<Task: {self.episode}, {self.reward}, {self.observation} ({self.rules})>"


TaskLike = Task | RulesLike


def _checked_dtype(dtype: Any) -> Any:
    with contextlib.suppress(TypeError, ValueError):
        if np.dtype(dtype) in (np.int8, np.float32):
            return np.dtype(dtype).type
    raise InputError(f"dtype must be int8 or float32, not {quoted(dtype)}")
