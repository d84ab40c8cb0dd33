"""The Gymnasium view of many games, which stands in for a `SyncVectorEnv` of single ones."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rummy_env.engine.state import Array
from rummy_env.envs.gym import METADATA, AgainstOpponents, Info, gym_task
from rummy_env.envs.rendering import Renderer
from rummy_env.errors import InputError, unknown
from rummy_env.game.game import Game
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import integer
from rummy_env.sim.stepper import checked_size
from rummy_env.sim.versus import Versus
from rummy_env.task import TaskLike, TaskSettings


class GymVectorEnv(AgainstOpponents, VectorEnv):
    """Many games against agent objects. `gymnasium.make_vec` builds it, and also takes names.

    It takes the arguments of `GymEnv`, and these.

    Args:
        num_envs: How many games, up to 1,000,000.
        autoreset_mode: When a finished game restarts: one of Gymnasium's `AutoresetMode`.
        max_episode_steps: Truncate an episode after this many of the learner's moves.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        opponents: Any,
        rules: TaskLike = "classic",
        *,
        seat: int | str = 0,
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        record: PathLike | None = None,
        **settings: Unpack[TaskSettings],
    ) -> None:
        task = gym_task(rules, settings)
        self.rules = task.rules
        self.num_envs = size = checked_size("num_envs", num_envs)
        self.single_observation_space = task.observation_space()
        self.single_action_space = task.action_space()
        self.single_state_space = task.state_space()
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = batch_space(self.single_action_space, size)
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._limit = 0
        if max_episode_steps not in (None, -1):  # `make` takes -1 for no limit
            self._limit = integer("max_episode_steps", max_episode_steps, 1, 10**12)
        self._versus = Versus(task, size, self._agents(opponents), seat, on_illegal, record)
        self._renderer = Renderer(render_mode, render_seat, self.rules.players)
        self.render_mode = self._renderer.mode
        self._steps = np.zeros(size, np.int64)  # in each game's episode, if there is a limit
        self._resting = np.zeros(size, bool)  # the episode is over, and the next has not begun
        self._seeds = np.zeros(size, np.uint64)

    @property
    def state_space(self) -> spaces.Space[Any]:
        """The space of `state()`."""
        return batch_space(self.single_state_space, self.num_envs)

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """The seed from which each game's series of episodes began."""
        return tuple(self._seeds.tolist())

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start episodes.

        Args:
            seed: One seed, of which game `i` gets `seed + i`, or a list with a seed for each game.
            options: May hold a `position` to start from, and a `reset_mask` of the games to reset.
        """
        versus, chosen = self._versus, self._chosen((options or {}).get("reset_mask"))
        is_list = isinstance(seed, list | tuple)
        is_first = not versus.stepper.started
        versus.reset(seed, options, chosen.nonzero()[0])
        is_seeded = np.array([one is not None for one in (seed if is_list else [seed])]) | is_first
        np.copyto(self._seeds, versus.stepper.games.records["seed"], where=chosen & is_seeded)
        super().reset(seed=int(self._seeds[0]) if is_seeded.any() else None)
        self._steps[chosen], self._resting[chosen] = 0, False
        return self._look(chosen, np.zeros(self.num_envs, bool))

    def _chosen(self, mask: Any) -> Array:
        if mask is None:
            return np.ones(self.num_envs, bool)
        mask = np.asarray(mask)
        if (mask.shape, mask.dtype) != ((self.num_envs,), np.bool_) or not mask.any():
            raise InputError(
                f"reset_mask must be {self.num_envs} booleans, at least one of them true"
            )
        if not mask.all():
            self._versus.stepper.require_start()
        return mask

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        """Play an action, a move or its text in each game, and then the opponents' moves."""
        versus, mode, finals = self._versus, self.autoreset_mode, Info()
        resting = None if mode == AutoresetMode.SAME_STEP else self._resting.nonzero()[0]
        if mode == AutoresetMode.DISABLED and self._resting.any():
            raise gymnasium.error.ResetNeeded("an episode is over: reset it, with a reset_mask")
        rewards, terminated, truncated, illegal = versus.step(actions, resting)
        if self._limit:
            self._steps += 1
            truncated |= (self._steps >= self._limit) & ~self._resting
        ended = terminated | truncated
        if resting is None:
            due = ended.nonzero()[0]
            finals = self._finals(ended, due, illegal) if len(due) else finals
        else:
            due, self._resting = resting, ended
        if len(due):
            versus.restart(due)
            self._steps[due], illegal[due] = 0, False
        observations, info = self._look(np.ones(self.num_envs, bool), illegal)
        return observations, rewards, terminated, truncated, info | finals

    def _finals(self, ended: Array, rows: Array, illegal: Array) -> Info:
        final_observations = np.full(self.num_envs, None)
        for row, observation in zip(rows, self._versus.final_observations(rows), strict=True):
            final_observations[row] = observation
        info = _with_flags(ended, seat=self._versus.seats.copy(), illegal_action=illegal.copy())
        return _with_flags(ended, final_obs=final_observations, final_info=info)

    def _look(self, present: Array, illegal: Array) -> tuple[Array, Info]:
        observations, masks = self._versus.observe()
        if self.render_mode == "human":
            self.render()
        seats = self._versus.seats.copy()
        info = _with_flags(present, action_mask=masks, seat=seats, illegal_action=illegal)
        return observations, info

    def action_masks(self) -> Array:
        """A row for each game. One that has ended allows only `pass`."""
        return self._versus.observe()[1]

    def state(self, from_mover: bool = False) -> Array:
        """Each game's true state, hidden cards and all: from seat 0, or the seat to move."""
        return self._versus.stepper.states(from_mover)

    def game(self, index: int) -> Game:
        """A copy of one game as it stands, hidden cards and all."""
        return self._versus.stepper.game(integer("index", index, 0, self.num_envs - 1))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """What each single environment would give for a method or an attribute."""
        rows = range(self.num_envs)
        if name == "set_opponents":
            self.set_opponents(*args, **kwargs)
            return (None,) * len(rows)
        for_each: dict[str, Any] = {
            **{method: getattr(self, method) for method in ("action_masks", "state", "render")},
            "np_random_seed": self._seeds.tolist,
            "seat": self._versus.seats.tolist,
            "game": lambda: map(self.game, rows),
        }
        if name not in for_each:
            raise unknown("attribute", name, for_each)
        return tuple(for_each[name](*args, **kwargs))

    get_attr = call

    def render(self) -> tuple[Any, ...]:
        """A rendering of each game."""
        seats = enumerate(self._versus.seats.tolist())
        return tuple(self._renderer.render(self.game(row), seat) for row, seat in seats)


def _checked_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise unknown("autoreset_mode", mode, (one.value for one in AutoresetMode)) from None


def _with_flags(present: Array, **values: Any) -> Info:
    """Gymnasium's form for a vector's info: beside each key, `_key` says which games have it."""
    return values | {f"_{key}": present.copy() for key in values}
