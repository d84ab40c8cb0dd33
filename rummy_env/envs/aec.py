"""The PettingZoo environment."""

from collections.abc import Iterator
from typing import Any, ClassVar, Unpack

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from rummy_env.engine import kernels
from rummy_env.engine.rewards import RUNNING, TERMINATED
from rummy_env.engine.state import Array
from rummy_env.envs.rendering import RENDER_MODES, Renderer
from rummy_env.errors import unknown
from rummy_env.game.game import ONLY_ROW, Game
from rummy_env.game.true_state import encode_states
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import checked_seed, integer
from rummy_env.records.record import Record
from rummy_env.records.record_files import RecordWriter
from rummy_env.sim.seeds import next_seeds
from rummy_env.task import Task, TaskLike, TaskSettings


class RummyEnv(AECEnv):  # type: ignore[misc]
    """Rummy 500 as a PettingZoo AEC environment. `rummy_env.env` is another name for it.

    It checks the order of calls itself, since PettingZoo's wrapper for that costs more than a
    step.

    Args:
        rules: A preset's name, a TOML file, a dict of options, `Rules`, or a whole `Task`.
        max_cycles: Truncate an episode after this many moves for each player.
        render_mode: `ansi`, `rgb_array`, or `human` to print every step.
        render_seat: The seat whose cards are shown, or `all`. By default it is the seat that is
            playing.
        record: A file to which each finished episode is added as a record.
        **settings: `episode`, `reward`, `observation` and `dtype`, as `rummy_env.sim.Task`
            describes them.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "rummy500_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: TaskLike = "classic",
        *,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        render_seat: int | str | None = None,
        record: PathLike | None = None,
        **settings: Unpack[TaskSettings],
    ) -> None:
        self._task = Task.of(rules, **settings)
        self.rules = self._task.rules
        if max_cycles is not None:
            max_cycles = integer("max_cycles", max_cycles, 1, 10**12)
        self.max_cycles = max_cycles
        self._renderer = Renderer(render_mode, render_seat, self.rules.players)
        self.render_mode = self._renderer.mode
        self._writer = None if record is None else RecordWriter(record)
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.action_spaces = {name: self._task.action_space() for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=self._task.observation_space(),
                action_mask=spaces.Box(0, 1, (self.rules.num_actions,), np.int8),
            )
            for name in self.possible_agents
        }
        self.state_space = self._task.state_space()
        self._scratch = self._task.encoding.empty(1)
        self._is_plain = self._task.dtype == np.int8 and not self._task.encoding.standard_at
        self._game: Game | None = None
        self._mover: str | None = None  # None before the first reset and once the episode ends

    @property
    def game(self) -> Game:
        """The true game, hidden cards and all. Copy it before playing on it."""
        if self._game is None:
            raise RuntimeError("no game has started: call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        """The space of the dict that `observe` returns."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """The space of one action."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start an episode: without a seed, the next of the series.

        `options` may hold a `position` to start from.
        """
        if seed is None and self._game is not None:
            seed = int(next_seeds([self._game.seed])[0])
        self._game = self._task.new_game(checked_seed(seed), options)
        self.agents = self.possible_agents.copy()
        self.agent_selection = self._mover = self.agents[self._game.to_move]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        self._payout = np.zeros(self.rules.players)
        self._paid = False
        self._moves_left = self.max_cycles * self.rules.players if self.max_cycles else -1
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Play a move, its text or its action. An illegal one raises and changes nothing."""
        game, mover, task = self._game, self._mover, self._task
        if (
            not game
            or mover != self.agent_selection
            or self.truncations[mover]
            or self.terminations[mover]
        ):
            self._step_done_agent(action)
            return
        episode, reward = task.codes
        status, to_move, scored = game._step(action, episode, reward, self._payout)
        self._cumulative_rewards[mover] = 0.0
        if scored or self._paid:
            self._pay()
        self.agent_selection = self._mover = self.possible_agents[to_move]
        self._moves_left -= 1
        if status != RUNNING or not self._moves_left:
            self._end(dict.fromkeys(self.agents, status == TERMINATED))
        if self.render_mode == "human":
            self.render()

    def _step_done_agent(self, action: Any) -> None:
        if self.game and not self.agents:
            raise RuntimeError("the episode is over: call reset() before stepping again")
        if self._mover is not None:  # a wrapper has ended it for one, so nobody can go on
            self._end(self.terminations)
        self._was_dead_step(action)

    def _pay(self) -> None:
        payout = self._payout.tolist()
        self.rewards = dict(zip(self.agents, payout, strict=True))
        self._paid = any(payout)
        if self._paid:
            self._accumulate_rewards()
            self._payout.fill(0)

    def _end(self, terminations: dict[str, bool]) -> None:
        self._mover, self.terminations = None, terminations
        self.truncations |= {agent: True for agent in self.agents if not terminations[agent]}
        if self._writer:
            self._writer.write(Record.of(self.game))

    def observe(self, agent: str) -> dict[str, Array]:
        """A seat's `observation` and `action_mask`. A waiting seat's mask is zero."""
        if self._game is not None and agent == self._mover:
            observations, masks = self._scratch
            if self._is_plain:  # the usual case, in which each further call would show
                kernels.observe(self._game._array.seen, observations, masks, 0)
            else:
                self._game._array.encode(observations, masks, self._task.encoding)
                observations = self._task.cast(observations)
            return {"observation": observations[0].copy(), "action_mask": masks[0].copy()}
        if agent not in self.possible_agents:
            raise unknown("agent", agent, self.possible_agents)
        views, _ = self.game._array.views(ONLY_ROW, self.possible_agents.index(agent))
        return {
            "observation": self._task.observations(views)[0],
            "action_mask": np.zeros(self.rules.num_actions, np.int8),
        }

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The selected agent's observation, reward, termination, truncation and info."""
        if self._mover is None:
            self.game  # noqa: B018 - raises before the first reset
        agent = self.agent_selection
        observation = self.observe(agent) if observe else None
        reward, info = self._cumulative_rewards[agent], self.infos[agent]
        return observation, reward, self.terminations[agent], self.truncations[agent], info

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """The selected agent, again and again until the episode is over."""
        self.game  # noqa: B018 - raises before the first reset
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def state(self, from_mover: bool = False) -> Array:
        """The true state, hidden cards and all, for a critic: from seat 0, or the seat to move."""
        return self._task.cast(encode_states(self.game._array, from_mover)[0])

    def render(self) -> Any:
        """The table, in the environment's `render_mode`."""
        return self._renderer.render(self.game, self.game.to_move)

    def close(self) -> None:
        """Nothing is held open."""

    def __repr__(self) -> str:
        return f"<RummyEnv ({self.rules})>"
