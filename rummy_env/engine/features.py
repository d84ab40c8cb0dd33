"""The meld-aware features: what a player would work out from a view before deciding."""

import numpy as np

from rummy_env.engine.bits import put_plane
from rummy_env.engine.cards import CARDS, JOKERS, above, below, bit, other_suits
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.layout import IN_FEATURES as AT
from rummy_env.engine.layout import MOST
from rummy_env.engine.legal import deepest_take, is_legal
from rummy_env.engine.melds import (
    beyond_high,
    beyond_low,
    makers_each_way,
    meld_makers,
    run_makers,
    set_makers,
)
from rummy_env.engine.scoring import FACE_POINTS, FIVE_POINTS, hand_points
from rummy_env.engine.seats import is_rival, left_of, side_melded
from rummy_env.engine.state import MAX_CARDS, Array, ViewRecord
from rummy_env.engine.tactics import table_all
from rummy_env.engine.turn import Turn, after_taking, card_at, open_ends, turn_of
from rummy_env.engine.views import pile_cards, unseen_cards

_POINTS = np.array([FACE_POINTS * 4, FIVE_POINTS * 4], np.int8)


@helper
def write_features(view: ViewRecord, out: Array) -> None:
    turn = turn_of(view)
    left, tabled = table_all(turn, view.rules)
    put_plane(out, AT.can_table, (turn.held & ~left.held,))
    out[AT.table_points] = _halved(tabled)
    out[AT.leftover] = _halved(hand_points(left.held, left.twins, view.rules))
    out[AT.cards_left] = left.size
    _write_prospects(view, turn, out)
    _write_takes(view, turn, out)
    _write_standing(view, out)


@inline
def _write_prospects(view: ViewRecord, turn: Turn, out: Array) -> None:
    """For each card, the melds that it is near to."""
    rules, held = view.rules, view.held
    unseen, unseen_twins = unseen_cards(view)
    pile, _ = pile_cards(view)
    rivals = 0
    for seat in range(rules.players):
        if is_rival(view, seat):
            rivals |= view.known[seat]
    points = _POINTS[1 if rules.five_point_pips else 0]
    for card in range(CARDS):
        out[AT.points + card] = points[card]
    for ace in range(0, CARDS, 13):
        out[AT.points + ace] = rules.ace_points
    put_plane(out, AT.unseen, (unseen, unseen_twins))
    put_plane(out, AT.in_pile, (pile,))
    put_plane(out, AT.with_rivals, (rivals,))
    put_plane(out, AT.makes_set, (set_makers(held, held),))
    low, middle, top = run_makers(held, held, rules)
    put_plane(out, AT.makes_run, (low | middle | top,))
    put_plane(out, AT.set_outs, (set_makers(held, unseen),))
    put_plane(out, AT.run_outs, run_makers(held, unseen, rules))
    put_plane(out, AT.pile_outs, makers_each_way(held, pile, rules))
    near_end = beyond_high(turn.high_ends, rules) | beyond_low(turn.low_ends)
    put_plane(out, AT.near_end, (near_end,))
    put_plane(out, AT.rank_held, other_suits(held))
    put_plane(out, AT.rank_unseen, other_suits(unseen))
    _write_risks(view, turn, pile, unseen, out)


@inline
def _write_risks(view: ViewRecord, turn: Turn, pile: int, unseen: int, out: Array) -> None:
    """For each card, what discarding it might offer the next seat."""
    rules, rival = view.rules, left_of(view, view.seat)
    known, shed = view.known[rival], view.thrown[rival] | view.passed[rival]
    put_plane(out, AT.unseen_melds, makers_each_way(unseen, unseen, rules))
    put_plane(out, AT.next_shed_rank, other_suits(shed))
    up, down = above(shed), below(shed)
    put_plane(out, AT.next_shed_near, (up, down, above(up), below(down)))
    exposed = pile | known
    put_plane(out, AT.offers_meld, (meld_makers(exposed, exposed, rules) | open_ends(turn),))
    put_plane(out, AT.offers_pile, makers_each_way(pile, unseen, rules))
    put_plane(out, AT.offers_known, makers_each_way(known, unseen, rules))


@inline
def _write_takes(view: ViewRecord, turn: Turn, out: Array) -> None:
    """At the card that each legal take reaches: what it lets the seat table, and what it leaves."""
    put_plane(out, AT.take_points, (0,))
    put_plane(out, AT.take_leftover, (0,))
    put_plane(out, AT.take_cards_left, (0,))
    described = JOKERS  # they have no place in a plane
    for depth in range(1, deepest_take(view) + 1):
        card = card_at(view, depth)
        turn = after_taking(turn, view, depth)
        if is_legal(view, depth) and not described & bit(card):
            described |= bit(card)
            left, tabled = table_all(turn, view.rules)
            out[AT.take_points + card] = _halved(tabled)
            out[AT.take_leftover + card] = _halved(hand_points(left.held, left.twins, view.rules))
            out[AT.take_cards_left + card] = left.size


@inline
def _write_standing(view: ViewRecord, out: Array) -> None:
    """The state of the race, in a form that is the same for any number of players."""
    rules = view.rules
    own = view.totals[view.seat] + side_melded(view, view.seat)
    best_rival, fewest = -(1 << 40), MAX_CARDS
    for seat in range(rules.players):
        if is_rival(view, seat):
            best_rival = max(best_rival, view.totals[seat] + side_melded(view, seat))
            fewest = min(fewest, view.hand_sizes[seat])
    out[AT.fewest_rival_cards] = fewest
    out[AT.turns_left] = _clipped(rules.max_turns - view.turns, 0)
    out[AT.own_need] = _clipped((rules.target - own + 4) // 5, 0)
    out[AT.rival_need] = _clipped((rules.target - best_rival + 4) // 5, 0)
    out[AT.lead] = _clipped((own - best_rival) // 4, -MOST)
    out[AT.players] = rules.players
    options = (
        rules.decks == 2,
        rules.free_top_card,
        rules.take_for_lay_off,
        rules.ace_high,
        rules.boathouse,
        rules.refill_stock,
        rules.stock_out_penalty,
        rules.rummy_call,
    )
    for place, option in enumerate(options):
        out[AT.options + place] = option


@inline
def _halved(points: int) -> int:
    """Points in units of two, rounded up, so that a big take still fits a byte."""
    return min((points + 1) // 2, MOST)


@inline
def _clipped(number: int, least: int) -> int:
    return max(least, min(number, MOST))
