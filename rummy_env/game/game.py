"""One match, played move by move."""

import os
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.actions import MAX_ACTIONS, NO_ACTION
from rummy_env.engine.history import SCORE
from rummy_env.engine.rewards import MATCH, WIN
from rummy_env.engine.state import GAME, NOBODY, OVER, Array, records_from
from rummy_env.game.cards import Card
from rummy_env.game.game_array import GameArray
from rummy_env.game.history import Deal, read_deals, values_of
from rummy_env.game.notation import MOVES, Move, Moves, to_action
from rummy_env.game.positions import hands_of, read_position, write_position
from rummy_env.game.refusals import refusal
from rummy_env.game.rules import Rules, RulesLike, blank_games
from rummy_env.game.view import View
from rummy_env.game.views import Views
from rummy_env.inputs.files import PathLike, error_context, parse_json, read_text
from rummy_env.inputs.validate import checked_seed, integer
from rummy_env.render import Scene, render

ONLY_ROW = np.zeros(1, np.int64)
_INTEGERS = (int, np.int64)


class Game:
    """A whole match: when a deal ends, the next follows by itself. It holds every hidden card.

    Args:
        rules: A preset's name, a TOML file, a dict of options, or `Rules`.
        seed: Decides every deal. By default it is fresh.

    Examples:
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
        self._array = GameArray(rules, blank_games(rules, 1))
        self._start: bytes | None = None  # the record that it began as, unless that was a deal
        kernels.start(self._array.records, ONLY_ROW, np.array([checked_seed(seed)], np.uint64))
        self._array.make_room(keeps_matches=True)

    @classmethod
    def _begun_as(cls, array: GameArray) -> Self:
        """A game that takes over an array of one."""
        array.begin_here()
        array.make_room(keeps_matches=True)
        game = cls.__new__(cls)
        game._array, game._start = array, array.records.tobytes()
        return game

    @classmethod
    def from_position(
        cls, position: Mapping[str, Any] | PathLike, rules: RulesLike = "classic", seed: int = 0
    ) -> Self:
        """A game that starts in a position, which is a dict or a JSON file.

        A hand may be a number: that many cards, dealt from those that the position does not name.
        The seed shuffles those, and decides the later deals. An impossible position raises
        InputError.
        """
        rules, seed = Rules.load(rules), checked_seed(seed)
        if not isinstance(position, str | os.PathLike):
            return cls._begun_as(GameArray(rules, read_position(position, rules, seed)))
        with error_context(position):
            records = read_position(parse_json(read_text(position)), rules, seed)
        return cls._begun_as(GameArray(rules, records))

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> Self:
        """A game in which the seat has this very view. The seed deals the unseen cards afresh."""
        seeds = np.array([[checked_seed(seed)]], np.uint64)
        return cls._begun_as(GameArray.sampled(Views.of([view]), seeds))

    def _seen(self, name: str) -> Any:
        return self._array.seen[name][0].tolist()

    @property
    def rules(self) -> Rules:
        """The rules of the match."""
        return self._array.rules

    @property
    def seed(self) -> int:
        """What decides every deal of the match."""
        return int(self._array.records["seed"][0])

    @property
    def to_move(self) -> int:
        """The seat to move; once the match is over, the one that moved last."""
        return self._seen("to_move")

    @property
    def over(self) -> bool:
        """Whether the match has been won or cut off."""
        return self._seen("phase") == OVER

    @property
    def winner(self) -> int | None:
        """The winning seat (of partners, the lower); None until then, and if it was cut off."""
        seat = self._seen("winner")
        return None if seat == NOBODY else seat

    @property
    def winners(self) -> tuple[int, ...]:
        """The winning seats: two under `partners`, and none if there is no `winner`."""
        return self.rules.seats_of(self._seen("winner"))

    @property
    def totals(self) -> list[int]:
        """Each seat's points from finished deals."""
        return self._seen("totals")[: self.rules.players]

    @property
    def deal_scores(self) -> list[list[int]]:
        """For each deal that finished in this object, each seat's score as it counted."""
        return values_of(self._array.entries(0), SCORE).reshape(-1, self.rules.players).tolist()

    @property
    def moves(self) -> list[Move]:
        """The moves played in this object."""
        return [MOVES[action] for action in self._array.actions(0).tolist()]

    @property
    def played_deals(self) -> list[Deal]:
        """The same moves deal by deal, as the table saw them, with how each deal ended."""
        return read_deals(self._array.entries(0))

    @property
    def hands(self) -> list[tuple[Card, ...]]:
        """Each seat's cards, by suit and then rank."""
        return hands_of(self._array.records, self.rules)

    def legal_moves(self) -> Moves:
        """The moves of the seat to move, in the order of the action table."""
        return self.view(self.to_move).legal_moves()

    def play(self, move: Move | str | int) -> None:
        """Play a move, its text or its action. IllegalMove leaves the game as it was."""
        self._step(move, MATCH, WIN, np.zeros(self._array.rules.players))

    def _step(self, move: Any, episode: int, reward: int, rewards: Array) -> tuple[int, int, bool]:
        """Play; return the episode's status, the seat to move, and whether anything scored."""
        array, action = self._array, int(move) if type(move) in _INTEGERS else NO_ACTION
        if not 0 <= action < MAX_ACTIONS:
            action = to_action(move, self.legal_moves)
        status, to_move, scored, is_cramped = kernels.step_one(
            array.records, array.log, action, episode, reward, rewards
        )
        if status == kernels.REFUSED:
            raise refusal(self.view(self.to_move), action)
        if is_cramped:
            array.make_room(keeps_matches=True)
        return status, to_move, scored

    def view(self, seat: int) -> View:
        """What a seat knows now."""
        seat = integer("seat", seat, 0, self._array.rules.players - 1)
        return self._array.views(ONLY_ROW, seat)[0][0]

    def position(self) -> dict[str, Any]:
        """The whole state but the seed and the history, in the form that `from_position` takes."""
        return write_position(self._array.records, self.view(0))

    def start_position(self) -> dict[str, Any] | None:
        """The position in which this object began, unless it began with the first deal."""
        if self._start is None:
            return None
        start = GameArray(self.rules, records_from(self._start, GAME))
        return write_position(start.records, start.views(ONLY_ROW, 0)[0][0])

    def copy(self) -> Self:
        """An independent game with the same past and the same future deals."""
        twin = type(self).__new__(type(self))
        twin.__dict__.update(vars(self), _array=self._array.copy())
        return twin

    __copy__ = copy

    def render(self, mode: str = "ansi", seat: int | None = None) -> Any:
        """Draw the table as `View.render` does: for one seat, or by default with every hand."""
        if seat is not None:
            return self.view(seat).render(mode)
        return render(Scene(self.view(self.to_move), self.hands), mode)

    def __str__(self) -> str:
        return self.render("text")

    def __repr__(self) -> str:
        state = "over" if self.over else f"seat {self.to_move} to move"
        return f"<Game ({self.rules}): totals {self.totals}, {state}>"

    def _repr_png_(self) -> bytes:
        return self.render("png")
