"""What one seat may know. Observations, agents and player renders are made from nothing else."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from rummy_env.encoding import encode_views, observation_size
from rummy_env.engine import kernels
from rummy_env.engine.cards import CARDS
from rummy_env.engine.layout import OBSERVATIONS
from rummy_env.engine.scoring import FACE_POINTS, FIVE_POINTS
from rummy_env.engine.state import NOBODY, PHASES, VIEW, Array, records_from
from rummy_env.errors import InputError
from rummy_env.notation import DECK, MOVES, Card, Move, cards_in, meld_cards, parse_cards
from rummy_env.rules import Rules
from rummy_env.schema import choice

Cards = tuple[Card, ...]


class View:
    """One seat's knowledge at one moment: no hidden card, no stock order and no seed.

    Views are immutable, and equal when they show the same. Tuples with an entry for each seat are
    indexed by seat number. Get one from `Game.view`.
    """

    __slots__ = ("_data", "_rules")

    def __init__(self, data: bytes, rules: Rules) -> None:
        self._data = data
        self._rules = rules

    def _field(self, name: str) -> Any:
        return np.frombuffer(self._data, VIEW)[name][0].tolist()

    def _per_seat(self, name: str) -> tuple[Any, ...]:
        return tuple(self._field(name)[: self._rules.players])

    def _seat_or_none(self, name: str) -> int | None:
        seat = self._field(name)
        return None if seat == NOBODY else seat

    def _card_or_none(self, name: str) -> Card | None:
        return next(iter(cards_in(self._field(name))), None)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seat(self) -> int:
        return self._field("seat")

    @property
    def to_move(self) -> int:
        return self._field("to_move")

    @property
    def phase(self) -> str:
        """`draw`, `play`, `call` or `over`."""
        return PHASES[self._field("phase")]

    @property
    def hand(self) -> Cards:
        """By suit, then rank."""
        return cards_in(self._field("held"), self._field("twins"))

    @property
    def pile(self) -> Cards:
        """Oldest first, so `pile[-n]` is the card that `take n` reaches."""
        return tuple(DECK[card] for card in self._field("pile")[: self._field("pile_size")])

    @property
    def melds(self) -> tuple[Cards, ...]:
        """Oldest first; a set in suit order, a run from low to high."""
        parts = (self._field(name) for name in ("meld_kinds", "meld_cards", "meld_sizes"))
        return tuple(meld_cards(*meld) for meld in zip(*parts, strict=True) if meld[2])

    @property
    def open_ends(self) -> dict[str, Cards]:
        """The cards that the table would take, under `set`, `high` and `low`."""
        return {place: cards_in(self._field(f"{place}_ends")) for place in ("set", "high", "low")}

    @property
    def owed(self) -> Card | None:
        return self._card_or_none("owed")

    @property
    def barred(self) -> Card | None:
        return self._card_or_none("barred")

    @property
    def discarder(self) -> int | None:
        """In phase `call`, whose discard is on offer."""
        return self._seat_or_none("discarder")

    @property
    def winner(self) -> int | None:
        return self._seat_or_none("winner")

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self._per_seat("hand_sizes")

    @property
    def stock_size(self) -> int:
        return self._field("stock_size")

    @property
    def known(self) -> tuple[Cards, ...]:
        """For each seat, the cards that all saw it take and that it still holds."""
        return tuple(map(cards_in, self._per_seat("known"), self._per_seat("known_twins")))

    @property
    def thrown(self) -> tuple[Cards, ...]:
        """For each seat, what it has discarded in this deal."""
        return tuple(map(cards_in, self._per_seat("thrown")))

    @property
    def passed(self) -> tuple[Cards, ...]:
        """For each seat, the top discards that it has left lying in this deal by drawing."""
        return tuple(map(cards_in, self._per_seat("passed")))

    @property
    def melded(self) -> tuple[int, ...]:
        """Each seat's points on the table in this deal."""
        return self._per_seat("melded")

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's points from finished deals."""
        return self._per_seat("totals")

    @property
    def opened(self) -> tuple[bool, ...]:
        return tuple(map(bool, self._per_seat("opened")))

    @property
    def turns(self) -> int:
        """Turns finished in this deal."""
        return self._field("turns")

    @property
    def deals(self) -> int:
        """Deals finished in this match."""
        return self._field("deals")

    def points(self, cards: str | Sequence[str]) -> int:
        """What a card, or several, would count in hand."""
        by_rank = FIVE_POINTS if self._rules.pip_points == "five" else FACE_POINTS
        return sum(by_rank[int(card) % 13] for card in parse_cards(cards))

    def legal_moves(self) -> list[Move]:
        """In the order of the action table; empty unless the seat is to move."""
        rows = enumerate(self._field("legal"))
        return [MOVES[row * CARDS + int(card)] for row, cards in rows for card in cards_in(cards)]

    def observation(self, kind: str = "standard") -> Array:
        """The flat `standard` or `meld_aware` observation."""
        return Views.of([self]).observations(kind)[0]

    def action_mask(self) -> Array:
        return Views.of([self]).action_masks()[0]

    def render(self, mode: str = "ansi") -> Any:
        """The table as the seat sees it: `text`, coloured `ansi`, or an `rgb_array`."""
        from rummy_env.render import Scene, render

        return render(Scene(self), mode)

    def __str__(self) -> str:
        return self.render("text")

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}: {' '.join(self.hand)}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)


class Views(Sequence[View]):
    """Views of many games under the same rules: what `Agent.act` is given.

    `records` is a numpy array of the engine's view records, for compiled agents. It is a copy:
    changing it changes no game.
    """

    __slots__ = ("records", "rules")

    def __init__(self, records: Array, rules: Rules) -> None:
        self.records = records
        self.rules = rules

    @classmethod
    def of(cls, views: Sequence[View]) -> "Views":
        """One or more single views, gathered."""
        if isinstance(views, Views):
            return views
        if not views or any(view.rules != views[0].rules for view in views[1:]):
            raise InputError("give at least one view, and all under the same rules")
        return cls(records_from(b"".join(view._data for view in views), VIEW), views[0].rules)

    def observations(self, kind: str = "standard") -> Array:
        return self.encode(kind)[0]

    def action_masks(self) -> Array:
        return self.encode()[1]

    def encode(self, kind: str = "standard") -> tuple[Array, Array]:
        """The observations and the masks, in one pass."""
        kind = choice("observation", kind, OBSERVATIONS)
        size = observation_size(self.rules.players, kind)
        return encode_views(self.records, size, kind == "meld_aware")

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: "slice | Array | list[int]") -> "Views": ...
    def __getitem__(self, index: Any) -> "View | Views":
        """One view; or several, for a slice, an array of rows or a boolean mask."""
        chosen = self.records[index]
        if chosen.ndim == 0:
            return View(chosen.tobytes(), self.rules)
        # Numpy leaves the padding of records that it gathers unset, so gather them as bytes.
        as_bytes = self.records.view(f"V{VIEW.itemsize}")
        return Views(np.ascontiguousarray(as_bytes[index]).view(VIEW), self.rules)

    def __iter__(self) -> Iterator[View]:
        return (self[row] for row in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _views_from, (self.records.tobytes(), self.rules)


def _views_from(data: bytes, rules: Rules) -> Views:
    return Views(records_from(data, VIEW), rules)


def views_of(
    games: Array, rules: Rules, rows: Array, seat: int = kernels.TO_MOVE
) -> tuple[Views, Array]:
    """The views of `seat` in some games, and a random key for each."""
    records, luck = np.empty(len(rows), VIEW), np.empty(len(rows), np.uint64)
    kernels.copy_views(games, rows, seat, records, luck)
    return Views(records, rules), luck
