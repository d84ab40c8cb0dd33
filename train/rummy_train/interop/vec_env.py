"""Stable-Baselines3's vector environment, straight on the batch engine."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

import rummy_agents
from rummy_env import InputError
from rummy_env.compiled import Array
from rummy_env.inputs import choice
from rummy_env.sim import Task, TaskLike, TaskSettings, Versus, checked_size
from rummy_train.games.self_play import training_task


class RummyVecEnv(VecEnv):
    """An SB3 vector environment with masks, for stock MaskablePPO: one seat against opponents.

    Args:
        opponents: An agent, as a name or an object, or a list of agents that begins on the
            learner's left.
        seed: Game `i` starts from `seed + i`.
        seat: The learner's seat or `rotate`, as in the Gymnasium environment.
        extended: As for `Task`.
        render_mode: `rgb_array` lets `render` and SB3's video recorder show the learner's tables.
        **settings: `episode`, `reward`, `observation` and `dtype`, as for `Task`. With plain rules,
            the defaults are `match`, `dense`, `meld_aware` and `float32`.
    """

    def __init__(
        self,
        opponents: Any = "greedy",
        rules: TaskLike = "classic",
        size: int = 64,
        *,
        seed: int | None = None,
        seat: int | str = "rotate",
        extended: bool | None = None,
        render_mode: str | None = None,
        **settings: Unpack[TaskSettings],
    ) -> None:
        if not isinstance(rules, Task):
            settings.setdefault("dtype", "float32")
        task = training_task(rules, **settings)
        if extended is not None:
            task = task.changed(extended=extended)
        self._versus = Versus(task, checked_size("size", size), _agents(opponents), seat)
        self.render_mode = render_mode and choice("render_mode", render_mode, ["rgb_array"])
        self._next_seed = seed
        self._masks = np.zeros((size, task.rules.num_actions), bool)
        super().__init__(size, task.observation_space(), task.action_space())

    def set_opponents(self, opponents: Any) -> None:
        """Change the opponents, from each game's next episode on."""
        self._versus.set_opponents(_agents(opponents))

    def action_masks(self) -> Array:
        """A row for each game."""
        return self._masks

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next `reset`: game `i` starts from `seed + i`."""
        self._next_seed = seed
        return [None if seed is None else seed + row for row in range(self.num_envs)]

    def reset(self) -> Array:
        self._versus.reset(self._next_seed)
        self._next_seed = None
        return self._observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        """Play the actions and the opponents' replies. A game that ends starts anew at once."""
        versus = self._versus
        rewards, terminated, truncated, _ = versus.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(rows := versus.stepper.ended_rows()):
            for row, final in zip(rows, versus.final_observations(rows), strict=True):
                infos[row] = {"terminal_observation": final, "TimeLimit.truncated": truncated[row]}
            versus.restart(rows)
        return self._observe(), rewards.astype(np.float32), terminated | truncated, infos

    def _observe(self) -> Array:
        """Every array is new, since SB3 stores one only after the next step."""
        observations, masks = self._versus.observe()
        self._masks = masks.view(bool)
        return observations

    def get_images(self) -> list[Array | None]:
        """A picture of each game, as the learner sees it."""
        stepper, seats = self._versus.stepper, self._versus.seats.tolist()
        return [stepper.game(row).render("rgb_array", seat) for row, seat in enumerate(seats)]

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """Call `action_masks` or `set_opponents`, also from outside SB3's wrappers."""
        if method_name == "action_masks":
            return self._masks if indices is None else self._masks[list(self._get_indices(indices))]
        if method_name != "set_opponents":
            raise AttributeError(
                f"the games offer only action_masks and set_opponents, not {method_name}"
            )
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("all the games share their opponents: leave out indices")
        self.set_opponents(*args, **kwargs)
        return [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """An attribute of this object, once for each game."""
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute of this object, which all the games share."""
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Nothing is held open."""


def _agents(opponents: Any) -> list[Any]:
    given = opponents if isinstance(opponents, list | tuple) else [opponents]
    return [rummy_agents.load(one, seed) for seed, one in enumerate(given)]
