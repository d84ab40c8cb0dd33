"""Writing a view as an observation and a mask. Every entry is written, so rows may be dirty."""

import numpy as np

from rummy_env.engine.actions import ROWS
from rummy_env.engine.bits import put_plane
from rummy_env.engine.cards import CARDS
from rummy_env.engine.jit import inline
from rummy_env.engine.layout import IN_SEAT, IN_SHARED, MOST
from rummy_env.engine.legal import card_at
from rummy_env.engine.moves import left_of
from rummy_env.engine.state import PHASES, Array, ViewRecord

_PHASE_COUNT = len(PHASES)
_NUMBERS = np.arange(-999, 1000)[:, None]
_DIGITS = (np.sign(_NUMBERS) * (abs(_NUMBERS) // [100, 10, 1] % 10)).astype(np.int8)


@inline
def write_mask(view: ViewRecord, mask: Array) -> None:
    for row in range(ROWS):
        put_plane(mask, row * CARDS, (view.legal[row],))


@inline
def write_standard(view: ViewRecord, out: Array) -> None:
    at = IN_SHARED
    put_plane(out, at.hand, (view.held, view.twins))
    put_plane(out, at.pile_depth, (0,))
    put_plane(out, at.twin_depth, (0,))
    for depth in range(view.pile_size, 0, -1):
        card = card_at(view, depth)
        if view.rules.decks == 2:
            out[at.twin_depth + card] = out[at.pile_depth + card]
        out[at.pile_depth + card] = depth
    put_plane(out, at.table, (view.table, view.table_twins))
    put_plane(out, at.set_ends, (view.set_ends,))
    put_plane(out, at.high_ends, (view.high_ends,))
    put_plane(out, at.low_ends, (view.low_ends,))
    put_plane(out, at.owed, (view.owed,))
    put_plane(out, at.barred, (view.barred,))
    for phase in range(_PHASE_COUNT):
        out[at.phase + phase] = phase == view.phase
    out[at.stock_size] = view.stock_size
    out[at.pile_size] = view.pile_size
    _put_number(out, at.turns, view.turns)
    _put_number(out, at.deals, view.deals)
    seat = view.seat
    for place in range(view.rules.players):
        _write_seat(view, seat, out[at.size + place * IN_SEAT.size :])
        seat = left_of(view, seat)


@inline
def _write_seat(view: ViewRecord, seat: int, out: Array) -> None:
    at = IN_SEAT
    put_plane(out, at.known, (view.known[seat], view.known_twins[seat]))
    put_plane(out, at.thrown, (view.thrown[seat],))
    put_plane(out, at.passed, (view.passed[seat],))
    out[at.hand_size] = view.hand_sizes[seat]
    out[at.to_move] = seat == view.to_move
    out[at.discarder] = seat == view.discarder
    out[at.opened] = view.opened[seat]
    _put_number(out, at.melded, view.melded[seat])
    _put_number(out, at.total, view.totals[seat])


@inline
def _put_number(out: Array, start: int, number: int) -> None:
    thousands = 0
    if abs(number) > 999:
        sign, size = -1 if number < 0 else 1, min(abs(number), MOST * 1000 + 999)
        thousands, number = sign * (size // 1000), sign * (size % 1000)
    out[start] = thousands
    for place in range(3):
        out[start + 1 + place] = _DIGITS[number + 999, place]
