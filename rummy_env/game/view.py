"""What one seat may know. Observations, agents and player renders are made from nothing else."""

import functools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.actions import action_of, kind_and_card
from rummy_env.engine.cards import bit
from rummy_env.engine.scoring import points
from rummy_env.engine.seats import partner_of
from rummy_env.engine.state import NOBODY, PHASES, VIEW, Array, records_from
from rummy_env.game.cards import DECK, Card, cards_in, parse_cards
from rummy_env.game.decoding import melds_of, reader_of, tablers_of
from rummy_env.game.history import Event, read_history
from rummy_env.game.match_ids import UNKNOWN_MATCH, MatchId
from rummy_env.game.notation import MOVES, Moves
from rummy_env.game.observations import Encoding
from rummy_env.game.rules import Rules, blank_games
from rummy_env.render import Scene, render

Cards = tuple[Card, ...]
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_PLAIN_FIELDS = (
    *("seat", "to_move", "phase", "hand", "pile", "melds", "tabled_by", "open_ends", "owed"),
    *("barred", "discarder", "winner", "hand_sizes", "stock_size", "known", "unseen", "thrown"),
    *("passed", "melded", "totals", "opened", "turns", "deals", "idle_turns"),
    *("partner", "winners"),
)


class View:
    """One seat's knowledge at one moment: no hidden card, no stock order and no seed.

    Views are immutable, and equal when they show the same, whatever history led to it. Tuples with
    an entry for each seat are indexed by seat number. Get one from `Game.view`.
    """

    __slots__ = ("_data", "_entries", "_match_id", "_rules")

    def __init__(
        self, data: bytes, rules: Rules, entries: bytes = b"", match_id: MatchId = UNKNOWN_MATCH
    ) -> None:
        self._data = data
        self._entries = entries  # of the log
        self._rules = rules
        self._match_id = match_id

    def _field(self, name: str) -> Any:
        unpack, offset, is_array = reader_of(name)
        return unpack(self._data, offset) if is_array else unpack(self._data, offset)[0]

    def _per_seat(self, name: str) -> tuple[Any, ...]:
        return self._field(name)[: self._rules.players]

    def _seat_or_none(self, name: str) -> int | None:
        seat = self._field(name)
        return None if seat == NOBODY else seat

    def _card_or_none(self, name: str) -> Card | None:
        return next(iter(cards_in(self._field(name))), None)

    @property
    def rules(self) -> Rules:
        """The rules of the match."""
        return self._rules

    @property
    def match_id(self) -> MatchId:
        """An object that all views of one match share, to key what an agent remembers of it."""
        return self._match_id

    @property
    def seat(self) -> int:
        """Whose view this is."""
        return self._field("seat")

    @property
    def to_move(self) -> int:
        """The seat to move."""
        return self._field("to_move")

    @property
    def phase(self) -> str:
        """`draw`, `play`, `call` or `over`."""
        return PHASES[self._field("phase")]

    @property
    def hand(self) -> Cards:
        """By suit, then rank, with jokers last."""
        return cards_in(self._field("held"), self._field("twins"))

    @property
    def pile(self) -> Cards:
        """Oldest first, so `pile[-n]` is the card that `take n` reaches."""
        return tuple([DECK[card] for card in self._field("pile")[: self._field("pile_size")]])

    @property
    def melds(self) -> tuple[Cards, ...]:
        """Oldest first; a set in suit order, a run from low to high."""
        fields = ("meld_kinds", "meld_cards", "meld_sizes", "joker_spots")
        return melds_of(*map(self._field, fields))

    @property
    def tabled_by(self) -> tuple[tuple[int | None, ...], ...]:
        """The seat that tabled each card of `melds`; None if that was before the history began."""
        return tablers_of(self.melds, *[one for one in self.history if one.meld is not None])

    @property
    def open_ends(self) -> dict[str, Cards]:
        """The cards that the table would take, under `set`, `high` and `low`."""
        return {place: cards_in(self._field(f"{place}_ends")) for place in ("set", "high", "low")}

    @property
    def owed(self) -> Card | None:
        """The card that the seat to move took, and must table before anything else."""
        return self._card_or_none("owed")

    @property
    def barred(self) -> Card | None:
        """The top discard that the seat to move took, and may not discard in this turn."""
        return self._card_or_none("barred")

    @property
    def discarder(self) -> int | None:
        """In phase `call`, whose discard is on offer."""
        return self._seat_or_none("discarder")

    @property
    def winner(self) -> int | None:
        """The seat that has won the match, if any has; of partners, the lower."""
        return self._seat_or_none("winner")

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that have won the match: two under `partners`."""
        return self._rules.seats_of(self._field("winner"))

    @property
    def partner(self) -> int | None:
        """Under `partners`, the seat that shares this one's score."""
        rules: Any = self._rules
        return partner_of(self.seat, rules) if rules.partners else None

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return self._per_seat("hand_sizes")

    @property
    def stock_size(self) -> int:
        """How many cards are left to draw."""
        return self._field("stock_size")

    @property
    def known(self) -> tuple[Cards, ...]:
        """For each seat, the cards that all saw it take and that it still holds."""
        return tuple(map(cards_in, self._per_seat("known"), self._per_seat("known_twins")))

    @property
    def unseen(self) -> Cards:
        """The cards that are in the stock or hidden in other hands, by suit and then rank."""
        boards = np.empty((1, 2), np.int64)
        kernels.find_unseen(records_from(self._data, VIEW), boards)
        return cards_in(*boards[0])

    @property
    def history(self) -> tuple[Event, ...]:
        """This deal's moves, oldest first, forced ones too. At a match's end, the last deal's."""
        return read_history(self._entries)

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
        """For each seat, whether it has reached `opening_points` in some deal."""
        return tuple(map(bool, self._per_seat("opened")))

    @property
    def turns(self) -> int:
        """Turns finished in this deal."""
        return self._field("turns")

    @property
    def deals(self) -> int:
        """Deals finished in this match."""
        return self._field("deals")

    @property
    def idle_turns(self) -> int:
        """Turns in a row that only took the free top card. Counted under `stalemate_turns`."""
        return self._field("idle_turns")

    def points(self, cards: str | Sequence[str]) -> int:
        """What cards such as `7H 8H 9H`, or a list of them, would count in hand."""
        return sum(_worth(self._rules)[int(card)] for card in parse_cards(cards))

    def legal_moves(self) -> Moves:
        """In the order of the action table; empty unless the seat is to move."""
        moves = Moves()
        for row, cards in enumerate(self._field("legal")):
            if cards:
                moves += [MOVES[action_of(row, int(card))] for card in cards_in(cards)]
        return moves

    def _allows(self, action: int) -> bool:
        """Far quicker than listing the legal moves."""
        row, card = kind_and_card(action)
        return bool(self._field("legal")[row] & bit(card))

    def observation(self, kind: str = "standard") -> Array:
        """The view as a flat array: `standard`, `meld_aware` or `history`."""
        return self._encode(kind)[0][0]

    def action_mask(self) -> Array:
        """For each action, 1 if it is legal."""
        return self._encode("standard")[1][0]

    def _encode(self, kind: str) -> tuple[Array, Array]:
        log = np.frombuffer(bytearray(self._entries), np.int32)
        spans = np.array([[0, len(log)]], np.int64)
        return Encoding.of(self._rules, kind).encode(records_from(self._data, VIEW), spans, log)

    def to_dict(self) -> dict[str, Any]:
        """All that the seat may know, as plain JSON, with cards and moves as text."""
        return json.loads(self.to_json())

    def to_json(self, **others: Any) -> str:
        """`to_dict()`, after any `others`, as the line of JSON that a program is sent."""
        fields = others | {name: getattr(self, name) for name in _PLAIN_FIELDS}
        fields["legal_moves"] = list(map(str, self.legal_moves()))
        # The rules and the history are most of the line, and are encoded only once.
        history = ",".join(map(_as_json, self.history))
        return f'{_compact(fields)[:-1]},"rules":{_as_json(self._rules)},"history":[{history}]}}'

    def render(self, mode: str = "ansi") -> Any:
        """Draw the seat's table as `text`, coloured `ansi`, an `rgb_array` or a `png`."""
        return render(Scene(self), mode)

    def __str__(self) -> str:
        return self.render("text")

    def __repr__(self) -> str:
        state = "over" if self.phase == "over" else f"seat {self.to_move} to {self.phase}"
        return f"<View of seat {self.seat}: {' '.join(self.hand)}; {state}>"

    def _repr_png_(self) -> bytes:
        return self.render("png")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)


@functools.lru_cache(maxsize=64)
def _worth(rules: Rules) -> list[int]:
    """What each card counts in hand."""
    record: Any = blank_games(rules, 1)["seen"]["rules"].view(np.recarray)[0]
    return [int(points(bit(card), record)) for card in range(len(DECK))]


@functools.lru_cache(maxsize=4096)
def _as_json(value: Event | Rules) -> str:
    return _compact(value.to_dict())
