"""One match, played move by move."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.rewards import MATCH, WIN
from rummy_env.engine.state import GAME, NOBODY, OVER, Array, records_from
from rummy_env.files import PathLike, blaming, parse_json, read_text
from rummy_env.notation import MOVES, Move, to_action
from rummy_env.positions import hands_of, read_position, write_position
from rummy_env.refusals import refusal
from rummy_env.rules import Rules, RulesLike, blank_games
from rummy_env.schema import checked_seed, whole
from rummy_env.view import View, Views, views_of

ONLY_ROW = np.zeros(1, np.int64)


class Game:
    """A whole match: when a deal ends, the next follows by itself. It holds every hidden card.

    >>> game = Game.from_position({"hands": ["7C 7D 2H", "KC 4S"], "pile": "7H 3D"})
    >>> game.play("take 2")
    >>> game.legal_moves()
    [Move('meld 7C 7D 7H')]
    >>> game.play("discard 2H")
    Traceback (most recent call last):
    rummy_env.errors.IllegalMove: 7H is owed: meld it before discarding
    """

    def __init__(self, rules: RulesLike = "classic", seed: int | None = None) -> None:
        rules = Rules.load(rules)
        games = blank_games(rules, 1)
        kernels.start(games, ONLY_ROW, np.array([checked_seed(seed)], np.uint64))
        self._adopt(games, rules, start=None)

    def _adopt(self, games: Array, rules: Rules, start: bytes | None) -> None:
        self._games = games
        self._rules = rules
        self._start = start  # the record that it began as, unless it began with a deal
        self._actions: list[int] = []
        self._deal_scores: list[list[int]] = []

    @classmethod
    def _from_record(cls, games: Array, rules: Rules) -> Self:
        """A game that starts from a copy of an array of one record."""
        game, data = cls.__new__(cls), games.tobytes()
        game._adopt(records_from(data, GAME), rules, start=data)
        return game

    @classmethod
    def from_position(
        cls, position: Mapping[str, Any] | PathLike, rules: RulesLike = "classic", seed: int = 0
    ) -> Self:
        """A game from a position, given as a dict or a JSON file; ValueError if it is refused.

        The seed shuffles the cards that the position does not name, and deals the later deals.
        """
        rules, seed = Rules.load(rules), checked_seed(seed)
        if not isinstance(position, str | Path):
            return cls._from_record(read_position(position, rules, seed), rules)
        with blaming(position):
            games = read_position(parse_json(read_text(position)), rules, seed)
        return cls._from_record(games, rules)

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> Self:
        """A game in which the seat has this very view, with the unseen cards dealt afresh."""
        games = blank_games(view.rules, 1)
        games["seed"] = checked_seed(seed)
        kernels.sample_game(Views.of([view]).records, games)
        return cls._from_record(games, view.rules)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seed(self) -> int:
        return int(self._games["seed"][0])

    @property
    def to_move(self) -> int:
        """The seat to move; once the match is over, the one that moved last."""
        return int(self._games["seen"]["to_move"][0])

    @property
    def over(self) -> bool:
        return bool(self._games["seen"]["phase"][0] == OVER)

    @property
    def winner(self) -> int | None:
        """The winning seat; None while the match goes on, and if it was cut off."""
        seat = int(self._games["seen"]["winner"][0])
        return None if seat == NOBODY else seat

    @property
    def totals(self) -> list[int]:
        return self._games["seen"]["totals"][0, : self._rules.players].tolist()

    @property
    def deal_scores(self) -> list[list[int]]:
        """For each deal that finished in this object, each seat's score as it counted."""
        return [scores.copy() for scores in self._deal_scores]

    @property
    def moves(self) -> list[Move]:
        """The moves played in this object."""
        return [MOVES[action] for action in self._actions]

    def legal_moves(self) -> list[Move]:
        return self.view(self.to_move).legal_moves()

    def play(self, move: Move | str | int) -> None:
        """Play a move, its text or its action. An illegal one raises and changes nothing."""
        self._step(to_action(move), MATCH, WIN, np.zeros(self._rules.players))

    def _step(
        self, action: int, episode: int, reward: int, rewards: Array
    ) -> tuple[int, int, bool]:
        """Play; return the episode's status, the seat to move, and whether anything scored."""
        status, to_move, tabled, deal_ended = kernels.step_one(
            self._games, action, episode, reward, rewards
        )
        if status == kernels.REFUSED:
            raise refusal(self.view(self.to_move), action)
        self._actions.append(action)
        if deal_ended:
            self._deal_scores.append(self._games["deal_scores"][0, : self._rules.players].tolist())
        return status, to_move, tabled or deal_ended

    def view(self, seat: int) -> View:
        """What `seat` knows now."""
        seat = whole("seat", seat, 0, self._rules.players - 1)
        return views_of(self._games, self._rules, ONLY_ROW, seat)[0][0]

    def position(self) -> dict[str, Any]:
        """The whole state but the seed, in the form that `from_position` takes."""
        return write_position(self._games, self.view(0))

    def start_position(self) -> dict[str, Any] | None:
        """The position in which this object began, unless it began with the first deal."""
        if self._start is None:
            return None
        return self._from_record(records_from(self._start, GAME), self._rules).position()

    def copy(self) -> Self:
        """An independent game with the same past and the same future deals."""
        twin = type(self).__new__(type(self))
        twin.__setstate__(self.__getstate__())
        return twin

    def render(self, mode: str = "ansi", seat: int | None = None) -> Any:
        """The table as `text`, `ansi` or an `rgb_array`: from one seat, or with all hands shown."""
        from rummy_env.render import Scene, render

        if seat is not None:
            return self.view(seat).render(mode)
        return render(Scene(self.view(self.to_move), hands_of(self._games, self._rules)), mode)

    def __str__(self) -> str:
        return self.render("text")

    def __repr__(self) -> str:
        state = "over" if self.over else f"seat {self.to_move} to move"
        return f"<Game ({self._rules}): totals {self.totals}, {state}>"

    def _repr_png_(self) -> bytes:
        return self.render("png")

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {
            "_games": self._games.tobytes(),
            "_actions": self._actions.copy(),
            "_deal_scores": self._deal_scores.copy(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _games=records_from(state["_games"], GAME))
