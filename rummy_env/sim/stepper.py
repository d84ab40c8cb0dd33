"""Many games with an agent in each seat."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_env.agent import Adapter
from rummy_env.engine import kernels
from rummy_env.engine.actions import NO_ACTION
from rummy_env.engine.kernels import HALTED
from rummy_env.engine.state import GAME, Array
from rummy_env.errors import IllegalMove, InputError, printable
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
from rummy_env.sim.threads import run_in_threads
from rummy_env.task import Task

MAX_GAMES = 1_000_000
"""The most games that one stepper holds."""
CALLER = -1
"""As the agent in a seat: whoever calls `Stepper.play`."""
_FOLLOWING = np.zeros(0, np.uint64)  # as seeds: those that follow from the last games'
_NO_ROWS = np.zeros(0, np.int64)
_CACHED_GAMES = 512  # as many as stay in a processor's cache between being asked and being played


def checked_size(name: str, size: Any) -> int:
    """A number of games, if one stepper can hold that many; else InputError.

    Args:
        name: What the user calls the value, for the error.
        size: The value to check.
    """
    return integer(name, size, 1, MAX_GAMES)


class Step(NamedTuple):
    """What `Batch` returns. Every array has a row for each game."""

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


class Stepper:
    """Many games that wait for numbered agents, so that each agent answers all its games at once.

    A game whose episode has ended stays as it is until it is started again.

    Args:
        task: The rules, the episode, the reward and the observation.
        size: How many games, up to 1,000,000.
        record: A file to which each finished episode is added as a record.
        keeps_matches: Whether each game keeps the moves of its whole match, as `GameArray.tally`
            needs.
        skips_forced: Whether a seat that has only one legal move plays it without being asked.
    """

    def __init__(
        self,
        task: Task,
        size: int,
        *,
        record: PathLike | None = None,
        keeps_matches: bool = False,
        skips_forced: bool = False,
    ) -> None:
        self.task = task
        self.rows = np.arange(checked_size("size", size))
        """The row of every game."""
        self.games = GameArray(task.rules, blank_games(task.rules, size))
        """The true games, hidden cards and all."""
        self.seating = np.full((size, task.rules.players), CALLER)
        """The number of the agent in each seat, as `[size, players]`. Set it before `start`."""
        self.waiting = np.full(size, HALTED)
        """The number of the agent that each game waits for."""
        self.statuses = np.zeros(size, np.int8)
        """For each game, 0 while it runs, 1 once it has terminated, and 2 if truncated."""
        self.rewards = np.zeros((size, task.rules.players))
        """What each seat has been paid since `take_rewards` was last called."""
        self.started = False
        self._skips_forced = skips_forced
        self._writer = None if record is None else RecordWriter(record)
        self.records_games = record is not None
        self._keeps_matches = keeps_matches or self.records_games
        self._positions: dict[int, dict[str, Any]] = {}  # that recorded games began in
        # The games that the last `play_and_observe` ended, as they stood before their restart.
        self.finished, self.finished_rows = GameArray(task.rules, np.zeros(size, GAME)), _NO_ROWS
        self.games.make_room(self._keeps_matches)

    def start(self, rows: Array, seeds: Array) -> None:
        """Deal new games.

        Args:
            rows: Which games, as an integer array.
            seeds: A seed for each of them, as an array of `uint64`.
        """
        kernels.start(self.games.records, rows, seeds)
        self._renew_match_ids(rows)
        if self._positions:
            for row in rows.tolist():
                self._positions.pop(row, None)
        self._seat(rows)

    def restart(self, rows: Array) -> None:
        """Move on to the game whose seed follows from the last one's.

        Args:
            rows: Which games, as an integer array.
        """
        self.start(rows, _FOLLOWING)

    def start_as(self, rows: Array, games: GameArray) -> None:
        """Go on from given games.

        Args:
            rows: Which games, as an integer array.
            games: A game for each row. The stepper takes them over.
        """
        games.begin_here()
        if len(rows) < len(self.rows):
            order = self.rows.copy()
            order[rows] = len(order) + np.arange(len(rows))
            games = GameArray.joined([self.games, games]).take(order)
            games.match_ids = self.games.match_ids
        self.games = games
        self._renew_match_ids(rows)
        games.make_room(self._keeps_matches)
        self._seat(rows)
        if self._writer:
            self._positions |= {row: self.game(row).position() for row in rows.tolist()}

    def _renew_match_ids(self, rows: Array) -> None:
        if "match_ids" in vars(self.games):  # else nobody has had a view yet, or ever will
            self.games.match_ids[rows] = new_match_ids(len(rows))

    def _seat(self, rows: Array) -> None:
        kernels.await_movers(self.games.records, rows, self.seating, self.waiting, self.statuses)
        self.started, self.finished_rows = True, _NO_ROWS

    def require_start(self) -> None:
        """Raise an error if no game has been started."""
        if not self.started:
            raise RuntimeError("no game has started: call reset() first")

    def to_actions(self, moves: Any) -> Array:
        """An integer array of actions, from whatever a user gives as moves.

        Args:
            moves: A move for each game: an action, a `Move` or its text.
        """
        self.require_start()
        return to_actions(moves, len(self.rows), lambda row: self.game(row).legal_moves())

    def first_illegal(self, rows: Array, actions: Array) -> int | None:
        """The place of the first illegal action, or None if all are legal.

        Args:
            rows: Which games, as an integer array in rising order.
            actions: An action for each of them, as an integer array.
        """
        place = kernels.first_illegal(self.games.records, rows, actions)
        return None if place == kernels.ALL_LEGAL else place

    def _refusal(self, rows: Array, actions: Array, place: int) -> IllegalMove:
        view = self.games.views(rows[place : place + 1])[0][0]
        where = f"game {rows[place]}: " if len(self.rows) > 1 else ""
        return refusal(view, actions[place], where)

    def play(self, rows: Array, actions: Array) -> None:
        """Play a move in some games. If any is illegal, IllegalMove is raised and none moves.

        Args:
            rows: Which games, as an integer array in rising order.
            actions: An action for each of them, as an integer array.
        """
        games, task = self.games, self.task
        while len(rows):
            results = self.seating, self.waiting, self.statuses, self.rewards
            illegal, cramped = kernels.step(
                rows, actions, games.records, games.log, *task.codes, *results
            )
            if illegal != kernels.ALL_LEGAL:
                raise self._refusal(rows, actions, illegal)
            if cramped:
                games.make_room(self._keeps_matches)
            if not self._skips_forced:
                return
            actions = np.empty_like(actions)
            kernels.forced_moves(games.records, rows, self.statuses, actions)
            rows, actions = rows[actions != NO_ACTION], actions[actions != NO_ACTION]

    def play_and_observe(self, actions: Array, step: Step, threads: int) -> None:
        """Play in every game, restart those that end, and observe, all in one pass.

        This is `Batch.step`. It ignores `seating`.

        Args:
            actions: An action for each game, as an integer array.
            step: The arrays to fill.
            threads: How many threads share the work.
        """
        if (illegal := self.first_illegal(self.rows, actions)) is not None:
            raise self._refusal(self.rows, actions, illegal)
        parts = run_in_threads(self._play_part, len(actions), threads, actions, step)
        ended, cramped = map(any, zip(*parts, strict=True))
        self.finished.log, self.finished_rows = self.games.log, _NO_ROWS
        if ended:
            self.finished_rows = (step.terminated | step.truncated).nonzero()[0]
            self._renew_match_ids(self.finished_rows)
        self.record(self.finished, self.finished_rows)
        if cramped:
            self.games.make_room(self._keeps_matches)

    def _play_part(self, part: slice, actions: Array, step: Step) -> tuple[bool, bool]:
        games, task = self.games, self.task
        wanted = step.observation[part]
        observations = wanted if task.dtype == np.int8 else np.empty(wanted.shape, np.int8)
        arrays = [array[part] for array in (actions, games.records, self.finished.records)]
        arrays += [observations, *[array[part] for array in step[1:]]]
        offset = task.encoding.standard_at
        outcome = kernels.step_and_observe(games.log, *task.codes, offset, *arrays)
        if offset:
            games.add_extras(part, observations, task.encoding)
        if observations is not wanted:
            wanted[:] = observations
        return outcome

    def halt(self, rows: Array) -> None:
        """Ask nobody about these games any more.

        Args:
            rows: Which games, as an integer array in rising order.
        """
        self.waiting[rows] = HALTED

    def rows_awaiting(self, agent: int) -> Array:
        """The games that wait for an agent.

        Args:
            agent: The agent's number in `seating`, or `CALLER`.
        """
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
        """Let an agent make one move in some games.

        Args:
            agent: An agent, a bot or a function.
            rows: Which games, as an integer array in rising order.
        """
        agent = Adapter.of(agent)
        actions = agent.ask(*self.games.views(rows))
        try:
            self.play(rows, actions)
        except IllegalMove as error:
            raise InputError(f"{printable(agent.name)} moved illegally: {error}") from None

    def finish_deals(self, agent: Any, rows: Array) -> None:
        """Let an agent play every seat in some games, to the end of the deal under way.

        Args:
            agent: An agent, a bot or a function.
            rows: Which games, as an integer array in rising order.
        """
        while len(rows):
            for first in range(0, len(rows), _CACHED_GAMES):
                self.play_agent(agent, rows[first : first + _CACHED_GAMES])
            rows = rows[~self.games.records["deal_ended"][rows]]

    def take_rewards(self) -> Array:
        """What each seat has been paid since the last call."""
        paid, self.rewards = self.rewards, np.zeros(self.rewards.shape)
        return paid

    def observe(self) -> tuple[Array, Array]:
        """The observations and masks of the seats to move."""
        task = self.task
        observations, masks = task.encoding.empty(len(self.rows))
        self.games.encode(observations, masks, task.encoding)
        return task.cast(observations), masks

    def states(self, from_mover: bool = False) -> Array:
        """The true state of each game, hidden cards and all.

        Args:
            from_mover: Whether to give it from the seat to move, and not from seat 0.
        """
        self.require_start()
        return self.task.cast(encode_states(self.games, from_mover))

    def game(self, row: int) -> Game:
        """A copy of one game.

        Args:
            row: Which game.
        """
        self.require_start()
        return Game._begun_as(self.games.take(self.rows[row : row + 1]))

    def record(self, games: GameArray, rows: Array, names: Sequence[str] | None = None) -> None:
        """Add some games to the file of records, if there is one.

        Args:
            games: `games`, or `finished` for those that `play_and_observe` has just ended.
            rows: Which games, as an integer array in rising order.
            names: The name of each numbered agent.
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
