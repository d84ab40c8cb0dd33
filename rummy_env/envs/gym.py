"""The Gymnasium view: one seat against opponents."""

from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np

from rummy_env.agent import Adapter
from rummy_env.engine.state import Array
from rummy_env.envs.rendering import RENDER_MODES, Renderer
from rummy_env.game.game import Game
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import checked_seed
from rummy_env.sim.versus import Versus
from rummy_env.task import Task, TaskLike, TaskSettings

Info = dict[str, Any]
METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 2}


def gym_task(rules: TaskLike, settings: TaskSettings) -> Task:
    """Libraries that take a Gymnasium environment expect floats, unless a `Task` says otherwise."""
    task = rules if isinstance(rules, Task) else Task(rules, dtype="float32")
    return task.changed(**settings)


class AgainstOpponents:
    """What the single and the vector view share."""

    _versus: Versus
    _load: Any = staticmethod(Adapter.of)  # the registered environments also take names

    def _agents(self, opponents: Any) -> list[Any]:
        is_list = isinstance(opponents, Sequence) and not isinstance(opponents, str)
        return list(map(self._load, opponents if is_list else [opponents]))

    def set_opponents(self, opponents: Any) -> None:
        """Change the opponents. An episode that has begun keeps those that it has."""
        self._versus.set_opponents(self._agents(opponents))


class GymEnv(AgainstOpponents, gymnasium.Env[Array, Any]):
    """One game against agent objects. `gymnasium.make` builds it, and also takes agents' names.

    Args:
        opponents: An agent for all other seats, or a list of agents from the learner's left.
        rules: A preset's name, a TOML file, a dict of options, `Rules`, or a whole `Task`.
        seat: The learner's seat, or `rotate` to move on by one seat each episode.
        on_illegal: What an illegal action does: `forfeit` loses the episode, `raise` raises
            IllegalMove, and `substitute` plays the first legal action.
        render_mode: `ansi`, `rgb_array`, or `human` to print every step.
        render_seat: The seat whose cards are shown, or `all`. By default it is the seat that is
            playing.
        record: A file to which each finished episode is added as a record.
        **settings: `episode`, `reward`, `observation` and `dtype`, as `rummy_env.sim.Task`
            describes them.
    """

    metadata = METADATA

    def __init__(
        self,
        opponents: Any,
        rules: TaskLike = "classic",
        *,
        seat: int | str = 0,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        record: PathLike | None = None,
        **settings: Unpack[TaskSettings],
    ) -> None:
        task = gym_task(rules, settings)
        self.rules = task.rules
        self.observation_space = task.observation_space()
        self.action_space = task.action_space()
        self.state_space = task.state_space()
        self._versus = Versus(task, 1, self._agents(opponents), seat, on_illegal, record)
        self._renderer = Renderer(render_mode, render_seat, self.rules.players)
        self.render_mode = self._renderer.mode
        self._mask = np.zeros(self.rules.num_actions, np.int8)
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
        """Start an episode: without a seed, the next of the series.

        `options` may hold a `position` to start from.
        """
        self._versus.reset(seed, options)
        super().reset(seed=None if seed is None else checked_seed(seed))
        self._running = True
        return self._look(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Play the learner's move, and then the opponents' until it is the learner's turn again."""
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
        self._mask = masks[0]
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_masks(), "seat": self.seat, "illegal_action": illegal}
        return observations[0], info

    def action_masks(self) -> Array:
        """For each action, 1 if it is legal: what MaskablePPO asks for."""
        return self._mask.copy()

    def state(self, from_mover: bool = False) -> Array:
        """The true state, hidden cards and all, for a critic: from seat 0, or the seat to move."""
        return self._versus.stepper.states(from_mover)[0]

    def render(self) -> Any:
        """The table, in the environment's `render_mode`."""
        return self._renderer.render(self.game, self.seat)
