"""Many games at once, one compiled call a step."""

from typing import Any, NamedTuple

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.actions import NUM_ACTIONS
from rummy_env.engine.state import GAME, Array
from rummy_env.errors import InputError
from rummy_env.files import PathLike
from rummy_env.game import Game
from rummy_env.notation import to_actions
from rummy_env.recorder import Recorder
from rummy_env.refusals import refusal
from rummy_env.rules import RulesLike, blank_games
from rummy_env.schema import whole
from rummy_env.task import HoldsGames, Task, checked_size, first_seeds, next_seeds
from rummy_env.threads import MAX_THREADS, run_in_threads
from rummy_env.view import Views, views_of


class Step(NamedTuple):
    """A row for each game. The first three describe the seat now to move; the rest, the move."""

    observation: Array  # int8 [size, observation size]
    action_mask: Array  # int8 [size, NUM_ACTIONS]
    to_move: Array  # int64 [size]
    terminated: Array  # bool [size]
    truncated: Array  # bool [size]
    rewards: Array  # float64 [size, players]


class Batch(HoldsGames):
    """`size` games in which every seat is yours. A game that ends restarts in the same step.

    >>> batch = Batch("classic", size=4, seed=0)
    >>> step = batch.reset()
    >>> step = batch.step(step.action_mask.argmax(axis=1))
    >>> step.rewards.shape
    (4, 2)
    """

    def __init__(
        self,
        rules: RulesLike = "classic",
        size: int = 1024,
        seed: int | None = None,
        *,
        episode: str = "match",
        reward: str = "win",
        observation: str = "standard",
        threads: int = 1,
        record: PathLike | None = None,
    ) -> None:
        self._task = Task(rules, episode, reward, observation)
        self.rules = self._task.rules
        self.size = size = checked_size("size", size)
        self._threads = min(whole("threads", threads, 1, MAX_THREADS), size)
        self._first_seeds = first_seeds(seed, size)
        self._started = False
        self._games = blank_games(self.rules, size)
        self._finished = np.zeros(size, GAME)
        self._rows = np.arange(size)
        self._ended = np.zeros(size, bool)
        self._recorder = None if record is None else Recorder(record, self.rules, size)
        self._forms: tuple[tuple[Any, Any], ...] = (
            ((size, self._task.observation_size), np.int8),
            ((size, NUM_ACTIONS), np.int8),
            ((size,), np.int64),
            ((size,), np.bool_),
            ((size,), np.bool_),
            ((size, self.rules.players), np.float64),
        )

    def reset(self, seed: int | None = None) -> Step:
        """Start new games: from `seed` if given, else the first or next of each game's series."""
        if seed is not None:
            seeds = first_seeds(seed, self.size)
        else:
            seeds = next_seeds(self._games["seed"]) if self._started else self._first_seeds
        kernels.start(self._games, self._rows, seeds)
        self._started = True
        self._ended[:] = False
        if self._recorder:
            self._recorder.log.clear(self._rows)
        to_move = self._games["seen"]["to_move"].astype(np.int64)
        nothing_yet = (np.zeros(*form) for form in self._forms[3:])
        return Step(*self.views().encode(self._task.observation), to_move, *nothing_yet)

    def step(self, actions: Any, out: Step | None = None) -> Step:
        """Play an action in each game. If any is illegal, IllegalMove is raised and none moves.

        The arrays returned are new, unless `out`, an earlier `Step`, is given to be overwritten.
        """
        self._require_start()
        actions = to_actions(actions, self.size)
        step = Step(*[np.empty(*form) for form in self._forms]) if out is None else self._fit(out)
        if self._threads == 1:
            illegal = self._step_part(slice(None), actions, step)
        elif (illegal := kernels.first_illegal(self._games, self._rows, actions)) < 0:
            run_in_threads(self._step_part, self.size, self._threads, actions, step)
        if illegal != kernels.ALL_LEGAL:
            raise refusal(self.views()[illegal], actions[illegal], f"game {illegal}: ")
        np.logical_or(step.terminated, step.truncated, out=self._ended)
        if self._recorder:
            self._recorder.log.add(self._rows, actions)
            for row in np.flatnonzero(self._ended).tolist():
                self._recorder.write(row, int(self._finished["seed"][row]))
        return step

    def _step_part(self, part: slice, actions: Array, step: Step) -> int:
        games, task = self._games[part], self._task
        outputs = [array[part] for array in step]
        illegal = kernels.step_batch(
            games, self._finished[part], actions[part], task.episode, task.reward, *outputs
        )
        if task.meld_aware and illegal == kernels.ALL_LEGAL:
            kernels.add_features_of_movers(games, outputs[0])
        return illegal

    def _fit(self, out: Step) -> Step:
        """`out`, if compiled code can safely write to it."""
        if not isinstance(out, Step) or not all(
            isinstance(array, np.ndarray)
            and (array.shape, array.dtype) == form
            and array.flags.carray
            for array, form in zip(out, self._forms, strict=True)
        ):
            raise InputError("out must be a Step with arrays like those that this batch returns")
        return out

    def _require_start(self) -> None:
        if not self._started:
            raise RuntimeError("no games have started: call reset() first")

    def views(self, seat: int | None = None) -> Views:
        """In each game, the view of the seat to move, or of `seat`."""
        self._require_start()
        which = kernels.TO_MOVE if seat is None else whole("seat", seat, 0, self.rules.players - 1)
        return views_of(self._games, self.rules, self._rows, which)[0]

    def final_observations(self) -> dict[int, Array]:
        """For each game that the last step ended, the last observation of every seat."""
        rows = np.flatnonzero(self._ended)
        by_seat = [
            views_of(self._finished, self.rules, rows, seat)[0].observations(self._task.observation)
            for seat in range(self.rules.players)
        ]
        return dict(zip(rows.tolist(), np.stack(by_seat, axis=1), strict=True))

    def game(self, index: int) -> Game:
        """A copy of one game as it stands, hidden cards and all."""
        self._require_start()
        index = whole("index", index, 0, self.size - 1)
        return Game._from_record(self._games[index : index + 1], self.rules)
