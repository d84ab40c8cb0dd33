"""One learner against opponents in many games: what the Gymnasium and SB3 adapters share."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_env.encoding import encode_movers
from rummy_env.engine.actions import NUM_ACTIONS, PASS
from rummy_env.engine.rewards import RUNNING, TERMINATED, TRUNCATED
from rummy_env.engine.state import Array
from rummy_env.errors import IllegalMove, InputError
from rummy_env.files import PathLike
from rummy_env.game import Game
from rummy_env.notation import to_actions
from rummy_env.recorder import Recorder
from rummy_env.schema import choice, whole
from rummy_env.tables import Tables, ask, check_agent
from rummy_env.task import Task, first_seeds, next_seeds

LEARNER = -1  # its number among the agents


class Outcome(NamedTuple):
    rewards: Array
    terminated: Array
    truncated: Array
    illegal: Array  # where a fixed legal move was played instead of the learner's


class Versus:
    """Plays the opponents' moves, so that each game either waits for the learner or has ended.

    A game can end before the learner's first move. Its episode is then one step long, with `pass`
    as the only action, so that no result goes missing.
    """

    def __init__(
        self,
        task: Task,
        size: int,
        opponents: Any,
        seat: int | str = 0,
        on_illegal: str = "substitute",
        record: PathLike | None = None,
        skip_forced: bool = False,
    ) -> None:
        self.task = task
        self.size = size
        players = task.rules.players
        self.opponents = list(opponents) if isinstance(opponents, Sequence) else [opponents]
        if len(self.opponents) not in (1, players - 1):
            raise InputError(
                f"give one opponent for all seats, or {players - 1} for a table of {players}, "
                f"not {len(self.opponents)}"
            )
        for opponent in self.opponents:
            check_agent(opponent)
        # For each game, the number of the opponent in each seat, from the learner's left.
        self.lineups = np.resize(np.arange(len(self.opponents)), (size, players - 1))
        self._rotates = isinstance(seat, str) and choice("seat", seat, ("rotate",)) == "rotate"
        self.seats = np.full(size, 0 if self._rotates else whole("seat", seat, 0, players - 1))
        self._raises = choice("on_illegal", on_illegal, ("substitute", "raise")) == "raise"
        self._warned = False
        self._recorder = None if record is None else Recorder(record, task.rules, size)
        self.tables = Tables(
            task, size, self._recorder.log if self._recorder else None, skip_forced
        )
        self.rows = np.arange(size)
        self.payouts = np.zeros((size, players))  # what the last step paid each seat
        self.started = False
        self._positions: dict[int, dict[str, Any]] = {}  # for records of games that began so

    def reset(self, seed: Any = None, options: dict[str, Any] | None = None) -> None:
        carries_on = seed is None and self.started
        seeds = (
            next_seeds(self.tables.games["seed"]) if carries_on else first_seeds(seed, self.size)
        )
        starts = None
        if options and options.get("position") is not None:
            starts = [self.task.new_game(int(seed), options) for seed in seeds]
        if self._rotates:
            turn = self.seats + 1 if carries_on else seeds
            self.seats = (turn % self.task.rules.players).astype(np.int64)
        self._start(self.rows, seeds, starts)
        self.started = True

    def restart(self, rows: Array) -> None:
        """Move on to the next game in each of `rows`."""
        if self._rotates:
            self.seats[rows] = (self.seats[rows] + 1) % self.task.rules.players
        self._start(rows, next_seeds(self.tables.games["seed"][rows]), None)

    def _start(self, rows: Array, seeds: Array, starts: list[Game] | None) -> None:
        players = self.task.rules.players
        from_learner = np.column_stack([np.full(len(rows), LEARNER), self.lineups[rows]])
        distances = (np.arange(players) - self.seats[rows, None]) % players
        seating = np.take_along_axis(from_learner, distances, axis=1)
        like = np.concatenate([game._games for game in starts]) if starts else None
        self.tables.start(rows, seeds, seating, like)
        if self._recorder:
            self._positions = {row: game.position() for row, game in enumerate(starts or [])} or {
                row: position for row, position in self._positions.items() if row not in rows
            }
        self._play_opponents()

    def step(self, actions: Any) -> Outcome:
        """Play the learner's actions, then the opponents'. Games that end stay as they ended."""
        if not self.started:
            raise RuntimeError("no game has started: call reset() first")
        tables, actions = self.tables, to_actions(actions, self.size)
        rows = tables.rows_awaiting(LEARNER)
        illegal = np.zeros(self.size, bool)
        if not self._raises and tables.first_illegal(rows, actions[rows]) is not None:
            actions, illegal = self._substitute(actions)
        tables.play(rows, actions[rows], "game {row}: " if self.size > 1 else "")
        self._play_opponents()
        self.payouts, tables.rewards = tables.rewards, np.zeros_like(tables.rewards)
        rewards = self.payouts[self.rows, self.seats]
        if self._recorder:
            self._write_records(self._recorder)
        statuses = tables.statuses
        return Outcome(rewards, statuses == TERMINATED, statuses == TRUNCATED, illegal)

    def _play_opponents(self) -> None:
        tables = self.tables
        while (number := tables.waiting.max()) > LEARNER:
            opponent, rows = self.opponents[number], tables.rows_awaiting(number)
            actions = ask(opponent, *tables.views(rows))
            try:
                tables.play(rows, actions)
            except IllegalMove as error:
                raise InputError(f"opponent {_name(opponent)} moved illegally: {error}") from None

    def _substitute(self, actions: Array) -> tuple[Array, Array]:
        masks = self.observe()[1]
        in_range = (actions >= 0) & (actions < NUM_ACTIONS)
        illegal = ~in_range | (masks[self.rows, actions * in_range] == 0)
        if not self._warned:
            self._warned = True
            warnings.warn(
                "an illegal action was replaced by the first legal one. Choose among "
                "action_masks(), as MaskablePPO does; on_illegal='raise' makes this an error",
                stacklevel=4,
            )
        return np.where(illegal, masks.argmax(axis=1), actions), illegal

    def observe(self) -> tuple[Array, Array]:
        """The learner's observations and masks, for an episode that has a step to come."""
        task = self.task
        observations, masks = encode_movers(
            self.tables.games, task.observation_size, task.meld_aware
        )
        if len(ended := self.ended_rows()):
            observations[ended] = self.final_observations(ended)
            masks[ended] = np.arange(NUM_ACTIONS) == PASS
        return observations, masks

    def ended_rows(self) -> Array:
        return (self.tables.statuses != RUNNING).nonzero()[0]

    def final_observations(self, rows: Array) -> Array:
        observations = np.empty((len(rows), self.task.observation_size), np.int8)
        for seat in set(self.seats[rows].tolist()):
            there = self.seats[rows] == seat
            views, _ = self.tables.views(rows[there], seat)
            observations[there] = views.observations(self.task.observation)
        return observations

    def game(self, row: int) -> Game:
        if not self.started:
            raise RuntimeError("no game has started: call reset() first")
        return Game._from_record(self.tables.games[row : row + 1], self.task.rules)

    def _write_records(self, recorder: Recorder) -> None:
        for row in self.ended_rows().tolist():
            seating = self.tables.seating[row]
            names = ["learner" if n == LEARNER else _name(self.opponents[n]) for n in seating]
            recorder.write(
                row, int(self.tables.games["seed"][row]), self._positions.get(row), names
            )


def _name(agent: Any) -> str:
    return str(getattr(agent, "name", type(agent).__name__))
