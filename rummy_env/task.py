"""What every environment is told: the rules, the episode, the reward and the observation."""

from typing import Any

import numpy as np
from gymnasium import spaces

from rummy_env.encoding import box_of, observation_fields, observation_size
from rummy_env.engine import kernels
from rummy_env.engine.layout import OBSERVATIONS
from rummy_env.engine.rewards import EPISODES, REWARDS
from rummy_env.engine.state import GAME, Array
from rummy_env.errors import InputError
from rummy_env.game import Game
from rummy_env.rules import Rules, RulesLike
from rummy_env.schema import checked_seed, choice, whole

MAX_GAMES = 1_000_000


class Task:
    """The settings, checked, with `episode` and `reward` as the engine's codes."""

    def __init__(
        self,
        rules: RulesLike = "classic",
        episode: str = "match",
        reward: str = "win",
        observation: str = "standard",
    ) -> None:
        self.rules = Rules.load(rules)
        self.episode = EPISODES.index(choice("episode", episode, EPISODES))
        self.reward = REWARDS.index(choice("reward", reward, REWARDS))
        self.observation = choice("observation", observation, OBSERVATIONS)
        self.meld_aware = self.observation == "meld_aware"
        self.observation_size = observation_size(self.rules.players, self.observation)

    def observation_space(self) -> spaces.Box:
        return box_of(observation_fields(self.rules.players, self.observation))

    def new_game(self, seed: int, options: dict[str, Any] | None) -> Game:
        """The game that `reset` starts. Other options are ignored, as the checkers demand."""
        position = (options or {}).get("position")
        if position is None:
            return Game(self.rules, seed)
        game = Game.from_position(position, self.rules, seed)
        if game.over:
            raise InputError("the position is of a finished match: an episode cannot start there")
        return game


def checked_size(name: str, size: Any) -> int:
    return whole(name, size, 1, MAX_GAMES)


def first_seeds(seed: Any, size: int) -> Array:
    """Game `i` starts from `seed + i`, as in Gymnasium. A list gives each game its own seed."""
    if isinstance(seed, list | tuple):
        if len(seed) != size:
            raise InputError(f"give one seed, or a list of {size}, not a list of {len(seed)}")
        return np.array([checked_seed(one) for one in seed], np.uint64)
    return np.uint64(checked_seed(seed)) + np.arange(size, dtype=np.uint64)


def next_seeds(seeds: Any) -> Array:
    """The seeds of the games that follow these."""
    following = np.array(seeds, np.uint64)
    kernels.advance_seeds(following)
    return following


class HoldsGames:
    """Restores the engine's dtype after unpickling: numba is slow to accept an equal one."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            is_games = isinstance(value, np.ndarray) and value.dtype.names == GAME.names
            self.__dict__[name] = (
                np.require(value, requirements="W").view(GAME) if is_games else value
            )
