"""What every environment is told: the rules, the episode, the reward and the observation."""

import contextlib
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import DTypeLike

from rummy_env.engine import kernels
from rummy_env.engine.rewards import EPISODES, REWARDS
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, quoted
from rummy_env.game.game import Game
from rummy_env.game.observations import Encoding, box_of
from rummy_env.game.rules import Rules, RulesLike
from rummy_env.game.true_state import state_fields
from rummy_env.inputs.validate import checked_seed, choice, integer

MAX_GAMES = 1_000_000


class Task:
    """The settings, checked, with `episode` and `reward` as the engine's codes."""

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
        self.episode = EPISODES.index(choice("episode", episode, EPISODES))
        self.reward = REWARDS.index(choice("reward", reward, REWARDS))
        self.encoding = Encoding.of(self.rules, observation, extended)
        self.observation = self.encoding.observation
        self.dtype = _checked_dtype(dtype)

    def observation_space(self) -> spaces.Box:
        return box_of(self.encoding.fields, self.dtype)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self.rules.num_actions)

    def state_space(self) -> spaces.Box:
        return box_of(state_fields(self.rules), self.dtype)

    def cast(self, encoded: Array) -> Array:
        """Observations or states in the dtype that was asked for."""
        return encoded.astype(self.dtype, copy=False)

    def new_game(self, seed: int, options: dict[str, Any] | None) -> Game:
        """The game that `reset` starts. Other options are ignored, as the checkers demand."""
        position = (options or {}).get("position")
        if position is None:
            return Game(self.rules, seed)
        game = Game.from_position(position, self.rules, seed)
        if game.over:
            raise InputError("the position is of a finished match: an episode cannot start there")
        return game


def _checked_dtype(dtype: Any) -> Any:
    with contextlib.suppress(TypeError, ValueError):
        if np.dtype(dtype) in (np.int8, np.float32):
            return np.dtype(dtype).type
    raise InputError(f"dtype must be int8 or float32, not {quoted(dtype)}")


def checked_size(name: str, size: Any) -> int:
    return integer(name, size, 1, MAX_GAMES)


def first_seeds(seed: Any, size: int) -> Array:
    """Game `i` starts from `seed + i`, as in Gymnasium. A list gives each game its own seed."""
    if isinstance(seed, list | tuple):
        if len(seed) != size:
            raise InputError(f"give one seed, or a list of {size}, not a list of {len(seed)}")
        return np.array([checked_seed(one) for one in seed], np.uint64)
    return np.uint64(checked_seed(seed)) + np.arange(size, dtype=np.uint64)


def batch_seeds(seed: Any, size: int) -> Array:
    """Unrelated seeds, so that two batches share no game. A list gives each game its own."""
    if isinstance(seed, list | tuple):
        return first_seeds(seed, size)
    return sample_seeds(seed, 1, size)[0]


def sample_seeds(seed: Any, views: int, samples: int) -> Array:
    """Unrelated seeds as `[views, samples]`, from one seed or a list with one for each view."""
    if isinstance(seed, list | tuple):
        seeds = first_seeds(seed, views)
    else:
        seeds = np.full(views, checked_seed(seed), np.uint64)
        kernels.split_seeds(seeds, np.arange(views))
    seeds = seeds.repeat(samples)
    kernels.split_seeds(seeds, np.tile(np.arange(samples), views))
    return seeds.reshape(views, samples)


def next_seeds(seeds: Any) -> Array:
    """The seeds of the games that follow these."""
    following = np.array(seeds, np.uint64)
    kernels.advance_seeds(following)
    return following
