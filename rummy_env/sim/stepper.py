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
CALLER = -1  # as the agent in a seat: whoever calls `play`
_FOLLOWING = np.zeros(0, np.uint64)  # as seeds: those that follow from the last games'
_NO_ROWS = np.zeros(0, np.int64)
_CACHED_GAMES = 512  # as many as stay in a processor's cache between being asked and being played


def checked_size(name: str, size: Any) -> int:
    return integer(name, size, 1, MAX_GAMES)


class Step(NamedTuple):
    """A row for each game. The first three describe the seat now to move; the rest, the move."""

    observation: Array  # int8 or float32 [size, observation size]
    action_mask: Array  # int8 [size, rules.num_actions]
    to_move: Array  # int64 [size]
    terminated: Array  # bool [size]
    truncated: Array  # bool [size]
    rewards: Array  # float64 [size, players]


class Stepper:
    """Games that wait for numbered agents, so that each agent can answer all its games at once.

    A game whose episode has ended stays as it is until it is started again.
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
        """With `skips_forced`, a move that leaves a seat one legal move is followed by that."""
        self.task = task
        self.rows = np.arange(checked_size("size", size))
        self.games = GameArray(task.rules, blank_games(task.rules, size))
        self.seating = np.full((size, task.rules.players), CALLER)  # the agent in each seat
        self.waiting = np.full(size, HALTED)  # the agent to move
        self.statuses = np.zeros(size, np.int8)
        self.rewards = np.zeros((size, task.rules.players))  # add up until they are taken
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
        """Deal new games in `rows`."""
        kernels.start(self.games.records, rows, seeds)
        self._renew_match_ids(rows)
        for row in rows.tolist() if self._positions else ():
            self._positions.pop(row, None)
        self._seat(rows)

    def restart(self, rows: Array) -> None:
        """Move on to the next game of the series in each of `rows`."""
        self.start(rows, _FOLLOWING)

    def start_as(self, rows: Array, games: GameArray) -> None:
        """Go on from these games in `rows`."""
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
        if not self.started:
            raise RuntimeError("no game has started: call reset() first")

    def to_actions(self, moves: Any) -> Array:
        """An action for each game, from whatever a user gives as moves."""
        self.require_start()
        return to_actions(moves, len(self.rows), lambda row: self.game(row).legal_moves())

    def first_illegal(self, rows: Array, actions: Array) -> int | None:
        place = kernels.first_illegal(self.games.records, rows, actions)
        return None if place == kernels.ALL_LEGAL else place

    def _refusal(self, rows: Array, actions: Array, place: int) -> IllegalMove:
        view = self.games.views(rows[place : place + 1])[0][0]
        return refusal(view, actions[place], f"game {rows[place]}: " * (len(self.rows) > 1))

    def play(self, rows: Array, actions: Array) -> None:
        """Play in all of `rows` or, raising IllegalMove, in none."""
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
        """`play` in every game, `restart` those that end, and `observe`. No agent is seated."""
        if (illegal := self.first_illegal(self.rows, actions)) is not None:
            raise self._refusal(self.rows, actions, illegal)
        parts = run_in_threads(self._play_part, len(actions), threads, actions, step)
        ended, cramped = map(any, zip(*parts, strict=True))
        self.finished_rows = (step.terminated | step.truncated).nonzero()[0] if ended else _NO_ROWS
        self.finished.log = self.games.log
        if ended:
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
        """Ask nobody about these games any more."""
        self.waiting[rows] = HALTED

    def rows_awaiting(self, agent: int) -> Array:
        return (self.waiting == agent).nonzero()[0]

    def ended_rows(self) -> Array:
        return self.statuses.nonzero()[0]

    def turns(self) -> Iterator[tuple[int, Array]]:
        """An agent and the games that wait for it, until each has ended or waits for the caller."""
        rows = np.empty_like(self.rows)
        while (turn := kernels.next_turn(self.waiting, rows))[0] > CALLER:
            yield turn[0], rows[: turn[1]]

    def play_agent(self, agent: Adapter, rows: Array) -> None:
        """Let an agent make one move in each of `rows`."""
        actions = agent.ask(*self.games.views(rows))
        try:
            self.play(rows, actions)
        except IllegalMove as error:
            raise InputError(f"{printable(agent.name)} moved illegally: {error}") from None

    def finish_deals(self, agent: Adapter, rows: Array) -> None:
        """Let an agent play every seat in `rows`, to the end of the deal under way."""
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

    def states(self) -> Array:
        self.require_start()
        return self.task.cast(encode_states(self.games))

    def game(self, row: int) -> Game:
        """A copy of one game."""
        self.require_start()
        return Game._begun_as(self.games.take(self.rows[row : row + 1]))

    def record(self, games: GameArray, rows: Array, names: Sequence[str] | None = None) -> None:
        """Write some of `games` or `finished`, if any are recorded. `names` is indexed by agent."""
        if not self._writer:
            return
        for row in rows.tolist():
            seed, moves = int(games.records["seed"][row]), games.actions(row).tolist()
            agents = names and [names[agent] for agent in self.seating[row]]
            record = Record.of_moves(
                games.rules, seed, moves, self._positions.pop(row, None), agents
            )
            self._writer.write(record)
