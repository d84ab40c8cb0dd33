"""A file's games as seeds and actions, and replaying many of them side by side."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_env.engine.state import Array
from rummy_env.errors import IllegalMove, InputError
from rummy_env.game.game import Game
from rummy_env.game.game_array import GameArray
from rummy_env.game.notation import ACTIONS
from rummy_env.game.rules import Rules
from rummy_env.inputs.files import PathLike, error_context
from rummy_env.inputs.validate import MAX_SEED, integer
from rummy_env.records.outcome import Outcome, outcome_of, rules_of
from rummy_env.records.record import Record, stored_keys
from rummy_env.records.record_files import pick_records, whole_lines
from rummy_env.sim.stepper import Stepper
from rummy_env.task import Task

_SIDE_BY_SIDE = 2048  # games; more would not stay in a processor's cache


@dataclass(frozen=True)
class StoredGames:
    """Games are known by their place in the file, and moves by their place in `actions`."""

    path: PathLike
    rules: list[Rules]  # each only once
    kinds: Array  # for each game, the place of its rules
    seeds: Array
    positions: dict[int, dict[str, Any]]  # of the games that began in one
    outcomes: list[Outcome]
    firsts: Array  # each game's first move, and then the end
    actions: Array

    @classmethod
    def read(cls, path: PathLike) -> "StoredGames":
        kinds, seeds, positions, outcomes = list[int](), [], {}, list[Outcome]()
        firsts, actions, rules = [0], array("h"), dict[Rules, int]()
        with error_context(path):
            for number, line in whole_lines(path):
                with error_context(f"line {number}"):
                    stored = stored_keys(line)
                    if stored.get("position") is not None:
                        positions[len(kinds)] = Record.from_json(line).position or {}
                    actions.extend(_actions_in(stored, line))
                    outcomes.append(outcome_of(stored))
                    seeds.append(integer("seed", stored["seed"], 0, MAX_SEED))
                    kinds.append(rules.setdefault(rules_of(stored), len(rules)))
                    firsts.append(len(actions))
            if not actions:
                raise InputError("it holds no game with a move in it")
        columns = np.array(kinds), np.array(seeds, np.uint64), positions, outcomes
        return cls(path, list(rules), *columns, np.array(firsts), np.frombuffer(actions, np.int16))

    def start_of(self, game: int) -> Game:
        """Of a game that began in a position."""
        rules, seed = self.rules[self.kinds[game]], int(self.seeds[game])
        return Game.from_position(self.positions[game], rules, seed)

    def replays(self, games: Array, lengths: Array, **settings: str) -> Iterator["Replay"]:
        """For that many moves of each of these games, under a task's `settings`."""
        longest_first = np.argsort(-lengths, kind="stable")
        games, lengths = games[longest_first], lengths[longest_first]
        for kind in np.unique(self.kinds[games]):
            task, alike = Task(self.rules[kind], **settings), self.kinds[games] == kind  # type: ignore[arg-type]
            for some in np.array_split(np.flatnonzero(alike), -(-alike.sum() // _SIDE_BY_SIDE)):
                yield Replay(self, task, games[some], lengths[some])

    def fault_in(self, game: int) -> InputError:
        """Reading its record move by move names the line, the move and the reason."""
        list(pick_records(self.path, [game]))
        return InputError(f"game {game} is damaged, or the file has changed: open it again")


class Replay:
    """Games under the same rules, the longest first, so that those still going are the first."""

    def __init__(self, stored: StoredGames, task: Task, games: Array, lengths: Array) -> None:
        self._stored, self.games, self.firsts = stored, games, stored.firsts[games]
        self.going = np.searchsorted(-lengths, -np.arange(lengths[0]))  # how many, at each step
        self.stepper = stepper = Stepper(task, len(games))
        stepper.start(stepper.rows, stored.seeds[games])
        rows = [row for row, game in enumerate(games.tolist()) if game in stored.positions]
        if rows:
            starts = [stored.start_of(game) for game in games[rows].tolist()]
            stepper.start_as(np.array(rows), GameArray.of(starts))

    def play(self, step: int) -> None:
        rows = self.stepper.rows[: self.going[step]]
        actions = self._stored.actions[self.firsts[: len(rows)] + step].astype(np.int64)
        try:
            self.stepper.play(rows, actions)
        except IllegalMove:
            row = self.stepper.first_illegal(rows, actions)
            raise self._stored.fault_in(int(self.games[row])) from None

    def check_totals(self) -> None:
        """Once every move has been played."""
        totals = self.stepper.games.seen["totals"][:, : self.stepper.task.rules.players].tolist()
        for game, replayed in zip(self.games.tolist(), totals, strict=True):
            if tuple(replayed) != self._stored.outcomes[game].totals:
                raise self._stored.fault_in(game)


def _actions_in(stored: dict[str, Any], line: str) -> list[int]:
    try:
        return [ACTIONS[move] for deal in stored["deals"] for move in deal["moves"]]
    except (KeyError, TypeError):  # typed by hand, or damaged
        return list(Record.from_json(line).moves)
