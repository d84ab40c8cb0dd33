"""Writing a view as an observation and a mask. Every entry is written, so rows may be dirty."""

import numpy as np

from rummy_env.engine.actions import ALL_ROWS, DISCARD, NUM_ACTIONS, ROWS, action_of
from rummy_env.engine.bits import count, put_plane
from rummy_env.engine.cards import JOKER, JOKERS
from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.layout import IN_EXTENSION, IN_SEAT, IN_SHARED, MOST
from rummy_env.engine.melds import named_cards
from rummy_env.engine.seats import left_of, partner_of
from rummy_env.engine.state import PHASES, Array, ViewRecord
from rummy_env.engine.turn import card_at
from rummy_env.engine.views import unseen_cards

_PHASE_COUNT = len(PHASES)
_NUMBERS = np.arange(-999, 1000)[:, None]
_DIGITS = (np.sign(_NUMBERS) * (abs(_NUMBERS) // [100, 10, 1] % 10)).astype(np.int8)


@inline
def write_mask(view: ViewRecord, mask: Array) -> None:
    for row in range(ROWS):
        put_plane(mask, action_of(row, 0), (view.legal[row],))
    if len(mask) > NUM_ACTIONS:
        _write_joker_mask(view, mask)


@cold
def _write_joker_mask(view: ViewRecord, mask: Array) -> None:
    mask[NUM_ACTIONS] = view.legal[DISCARD] >> JOKER
    for row in range(ROWS, ALL_ROWS):
        put_plane(mask, action_of(row, 0), (view.legal[row],))


@inline
def write_standard(view: ViewRecord, out: Array) -> None:
    at = IN_SHARED
    put_plane(out, at.hand, (view.held, view.twins))
    put_plane(out, at.pile_depth, (0,))
    put_plane(out, at.twin_depth, (0,))
    has_twins, size = view.rules.decks == 2, view.pile_size  # `out` might overlap `view`, to LLVM
    for place in range(size):
        card = view.pile[place] & 63
        if card != JOKER:
            if has_twins:
                out[at.twin_depth + card] = out[at.pile_depth + card]
            out[at.pile_depth + card] = size - place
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
        if at.size + (place + 1) * IN_SEAT.size > len(out):  # a network for any table reads two
            break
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


@helper
def write_extension(view: ViewRecord, out: Array) -> None:
    at, rules = IN_EXTENSION, view.rules
    for place in range(at.size):
        out[place] = 0
    if rules.jokers:
        _write_jokers(view, out)
    if rules.sides < rules.players:
        partner = partner_of(view.seat, rules)
        put_plane(out, at.partner_known, (view.known[partner], view.known_twins[partner]))
        out[at.partner], out[at.partner_cards] = rules.sides, view.hand_sizes[partner]
    _put_number(out, at.idle_turns, view.idle_turns)
    out[at.idle_turns_left] = max(0, min(rules.stalemate_turns - view.idle_turns, MOST))
    out[at.jokers], out[at.ace_points] = rules.jokers, rules.ace_points
    out[at.pile_call], out[at.play_past_stock] = rules.pile_call, rules.play_past_stock
    out[at.going_out_bonus] = rules.going_out_bonus


@inline
def _write_jokers(view: ViewRecord, out: Array) -> None:
    at = IN_EXTENSION
    put_plane(out, at.named, (named_cards(view),))
    out[at.jokers_held] = count(view.held & JOKERS)
    out[at.jokers_tabled] = count(view.table & JOKERS)
    out[at.jokers_unseen] = count(unseen_cards(view)[0] & JOKERS)
    out[at.joker_owed], out[at.joker_barred] = view.owed >> JOKER, view.barred >> JOKER
    found = 0
    for depth in range(1, view.pile_size + 1):
        if card_at(view, depth) == JOKER:
            out[at.joker_depths + found] = depth
            found += 1
    seat = view.seat
    for place in range(view.rules.players):
        out[at.jokers_known + place] = count(view.known[seat] & JOKERS)
        out[at.joker_thrown + place] = view.thrown[seat] >> JOKER
        out[at.joker_passed + place] = view.passed[seat] >> JOKER
        seat = left_of(view, seat)


@inline
def _put_number(out: Array, start: int, number: int) -> None:
    thousands = 0
    if abs(number) > 999:
        sign = -1 if number < 0 else 1
        size = min(abs(number), MOST * 1000 + 999)
        thousands, number = sign * (size // 1000), sign * (size % 1000)
    out[start] = thousands
    for place in range(3):
        out[start + 1 + place] = _DIGITS[(number + 999) & 2047, place]
