"""Many games with an agent in each seat."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

import numpy as np

from rummy_env.agent import Adapter, moved_illegally
from rummy_env.engine import kernels
from rummy_env.engine.state import GAME, Array
from rummy_env.engine.step import (
    ALARMS,
    CALLER,
    EVERY_SEAT,
    HALTED,
    WAIT,
    Table,
    Terms,
    illegal_move,
)
from rummy_env.errors import IllegalMove
from rummy_env.game.game import Game
from rummy_env.game.game_array import GameArray
from rummy_env.game.match_ids import new_match_ids
from rummy_env.game.notation import to_actions
from rummy_env.game.refusals import refusal
from rummy_env.game.rules import blank_games
from rummy_env.game.true_state import encode_states
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import integer
from rummy_env.records.record import Record
from rummy_env.records.record_files import RecordWriter
from rummy_env.sim.step import FixedStep, Step
from rummy_env.task import Task

MAX_GAMES = 1_000_000
"""The most games that one stepper holds."""
_FOLLOWING = np.zeros(0, np.uint64)  # as seeds: those that follow from the last games'
_NO_ROWS = np.zeros(0, np.int64)
_CACHED_GAMES = 512  # as many as stay in a processor's cache between being asked and being played


def checked_size(name: str, size: Any) -> int:
    """A number of games, if one stepper can hold that many; else InputError, with its `name`."""
    return integer(name, size, 1, MAX_GAMES)


class Stepper(FixedStep):
    """Many games that wait for numbered agents, so that each agent answers all its games at once.

    A game whose episode has ended stays as it is until it is started again. `rows` are always an
    integer array of games, in rising order.

    Args:
        record: A file to which each finished episode is added as a record.
        keeps_matches: Whether each game keeps the moves of its whole match, as `GameArray.tally`
            needs.
        skips_forced: Whether a seat that has only one legal move plays it without being asked.
    """

    _launch: Any = operator.call
    empty = staticmethod(np.empty)
    own = staticmethod(np.asarray)

    def __init__(
        self,
        task: Task,
        size: int,
        *,
        record: PathLike | None = None,
        keeps_matches: bool = False,
        skips_forced: bool = False,
    ) -> None:
        self.task, self.encoding, self.dtype = task, task.encoding, task.dtype
        self.terms = Terms(*task.codes, bool(skips_forced))
        self.rows = np.arange(checked_size("size", size))
        """The row of every game."""
        self.games = GameArray(task.rules, blank_games(task.rules, size))
        """The true games, hidden cards and all."""
        self.seating = self.next_seating = np.full((size, task.rules.players), CALLER)
        """The number of the agent in each seat, as `[size, players]`. Set it before `start`."""
        self.waiting = np.full(size, HALTED)
        """The number of the agent that each game waits for."""
        self.statuses = np.zeros(size, np.int8)
        """For each game, 0 while it runs, 1 once it has terminated, and 2 if truncated."""
        self.rewards = np.zeros((size, task.rules.players))
        """What each seat has been paid since `take_rewards` was last called."""
        self.agents: dict[int, Any] = {}
        """Those that `enter` has numbered."""
        self.waits, self._alarms = np.full(size, WAIT), np.zeros(len(ALARMS), np.int64)
        self.started = False
        self._writer = None if record is None else RecordWriter(record)
        self.records_games = record is not None
        self._keeps_matches = keeps_matches or self.records_games
        self._positions: dict[int, dict[str, Any]] = {}  # that recorded games began in
        # The games that the last `play_and_observe` ended, as they stood before their restart.
        self.finished, self.finished_rows = GameArray(task.rules, np.zeros(size, GAME)), _NO_ROWS
        self.games.make_room(self._keeps_matches)

    @property
    def table(self) -> Table:  # type: ignore[override]
        """All that a step changes."""
        results = self.waiting, self.statuses, self.rewards, self._alarms
        return Table(self.games.records, self.games.log, self.seating, *results)

    @property
    def finished_records(self) -> Array:
        """Those of `finished`."""
        return self.finished.records

    @property
    def _seen_and_spans(self) -> tuple[Array, Array]:  # type: ignore[override]
        return self.games.seen, self.games.spans

    def _planes(self, wanted: Array) -> Array:
        return wanted if wanted.dtype == np.int8 else np.empty(wanted.shape, np.int8)

    def seen_field(self, games: Array, name: str) -> Array:
        """One field of each game's view."""
        return games["seen"][name]

    def on_host(self, changes: bool = False) -> AbstractContextManager[Self]:
        """Itself. A GPU's games cross to a stepper like it, with copies of them."""
        return nullcontext(self)

    def start(self, rows: Array, seeds: Array) -> None:
        """Deal new games, from an array with a `uint64` seed for each."""
        kernels.start(self.games.records, rows, seeds)
        if self._positions:
            for row in rows.tolist():
                self._positions.pop(row, None)
        self._seat(rows)

    def restart(self, rows: Array) -> None:
        """Move on to the game whose seed follows from the last one's."""
        self.start(rows, _FOLLOWING)

    def start_as(self, rows: Array, games: GameArray) -> None:
        """Go on from a given game in each row. The stepper takes them over."""
        games.begin_here()
        if len(rows) < len(self.rows):
            order = self.rows.copy()
            order[rows] = len(order) + np.arange(len(rows))
            games = GameArray.joined([self.games, games]).take(order)
            games.match_ids = self.games.match_ids
        self.games = games
        games.make_room(self._keeps_matches)
        self._seat(rows)
        if self._writer:
            self._positions |= {row: self.game(row).position() for row in rows.tolist()}

    def renew_match_ids(self, rows: Array) -> None:
        """Note that these games are now other matches."""
        if "match_ids" in vars(self.games):  # else nobody has had a view yet, or ever will
            self.games.match_ids[rows] = new_match_ids(len(rows))

    def _seat(self, rows: Array) -> None:
        kernels.await_movers(self.games.records, rows, self.seating, self.waiting, self.statuses)
        self.renew_match_ids(rows)
        self.started, self.finished_rows = True, _NO_ROWS

    def enter(self, agents: Sequence[Any]) -> list[int]:
        """Give each of these a free number in `agents`. Those who have no seat are let go."""
        seated = set(np.unique(self.seating).tolist())
        free = (number for number in itertools.count() if number not in seated)
        entered = dict(zip(free, agents, strict=False))
        self.agents = {n: agent for n, agent in self.agents.items() if n in seated} | entered
        return list(entered)

    def require_start(self) -> None:
        """Raise an error if no game has been started."""
        if not self.started:
            raise RuntimeError("no game has started: call reset() first")

    def to_actions(self, moves: Any) -> Array:
        """An integer array of actions, from an action, a `Move` or its text for each game."""
        self.require_start()
        return to_actions(moves, len(self.rows), lambda row: self.game(row).legal_moves())

    def first_illegal(self, rows: Array, actions: Array) -> int | None:
        """The place of the first illegal action, or None if all are legal."""
        place = kernels.first_illegal(self.games.records, rows, actions)
        return None if place == kernels.ALL_LEGAL else place

    def _check(self, rows: Array, actions: Array) -> None:
        if (place := self.first_illegal(rows, actions)) is not None:
            raise self._refusal(rows[place], actions[place])

    def _refusal(self, row: int, action: int) -> IllegalMove:
        view = self.games.views(self.rows[row : row + 1])[0][0]
        return refusal(view, action, f"game {row}: " if len(self.rows) > 1 else "")

    def _heed_alarms(self) -> bool:
        illegal, cramped, ended = self._alarms.tolist()
        if illegal or cramped or ended:
            self._alarms.fill(0)
        if cramped:
            self.games.make_room(self._keeps_matches)
        if illegal:
            raise self._refusal(*illegal_move(illegal))
        return bool(cramped)

    def play(self, rows: Array, actions: Array) -> None:
        """Play a move in some games. If any is illegal, IllegalMove is raised and none moves."""
        self.advance(actions, rows)

    def play_and_observe(self, actions: Array, step: Step, threads: int = 1) -> None:
        """Play in every game, restart those that end, and fill `step`. This is `Batch.step`."""
        super().play_and_observe(actions, step, threads)
        self.finished.log, self.finished_rows = self.games.log, _NO_ROWS
        if any(self._alarms.tolist()):
            self.finished_rows = ended = (step.terminated | step.truncated).nonzero()[0]
            seeds = self.games.records["seed"][ended], self.finished.records["seed"][ended]
            self.renew_match_ids(ended[seeds[0] != seeds[1]])
            self.record(self.finished, ended)
            self._heed_alarms()

    def halt(self, rows: Array) -> None:
        """Ask nobody about these games any more."""
        self.waiting[rows] = HALTED

    def rows_awaiting(self, agent: int) -> Array:
        """The games that wait for the agent of this number, or for `CALLER`."""
        return (self.waiting == agent).nonzero()[0]

    def ended_rows(self) -> Array:
        """The games whose episodes have ended."""
        return self.statuses.nonzero()[0]

    def turns(self) -> Iterator[tuple[int, Array]]:
        """Yield an agent's number and the games that wait for it, which you then play or halt.

        It stops once every game has ended or waits for `CALLER`.
        """
        rows = np.empty_like(self.rows)
        while True:
            agent, count = kernels.next_turn(self.waiting, rows)
            if agent <= CALLER:
                return
            yield agent, rows[:count]

    def play_agent(self, agent: Any, rows: Array) -> None:
        """Let an agent, a bot or a function make one move in some games."""
        agent = Adapter.of(agent)
        actions = agent.ask(*self.games.views(rows))
        try:
            self.play(rows, actions)
        except IllegalMove as error:
            raise moved_illegally(agent.name, error) from None

    def finish_deals(self, agent: Any, rows: Array) -> None:
        """Let an agent play every seat in some games, to the end of the deal under way."""
        if bot := Adapter.of(agent).compiled_for(self.task.rules):
            self.games.records["deal_ended"][rows] = False  # it may tell of the deal before
            return self.play_bot(EVERY_SEAT, bot, rows)
        while len(rows):
            for first in range(0, len(rows), _CACHED_GAMES):
                self.play_agent(agent, rows[first : first + _CACHED_GAMES])
            rows = rows[~self.games.records["deal_ended"][rows]]

    def take_rewards(self) -> Array:
        """What each seat has been paid since the last call."""
        paid, self.rewards = self.rewards, np.zeros(self.rewards.shape)
        return paid

    def states(self, from_mover: bool = False) -> Array:
        """The true state of each game, hidden cards and all: from seat 0, or the seat to move."""
        self.require_start()
        return self.task.cast(encode_states(self.games, from_mover))

    def game(self, row: int) -> Game:
        """A copy of one game."""
        self.require_start()
        return Game._begun_as(self.games.take(self.rows[row : row + 1]))

    def record(self, games: GameArray, rows: Array, names: Any = None) -> None:
        """Add rows of `games`, or of `finished`, to the file of records, if there is one.

        `names` has the name of each agent, by its number.
        """
        if not self._writer:
            return
        for row in rows.tolist():
            seed, moves = int(games.records["seed"][row]), games.actions(row).tolist()
            agents = names and [names[agent] for agent in self.seating[row]]
            record = Record.of_moves(
                games.rules, seed, moves, self._positions.pop(row, None), agents
            )
            self._writer.write(record)
