"""The step of fixed shape: the same kernels in the same order, whichever device has the games."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from rummy_env.agent import CompiledMove, moved_illegally
from rummy_env.engine import kernels
from rummy_env.engine.hidden import HIDDEN_SHAPE
from rummy_env.engine.jit import specialised
from rummy_env.engine.state import Array
from rummy_env.engine.step import NO_BOT, Table, Terms, advance, finish_step
from rummy_env.errors import IllegalMove
from rummy_env.game.observations import Encoding
from rummy_env.sim.threads import run_in_threads


class Step(NamedTuple):
    """What `Batch` returns. Every array, or tensor, has a row for each game."""

    observation: Array
    """What the seat now to move observes, in the task's `dtype`."""
    action_mask: Array
    """For each action of that seat, 1 if it is legal."""
    to_move: Array
    """The seat now to move."""
    terminated: Array
    """Whether the last move ended the episode."""
    truncated: Array
    """Whether the episode was cut off after the last move."""
    rewards: Array
    """What the last move paid, with a column for each seat."""


class FixedStep:
    """What a `Stepper` does in numpy's arrays, and `on_device` gives in a GPU's tensors.

    Nothing here depends on what the games hold, so a CUDA graph can replay it.
    """

    terms: Terms
    encoding: Encoding
    dtype: Any  # of the observations
    rows: Any
    waits: Any
    """The action `WAIT` for every game."""
    next_seating: Any
    """The seating that each game takes as `play_and_observe` ends its episode."""
    table: Table
    finished_records: Any
    # Each device has its own of these.
    _launch: Callable[..., None]  # a kernel, with its arguments
    _seen_and_spans: tuple[Any, Any]
    _planes: Callable[[Any], Any]  # `int8` for kernels to write, in place of an array or itself
    _check: Callable[[Any, Any], None]  # that some rows' actions are legal, if that costs no wait
    _heed_alarms: Callable[[], bool]  # whether a game stopped early, and can now go on
    empty: Callable[[Any, Any], Any]  # from a shape and a numpy dtype
    seen_field: Callable[[Any, str], Any]  # from games and the name of a view's byte
    own: Callable[[Any], Any]  # from any array or tensor
    on_host: Callable[..., AbstractContextManager[Any]]  # lends a `Stepper` with the games

    def advance(self, actions: Any, rows: Any = None) -> None:
        """Play an action in some games, or in all. A game that is given `WAIT` plays none."""
        rows = self.rows if rows is None else rows
        self._check(rows, actions)
        self._advance(advance, rows, actions, NO_BOT, 0, ())

    def play_bot(self, number: int, bot: CompiledMove, rows: Any) -> None:
        """Let a compiled bot move in those of these games that wait for it, as long as they do."""
        kernel = specialised(advance, bot_move=bot.move)
        try:
            self._advance(kernel, rows, self.waits, number, bot.salt, bot.weights)
        except IllegalMove as error:
            raise moved_illegally(bot.name, error) from None

    def _advance(self, kernel: Any, rows: Any, actions: Any, *bot: Any) -> None:
        self._launch(kernel, self.table, self.terms, rows, actions, *bot)
        while self._heed_alarms():
            self._launch(kernel, self.table, self.terms, rows, self.waits, *bot)

    def check_alarms(self) -> None:
        """Raise IllegalMove if a game has refused an action, which a GPU does not say at once."""

    def new_step(self) -> Step:
        """Arrays for `play_and_observe` to fill."""
        size, encoding = len(self.rows), self.encoding
        return Step(
            self.empty((size, encoding.size), self.dtype),
            self.empty((size, encoding.actions), np.int8),
            self.empty(size, np.int64),
            self.empty(size, np.bool_),
            self.empty(size, np.bool_),
            self.empty(self.next_seating.shape, np.float64),
        )

    def play_and_observe(self, actions: Any, step: Step, threads: int = 1) -> None:
        """Play in every game, restart those that end, and fill `step`. This is `Batch.step`."""
        self._check(self.rows, actions)
        planes = self._planes(step.observation), self._planes(step.action_mask)
        run_in_threads(self._finish_part, len(actions), threads, actions, step, *planes)

    def _finish_part(self, part: slice, actions: Any, out: Step, *planes: Any) -> None:
        moves = self.table, self.terms, self.rows[part], actions[part]
        endings = self.next_seating, self.finished_records
        offset = self.encoding.standard_at
        self._launch(finish_step, *moves, *endings, offset, *planes, *out[2:])
        self._complete(self.encoding, part, planes, out)

    def observe(self, encoding: Encoding | None = None) -> tuple[Any, Any]:
        """The observations and masks of the seats to move; by default, as the task has them."""
        size, encoding = len(self.rows), encoding or self.encoding
        observations = self.empty((size, encoding.size), self.dtype)
        out = observations, self.empty((size, encoding.actions), np.int8)
        planes = tuple(map(self._planes, out))
        self._launch(kernels.observe, self._seen_and_spans[0], *planes, encoding.standard_at)
        self._complete(encoding, slice(None), planes, out)
        return out

    def _complete(self, encoding: Encoding, part: slice, planes: Any, out: Any) -> None:
        if encoding.standard_at:
            seen, spans = (one[part] for one in self._seen_and_spans)
            encoding.add_extras(seen, planes[0][part], spans, self.table.log, self._launch)
        for written, wanted in zip(planes, out, strict=False):
            if written is not wanted:
                wanted[part] = written[part]

    def hidden_cards(self) -> Any:
        """As `GameArray.hidden_cards` gives them, from the seat to move in every game."""
        planes = self.empty((len(self.rows), *HIDDEN_SHAPE), np.int8)
        planes[:] = 0
        self._launch(kernels.observe_hidden, self.table.games, self.rows, kernels.TO_MOVE, planes)
        return planes

    def sample(self, rows: Any, scores: Any, masks: Any, temperature: float, salt: int = 0) -> Any:
        """A legal action for each of some games, by `sample_actions` with the game's own key."""
        keys, actions = self.empty(len(self.rows), np.int64), self.empty(len(rows), np.int64)
        self._launch(kernels.decision_keys, self.table.games, keys)
        keys, scores, masks = keys[self.own(rows)] ^ salt, self.own(scores), self.own(masks)
        self._launch(kernels.sample_actions, scores, masks, float(temperature), keys, actions)
        return actions
