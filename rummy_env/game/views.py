"""Many views at once, as arrays: what an agent that plays whole batches is given."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.state import VIEW, Array, records_from
from rummy_env.errors import InputError
from rummy_env.game.match_ids import UNKNOWN_MATCH
from rummy_env.game.observations import Encoding, card_counts
from rummy_env.game.rules import Rules
from rummy_env.game.view import View


class Views(Sequence[View]):
    """Views of many games under the same rules: what `Agent.act` is given.

    Each array has a row for each view, and is a copy: changing it changes no game. Cards are
    counts along a last axis, where a card stands at `int(card)`; jokers make it 53 long.
    `records` has the engine's view records, for bots that use `rummy_env.compiled`, and
    `match_ids` has each view's `match_id`.
    """

    __slots__ = ("_log", "_spans", "match_ids", "records", "rules")

    def __init__(
        self,
        records: Array,
        rules: Rules,
        history: tuple[Array, Array] | None = None,
        match_ids: Array | None = None,
    ) -> None:
        self.records = records
        self.rules = rules
        # For each view, the start and end of its history in the log.
        self._spans, self._log = history or _log_of([b""] * len(records))
        self.match_ids = np.full(len(records), UNKNOWN_MATCH) if match_ids is None else match_ids

    @classmethod
    def of(cls, views: Sequence[View]) -> "Views":
        """Gather single views, which must have the same rules."""
        if isinstance(views, Views):
            return views
        is_list = isinstance(views, Sequence) and all(isinstance(view, View) for view in views)
        if not is_list or not views or any(view.rules != views[0].rules for view in views[1:]):
            raise InputError("give a list of at least one view, and all under the same rules")
        data = b"".join(view._data for view in views)
        histories = [view._entries for view in views]
        match_ids = np.fromiter((view.match_id for view in views), object, len(views))
        return _views_from(data, views[0].rules, histories, match_ids)

    def _field(self, name: str) -> Array:
        return self.records[name].astype(np.int64)

    def _per_seat(self, name: str) -> Array:
        return self._field(name)[:, : self.rules.players]

    @property
    def seat(self) -> Array:
        """`[views]`: whose view each is."""
        return self._field("seat")

    @property
    def to_move(self) -> Array:
        """`[views]`: the seat to move."""
        return self._field("to_move")

    @property
    def phase(self) -> Array:
        """`[views]`: 0 for draw, 1 for play, 2 for call and 3 for over."""
        return self._field("phase")

    @property
    def hand(self) -> Array:
        """`[views, cards]`: the seat's own cards."""
        return card_counts(self.rules, self.records["held"], self.records["twins"])

    @property
    def table(self) -> Array:
        """`[views, cards]`: the cards in melds."""
        return card_counts(self.rules, self.records["table"], self.records["table_twins"])

    @property
    def unseen(self) -> Array:
        """`[views, cards]`: the cards in the stock or hidden in other hands."""
        boards = np.empty((len(self), 2), np.int64)
        kernels.find_unseen(self.records, boards)
        return card_counts(self.rules, *boards.T)

    @property
    def pile(self) -> Array:
        """`[views, places]`: the number of each card of the pile, oldest first, and then -1."""
        pile = self._field("pile")
        return np.where(np.arange(pile.shape[1]) < self.pile_size[:, None], pile, -1)

    @property
    def known(self) -> Array:
        """`[views, seats, cards]`: what each seat was seen to take, and still holds."""
        return card_counts(self.rules, self._per_seat("known"), self._per_seat("known_twins"))

    @property
    def thrown(self) -> Array:
        """`[views, seats, cards]`: 1 for what each seat has discarded in this deal."""
        return card_counts(self.rules, self._per_seat("thrown"))

    @property
    def passed(self) -> Array:
        """`[views, seats, cards]`: 1 for each top discard that a seat has left lying."""
        return card_counts(self.rules, self._per_seat("passed"))

    @property
    def hand_sizes(self) -> Array:
        """`[views, seats]`: how many cards each seat holds."""
        return self._per_seat("hand_sizes")

    @property
    def hidden_sizes(self) -> Array:
        """`[views, seats]`: how many of each seat's cards the viewer does not know."""
        is_other = np.arange(self.rules.players) != self.seat[:, None]
        return np.where(is_other, self.hand_sizes - self.known.sum(axis=2), 0)

    @property
    def melded(self) -> Array:
        """`[views, seats]`: the points on the table in this deal."""
        return self._per_seat("melded")

    @property
    def totals(self) -> Array:
        """`[views, seats]`: the points from finished deals."""
        return self._per_seat("totals")

    @property
    def stock_size(self) -> Array:
        """`[views]`: how many cards are left to draw."""
        return self._field("stock_size")

    @property
    def pile_size(self) -> Array:
        """`[views]`: how many cards the pile has."""
        return self._field("pile_size")

    @property
    def turns(self) -> Array:
        """`[views]`: turns finished in this deal."""
        return self._field("turns")

    @property
    def deals(self) -> Array:
        """`[views]`: deals finished in this match."""
        return self._field("deals")

    @property
    def idle_turns(self) -> Array:
        """`[views]`: idle turns in a row, under `stalemate_turns`."""
        return self._field("idle_turns")

    def observations(self, kind: str = "standard") -> Array:
        """`[views, entries]`: the `standard`, `meld_aware` or `history` observations."""
        return self.encode(kind)[0]

    def action_masks(self) -> Array:
        """`[views, actions]`: 1 for each legal action."""
        return self.encode()[1]

    def encode(self, kind: str = "standard", extended: bool | None = None) -> tuple[Array, Array]:
        """The observations and the masks, in one pass. `Task` explains `extended`."""
        return Encoding.of(self.rules, kind, extended).encode(self.records, self._spans, self._log)

    def copy(self) -> "Views":
        """A copy that is small enough to keep: it lets go of the log of the other games."""
        starts, ends = self._spans.T
        sizes = ends - starts
        new_ends = sizes.cumsum()
        log = self._log[np.arange(sizes.sum()) + np.repeat(ends - new_ends, sizes)]
        spans = np.column_stack([new_ends - sizes, new_ends])
        records = records_from(self.records.tobytes(), VIEW)
        return Views(records, self.rules, (spans, log), self.match_ids.copy())

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: "slice | Array | list[int]") -> "Views": ...
    def __getitem__(self, index: Any) -> "View | Views":
        """One view; or several, for a slice, an array of rows or a boolean mask."""
        if isinstance(index, int | np.integer):
            start, end = self._spans[index].tolist()
            data, entries = self.records[index].tobytes(), self._log[start:end].tobytes()
            return View(data, self.rules, entries, self.match_ids[index])
        rows = np.arange(len(self))[index]  # unlike indexing, `take` copies the records' padding
        history = self._spans[rows], self._log
        return Views(self.records.take(rows), self.rules, history, self.match_ids[rows])

    def __iter__(self) -> Iterator[View]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self):,} Views ({self.rules})>"

    def __reduce__(self) -> tuple[Any, ...]:
        """The log stays behind, since it has other games in it."""
        histories = [self._log[start:end].tobytes() for start, end in self._spans.tolist()]
        return _views_from, (self.records.tobytes(), self.rules, histories)


def _views_from(
    data: bytes, rules: Rules, histories: list[bytes], match_ids: Array | None = None
) -> Views:
    return Views(records_from(data, VIEW), rules, _log_of(histories), match_ids)


def _log_of(histories: list[bytes]) -> tuple[Array, Array]:
    """The span of each history in a new log, and that log."""
    log = np.frombuffer(bytearray(b"".join(histories)), np.int32)
    bounds = itertools.accumulate((len(one) // log.itemsize for one in histories), initial=0)
    return np.array(list(itertools.pairwise(bounds)), np.int64).reshape(-1, 2), log
