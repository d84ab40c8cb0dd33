"""The record of one game, and its line of JSON. docs/records.md gives the format."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_env.engine.state import Array
from rummy_env.errors import InputError, printable, quoted
from rummy_env.formats.rules import stored_options, stored_rules
from rummy_env.game.game import Game
from rummy_env.game.history import Deal
from rummy_env.game.notation import Move
from rummy_env.game.rules import Rules
from rummy_env.game.views import Views
from rummy_env.inputs.files import check_format, error_context, parse_json
from rummy_env.inputs.validate import MAX_SEED, integer, known_keys
from rummy_env.task import Task

FORMAT, VERSION = "rummy500-record", 1
_KEYS = ("format", "version", "rules", "seed", "position", "agents", "deals", "totals", "winner")


@dataclass(frozen=True, repr=False)
class Record:
    """A game, finished or not: how it began, who sat where, and every move."""

    rules: Rules
    seed: int
    position: dict[str, Any] | None
    """Where the game began, or None if it began with the first deal."""
    agents: tuple[str, ...]
    """The name of the player in each seat."""
    moves: tuple[Move, ...]

    @classmethod
    def of(cls, game: Game, agents: Sequence[str] | None = None) -> "Record":
        """The record of a game as it stands, with the name of the player in each seat."""
        return cls.of_moves(game.rules, game.seed, game.moves, game.start_position(), agents)

    @classmethod
    def of_moves(
        cls,
        rules: Rules,
        seed: int,
        moves: Iterable[Any],
        position: dict[str, Any] | None = None,
        agents: Sequence[str] | None = None,
    ) -> "Record":
        """A record from its parts. The moves are not checked until it is replayed."""
        return cls(rules, seed, position, checked_agents(agents, rules), tuple(map(Move, moves)))

    def __repr__(self) -> str:
        return f"<Record of {len(self.moves):,} moves by {', '.join(map(printable, self.agents))}>"

    def start(self) -> Game:
        """The game before its first move."""
        if self.position is None:
            return Game(self.rules, self.seed)
        return Game.from_position(self.position, self.rules, self.seed)

    def game(self, moves: int | None = None) -> Game:
        """The game, replayed for that many moves; by default, all."""
        game = self.start()
        for move in self.moves[:moves]:
            game.play(move)
        return game

    def to_arrays(
        self, *, episode: str = "match", reward: str = "win", observation: str = "standard"
    ) -> dict[str, Array]:
        """A row for each move, for imitation and offline learning. The arguments are `Task`'s.

        `observation`, `action_mask` and `seat` are the mover's, before its `action`. `rewards`
        has a column for each seat, and `done` marks the moves that end an episode.
        """
        task, game = Task(self.rules, episode, reward, observation), self.start()
        rewards, done = np.zeros((len(self.moves), self.rules.players)), []
        views = [game.view(game.to_move)]
        for move, paid in zip(self.moves, rewards, strict=True):
            status, to_move, _ = game._step(move, *task.codes, paid)
            done.append(status)
            views.append(game.view(to_move))
        before = Views.of(views)[:-1]
        observations, masks = before.encode(task.observation)
        return {
            "observation": observations,
            "action_mask": masks,
            "seat": before.records["seat"].astype(np.int64),
            "action": np.array(self.moves, np.int64),
            "rewards": rewards,
            "done": np.array(done, bool),
        }

    def to_json(self) -> str:
        """One line, without its line break."""
        game = self.game()
        stored = {
            "format": FORMAT,
            "version": VERSION,
            "rules": stored_options(self.rules),
            "seed": self.seed,
            "position": self.position,
            "agents": self.agents,
            "deals": list(map(_stored_deal, game.played_deals)),
            "totals": game.totals,
            "winner": game.winner,
        }
        return json.dumps(stored)

    @classmethod
    def from_json(cls, line: str) -> "Record":
        """Read a record, and replay it to check it. A fault raises InputError."""
        stored = stored_keys(line)
        rules, seed = stored_rules(stored["rules"]), integer("seed", stored["seed"], 0, MAX_SEED)
        game = cls.of_moves(rules, seed, [], stored.get("position")).start()
        if not isinstance(stored["deals"], list):
            raise InputError(f"deals must be a list, not {quoted(stored['deals'])}")
        first = game.view(0).deals
        for count, deal in enumerate(stored["deals"]):
            with error_context(f"deal {count + 1}"):
                _replay_deal(game, known_keys("deal key", deal, ("moves", "scores")), first + count)
        _expect("totals", stored["totals"], game.totals)
        _expect("winner", stored["winner"], game.winner)
        return cls.of(game, stored.get("agents"))


def checked_agents(agents: Any, rules: Rules) -> tuple[str, ...]:
    if agents is None:
        agents = [f"player_{seat}" for seat in range(rules.players)]
    is_list = isinstance(agents, list | tuple) and len(agents) == rules.players
    if not is_list or not all(isinstance(name, str) for name in agents):
        raise InputError(f"agents must be a list of {rules.players} names: {quoted(agents)}")
    return tuple(agents)


def stored_keys(line: str) -> dict[str, Any]:
    stored = parse_json(line)
    check_format(stored, FORMAT, VERSION)
    stored = known_keys("record key", stored, _KEYS)
    if missing := [key for key in _KEYS if key not in (*stored, "position", "agents")]:
        raise InputError(f"the record lacks {', '.join(missing)}")
    for key, kinds in (("rules", dict), ("position", dict | None)):
        if not isinstance(stored.get(key), kinds):  # text would be taken for a file to open
            raise InputError(f"{key} must be an object, not {quoted(stored[key])}")
    return stored


def _stored_deal(deal: Deal) -> dict[str, Any]:
    moves = [str(event.move) for event in deal.history]
    return {"moves": moves, "scores": deal.scores} if deal.scores else {"moves": moves}


def _replay_deal(game: Game, deal: dict[str, Any], earlier: int) -> None:
    """Play a stored deal, before which the match has had that many."""
    if not isinstance(deal.get("moves"), list):
        raise InputError(f"moves must be a list, not {quoted(deal.get('moves'))}")
    for count, move in enumerate(deal["moves"], start=1):
        with error_context(f"move {count} ({quoted(move)})"):
            if game._seen("deals") != earlier:
                raise InputError("it does not belong to this deal")
            game.play(move)
    finished = game._seen("deals") > earlier
    _expect("scores", deal.get("scores"), game.deal_scores[-1] if finished else None)


def _expect(key: str, stored: Any, replayed: Any) -> None:
    if stored != replayed:
        raise InputError(f"the record has {key} {quoted(stored)}, but the moves give {replayed}")
