"""Stable-Baselines3's vector environment, straight on the batch engine."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv

from rummy_env import MAX_PLAYERS
from rummy_env.compiled import Array
from rummy_env.game.observations import Encoding, box_of
from rummy_env.stepper.versus import Versus

Transition = tuple[Array, Array, Array, list[dict[str, Any]]]


class MaskedVecEnv(VecEnv):
    """What SB3 demands of a vector environment that has no single environments inside."""

    render_mode = None

    def __init__(self, size: int, encoding: Encoding) -> None:
        self.seconds = 0.0  # spent in steps, opponents included
        self.payouts = np.zeros((size, MAX_PLAYERS))  # what the last step paid each seat
        self._masks = np.zeros((size, encoding.actions), bool)
        super().__init__(size, box_of(encoding.fields), spaces.Discrete(encoding.actions))

    @abstractmethod
    def _step(self, actions: Array) -> Transition: ...

    @abstractmethod
    def seats(self) -> Array:
        """The seat that each of the latest observations is for."""

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> Transition:
        began = time.perf_counter()
        transition = self._step(self._actions)
        self.seconds += time.perf_counter() - began
        return transition

    def action_masks(self) -> Array:
        return self._masks

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the games offer only action_masks, not {method_name}")
        return self._masks if indices is None else self._masks[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Nothing is held open."""


class RummyVecEnv(MaskedVecEnv):
    """The games of a `Versus`. Every array is new: SB3 stores one only after the next step."""

    def __init__(self, versus: Versus, seed: int | None = None) -> None:
        self.versus = versus
        self._next_seed = seed
        super().__init__(versus.size, versus.task.encoding)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._next_seed = seed
        return [None if seed is None else seed + row for row in range(self.num_envs)]

    def reset(self) -> Array:
        self.versus.reset(self._next_seed)
        self._next_seed = None
        return self._observe()

    def seats(self) -> Array:
        return self.versus.seats.copy()

    def _observe(self) -> Array:
        observations, masks = self.versus.observe()
        self._masks = masks.view(bool)
        return observations

    def _step(self, actions: Array) -> Transition:
        payouts, terminated, truncated = self._play(actions)
        self.payouts[:, : payouts.shape[1]] = payouts
        rewards = payouts[self.versus.rows, self.versus.seats]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(rows := self.versus.stepper.ended_rows()):
            for row, final in zip(rows, self.versus.final_observations(rows), strict=True):
                infos[row] = {"terminal_observation": final, "TimeLimit.truncated": truncated[row]}
            self.versus.restart(rows)
        return self._observe(), rewards.astype(np.float32), terminated | truncated, infos

    def _play(self, actions: Array) -> tuple[Array, Array, Array]:
        """What each seat is paid, and which games have been terminated and truncated."""
        outcome = self.versus.step(actions)
        return self.versus.payouts, outcome.terminated, outcome.truncated
