"""Game records together with their log: what a `Game` holds one of, and the stepper many."""

import functools
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from rummy_env.engine import history, kernels
from rummy_env.engine.hidden import HIDDEN_SHAPE
from rummy_env.engine.state import ENDINGS, GAME, VIEW, Array, empty_records, records_from
from rummy_env.game.history import values_of
from rummy_env.game.match_ids import new_match_ids
from rummy_env.game.observations import Encoding, card_boards
from rummy_env.game.rules import Rules, blank_games
from rummy_env.game.views import Views

NO_LOG = np.zeros(0, np.int32)
_SPAN_AT = (GAME.fields["marks"][1] + GAME["marks"].fields["deal"][1]) // 8  # type: ignore[index]
SPAN = slice(_SPAN_AT, _SPAN_AT + 2)  # of a game as `int64`s: where its deal's log starts and ends


class SingleGame(Protocol):
    """What holds an array of one, as a `Game` does."""

    _array: "GameArray"


class GameArray:
    """Many true games, hidden cards and all, as the records of `rummy_env.compiled`."""

    def __init__(self, rules: Rules, records: Array, log: Array = NO_LOG) -> None:
        self.rules = rules
        self.records = records
        self.seen = records["seen"]  # the view of each seat to move
        self.log = log

    @classmethod
    def sampled(cls, views: Views, seeds: Array, hidden: Array | None = None) -> "GameArray":
        """For each view and each of its seeds, a game with the unseen cards dealt afresh.

        Args:
            seeds: Seeds as `[views, samples]`, such as `sample_seeds` gives.
            hidden: Cards that must go to certain hands, as counts in the shape `[games, players,
                cards]`.
        """
        records = blank_games(views.rules, seeds.size)
        records["seed"] = seeds.ravel()
        if hidden is None:
            kernels.sample_games(views.records, records)
        else:  # deal as if those cards were known, and then forget them
            rows, seats = np.arange(len(views)).repeat(seeds.shape[1]), slice(views.rules.players)
            told, boards = views.records.take(rows), card_boards(views.known[rows] + hidden)
            told["known"][:, seats], told["known_twins"][:, seats] = boards
            kernels.sample_games(told, records)
            for name in ("known", "known_twins"):
                records["seen"][name] = views.records[name][rows]
        spans = views._spans.repeat(seeds.shape[1], axis=0)
        records["marks"]["deal"], records["marks"]["end"] = spans.T
        return cls(views.rules, records, views._log)

    @classmethod
    def of(cls, games: Sequence[SingleGame]) -> "GameArray":
        """Copies of `Game`s, which must have the same rules."""
        return cls.joined([game._array for game in games])

    @classmethod
    def joined(cls, parts: Sequence["GameArray"]) -> "GameArray":
        """Copies of several arrays' games, one after another. They must have the same rules."""
        records = records_from(b"".join(part.records.tobytes() for part in parts), GAME)
        starts = np.cumsum([0, *(len(part.log) for part in parts[:-1])])
        shifts = starts.repeat([len(part) for part in parts])
        for mark in ("start", "deal", "end"):
            records["marks"][mark] += shifts
        return cls(parts[0].rules, records, np.concatenate([part.log for part in parts]))

    @functools.cached_property
    def match_ids(self) -> Array:
        """Which match each row holds. A copy of a game is another match."""
        return new_match_ids(len(self))

    def take(self, rows: Array) -> "GameArray":
        """Copies of the games in an integer array of rows."""
        return GameArray(self.rules, self.records.take(rows), self.log)

    def copy(self) -> "GameArray":
        """A copy that shares nothing with the original."""
        return _array_from(self.rules, self.records.tobytes(), self.log.tobytes())

    def begin_here(self) -> None:
        """Make each game count its own moves and rewards from now. Its deal keeps its history."""
        marks = self.records["marks"]
        marks["start"] = marks["end"]
        self.records["prepaid"] = 0

    def clear(self, rows: Array, rules: Rules) -> None:
        """Blank some games, to be started under other rules. Their views still name its own."""
        blank = blank_games(rules, len(rows))
        blank["marks"] = self.records["marks"][rows]
        self.records[rows] = blank

    def make_room(self, keeps_matches: bool, fixed_room: int = 0) -> None:
        """Move to a new log, with room for each game's next moves.

        Args:
            keeps_matches: Whether to keep each game's whole match, or only the deal under way.
            fixed_room: Above 0, the entries that each game gets, however many it needs.
        """
        size = fixed_room * len(self) or kernels.log_size(self.records, keeps_matches)
        log = np.zeros(size, np.int32)
        kernels.move_logs(self.records, keeps_matches, fixed_room, self.log, log)
        self.log = log

    def entries(self, row: int) -> Array:
        """The log of a game since it began, if it keeps its match."""
        start, _, end, _ = self.records["marks"][row].tolist()
        return self.log[start:end]

    def actions(self, row: int) -> Array:
        """The actions of a game since it began, if it keeps its match."""
        return values_of(self.entries(row), history.MOVE, history.CALL)

    def tally(self) -> dict[str, Array]:
        """Counts of how each seat has played, as `[games, seats]`, if the games keep matches.

        `endings` counts the deals that ended in each way, as `[games, ENDINGS]`.
        """
        counts = np.zeros((len(self), self.rules.players, len(history.TALLY)), np.int64)
        endings = np.zeros((len(self), len(ENDINGS)), np.int64)
        kernels.tally(self.records, self.log, counts, endings)
        return dict(zip(history.TALLY, counts.transpose(2, 0, 1), strict=True), endings=endings)

    def views(self, rows: Array, seat: int = kernels.TO_MOVE) -> tuple[Views, Array]:
        """Views of some games, by default the movers', and a random key for each decision."""
        records, keys = empty_records(len(rows), VIEW), np.empty(len(rows), np.uint64)
        spans = np.empty((len(rows), 2), np.int64)
        kernels.copy_views(self.records, rows, seat, records, spans, keys)
        return Views(records, self.rules, (spans, self.log), self.match_ids[rows]), keys

    def hidden_cards(self, rows: Array, seat: int = kernels.TO_MOVE) -> Array:
        """Every hand and the stock, as `int8` planes `[games, 12, 53]` under any rules.

        Planes 0 to 7 count the cards in each hand, in playing order from `seat`, which is by
        default the seat to move. Planes 8 to 11 give the depth in the stock of each copy of a card,
        the shallowest first, or else 0.
        """
        planes = np.zeros((len(rows), *HIDDEN_SHAPE), np.int8)
        kernels.observe_hidden(self.records, rows, seat, planes)
        return planes

    @functools.cached_property
    def spans(self) -> Array:
        """Where each game's deal starts and ends in the log. It follows the games as they move."""
        return self.records.view(np.int64).reshape(len(self), -1)[:, SPAN]

    def encode(self, observations: Array, masks: Array, encoding: Encoding) -> None:
        """Write what the seats to move observe, without copying their views out."""
        kernels.observe(self.seen, observations, masks, encoding.standard_at)
        self.add_extras(slice(None), observations, encoding)

    def add_extras(self, part: slice, observations: Array, encoding: Encoding) -> None:
        """For some games, write what stands around the standard observation's own fields."""
        if encoding.standard_at:
            encoding.add_extras(self.seen[part], observations, self.spans[part], self.log)

    def __len__(self) -> int:
        return len(self.records)

    def __reduce__(self) -> tuple[Any, ...]:
        return _array_from, (self.rules, self.records.tobytes(), self.log.tobytes())


def _array_from(rules: Rules, records: bytes, log: bytes) -> GameArray:
    return GameArray(rules, records_from(records, GAME), np.frombuffer(bytearray(log), np.int32))
