"""The Gymnasium view: one seat against opponents, in one game or in many."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.state import Array
from rummy_env.game.game import Game
from rummy_env.game.rules import RulesLike
from rummy_env.game.task import Task, checked_size
from rummy_env.game.true_state import state_space
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import checked_seed, integer
from rummy_env.render import RENDER_MODES, Renderer
from rummy_env.stepper.versus import Versus

Info = dict[str, Any]
_METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 2}


class GymEnv(gymnasium.Env[Array, Any]):
    """One game against agent objects. `gymnasium.make` builds it, and also takes agents' names."""

    metadata = _METADATA

    def __init__(
        self,
        opponents: Any,
        rules: RulesLike = "classic",
        *,
        episode: str = "match",
        reward: str = "win",
        observation: str = "standard",
        seat: int | str = 0,
        on_illegal: str = "substitute",
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        record: PathLike | None = None,
    ) -> None:
        task = Task(rules, episode, reward, observation)
        self.rules = task.rules
        self.observation_space = task.observation_space()
        self.action_space = spaces.Discrete(NUM_ACTIONS)
        self.state_space = state_space(self.rules.players)
        self._versus = Versus(task, 1, opponents, seat, on_illegal, record)
        self._renderer = Renderer(render_mode, render_seat, self.rules.players)
        self.render_mode = self._renderer.mode
        self._mask = np.zeros(NUM_ACTIONS, np.int8)
        self._running = False

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        return int(self._versus.seats[0])

    @property
    def game(self) -> Game:
        """A copy of the true game as it stands, hidden cards and all."""
        return self._versus.stepper.game(0)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start an episode; from `options["position"]` if that is given."""
        self._versus.reset(seed, options)
        super().reset(seed=None if seed is None else checked_seed(seed))
        self._running = True
        return self._look(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no episode is running: call reset() first")
        is_number = isinstance(action, int | np.integer) and abs(int(action)) < 2**31
        outcome = self._versus.step(np.array([int(action)]) if is_number else [action])
        terminated, truncated = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        self._running = not (terminated or truncated)
        observation, info = self._look(bool(outcome.illegal[0]))
        return observation, float(outcome.rewards[0]), terminated, truncated, info

    def _look(self, illegal: bool) -> tuple[Array, Info]:
        observations, masks = self._versus.observe()
        self._mask = masks[0] if self._running else np.zeros(NUM_ACTIONS, np.int8)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_masks(), "seat": self.seat, "illegal_action": illegal}
        return observations[0], info

    def action_masks(self) -> Array:
        return self._mask.copy()

    def state(self) -> Array:
        """The true state, hidden cards and all, for a central critic."""
        return self._versus.stepper.states()[0]

    def render(self) -> Any:
        return self._renderer.render(self.game, self.seat)


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games against agent objects. A game that ends restarts in the same step."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        opponents: Any,
        rules: RulesLike = "classic",
        *,
        episode: str = "match",
        reward: str = "win",
        observation: str = "standard",
        seat: int | str = 0,
        on_illegal: str = "substitute",
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        record: PathLike | None = None,
    ) -> None:
        task = Task(rules, episode, reward, observation)
        self.rules = task.rules
        self.num_envs = checked_size("num_envs", num_envs)
        self.single_observation_space = task.observation_space()
        self.single_action_space = spaces.Discrete(NUM_ACTIONS)
        self.single_state_space = state_space(self.rules.players)
        self.state_space = batch_space(self.single_state_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._versus = Versus(task, self.num_envs, opponents, seat, on_illegal, record)
        self._renderer = Renderer(render_mode, render_seat, self.rules.players)
        self.render_mode = self._renderer.mode

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Array, Info]:
        self._versus.reset(seed, options)
        return self._look(illegal=np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        versus = self._versus
        rewards, terminated, truncated, illegal = versus.step(actions)
        finals: Info = {}
        if len(rows := versus.stepper.ended_rows()):
            ended = terminated | truncated
            final_observations = np.full(self.num_envs, None)
            for row, observation in zip(rows, versus.final_observations(rows), strict=True):
                final_observations[row] = observation
            final_info = _with_flags(ended, seat=versus.seats.copy(), illegal_action=illegal.copy())
            finals = _with_flags(ended, final_obs=final_observations, final_info=final_info)
            versus.restart(rows)
        observations, info = self._look(illegal)
        return observations, rewards, terminated, truncated, info | finals

    def _look(self, illegal: Array) -> tuple[Array, Info]:
        observations, masks = self._versus.observe()
        if self.render_mode == "human":
            self.render()
        everywhere, seats = np.ones(self.num_envs, bool), self._versus.seats.copy()
        info = _with_flags(everywhere, action_mask=masks, seat=seats, illegal_action=illegal)
        return observations, info

    def action_masks(self) -> Array:
        return self._versus.observe()[1]

    def state(self) -> Array:
        """The true state of each game, hidden cards and all, for a central critic."""
        return self._versus.stepper.states()

    def game(self, index: int) -> Game:
        """A copy of one game as it stands, hidden cards and all."""
        return self._versus.stepper.game(integer("index", index, 0, self.num_envs - 1))

    def render(self) -> tuple[Any, ...]:
        seats = enumerate(self._versus.seats.tolist())
        return tuple(
            self._renderer.render(self._versus.stepper.game(row), seat) for row, seat in seats
        )


def _with_flags(present: Array, **values: Any) -> Info:
    """Gymnasium's form for a vector's info: beside each key, `_key` says which games have it."""
    return values | {f"_{key}": present.copy() for key in values}
