"""What makes a meld, what fits on one, and the melds on the table."""

from rummy_env.engine.actions import ON_HIGH, ON_LOW, ON_SET, RUN, SET, cards_of, named_by, shape_of
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import (
    ACES,
    DECK,
    KINGS,
    MAX_JOKERS,
    QUEENS,
    above,
    below,
    bit,
    deck_of,
    other_suits,
    plus,
    rank_of,
)
from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.state import RulesRecord, ViewRecord


@inline
def sets_of(first: int, second: int, third: int) -> int:
    """The sets of three, by the card that they lack, whose next suits are in these bitboards."""
    return other_suits(first)[2] & other_suits(second)[1] & other_suits(third)[0]


@inline
def sets_in(cards: int) -> int:
    return sets_of(cards, cards, cards)


@inline
def runs_of(first: int, second: int, third: int, rules: RulesRecord) -> int:
    """The runs of three, by lowest card, that take their cards from these three bitboards."""
    round_the_corner = KINGS if rules.ace_high else KINGS | QUEENS
    return first & below(second & below(third)) & ~round_the_corner


@inline
def runs_in(cards: int, rules: RulesRecord) -> int:
    return runs_of(cards, cards, cards, rules)


@inline
def set_makers(one: int, other: int) -> int:
    """The cards that make a set with a card of `one` and a card of `other`."""
    a1, a2, a3 = other_suits(one)
    b1, b2, b3 = other_suits(other)
    return (a1 & (b2 | b3)) | (a2 & (b1 | b3)) | (a3 & (b1 | b2))


@inline
def run_makers(one: int, other: int, rules: RulesRecord) -> tuple[int, int, int]:
    """The cards that make a run with a card of `one` and one of `other`: lowest, middle, top."""
    return (
        runs_of(DECK, one, other, rules) | runs_of(DECK, other, one, rules),
        above(runs_of(one, DECK, other, rules) | runs_of(other, DECK, one, rules)),
        above(above(runs_of(one, other, DECK, rules) | runs_of(other, one, DECK, rules))),
    )


@inline
def makers_each_way(one: int, other: int, rules: RulesRecord) -> tuple[int, int, int, int]:
    """The set makers, then the three kinds of run makers."""
    low, middle, top = run_makers(one, other, rules)
    return set_makers(one, other), low, middle, top


@inline
def meld_makers(one: int, other: int, rules: RulesRecord) -> int:
    """The cards that make any meld with a card of `one` and a card of `other`."""
    sets, low, middle, top = makers_each_way(one, other, rules)
    return sets | low | middle | top


@inline
def beyond_high(tops: int, rules: RulesRecord) -> int:
    """What fits above runs that end in `tops`."""
    highest = ACES if rules.ace_high else ACES | KINGS
    return above(tops & ~highest) & deck_of(rules.ranks, rules.suits)


@inline
def beyond_low(bottoms: int) -> int:
    """What fits below runs that start with `bottoms`."""
    return below(bottoms & ~ACES)


@inline
def ends_of(kind: int, card: int, size: int, rules: RulesRecord) -> tuple[int, int, int]:
    """What fits a meld: as the fourth of a set, above a run, and below it."""
    if kind == SET:
        fourth = bit(card) if size == 3 and rules.suits == 4 else 0
        return fourth, 0, 0
    top = card + size - 1
    if rank_of(card) + size > 13:
        top -= 13  # a high ace
    return 0, beyond_high(bit(top), rules), beyond_low(bit(card))


@cold
def survey_ends(view: ViewRecord) -> None:
    """Work out the open ends of the table from its melds."""
    view.set_ends = view.high_ends = view.low_ends = view.shared_ends = 0
    for meld in range(view.meld_count):
        _open_ends(view, *_ends_at(view, meld))


@inline
def _open_ends(view: ViewRecord, fourth: int, high: int, low: int) -> None:
    view.shared_ends |= (view.set_ends & fourth) | (view.high_ends & high) | (view.low_ends & low)
    view.set_ends |= fourth
    view.high_ends |= high
    view.low_ends |= low


@helper
def meld_taking(view: ViewRecord, kind: int, card: int) -> int:
    """The oldest meld that takes this lay-off, which must fit."""
    meld, shape = 0, shape_of(kind)
    while True:
        fourth, high, low = _ends_at(view, meld)
        if (fourth if shape == ON_SET else high if shape == ON_HIGH else low) & bit(card):
            break
        meld += 1
    return meld


@helper
def put_on_table(view: ViewRecord, kind: int, card: int) -> None:
    """Add a new meld or a lay-off to the table."""
    view.table, view.table_twins = plus(view.table, view.table_twins, cards_of(kind, card))
    shape = shape_of(kind)
    if shape <= RUN:
        meld = view.meld_count
        view.meld_kinds[meld], view.meld_cards[meld], view.meld_sizes[meld] = shape, card, 3
        view.meld_count += 1
        _open_ends(view, *_ends_at(view, meld))
    else:
        meld = meld_taking(view, kind, card)
        _lay_off(view, meld, shape, card)
    if kind != shape:
        _note_joker(view, meld, kind, card)


@inline
def _lay_off(view: ViewRecord, meld: int, shape: int, card: int) -> None:
    view.meld_sizes[meld] += 1
    if shape == ON_SET:
        view.meld_cards[meld] = rank_of(card)  # a full set goes by its club
        view.set_ends ^= bit(card)
    elif shape == ON_HIGH:
        view.high_ends ^= bit(card)
        _open_ends(view, 0, beyond_high(bit(card), view.rules), 0)
    else:
        view.meld_cards[meld] = card
        view.low_ends ^= bit(card)
        _open_ends(view, 0, 0, beyond_low(bit(card)))
    if view.shared_ends & bit(card):  # another meld may still take it
        survey_ends(view)


@cold
def _note_joker(view: ViewRecord, meld: int, kind: int, card: int) -> None:
    """The spots are kept in falling order, so that equal tables have equal bytes."""
    named = named_by(kind, card)
    high_aces = ACES & ~low_ace_of(shape_of(kind), card)
    is_high_ace = view.meld_kinds[meld] == RUN and (named & high_aces) != 0
    spot = spot_of(meld, lowest(named), is_high_ace)
    for joker in range(MAX_JOKERS):
        other = view.joker_spots[joker]
        view.joker_spots[joker], spot = max(spot, other), min(spot, other)


@inline
def spot_of(meld: int, card: int, is_high_ace: bool) -> int:
    """A number above 0 for where a card stands on the table. Its low bits are the card."""
    return ((meld + 1) << 7) | (is_high_ace << 6) | card


@inline
def named_cards(view: ViewRecord) -> int:
    """The cards that the jokers on the table stand for."""
    named = 0
    for spot in view.joker_spots:
        named |= bit(spot & 63) if spot else 0
    return named


@inline
def low_ace_of(shape: int, card: int) -> int:
    """The ace that a meld or lay-off puts below a two, as a bitboard."""
    return bit(card) & ACES if shape == RUN or shape == ON_LOW else 0  # noqa: SIM109 - quicker


@inline
def _ends_at(view: ViewRecord, meld: int) -> tuple[int, int, int]:
    return ends_of(view.meld_kinds[meld], view.meld_cards[meld], view.meld_sizes[meld], view.rules)
