"""Many games at once, one compiled call a step."""

from collections.abc import Sequence
from typing import Any, Self, Unpack

import numpy as np
from gymnasium import spaces

from rummy_env.agent import Adapter, check_to_move
from rummy_env.engine import kernels
from rummy_env.engine.state import OVER, Array
from rummy_env.errors import InputError
from rummy_env.game.game import Game
from rummy_env.game.game_array import GameArray
from rummy_env.game.notation import to_actions
from rummy_env.game.view import View
from rummy_env.game.views import Views
from rummy_env.inputs import tensors
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import integer
from rummy_env.sim.devices import on_device
from rummy_env.sim.seeds import batch_seeds, sample_seeds
from rummy_env.sim.step import FixedStep, Step
from rummy_env.sim.stepper import MAX_GAMES, Stepper, checked_size
from rummy_env.sim.threads import MAX_THREADS
from rummy_env.task import Task, TaskLike, TaskSettings

_STEPS_UNCHECKED = 16  # on a GPU, since looking for an illegal action means waiting for it


class Batch:
    """Many games in which every seat is yours. A game that ends restarts in the same step.

    Args:
        rules: A preset's name, a TOML file, a dict of options, `Rules`, or a whole `Task`.
        size: How many games, up to 1,000,000.
        seed: One seed, from which each game gets an unrelated one, or a list with a seed for each.
        threads: How many threads share each step. The results do not depend on it.
        record: A file to which each finished episode is added as a record.
        device: `cpu`, or a CUDA GPU such as `cuda`. Steps and states are then torch tensors on it,
            with the same values. A GPU cannot `record`.
        **settings: `episode`, `reward`, `observation` and `dtype`, as `rummy_env.sim.Task`
            describes them.

    Examples:
        >>> batch = Batch("classic", size=4, seed=0)
        >>> step = batch.reset()
        >>> step = batch.step(step.action_mask.argmax(axis=1))
        >>> step.rewards.shape
        (4, 2)
    """

    def __init__(
        self,
        rules: TaskLike = "classic",
        size: int = 1024,
        seed: int | Sequence[int] | None = None,
        *,
        threads: int = 1,
        record: PathLike | None = None,
        device: Any = None,
        **settings: Unpack[TaskSettings],
    ) -> None:
        self._task = task = Task.of(rules, **settings)
        self.rules = task.rules
        self.size = size = checked_size("size", size)
        self._threads = min(integer("threads", threads, 1, MAX_THREADS), size)
        self._first_seeds = batch_seeds(seed, size)
        self.device = None if device is None else tensors.checked_device(device)
        if record is not None and self.device and self.device.type != "cpu":
            raise InputError("a GPU keeps no whole matches to record: use device='cpu'")
        self._host = Stepper(task, size, record=record)  # beside a GPU, use it only `on_host`
        self._stepper: FixedStep = on_device(self._host, self.device) if self.device else self._host
        self._steps = 0
        self._forms = [(array.shape, array.dtype) for array in self._stepper.new_step()]

    @classmethod
    def from_games(cls, games: Sequence[Game], **settings: Any) -> Self:
        """Copies of games, with their histories and future deals. It takes `Batch`'s keywords."""
        is_list = isinstance(games, Sequence) and all(isinstance(game, Game) for game in games)
        if not is_list or not games or any(game.rules != games[0].rules for game in games):
            raise InputError("give a list of at least one game, and all under the same rules")
        return cls._begun_as(GameArray.of(games), settings)

    @classmethod
    def from_views(
        cls,
        views: Sequence[View] | View,
        samples: int = 64,
        seed: int | Sequence[int] | None = 0,
        hidden: Array | None = None,
        **settings: Any,
    ) -> Self:
        """Games that the views might have come from, with the unseen cards dealt afresh.

        Row `i * samples + k` is the `k`th re-deal of view `i`.

        Args:
            seed: One seed, or a list with one for each view. Equal views with equal seeds get equal
                games.
            hidden: Unseen cards that must go to certain hands, as counts in the shape `[rows,
                players, cards]`. Hands that it leaves short are filled at random. Each view must
                then be of the seat to move.
            **settings: Any keyword of `Batch`.

        Examples:
            >>> view = Game(seed=0).view(0)
            >>> Batch.from_views([view], samples=3).game(2).view(0) == view
            True
        """
        views = Views.of([views] if isinstance(views, View) else views)
        samples = integer("samples", samples, 1, MAX_GAMES // checked_size("views", len(views)))
        hidden = None if hidden is None else _checked_hidden(hidden, views, samples)
        games = GameArray.sampled(views, sample_seeds(seed, len(views), samples), hidden)
        return cls._begun_as(games, settings)

    @classmethod
    def _begun_as(cls, games: GameArray, settings: dict[str, Any]) -> Self:
        if (games.seen["phase"] == OVER).any():
            raise InputError("one of the matches is over: a batch cannot start there")
        batch = cls(games.rules, len(games), 0, **settings)
        with batch._stepper.on_host(changes=True) as stepper:
            stepper.start_as(stepper.rows, games)
        return batch

    @property
    def observation_space(self) -> spaces.Box:
        """Of one row of `Step.observation`."""
        return self._task.observation_space()

    @property
    def action_space(self) -> "spaces.Discrete[np.int64]":
        """Of one game's action."""
        return self._task.action_space()

    @property
    def state_space(self) -> spaces.Box:
        """The space of one row of `state()`."""
        return self._task.state_space()

    def reset(self, seed: int | Sequence[int] | None = None) -> Step:
        """Start new games: without a seed, the next of each series."""
        with self._stepper.on_host(changes=True) as stepper:
            if seed is None and stepper.started:
                stepper.restart(stepper.rows)
            else:
                seeds = self._first_seeds if seed is None else batch_seeds(seed, self.size)
                stepper.start(stepper.rows, seeds)
        return self.observe()

    def observe(self) -> Step:
        """The games as they stand, with no endings or rewards."""
        self._host.require_start()
        stepper = self._stepper
        stepper.check_alarms()
        to_move, *outcome = stepper.new_step()[2:]
        to_move[:] = stepper.seen_field(stepper.table.games, "to_move")
        for array in outcome:
            array[:] = 0
        return Step(*map(self._given, (*stepper.observe(), to_move, *outcome)))

    def step(self, actions: Any, out: Step | None = None) -> Step:
        """Play an action in each game. If any is illegal, IllegalMove is raised and no game moves.

        On a GPU only that game stands still, and the error comes within 16 steps.

        Args:
            actions: An action for each game: an integer array or tensor, or a list of moves or
                their texts.
            out: An earlier `Step` to overwrite. Without it, the arrays are new.
        """
        stepper = self._stepper
        step = stepper.new_step() if out is None else self._fit(out)
        if not self.device:
            stepper.play_and_observe(self._host.to_actions(actions), step, self._threads)
            return step
        stepper.play_and_observe(self._device_actions(actions), step, self._threads)
        self._steps += 1
        if self._steps % _STEPS_UNCHECKED == 0 and not tensors.is_capturing(self.device):
            stepper.check_alarms()
        return out or Step(*map(self._given, step))

    def _device_actions(self, actions: Any) -> Any:
        self._host.require_start()
        if tensors.is_tensor(actions):
            return self._stepper.own(tensors.checked_actions(actions, self.size, self.device))
        numbers = to_actions(actions, self.size, lambda row: self.game(row).legal_moves())
        return self._stepper.own(numbers)

    def _given(self, array: Any) -> Any:
        return tensors.on(self.device, array) if self.device else array

    def play_out(self, agent: Any, first: Any = None) -> Array:
        """Let an agent play every seat to the end of the deal under way.

        `first` has a move of yours for each game, to be played before that. Returns each seat's
        score in that deal, as `[size, players]`. Afterwards each game stands at its next deal.
        """
        agent = Adapter.of(agent)
        self._host.require_start()
        agent.check_rules(self.rules)
        with self._stepper.on_host(changes=True) as stepper:
            records, rows = stepper.games.records, stepper.rows
            if first is not None:
                first = first.numpy(force=True) if tensors.is_tensor(first) else first
                stepper.play(rows, stepper.to_actions(first))
                rows = rows[~records["deal_ended"]]
            try:
                stepper.finish_deals(agent, rows)
                return self._given(records["deal_scores"][:, : self.rules.players].astype(np.int64))
            finally:
                stepper.take_rewards()  # or the next step would pay them
                stepper.record(stepper.games, stepper.ended_rows())
                stepper.restart(stepper.ended_rows())

    def _fit(self, out: Step) -> Step:
        """`out`, if compiled code can safely write to it."""
        if isinstance(out, Step):
            if not self.device:
                can_write = all(isinstance(one, np.ndarray) and one.flags.carray for one in out)
            elif can_write := all(tensors.is_plain_on(self.device, one) for one in out):
                out = Step(*map(self._stepper.own, out))
            if can_write and [(array.shape, array.dtype) for array in out] == self._forms:
                return out
        raise InputError("out must be a Step with arrays like those that this batch returns")

    def views(self, seat: int | None = None) -> Views:
        """A seat's view of each game; by default, that of the seat to move."""
        self._host.require_start()
        last = self.rules.players - 1
        which = kernels.TO_MOVE if seat is None else integer("seat", seat, 0, last)
        with self._stepper.on_host() as stepper:
            return stepper.games.views(stepper.rows, which)[0]

    def state(self, from_mover: bool = False) -> Array:
        """Each game's true state, hidden cards and all: from seat 0, or the seat to move."""
        with self._stepper.on_host() as stepper:
            return self._given(stepper.states(from_mover))

    def final_observations(self) -> dict[int, Array]:
        """For each game that the last step ended, the last observation of every seat."""
        with self._stepper.on_host() as stepper:
            rows, games = stepper.finished_rows, stepper.finished
            seats = range(self.rules.players)
            by_seat = [self._task.observations(games.views(rows, seat)[0]) for seat in seats]
        observations = self._given(np.stack(by_seat, axis=1))
        return dict(zip(rows.tolist(), observations, strict=True))

    def game(self, index: int) -> Game:
        """A copy of one game as it stands, hidden cards and all."""
        with self._stepper.on_host() as stepper:
            return stepper.game(integer("index", index, 0, self.size - 1))

    def __repr__(self) -> str:
        return f"<Batch of {self.size:,} games ({self.rules})>"


def _checked_hidden(hidden: Any, views: Views, samples: int) -> Array:
    check_to_move(views)  # another mover might be dealt a hand with no legal move
    hidden, unseen = np.asarray(hidden), views.unseen.repeat(samples, axis=0)
    shape = len(unseen), views.rules.players, unseen.shape[1]
    if hidden.shape != shape or hidden.dtype.kind not in "biu" or hidden.min() < 0:
        raise InputError(f"hidden must be counts of cards, as integers in the shape {shape}")
    hidden = hidden.clip(max=unseen.max() + 1).astype(np.int64)
    if (hidden.sum(axis=1) > unseen).any():
        raise InputError("hidden gives out a card that is not unseen: keep within views.unseen")
    if (hidden.sum(axis=2) > views.hidden_sizes.repeat(samples, axis=0)).any():
        raise InputError("hidden gives a seat too many cards: keep within views.hidden_sizes")
    return hidden
